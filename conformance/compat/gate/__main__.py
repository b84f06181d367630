"""Hold the format to its fingerprints, the corpus to its answers, and the interface to its record."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from gate import cases, fingerprints, manifest, meanings, refusals, report, specification
from gate.interface import record
from gate.problems import CannotRunError, Problem
from gate.programs import Programs


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(prog="gate", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="has bin/wrp and bin/layouts")
    parser.add_argument("--corpus", type=Path, default=Path("corpus"))
    parser.add_argument("--specification", type=Path, default=Path("design/format-specification.md"))
    parser.add_argument("--interface", type=Path, metavar="CHECKOUT", help="also hold this one's interface")
    parser.add_argument("--base", help="the commit whose records must be intact (default: the main branch)")
    parser.add_argument("--json", type=Path, help="gets the results; the matrix goes beside it, as .md")
    parser.add_argument("--add", action="store_true", help="enter what is new, and stop")
    return parser.parse_args()


def find_gaps(present: dict[str, str], found: list[cases.Case]) -> Iterator[Problem]:
    """Yield each version that no case has, and each operation."""
    for name in present:
        if not any(case.format == name for case in found):
            yield Problem("no-corpus-files", f"{name} has no corpus files")
    held = {operation for text in present.values() for operation in fingerprints.operations_in(text)}
    for operation in sorted(held - {each["op"] for case in found for each in case.operations}):
        yield Problem("no-corpus-files", f"no valid corpus file has the operation {operation}")


def find_misreadings(page: str, found: list[cases.Case]) -> Iterator[Problem]:
    """Yield each valid case that the specification does not describe."""
    for case in found:
        why = case.valid and specification.why_different(
            page, case.folder / "graph.wrp", case.format, case.operations
        )
        if why:
            yield Problem("specification-differs", f"{case.name}: {why}")


def judge_interface(root: Path, programs: Programs, commit: str | None) -> list[Problem]:
    """Return each incompatible change. An addition breaks nothing, so it gets only a note."""
    earlier = record.released(root, commit)
    now = record.present(root, programs, earlier)
    print(f"the interface has {len(earlier)} released facts")
    if new := sorted(now.keys() - record.read(root).keys()):
        print(f"{len(new)} more are not recorded, as '{new[0]}'; run 'make compat-add' before a release")
    return list(record.compare(earlier, now))


def enter(args: argparse.Namespace, programs: Programs, present: dict[str, str]) -> int:
    """Add to the records, and return the exit status."""
    versions = fingerprints.add(args.corpus, present)
    files = manifest.add(args.corpus, lambda file: meanings.digest(cases.operations_of(programs, file)))
    print(f"entered {len(versions)} versions and {len(files)} files")
    if not args.interface:
        return 0
    problems = record.add(
        args.interface, record.present(args.interface, programs, record.read(args.interface))
    )
    print(report.explain(problems) or f"{record.RECORD} has the whole interface")
    return 1 if problems else 0


def judge(args: argparse.Namespace, programs: Programs, present: dict[str, str]) -> int:
    """Run every check, report, and return the exit status."""
    found, refused = cases.find(args.corpus), refusals.find(args.corpus)
    earlier = manifest.released(args.corpus, args.base)
    wrong_refusals = list(refusals.check(programs, refused))
    problems = [
        *fingerprints.compare(args.corpus, present),
        *manifest.compare(args.corpus, earlier),
        *cases.check(programs, found),
        *meanings.compare(manifest.read(args.corpus), found),
        *find_gaps(present, found),
        *find_misreadings(args.specification.read_text(encoding="utf-8"), found),
        *wrong_refusals,
        *(judge_interface(args.interface, programs, earlier and earlier[0]) if args.interface else ()),
    ]
    matrix = report.matrix(found)
    if args.json:
        results = {
            "verdict": "fail" if problems else "pass",
            "base": earlier and earlier[0],
            "matrix": matrix,
            "results": [{"case": case.name, "status": case.status, "detail": case.detail} for case in found],
            "refused": {"files": len(refused), "as_expected": len(refused) - len(wrong_refusals)},
            "problems": [asdict(problem) for problem in problems],
        }
        args.json.write_text(json.dumps(results, indent=1) + "\n")
        args.json.with_suffix(".md").write_text(report.table(matrix))
    print(report.table(matrix), end="")
    if skipped := next((case for case in found if case.status == "skip"), None):
        print(f"skipped cases were validated and not replayed, as {skipped.name}: {skipped.detail}")
    if not earlier:
        print("git has no earlier manifest, so this one was not compared with it")
    print(report.explain(problems))
    totals = {status: sum(entry[status] for entry in matrix) for status in ("pass", "fail", "skip")}
    print(
        f"compat {'FAILED' if problems else 'held'}: {len(present)} versions; "
        f"cases: {totals['pass']} passed, {totals['fail']} failed, {totals['skip']} skipped; "
        f"{len(refused) - len(wrong_refusals)} of {len(refused)} bad files refused as expected"
    )
    return 1 if problems else 0


def main() -> int:
    """Return 0 if all held, 1 if not, and 2 if there is no verdict."""
    args = parse_arguments()
    programs = Programs(args.build)
    try:
        if args.json:
            args.json.parent.mkdir(parents=True, exist_ok=True)
            for stale in (args.json, args.json.with_suffix(".md")):
                stale.unlink(missing_ok=True)
        present = fingerprints.take(programs)
        return (enter if args.add else judge)(args, programs, present)
    except (CannotRunError, OSError) as error:
        print(f"compat could not run: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
