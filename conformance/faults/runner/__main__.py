"""Seed each fault in turn, and see whether the ordinary suite and the generator catch it."""

import argparse
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from runner.oracle import NoVerdictError, Settings
from runner.seeding import Fault, SeedingError, all_faults, link
from runner.trial import Search, Verdict, not_run, try_control, try_fault

LINE = "{:<29}{:<38}{:<38}{}"


def parse_arguments(known: dict[str, Fault]) -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(prog="python3 -m runner", description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID", help="seed only these faults")
    parser.add_argument("--build", type=Path, required=True, help="where make has put the objects")
    parser.add_argument("--cuda-modules", type=Path, help="the workloads' kernels; without them, no CUDA")
    parser.add_argument("--seed", type=lambda text: int(text, 0), default=1, help="the generator's")
    parser.add_argument("--count", type=int, default=400, help="the most workloads to generate for a fault")
    parser.add_argument("--jobs", type=int, default=1, help="how many faults to try at once")
    parser.add_argument("--link-only", type=Path, metavar="DIR", help="link each DIR/ID/bin/wrp, and stop")
    args = parser.parse_args()
    if not known:
        parser.error("there are no faults here; run it at the top of the repository")
    if unknown := [name for name in args.ids if name not in known]:
        parser.error(f"there is no fault {', '.join(unknown)}")
    return args


def link_only(args: argparse.Namespace, faults: list[Fault]) -> int:
    """Return 0 if every fault that this build can have still fits the engine."""
    possible = [fault for fault in faults if args.cuda_modules or not fault.needs_cuda]
    linked = 0
    for fault in possible:
        try:
            link(args.build, fault, args.link_only / fault.id)
            linked += 1
        except SeedingError as error:
            print(f"{fault.id} cannot be seeded: {error}")
    print(f"{linked} of {len(faults)} faults linked")
    return 0 if linked == len(possible) else 1


def environment_without(ids: list[str], build: Path) -> dict[str, str]:
    """Leave out whatever names a fault, as make's own variables do."""
    kept = {name: value for name, value in os.environ.items() if not any(each in value for each in ids)}
    return kept | {"WRP_CACHE_DIR": str(build.resolve() / "cache")}


def summary(search: Search | None) -> str:
    """Fill one cell of the table."""
    if not search:
        return "-"
    return (
        f"{search.workloads:>4} {search.mode} {search.kind}"
        if search.mode
        else f"{search.workloads:>4} missed"
    )


def try_faults(args: argparse.Namespace, faults: list[Fault], ids: list[str]) -> tuple[str, list[Verdict]]:
    """Return what became of the control, and of each fault."""
    settings = Settings(environment_without(ids, args.build), args.cuda_modules, args.seed, args.count)
    shutil.rmtree(args.build / "faults", ignore_errors=True)
    try:
        control = try_control(args.build, args.build / "faults/control", settings)
    except (SeedingError, NoVerdictError) as error:
        print(f"FAIL the control, which has no fault: {error}")
        return f"fail: {error}", [not_run(fault, "the control failed") for fault in faults]
    print("The control, which has no fault, passes.\n")
    print(LINE.format("fault", "suite: workloads, mode, kind", "generator", "shrunk to"), flush=True)
    verdicts = []
    with ThreadPoolExecutor(args.jobs) as threads:
        for verdict in threads.map(lambda fault: try_fault(args.build, fault, control), faults):
            shrunk = "-" if verdict.shrunk_operations is None else verdict.shrunk_operations
            print(
                LINE.format(verdict.id, summary(verdict.suite), summary(verdict.generator), shrunk),
                flush=True,
            )
            verdicts.append(verdict)
    for verdict in verdicts:
        if verdict.problems:
            print(
                f"\nFAIL {verdict.id}, in {args.build / 'faults' / verdict.id}", *verdict.problems, sep="\n  "
            )
    return "pass", verdicts


def main() -> int:
    """Return 0 if the control passes and every fault asked for is caught as it must be, and 1 if not."""
    known = all_faults()
    args = parse_arguments(known)
    faults = [fault for fault in known.values() if not args.ids or fault.id in args.ids]
    if args.link_only:
        return link_only(args, faults)
    path = args.build / "reports/faults.json"
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    control, verdicts = try_faults(args, faults, list(known))
    report = {
        "control": control,
        "seed": args.seed,
        "count": args.count,
        "faults": list(map(asdict, verdicts)),
    }
    path.write_text(json.dumps(report, indent=1) + "\n")
    caught, troubled = sum(each.caught for each in verdicts), sum(bool(each.problems) for each in verdicts)
    print(f"\n{caught} of {len(verdicts)} caught, {troubled} with problems; {path} has the details")
    return 1 if troubled else 0


if __name__ == "__main__":
    sys.exit(main())
