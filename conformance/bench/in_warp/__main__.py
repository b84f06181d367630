"""Answers the requests that bench-runner answers, in Warp, and captures the programs."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import warp as wp

from in_warp import programs


def seconds_of(work: Callable[[], object]) -> float:
    """Return how long one call takes."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Verbs:
    """Each public method is a verb."""

    graph: wp.Graph
    outputs: dict[str, wp.array]

    def describe(self) -> str:
        """Return the release."""
        return f"Warp {wp.__version__}"

    def capture(self, name: str, arguments: list[object]) -> dict[str, int]:
        """Capture a program, and return how many bytes of each output are results."""
        program: programs.Program = getattr(programs, name)(*arguments)
        with wp.ScopedCapture(apic=True) as capture:
            program.step()
        self.graph, self.outputs = capture.graph, program.outputs | program.sorted_outputs
        return {
            name: array.numpy().nbytes // (2 if name in program.sorted_outputs else 1)
            for name, array in self.outputs.items()
        }

    def save(self, path: str) -> float:
        """Save what was captured."""
        return seconds_of(lambda: wp.capture_save(self.graph, path, outputs=self.outputs))

    def load(self, path: str) -> float:
        """Load a capture. A process survives only one load of each."""
        return seconds_of(lambda: setattr(self, "graph", wp.capture_load(path)))

    def launch(self, count: int) -> float:
        """Return the median time of so many launches."""
        return statistics.median(seconds_of(lambda: wp.capture_launch(self.graph)) for _ in range(count))

    def get(self, name: str, path: str) -> bool:
        """Write a binding to a file."""
        array = wp.full(self.graph.params[name]["size"], 0xEE, dtype=wp.uint8)
        self.graph.get_param(name, array)
        Path(path).write_bytes(array.numpy())
        return True

    def record(self, operations: int, regions: int, _bindings: int, region_size: int) -> float:
        """Return the time of a capture whose fills take the regions in turn."""
        arrays = [wp.zeros(region_size // 4, dtype=int) for _ in range(regions)]

        def capture() -> None:
            with wp.ScopedCapture(apic=True) as captured:
                for index in range(operations):
                    arrays[index % regions].zero_()
            self.graph = captured.graph

        return seconds_of(capture)


def main() -> None:
    """Serve until the input ends."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Each of a hundred processes would warn that there is no GPU.
    errors = os.dup(sys.stderr.fileno())
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    try:
        wp.set_device("cpu")
    finally:
        os.dup2(errors, sys.stderr.fileno())
    verbs = Verbs()
    for line in sys.stdin:
        verb, arguments = json.loads(line)
        print(json.dumps(getattr(verbs, verb)(*arguments)), file=replies, flush=True)


if __name__ == "__main__":
    main()
