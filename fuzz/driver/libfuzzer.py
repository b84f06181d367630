"""Running libFuzzer, and reading its log."""

import re
from pathlib import Path

from driver.fuzzer import FAST_ASAN, Fuzzer, Job, Tally, run_logged

# It looks at the clock only once it has run the whole corpus.
SECONDS_TO_START = 600


def last_number(pattern: str, log: str) -> int:
    """Return 0 if the pattern is not there."""
    found = re.findall(pattern, log)
    return int(found[-1]) if found else 0


class LibFuzzer(Fuzzer):
    """Its jobs share new inputs through the corpus folder."""

    engine = "libfuzzer"

    def fuzz(self, job: Job) -> int | None:
        """Run until the time is up or something is found."""
        options = self.options | {
            "max_total_time": str(job.seconds),
            "seed": str(job.seed),
            "artifact_prefix": f"{job.folder}/job{job.number}-",
            "print_final_stats": "1",
            "print_funcs": "0",
        }
        if self.dictionary:
            options["dict"] = str(self.dictionary)
        flags = [f"-{name}={value}" for name, value in options.items()]
        command = [str(self.binary), *flags, str(job.corpus), str(self.seeds)]
        return run_logged(command, {"ASAN_OPTIONS": FAST_ASAN}, job.log, job.seconds + SECONDS_TO_START)

    def collect(self, job: Job) -> Tally:
        """Read the log."""
        log = job.log.read_text(errors="replace")
        kinds = ("crash", "leak", "timeout", "oom")
        return Tally(
            executions=last_number(r"stat::number_of_executed_units: (\d+)", log),
            edges=last_number(r" cov: (\d+)", log),
            total_edges=last_number(r"\((\d+) inline 8-bit counters\)", log),
            suspects=[path for kind in kinds for path in job.folder.glob(f"job{job.number}-{kind}-*")],
        )

    def minimise(self, crash: Path, smaller: Path, seconds: int) -> None:
        """Use the binary's own minimiser, which goes through the custom mutator."""
        command = [str(self.binary), "-minimize_crash=1", f"-max_total_time={max(seconds // 5, 1)}"]
        command += [f"-timeout={self.timeout}", f"-exact_artifact_path={smaller}", str(crash)]
        run_logged(
            command, {"ASAN_OPTIONS": f"{FAST_ASAN}:symbolize=0"}, smaller.with_suffix(".log"), seconds
        )

    def rerun_command(self, path: Path) -> list[str]:
        """Return the command that runs one input."""
        return [str(self.binary), f"-timeout={self.timeout}", str(path)]
