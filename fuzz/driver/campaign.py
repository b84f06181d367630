"""Running every fuzzer for its time, and reporting on each."""

import argparse
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from driver.afl import Afl
from driver.finds import Find, keep
from driver.fuzzer import Fuzzer, Job
from driver.libfuzzer import LibFuzzer

ENGINES: dict[str, type[Fuzzer]] = {"libfuzzer": LibFuzzer, "afl": Afl}
REPORTS = Path("build/reports")
WORK = Path("build/fuzz/work")
LINE = "{:<14}{:<11}{:>12}{:>10}{:>16}{:>8}  {}"
LOG_LINES_SHOWN = 25


@dataclass(frozen=True)
class Result:
    """One entry of fuzz.json."""

    target: str
    engine: str
    status: str
    detail: str
    jobs: int
    seconds: float
    executions: int
    executions_per_second: int
    coverage: dict[str, int]
    corpus_inputs: int
    finds: list[Find]


def fresh_folder(path: Path) -> Path:
    """Make it, or empty it."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


def tail(log: Path) -> str:
    """Return the end of a log."""
    return "\n".join(log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:])


def trouble_with(job: Job, status: int | None, executions: int) -> str:
    """Say why a job that found nothing is still no pass, if it is not."""
    if status == 0 and executions:
        return ""
    ending = "had to be interrupted" if status is None else f"ended with status {status}"
    return f"it {ending} after {executions} executions; {job.log} ends:\n{tail(job.log)}"


def run_fuzzer(fuzzer: Fuzzer, job_count: int, args: argparse.Namespace) -> Result:
    """Run its jobs side by side."""
    folder = fresh_folder(WORK / fuzzer.engine / fuzzer.target)
    corpus = args.corpus / fuzzer.target
    corpus.mkdir(parents=True, exist_ok=True)
    jobs = [Job(number, folder, corpus, args.seconds, args.seed + number) for number in range(job_count)]
    start = time.monotonic()
    with ThreadPoolExecutor(job_count) as threads:
        statuses = list(threads.map(fuzzer.fuzz, jobs))
    seconds = time.monotonic() - start
    tallies = [fuzzer.collect(job) for job in jobs]
    finds = keep(fuzzer, [path for tally in tallies for path in tally.suspects], folder, args.finds)
    troubles = [
        trouble_with(job, status, tally.executions)
        for job, status, tally in zip(jobs, statuses, tallies, strict=True)
        if not tally.suspects
    ]
    detail = next(filter(None, troubles), "")
    executions = sum(tally.executions for tally in tallies)
    widest = max(tallies, key=lambda tally: tally.edges)
    return Result(
        target=fuzzer.target,
        engine=fuzzer.engine,
        status="found" if finds else "error" if detail else "pass",
        detail=detail,
        jobs=job_count,
        seconds=round(seconds, 1),
        executions=executions,
        executions_per_second=round(executions / seconds),
        coverage={"edges": widest.edges, "total_edges": widest.total_edges},
        corpus_inputs=len(list(corpus.iterdir())),
        finds=finds,
    )


def show(result: Result) -> None:
    """Print its line of the table, and whatever went wrong."""
    edges = "{edges} of {total_edges}".format_map(result.coverage)
    counts = (f"{result.executions:,}", f"{result.executions_per_second:,}", edges, result.corpus_inputs)
    print(LINE.format(result.target, result.engine, *counts, result.status), flush=True)
    if result.detail:
        print(f"  {result.detail}")
    for find in result.finds:
        print(f"  {find.cause}, with {find.size} bytes; {find.log} has the report")
        print(f"  repro: build/fuzz-{result.engine}/fuzzers/{result.target} {find.path}", flush=True)


def run_campaign(args: argparse.Namespace) -> int:
    """Return 0 if every fuzzer ran and found nothing, 1 for a find, and 2 if one could not run."""
    path = REPORTS / "fuzz.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    fuzzers = [ENGINES[engine](target) for engine in args.engines for target in args.targets]
    jobs_each = max(args.jobs // len(fuzzers), 1)
    print(f"{args.seconds} seconds for each target on each engine, from SEED={args.seed}")
    print(LINE.format("target", "engine", "executions", "a second", "edges", "corpus", "status"), flush=True)
    results = []
    with ThreadPoolExecutor(args.jobs) as threads:
        for result in threads.map(lambda fuzzer: run_fuzzer(fuzzer, jobs_each, args), fuzzers):
            show(result)
            results.append(result)
    executions, finds = sum(each.executions for each in results), sum(len(each.finds) for each in results)
    report = {"seed": args.seed, "seconds_each": args.seconds, "executions": executions, "finds": finds}
    path.write_text(json.dumps(report | {"results": list(map(asdict, results))}, indent=1) + "\n")
    print(f"{executions:,} executions, {finds} finds; {path} has the details")
    return 1 if finds else 2 if any(each.status == "error" for each in results) else 0
