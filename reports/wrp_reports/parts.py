"""Turn each kind of result into checks."""

from collections.abc import Callable, Iterator
from shlex import quote
from typing import Any

from wrp_reports import runs, shapes
from wrp_reports.checks import Check, Part
from wrp_reports.reading import Source, of_shape

# A text is a gap.
Findings = Iterator[Check | str]


def of_compat(compat: shapes.Compat) -> Findings:
    """Yield each case, and each finding that is not about a case's answer."""
    for case in compat.results:
        yield Check("corpus", case.case, case.status, case.detail, "make compat")
    failed = tuple(f"{case.case}: " for case in compat.results if case.status == "fail")
    for problem in compat.problems:
        if not (problem.kind == "answer-changed" and problem.detail.startswith(failed)):
            yield Check("gate", problem.kind, "fail", problem.detail, "make compat")
    if not compat.problems:
        yield Check("gate", "versions, files and interface", compat.verdict, command="make compat")


def of_faults(faults: shapes.Faults) -> Findings:
    """Yield each fault, which passes if it was caught as it must be."""
    if faults.control != "pass":
        yield Check("faults", "the control, which has no fault", "fail", faults.control, "make faults")
    for fault in faults.faults:
        holds = fault.caught and not fault.problems
        detail = (fault.by or "") if holds else "\n".join(fault.problems) or "the oracle missed it"
        yield Check(
            "faults", fault.id, "pass" if holds else "fail", detail, f"make faults FAULTS={quote(fault.id)}"
        )


def of_fuzz(fuzz: shapes.Fuzz) -> Findings:
    """Yield each target on each engine."""
    for each in fuzz.results:
        command = f"make fuzz ENGINE={quote(each.engine)} TARGET={quote(each.target)}"
        if each.finds or each.status == "found":
            finds = "\n".join(f"{find.cause}: {find.path}" for find in each.finds)
            yield Check(each.engine, each.target, "fail", finds or each.detail, command)
        elif each.status == "error":
            yield f"{each.target} did not run on {each.engine}: {each.detail}"
        else:
            yield Check(each.engine, each.target, "pass")


def of_trial(trial: shapes.FuzzTrial) -> Findings:
    """Yield each removed check, which passes if the fuzzer noticed."""
    for each in trial.results:
        command = f"make fuzz-trial ENGINE={quote(each.engine)} REMOVAL={quote(each.removal)}"
        yield Check(each.engine, each.removal, "pass" if each.found else "fail", each.detail, command)


def of_bundle(bundle: shapes.Bundle) -> Findings:
    """Yield each step."""
    command = "build/gpu-bundle/run" + (" --model" if bundle.ran_on == "model" else "")
    for step in bundle.steps:
        yield Check(f"{bundle.ran_on}-bundle", step.step, step.status, step.detail, command)


def of_validation(validation: shapes.Validation) -> Findings:
    """Yield each file."""
    for each in validation.results:
        yield Check(
            "validate", each.file, each.status, each.detail, f"wrp validate --strict -- {quote(each.file)}"
        )


def of_warp_program(report: shapes.WarpProgram) -> Findings:
    """Yield the program."""
    if report.could_not_run:
        yield f"wrp-warp could not run: {report.detail}"
        return
    is_exact = not report.rtol and not report.atol
    lines = [
        *(f"{each.mode}: {each.detail}" for each in report.modes if each.detail),
        *(report.explanation, *report.evidence, report.remedy),
        "" if is_exact else f"within rtol {report.rtol:g} and atol {report.atol:g}",
        *(f"warning: {each}" for each in report.warnings),
        *(f"note: {each}" for each in report.notes),
    ]
    command = f"wrp-warp {quote(report.program)} --device {quote(report.device)} --seed {report.seed}"
    command += "" if is_exact else f" --rtol {report.rtol:g} --atol {report.atol:g}"
    command += f" --rounds {report.rounds}" if report.rounds else ""
    group = f"{report.device.partition(':')[0]}-wrp-warp"
    yield Check(group, report.program, report.verdict, "\n".join(filter(None, lines)), command, report.cause)


JUDGED: dict[str, tuple[str, str, type, Callable[[Any], Findings]]] = {
    "compat": ("Formats", "make compat", shapes.Compat, of_compat),
    "faults": ("Seeded faults", "make faults", shapes.Faults, of_faults),
    "fuzz": ("Fuzzing", "make fuzz", shapes.Fuzz, of_fuzz),
    "fuzz-trial": ("Removed checks", "make fuzz-trial", shapes.FuzzTrial, of_trial),
    "gpu": ("GPU bundle", "ci/gpu", shapes.Bundle, of_bundle),
    "validate": ("Validated files", "wrp validate --json", shapes.Validation, of_validation),
    "wrp-warp": ("Warp programs", "wrp-warp --json", shapes.WarpProgram, of_warp_program),
}
KEYS = ["conformance", *JUDGED, "fuzz-coverage", "bench"]


def judged_part(key: str, sources: list[Source]) -> Part:
    """Return one of JUDGED. Results that hold nothing are no pass."""
    title, command, shape, findings_of = JUDGED[key]
    results: list[object] = of_shape(sources, shape)
    findings = list(dict.fromkeys(finding for each in results for finding in findings_of(each)))
    checks = [finding for finding in findings if isinstance(finding, Check)]
    gaps = [finding for finding in findings if isinstance(finding, str)]
    if results and not gaps and all(check.status == "skip" for check in checks):
        gaps.append(f"'{command}' checked nothing")
    return Part(key, title, command, bool(results), checks, gaps)


def share(covered: int, branches: int) -> str:
    """Return a percentage that is never rounded up."""
    return f"{covered * 1000 // max(branches, 1) / 10:.1f}%"


def measured_parts(sources: list[Source]) -> Iterator[Part]:
    """Yield the parts that give figures and no verdict."""
    coverages = of_shape(sources, shapes.FuzzCoverage)
    shares = "; ".join(
        f"{share(each.covered, each.branches)} of {each.branches:,} branches" for each in coverages
    )
    yield Part("fuzz-coverage", "Fuzz coverage", "make fuzz-coverage", bool(coverages), measured=shares)
    benches = of_shape(sources, shapes.Bench)
    goals = [goal.met for bench in benches for row in bench.rows for goal in row.goals]
    met = f"{sum(goals)} of {len(goals)} goals met" if benches else ""
    yield Part("bench", "Benchmarks", "make bench", bool(benches), measured=met)


def all_parts(sources: list[Source]) -> list[Part]:
    """Return every part, run or not, in the order of KEYS."""
    found = of_shape(sources, shapes.Run)
    conformance = Part(
        "conformance",
        "Workloads",
        "make conformance",
        bool(found),
        runs.merge_rows(found),
        list(runs.find_gaps(sources)),
    )
    return [conformance, *(judged_part(key, sources) for key in JUDGED), *measured_parts(sources)]
