"""Branch coverage of the loader, from running every input that the fuzzers have."""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from driver.campaign import REPORTS, fresh_folder
from driver.fuzzer import SEEDS

MEASURED = ("engine/format", "engine/ops")
GOAL_PERCENT = 95
BUILD = Path("build/fuzz-coverage")
# Places in one of llvm-cov's branch records.
LINE, COLUMN, TIMES_TRUE, TIMES_FALSE = 0, 1, 4, 5
ROW = "{:<40}{:>9}{:>9}{:>9}"


def export(args: argparse.Namespace) -> list[dict[str, Any]]:
    """Run the inputs, and return what llvm-cov says of each measured file."""
    profiles = fresh_folder(BUILD / "profiles")
    replayers = [BUILD / "replayers" / target for target in args.targets]
    for replayer in replayers:
        folders = [home / replayer.name for home in (SEEDS, args.corpus, args.finds)]
        environment = os.environ | {"LLVM_PROFILE_FILE": str(profiles.resolve() / "%m.profraw")}
        if subprocess.call([replayer, *filter(Path.exists, folders)], env=environment):
            raise SystemExit(f"coverage was not measured: an input of {replayer.name} fails, as shown above")
    merged = profiles / "all.profdata"
    subprocess.run(["llvm-profdata", "merge", "-o", merged, *profiles.glob("*.profraw")], check=True)
    others = [f"-object={replayer}" for replayer in replayers[1:]]
    command = [
        "llvm-cov",
        "export",
        "-skip-functions",
        f"-instr-profile={merged}",
        str(replayers[0]),
        *others,
    ]
    output = subprocess.run([*command, *MEASURED], check=True, stdout=subprocess.PIPE).stdout
    files: list[dict[str, Any]] = json.loads(output)["data"][0]["files"]
    return files


def missed_in(file: dict[str, Any]) -> list[dict[str, int | str]]:
    """List each outcome that no input gave. One inside a macro is placed where the macro is used."""
    placed = [(branch[LINE], branch[COLUMN], 0, branch) for branch in file["branches"]]
    for expansion in file["expansions"]:
        use = expansion["source_region"]
        placed += [(use[LINE], use[COLUMN], 1 + n, branch) for n, branch in enumerate(expansion["branches"])]
    # An inline function has a record for each file that uses it.
    counts: dict[tuple[int, int, int, str], int] = defaultdict(int)
    for line, column, number, branch in placed:
        counts[line, column, number, "true"] += branch[TIMES_TRUE]
        counts[line, column, number, "false"] += branch[TIMES_FALSE]
    source = Path(file["filename"]).read_text().splitlines()
    return [
        {"line": line, "column": column, "never": outcome, "source": source[line - 1].strip()}
        for (line, column, _, outcome), count in sorted(counts.items())
        if not count
    ]


def share(covered: int, total: int) -> dict[str, float]:
    """Round down, so that a near miss does not read as the goal."""
    return {"branches": total, "covered": covered, "percent": covered * 1000 // total / 10 if total else 100}


def measure_coverage(args: argparse.Namespace) -> int:
    """Return 0 if the goal is met, and 1 if not."""
    path = REPORTS / "fuzz-coverage.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    files: list[dict[str, Any]] = [
        {"file": os.path.relpath(file["filename"])}
        | share(file["summary"]["branches"]["covered"], file["summary"]["branches"]["count"])
        | {"missed": missed_in(file)}
        for file in export(args)
        if file["summary"]["branches"]["count"]
    ]
    total = share(sum(file["covered"] for file in files), sum(file["branches"] for file in files))
    path.write_text(json.dumps({"targets": args.targets, **total, "files": files}, indent=1) + "\n")
    print(ROW.format("file", "branches", "covered", "percent"))
    for row in [*files, {"file": "all", **total}]:
        print(ROW.format(row["file"], row["branches"], row["covered"], row["percent"]))
    is_met = bool(files) and total["percent"] >= GOAL_PERCENT
    print(
        f"The goal of {GOAL_PERCENT}% is {'met' if is_met else 'not met'}; {path} lists the missed branches"
    )
    return 0 if is_met else 1
