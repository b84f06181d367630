"""Rows as Markdown and as JSON."""

from dataclasses import asdict

from timing.figures import Goal, Row, Unit

HEADING = "| Work | Warp | libwrp | Warp / libwrp | Floor | Growth | Goal |\n|---|---|---|---|---|---|---|"
WORDS = {"speedup": "{}", "over_floor": "{} the floor", "growth": "growth {}", "wrp": "{}"}


def amount(value: float, unit: Unit) -> str:
    """Return three digits, in a unit that fits."""
    if unit == "bytes":
        return f"{value / (1 << 20):.3g} MiB"
    if unit == "per minute":
        return f"{value:,.0f} a minute"
    scale, name = next(
        (scale, name)
        for scale, name in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
        if value >= 0.9995 * scale or name == "ns"
    )
    return f"{value / scale:.3g} {name}"


def shown(row: Row, figure: str, value: float | None) -> str:
    """Return a median or a ratio."""
    if value is None:
        return ""
    return amount(value, row.unit) if figure in row.samples else f"{float(f'{value:.3g}'):g}x"


def goal_text(row: Row, goal: Goal) -> str:
    """Return a goal, and whether it holds."""
    bound = WORDS[goal.on].format(shown(row, goal.on, goal.least or goal.most))
    return f"{'' if goal.least else 'at most '}{bound}: {'**missed**' if goal in row.missed else 'met'}"


def line(row: Row) -> str:
    """Return a line of the table."""
    figures = row.figures
    cells = [
        shown(row, figure, figures.get(figure)) for figure in ("warp", "wrp", "speedup", "floor", "growth")
    ]
    return f"| {' | '.join([row.work, *cells, '; '.join(goal_text(row, goal) for goal in row.goals)])} |"


def record(row: Row) -> dict[str, object]:
    """Return all that is known of a row."""
    goals = [asdict(goal) | {"met": goal not in row.missed} for goal in row.goals]
    return asdict(row) | row.figures | {"goals": goals}
