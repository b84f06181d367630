"""Writes seeds for the module target into a folder: the corpus's small objects, and made-up modules.

A made-up one holds no code, so it needs no compiler and no CUDA toolkit. Most define the capture's kernel k.
"""

import struct
import sys
from dataclasses import dataclass
from pathlib import Path

LARGEST_CORPUS_FILE = 2500

RELOCATABLE, EXECUTABLE, SHARED = 1, 2, 3
X86_64, AARCH64, CUDA = 62, 183, 190
PROGBITS, SYMTAB, STRTAB, RELA, NOBITS, DYNSYM, INIT_ARRAY = 1, 2, 3, 4, 8, 11, 14
WRITABLE, CODE, THREAD_LOCAL = 0x3, 0x6, 0x403
FUNCTION, OBJECT, IS_ENTRY = 0x12, 0x11, 0x10
TEXT_SECTION, DATA_SECTION, COMMON = 1, 2, 0xFFF2
R_X86_64_PLTOFF64 = 31

PTX = """// A comment
.version 8.8
.target sm_100f, debug
.address_size 64
.file 1 "a\\"b.cu"
.const .align 1 .b8 k_wrp_rank[1];
.global .align 8 .v2 .f32 pairs[2][3] = {{0, 0}};
.extern .func elsewhere(.param .u64 p); /* not here */
.weak .func helper() { ret; }
.visible .entry k_cuda_kernel_forward(.param .u64 .ptr .global .align 4 p) .maxntid 1, 1, 1
{ { ld.global.u32 %r1, [p]; cp.async.ca.shared::cta.global [a], [$b], 4; } }
.visible .entry k_cuda_kernel_backward() { ret; }
"""

# The name, its kind, its other bits, its section and its size.
Symbol = tuple[str, int, int, int, int]


@dataclass(frozen=True)
class Section:
    """One section of an ELF file."""

    name: str
    kind: int
    contents: bytes
    flags: int = 0


@dataclass(frozen=True)
class Header:
    """What kind of ELF file it is."""

    kind: int
    machine: int
    abi: int = 0
    flags: int = 0
    version: int = 1


def elf(header: Header, symbols: list[Symbol], more: tuple[Section, ...] = ()) -> bytes:
    """Return a file with code, a signature, those symbols and more sections."""
    sections = [
        Section(".text", PROGBITS, b"\xc3", CODE),
        Section(".rodata", PROGBITS, struct.pack("<3I", 1, 4, 4)),
        *more,
    ]
    words = dict.fromkeys(["", *(symbol[0] for symbol in symbols), *(section.name for section in sections)])
    names = "".join(word + "\0" for word in words).encode()

    def place_of(word: str) -> int:
        return names.index(f"\0{word}\0".encode()) + 1 if word else 0

    table = b"".join(struct.pack("<IBBHQQ", place_of(s[0]), s[1], s[2], s[3], 0, s[4]) for s in symbols)
    sections += [
        Section("", DYNSYM if header.kind == SHARED else SYMTAB, bytes(24) + table),
        Section("", STRTAB, names),
    ]
    body = struct.pack("<II6Q", 1, 5, 0, 0, 0, 64, 64, 8)  # one segment
    entries = bytes(64)
    for s in sections:
        span = (64 + len(body), len(s.contents))
        entries += struct.pack(
            "<II4QIIQQ", place_of(s.name), s.kind, s.flags, 0, *span, len(sections), 0, 1, 24
        )
        body += s.contents
    return (
        struct.pack("<4s5B7x", b"\x7fELF", 2, 1, 1, 0, header.abi)
        + struct.pack(
            "<HHI3QI", header.kind, header.machine, header.version, 0, 64, 64 + len(body), header.flags
        )
        + struct.pack("<6H", 64, 56, header.kind != RELOCATABLE, 64, len(sections) + 1, len(sections))
        + body
        + entries
    )


def made_up() -> dict[str, bytes]:
    """Return the made-up seeds by name."""
    cpu: list[Symbol] = [
        ("k_cpu_forward", FUNCTION, 0, TEXT_SECTION, 1),
        ("k_cpu_backward", FUNCTION, 0, TEXT_SECTION, 1),
        ("k_wrp_signature", OBJECT, 0, DATA_SECTION, 12),
        ("sinf", FUNCTION, 0, 0, 0),
    ]
    cuda: list[Symbol] = [
        ("k_cuda_kernel_forward", FUNCTION, IS_ENTRY, TEXT_SECTION, 1),
        ("k_cuda_kernel_backward", FUNCTION, IS_ENTRY, TEXT_SECTION, 1),
        ("helper", FUNCTION, 0, TEXT_SECTION, 1),
        ("k_wrp_rank", OBJECT, 0, DATA_SECTION, 1),
    ]
    one_long_name: list[Symbol] = [("n" * 900, OBJECT, 0, DATA_SECTION, 1)] * 60
    plain, old_cubin = Header(RELOCATABLE, X86_64), Header(EXECUTABLE, CUDA, 7, 90, 129)
    relocation = struct.pack("<3Q", 0, R_X86_64_PLTOFF64, 0)
    cuda_notes = (
        Section(".nv.compat", PROGBITS, bytes([4, 1, 4, 0, 0, 0, 0, 0, 2, 9, 1, 0])),
        Section(".note.nv.cuinfo", PROGBITS, bytes(28) + struct.pack("<I", 130)),
        Section(".nv.global.init", PROGBITS, bytes(4)),
    )
    return {
        "object": elf(plain, cpu),
        "library": elf(Header(SHARED, X86_64), cpu),
        "other-processor": elf(Header(RELOCATABLE, AARCH64), [*cpu, ("common", OBJECT, 0, COMMON, 4)]),
        "other-library": elf(Header(SHARED, AARCH64), cpu),
        "constructor": elf(plain, cpu, (Section(".init_array", INIT_ARRAY, bytes(8), WRITABLE),)),
        "thread-local": elf(plain, cpu, (Section(".tbss", NOBITS, bytes(4), THREAD_LOCAL),)),
        "large-model": elf(plain, cpu, (Section(".rela.text", RELA, relocation),)),
        "shared-names": elf(plain, one_long_name),
        "cubin-12": elf(old_cubin, cuda, (Section(".nv.global", NOBITS, bytes(4)),)),
        "cubin-13": elf(Header(EXECUTABLE, CUDA, 8, 90 << 8), cuda, cuda_notes),
        "cubin-shared-names": elf(old_cubin, one_long_name),
        "ptx": PTX.encode(),
        "ptx-overflow": b".version 9.0 .target sm_90a .const .b64 x[4294967296][4294967296];",
        "ptx-old": b".version 6.0\n.target compute_75\n.entry k_cuda_kernel_forward() {}\n\0",
    }


def main() -> None:
    """Write the seeds."""
    folder = Path(sys.argv[1])
    for name, contents in made_up().items():
        (folder / name).write_bytes(contents)
    small = {
        path.read_bytes()
        for path in Path("corpus").rglob("*.o")
        if path.stat().st_size <= LARGEST_CORPUS_FILE
    }
    for index, contents in enumerate(sorted(small)):
        (folder / f"corpus-{index}").write_bytes(contents)


if __name__ == "__main__":
    main()
