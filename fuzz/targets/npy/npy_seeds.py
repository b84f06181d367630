"""Writes seeds for the npy target into a folder: the corpus's kinds of array, and the forms that it lacks."""

import struct
import sys
from pathlib import Path

LARGEST_CORPUS_FILE = 512

# Each is the version, the element, whether it is in Fortran order, the shape, and the size of the data.
FORMS = {
    "version-2": (2, "'<f4'", False, "(2,)", 8),
    "version-3": (3, "[('größe', '<i2')]", False, "(2,)", 4),
    "no-axes": (1, "'<f8'", False, "()", 8),
    "empty": (1, "'<i8'", True, "(3, 0, 2)", 0),
    "fortran": (1, "'<u2'", True, "(2, 3, 2)", 24),
    "big-endian": (1, "'>i4'", False, "(3,)", 12),
    "complex": (1, "'>c8'", True, "(2, 2)", 32),
    "python-2": (1, "'|b1'", False, "(2L, 1L)", 2),
    "opaque": (1, "'|V3'", False, "(2,)", 6),
    "records": (1, "[('a', '<f4', (3,)), ('', '|V2'), (('title', 'b'), '>u2')]", False, "(2,)", 32),
    "nested-records": (1, """[("it's", [('x', '>i2', (2, 1)), ('y', '|u1')], (2,))]""", True, "(1, 2)", 20),
    "objects": (1, "'|O'", False, "(1,)", 8),
    "text": (1, "'<U2'", False, "(1,)", 8),
    "dates": (1, "'<M8[ns]'", False, "(1,)", 8),
}


def npy_file(version: int, descr: str, is_fortran: bool, shape: str, size: int) -> bytes:
    """Return a file whose data counts up from 0."""
    header = f"{{'descr': {descr}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(size))


def main() -> None:
    """Write the seeds."""
    folder = Path(sys.argv[1])
    for name, form in FORMS.items():
        (folder / name).write_bytes(npy_file(*form))
    small = [
        path for path in sorted(Path("corpus").rglob("*.npy")) if path.stat().st_size <= LARGEST_CORPUS_FILE
    ]
    by_element_and_rank = {}
    for contents in map(Path.read_bytes, small):
        element, _, shape = contents.partition(b"\n")[0].partition(b"'shape'")
        by_element_and_rank[element, shape.count(b", ")] = contents
    for index, contents in enumerate(by_element_and_rank.values()):
        (folder / f"corpus-{index}").write_bytes(contents)


if __name__ == "__main__":
    main()
