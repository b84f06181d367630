"""The workload-by-mode matrix, at a size that a browser and a CI system can hold."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from wrp_reports.checks import Check

MOST_GENERATED = 2000


@dataclass(frozen=True)
class Matrix:
    """Each workload's checks by mode, and for those that are only counted, each mode's looks."""

    rows: dict[str, dict[str, Check]]
    folded_workloads: int
    folded: dict[str, Counter[str]]


def lay_out(checks: list[Check]) -> Matrix:
    """Keep all but generated workloads, and of those the first MOST_GENERATED, failures before the rest."""
    rows: dict[str, dict[str, Check]] = defaultdict(dict)
    for check in checks:
        rows[check.name].setdefault(check.group, check)
    generated = dict.fromkeys(check.name for check in checks if check.is_generated)
    failed = {check.name for check in checks if check.status == "fail"}
    beyond = sorted(generated, key=lambda name: name not in failed)[MOST_GENERATED:]
    folded: dict[str, Counter[str]] = defaultdict(Counter)
    for name in beyond:
        for mode, check in rows.pop(name).items():
            folded[mode][check.look] += 1
    order = sorted(rows, key=lambda name: (name not in failed, name in generated, name))
    return Matrix({name: rows[name] for name in order}, len(beyond), dict(folded))


def looks_by_mode(checks: list[Check]) -> dict[str, Counter[str]]:
    """Return how many checks of each mode have each look."""
    looks: dict[str, Counter[str]] = defaultdict(Counter)
    for check in checks:
        looks[check.group][check.look] += 1
    return dict(looks)
