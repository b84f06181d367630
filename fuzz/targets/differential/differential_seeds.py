"""Writes seeds for the differential target into a folder, in the form that genes.h describes."""

import random
import re
import sys
from pathlib import Path

KINDS = re.findall(r"X\((\w+), \d+\)", Path("oracle/generate/generate.h").read_text())
BODIES = {"if": 2, "loop": 1, "pause": 1, "fork": 1, "child": 1}


def choices(dice: random.Random) -> bytes:
    """Return a seed, and no edits."""
    return dice.randbytes(2) + b"\0"


def gene(dice: random.Random, kind: str) -> bytes:
    """Return a gene, with one more in each of its bodies."""
    bodies = (b"\1" + gene(dice, dice.choice(KINDS)) for _ in range(BODIES.get(kind, 0)))
    return bytes([KINDS.index(kind)]) + choices(dice) + b"".join(bodies)


def main() -> None:
    """Write a seed for each kind of gene, which has it between two others."""
    for kind in KINDS:
        dice = random.Random(kind)
        genes = (gene(dice, each) for each in (dice.choice(KINDS), kind, dice.choice(KINDS)))
        (Path(sys.argv[1]) / kind).write_bytes(choices(dice) + b"".join(genes))


if __name__ == "__main__":
    main()
