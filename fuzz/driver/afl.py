"""Running AFL++, and reading its output folder."""

import hashlib
import shutil
from pathlib import Path

from driver.fuzzer import FAST_ASAN, Fuzzer, Job, Tally, run_logged

MUTATORS = Path("build/fuzz/mutators")
SECONDS_TO_START = 600
ENVIRONMENT = {
    "ASAN_OPTIONS": f"{FAST_ASAN}:abort_on_error=1:symbolize=0:detect_leaks=0",
    "UBSAN_OPTIONS": "abort_on_error=1:symbolize=0",
    # These three let it run on the system as it is set up.
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
    "AFL_SKIP_CPUFREQ": "1",
    "AFL_NO_AFFINITY": "1",
    "AFL_NO_UI": "1",
    "AFL_FAST_CAL": "1",
    "AFL_BENCH_UNTIL_CRASH": "1",
    # Otherwise it skips such a seed with a warning.
    "AFL_CRASHING_SEEDS_AS_NEW_CRASH": "1",
}


class Afl(Fuzzer):
    """Its driver runs the target in persistent mode, with the input in shared memory."""

    engine = "afl"

    def fuzz(self, job: Job) -> int | None:
        """Run until the time is up or something is found."""
        inputs = job.folder / f"inputs{job.number}"
        for source in (self.seeds, job.corpus):
            shutil.copytree(source, inputs, dirs_exist_ok=True)
        command = ["afl-fuzz", "-i", str(inputs), "-o", str(job.folder), "-S", f"job{job.number}"]
        command += ["-V", str(job.seconds), "-s", str(job.seed), "-t", str(1000 * self.timeout)]
        command += ["-G", self.options["max_len"]]
        if self.dictionary:
            command += ["-x", str(self.dictionary)]
        environment = dict(ENVIRONMENT)
        mutator = MUTATORS / f"{self.target}.so"
        if mutator.exists():
            # Its own mutations and trimming would break the sizes and checksums that the mutator keeps.
            environment["AFL_CUSTOM_MUTATOR_LIBRARY"] = str(mutator.resolve())
            environment |= {"AFL_CUSTOM_MUTATOR_ONLY": "1", "AFL_DISABLE_TRIM": "1"}
        seconds = job.seconds + SECONDS_TO_START
        return run_logged([*command, "--", str(self.binary)], environment, job.log, seconds)

    def collect(self, job: Job) -> Tally:
        """Read fuzzer_stats, and copy new inputs to the corpus under the names that libFuzzer would give."""
        output = job.folder / f"job{job.number}"
        for path in output.glob("queue/id:*,src:*"):
            contents = path.read_bytes()
            (job.corpus / hashlib.sha1(contents).hexdigest()).write_bytes(contents)
        stats_path = output / "fuzzer_stats"
        lines = stats_path.read_text().splitlines() if stats_path.exists() else []
        stats = {name.strip(): value for name, _, value in (line.partition(":") for line in lines)}
        return Tally(
            executions=int(stats.get("execs_done", 0)),
            edges=int(stats.get("edges_found", 0)),
            total_edges=int(stats.get("total_edges", 0)),
            suspects=[*output.glob("crashes/id:*"), *output.glob("hangs/id:*")],
        )

    def minimise(self, crash: Path, smaller: Path, seconds: int) -> None:
        """Use afl-tmin, which writes what it has when it is interrupted."""
        command = ["afl-tmin", "-i", str(crash), "-o", str(smaller), "-t", str(1000 * self.timeout)]
        run_logged([*command, "--", str(self.binary)], ENVIRONMENT, smaller.with_suffix(".log"), seconds)

    def rerun_command(self, path: Path) -> list[str]:
        """Return the command that runs one input."""
        return [str(self.binary), str(path)]
