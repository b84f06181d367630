"""Writes seeds for the api target into a folder. Each makes one call, eagerly and then in a graph.

world.h has the form of a program.
"""

import re
import sys
from pathlib import Path

CALLS = re.findall(
    r"X\((\w+)\)", Path("fuzz/targets/api/world.h").read_text().partition("define ALL_CALLS")[2]
)
END_OF_CHOICES = b"\xff"
# A device with the usual limits, and no allocation that fails.
START = END_OF_CHOICES


def call(name: str, *choices: int) -> bytes:
    """Return a call. The choices that are left out are 0."""
    return bytes([CALLS.index(name), *choices]) + END_OF_CHOICES


def forked(work: bytes) -> bytes:
    """Return the work on two streams at once, which are then joined."""
    side = call("use_stream", 1) + call("wait") + work + call("record", 1)
    return call("record") + side + call("use_stream") + work + call("wait", 1)


def write_programs_beyond_warp(folder: Path, start: bytes, life: bytes) -> None:
    """Write one for each thing that no single call records."""
    fill = call("fill_byte", 0, 4, 3)
    poke = call("poke", *[0] * 5, 4, 3, *[0] * 6, 3)
    begin = call("begin") + call("bind", 0, 0, 3)
    child = begin + forked(fill) + call("end", 1)
    programs = {
        "streams": begin + forked(fill),
        "streams-in-a-body": begin + call("do_while", 1, 9) + forked(fill) + call("fill_byte"),
        "child": child + begin + call("launch_graph", 1),
        "child-in-a-body": child + begin + call("if", 1, 1) + call("launch_graph", 1),
        "child-loaded": child
        + call("save", 1)
        + call("load", 0, 0, 0, 0, 0, 1)
        + begin
        + call("launch_graph", 1),
        "pointers": call("store_pointers", 0, 0, 0, 0, 3, 3, 3) + begin + forked(poke),
        "named": call("begin") + poke,
        "view": call("begin") + call("bind", 0, 0, 3, 1, 3, 4, 3, 1, 2, 0, 2, 0, 3),
    }
    more = call("races", 0, 1) + call("launch_graph") + call("graph_view") + call("save", *[0] * 6, 1)
    for name, program in programs.items():
        (folder / f"beyond-{name}").write_bytes(start + program + life + more)


def main() -> None:
    """Write the seeds."""
    folder = Path(sys.argv[1])
    objects = call("mesh", 9, 2, 1, 2) + call("bvh", 3, 1, 0, 0, 1) + call("hash_grid", 9, *[0] * 8, 2)
    life = ("end", "set_and_get", "launch_graph", "save", "load", "launch_graph", "trace", "rebind", "region")
    for name in CALLS:
        subject = call(name, *[2, 3, 1, 4, 6] * 6)
        program = subject + call("begin") + call("bind") + subject + b"".join(map(call, life))
        (folder / name).write_bytes(START + objects + program)
        (folder / f"{name}-alone").write_bytes(START + subject)
    # Handles in buffer 3 that a graph moves or overwrites, with memory that holds none or with more handles.
    stored = call("store_handles", 4, 3, 0, 0, 1) + call("begin") + call("bind", 0, 0, 3)
    traffic = {
        "copy": call("copy", 0, 4, 5, 0, 0, 3),
        "copy-handles": call("copy", 2, 2, 3, 0, 0, 3 + 8 * 5),
        "fill": call("fill", 8, 0, 2, 0, 3),
        "write": call("write", 4, 3, 0, 0, 1),
    }
    for name, work in traffic.items():
        (folder / f"handles-{name}").write_bytes(START + objects + stored + work + b"".join(map(call, life)))
    write_programs_beyond_warp(folder, START + objects, b"".join(map(call, life)))


if __name__ == "__main__":
    main()
