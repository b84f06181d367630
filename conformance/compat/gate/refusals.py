"""The files that must be refused: NAME.wrp, and NAME.json with its cause and words of its error."""

import json
from collections.abc import Iterator
from pathlib import Path

from gate.problems import Problem
from gate.programs import Programs


def find(corpus: Path) -> list[Path]:
    """Return the files."""
    return sorted((corpus / "refused").glob("*.wrp"))


def check(programs: Programs, files: list[Path]) -> Iterator[Problem]:
    """Yield each that is accepted, or is refused for something else."""
    rows = programs.json("validate", "--json", *files)["results"] if files else []
    for file, row in zip(files, rows, strict=True):
        if not file.with_suffix(".json").exists():
            yield Problem("corpus-changed", f"refused/{file.name} has no expected error beside it")
            continue
        expected = json.loads(file.with_suffix(".json").read_bytes())
        if (
            row["status"] != "fail"
            or row["cause"] != expected["cause"]
            or expected["says"] not in row["detail"]
        ):
            got = f"'{row['cause']}': {row['detail']}" if row["status"] == "fail" else "no error"
            yield Problem(
                "refusal-changed",
                f"refused/{file.name}: want '{expected['cause']}': {expected['says']}; got {got}",
            )
