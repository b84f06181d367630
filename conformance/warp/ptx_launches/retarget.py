"""Turns Warp's CPU capture into the CUDA one that it would have written. Arguments stay as they are."""

import re
import struct
from collections.abc import Sequence

from ptx_launches.launches import Launch

ARCH = 90
MODULE_FILE = "kernels.ptx"
DEVICE_AT, TABLE_AT, TABLE_ENTRY_SIZE = 24, 64, 32
MAX_BLOCKS_AT, LOOPING_AT, CLUSTER_SIZE_AT = 44, 56, 61


def counted(text: bytes) -> bytes:
    """Return a string as a file holds it."""
    return struct.pack("<I", len(text)) + text


def retarget_metadata(section: bytes, cpu_module: str, ptx: bytes) -> bytes:
    """Name the PTX and its entry points in place of the CPU's."""
    arch = struct.pack("<I", ARCH)
    section = section[:4] + arch + section[8:]
    section = section.replace(counted(cpu_module.encode()) + bytes(4), counted(MODULE_FILE.encode()) + arch)
    for symbol, key, way in re.findall(rb"\.entry ((\w+)_[0-9a-f]{8}_cuda_kernel_(\w+))", ptx):
        for old in re.findall(rb"(?<=\0)%s_[0-9a-f]{8}_cpu_%s" % (key, way), section):
            section = section.replace(counted(old), counted(symbol))
    return section


def retarget_launches(section: bytes, launches: Sequence[Launch]) -> bytes:
    """Fill in the fields that a CPU capture leaves at zero."""
    records, at = bytearray(section), 4
    for launch in launches:
        struct.pack_into("<2i", records, at + MAX_BLOCKS_AT, launch.max_blocks, launch.block)
        struct.pack_into("<i", records, at + LOOPING_AT, not launch.is_lean)
        records[at + CLUSTER_SIZE_AT] = launch.cluster
        at += struct.unpack_from("<I", records, at + 4)[0]
    if at != len(records):
        raise ValueError("the capture holds other records than the launches")
    return bytes(records)


def retarget(capture: bytes, cpu_module: str, ptx: bytes, launches: Sequence[Launch]) -> bytes:
    """Return the CUDA file."""
    entries = [struct.unpack_from("<I4x2Q", capture, TABLE_AT + i * TABLE_ENTRY_SIZE) for i in range(3)]
    metadata, memory, operations = (capture[at : at + size] for _, at, size in sorted(entries))
    sections = [retarget_metadata(metadata, cpu_module, ptx), memory, retarget_launches(operations, launches)]
    front = capture[:DEVICE_AT] + struct.pack("<B3xI32x", 0, ARCH)
    at = TABLE_AT + len(sections) * TABLE_ENTRY_SIZE
    for kind, section in enumerate(sections, 1):
        front += struct.pack("<I4x3Q", kind, at, len(section), len(section))
        at += len(section)
    return front + b"".join(sections)
