"""Reads from a saved graph what `case.json` says about it, without relying on the engine under test."""

import struct
from collections.abc import Iterator
from pathlib import Path

OP_NAMES = {
    1: "launch",
    2: "memcpy_h2d",
    4: "memcpy",
    5: "memset",
    6: "alloc",
    7: "if",
    8: "while",
    9: "scan",
    10: "memtile",
    11: "segmented_sort",
    12: "radix_sort",
    13: "runlength_encode",
    14: "bsr_from_triplets",
    15: "bsr_transpose",
    16: "reduction",
    20: "bsr_compress",
    22: "array_fill",
}
SECTION_ENTRY_SIZE = 32
OPERATIONS_SECTION = 3
BODIES_OFFSET = 40


def forward_flag_offset(version: int) -> int:
    """Return where a launch record says that it is a forward launch; format 13 moved the flag."""
    first_with_looping_field = 13
    return 60 if version >= first_with_looping_field else 56


def walk(data: bytes, version: int, at: int, end: int) -> Iterator[str]:
    """Yield the kind of each record from `at` to `end`, nested ones included."""
    while at < end:
        opcode, size = struct.unpack_from("<II", data, at)
        name = OP_NAMES.get(opcode, f"op{opcode}")
        yield name
        if name == "launch" and not data[at + forward_flag_offset(version)]:
            yield "backward"
        if name in {"if", "while"}:
            yield from walk(data, version, at + BODIES_OFFSET, at + size)
        at += size


def describe(wrp: Path) -> tuple[int, set[str]]:
    """Return the format version of a saved graph and the kinds of operation in it."""
    data = wrp.read_bytes()
    version, _, section_count, table = struct.unpack_from("<IIIQ", data, 4)
    found: set[str] = set()
    for i in range(section_count):
        kind, _, offset, size = struct.unpack_from("<IIQQ", data, table + SECTION_ENTRY_SIZE * i)
        if kind == OPERATIONS_SECTION:
            found.update(walk(data, version, offset + 4, offset + size))
    return version, found
