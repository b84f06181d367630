"""How fast the oracle gets through generated workloads."""

import time
from collections.abc import Iterator

from timing.figures import Goal, Row
from timing.peers import Bench, run

COUNT = 2000
CORES = 2


def measure_generated(bench: Bench) -> Iterator[Row]:
    """Yield the rate of whole runs of `wrp check`, each with another seed."""

    def rate(seed: int, count: int) -> float:
        start = time.perf_counter()
        modes = "--modes=reference,eager,cpu-replay,cpu-loaded"
        run(bench.wrp, "check", f"--seed={seed}", f"--count={count}", f"--jobs={CORES}", modes)
        return 60 * count / (time.perf_counter() - start)

    rate(0, 1)  # compiles the kernels
    rates = [rate(seed, COUNT // bench.shrink) for seed in range(min(bench.samples, 3))]
    work = f"Generated workloads through all CPU modes, on {CORES} cores"
    yield Row("generated", work, {"wrp": rates}, [Goal("wrp", least=10_000)], "per minute")
