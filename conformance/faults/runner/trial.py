"""Judge the control, and each fault."""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from runner.oracle import FAILED, HELD, Findings, NoVerdictError, Oracle, Settings, describe
from runner.seeding import Fault, SeedingError, link

MOST_OPERATIONS = 5


@dataclass(frozen=True)
class Search:
    """What the suite or the generator found. The mode and the kind are None if it found nothing."""

    workloads: int
    mode: str | None = None
    kind: str | None = None
    by: str = ""


@dataclass
class Verdict:
    """A fault's entry in the report. Any problem fails the run, even if the fault was caught."""

    id: str
    changes_results: bool
    caught: bool = False
    by: str = ""
    suite: Search | None = None
    generator: Search | None = None
    shrunk_operations: int | None = None
    problems: list[str] = field(default_factory=list)

    def note(self, findings: Findings) -> Search:
        """Take in one command's rows, and sum them up."""
        failure = findings.failure
        if not failure:
            return Search(findings.workload_count)
        self.caught = True
        self.by = self.by or describe(failure)
        return Search(findings.workload_count, failure["mode"], failure.get("kind"), describe(failure))


def not_run(fault: Fault, why: str) -> Verdict:
    """Report a fault that could not be tried."""
    return Verdict(fault.id, fault.changes_results, problems=[f"not run: {why}"])


def try_control(build: Path, folder: Path, settings: Settings) -> Oracle:
    """Return a wrp with no fault, which has passed both commands in every mode. Otherwise raise."""
    control = Oracle(link(build, None, folder), folder, settings)
    for search in (control.suite, control.generator):
        findings = search()
        if findings.failure:
            raise NoVerdictError(describe(findings.failure))
        passed = {row["mode"] for row in findings.rows if row["status"] == "pass"}
        if idle := [mode for mode in settings.modes if mode not in passed]:
            raise NoVerdictError(f"the {search.__name__} passed nothing in {', '.join(idle)}")
    return control


def judge_reproducer(verdict: Verdict, generated: Findings, faulty: Oracle, control: Oracle) -> None:
    """Hold the generator's find to being small, and to failing because of the fault."""
    shrunk = generated.failure.get("shrunk") if generated.failure else None
    if not shrunk:
        if verdict.changes_results:
            verdict.problems.append(
                "the generator " + ("did not shrink it" if generated.failure else "missed it")
            )
        return
    verdict.shrunk_operations = shrunk["operations"]
    if verdict.changes_results and shrunk["operations"] > MOST_OPERATIONS:
        verdict.problems.append(f"it shrinks to {shrunk['operations']} operations, over {MOST_OPERATIONS}")
    case = Path(shrunk["case"])
    if faulty.run("reproducer", "verify", case) != FAILED:
        verdict.problems.append("its reproducer passes with the fault")
    if replace(control, folder=faulty.folder).run("control", "check", case / "workload.c") != HELD:
        verdict.problems.append("its reproducer fails without the fault")


def try_fault(build: Path, fault: Fault, control: Oracle) -> Verdict:
    """Seed one fault. Its folder gets the fault's name only once the oracle has finished."""
    if fault.needs_cuda and not control.settings.cuda_modules:
        return not_run(fault, "it needs the CUDA toolkit")
    verdict = Verdict(fault.id, fault.changes_results)
    folder = Path(tempfile.mkdtemp(dir=control.folder.parent))
    try:
        faulty = Oracle(link(build, fault, folder), folder, control.settings)
        verdict.suite = verdict.note(faulty.suite())
        generated = faulty.generator()
        verdict.generator = verdict.note(generated)
        if not verdict.caught:
            verdict.problems.append("it survived")
        judge_reproducer(verdict, generated, faulty, control)
    except SeedingError as error:
        verdict.problems.append(f"it cannot be seeded: {error}")
    except NoVerdictError as error:
        verdict.problems.append(str(error))
    shutil.move(folder, folder.with_name(fault.id))
    return verdict
