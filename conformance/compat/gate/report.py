"""The producer-by-format matrix, and the verdict."""

import re
from collections import Counter, defaultdict
from typing import Any

from gate.cases import Case
from gate.problems import REMEDIES, Problem

MOST_SHOWN = 12


def natural(name: str) -> list[str]:
    """Return a key that puts 1.9 before 1.10."""
    return [part.zfill(10) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def matrix(cases: list[Case]) -> list[dict[str, Any]]:
    """Return an entry for each producer and format that has cases."""
    cells = defaultdict(list)
    for case in cases:
        cells[case.producer, case.format].append(case)
    return [
        {
            "producer": producer,
            "format": name,
            "cases": len(cell),
            "valid": sum(case.valid for case in cell),
            **{status: sum(case.status == status for case in cell) for status in ("pass", "fail", "skip")},
            "upgraded_to": Counter(case.upgraded_to for case in cell if case.upgraded_to),
        }
        for (producer, name), cell in sorted(cells.items(), key=lambda item: natural(" ".join(item[0])))
    ]


def table(entries: list[dict[str, Any]]) -> str:
    """Return the matrix as Markdown. A cell is passes of cases, and names whatever did not pass."""
    formats = sorted({entry["format"] for entry in entries}, key=natural)
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in entries:
        others = "".join(
            f", {entry[status]} {status.upper()}" for status in ("fail", "skip") if entry[status]
        )
        rows[entry["producer"]][entry["format"]] = f"{entry['pass']}/{entry['cases']}{others}"
    lines = [["producer", *formats]]
    lines += [[producer, *(cells.get(name, "") for name in formats)] for producer, cells in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(map(str.ljust, line, widths)) + " |\n" for line in lines)


def explain(problems: list[Problem]) -> str:
    """Return each kind of problem once, with its findings and what to do."""
    text = ""
    for kind, remedy in REMEDIES.items():
        details = [problem.detail for problem in problems if problem.kind == kind]
        if len(details) > MOST_SHOWN:
            details[MOST_SHOWN:] = [f"and {len(details) - MOST_SHOWN} more"]
        if details:
            text += "\n  ".join([f"\nFAIL {kind}", *details, f"what to do: {remedy}\n"])
    return text
