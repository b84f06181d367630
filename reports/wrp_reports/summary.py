"""summary.md, short enough for a CI system's page or a comment."""

from collections.abc import Iterator

from wrp_reports import matrix, runs
from wrp_reports.report import Report
from wrp_reports.text import code_block, code_cell, code_span

MOST_LISTED = 20
LONGEST_DETAIL = 2000


def listed_gaps(gaps: list[str]) -> Iterator[str]:
    """Yield the lines for what is missing."""
    yield "\n## Missing\n"
    yield from (f"- {code_span(gap[:LONGEST_DETAIL])}" for gap in gaps[:MOST_LISTED])
    if gaps[MOST_LISTED:]:
        yield f"- and {len(gaps) - MOST_LISTED:,} more"


def lines(report: Report) -> Iterator[str]:
    """Yield the verdict, the parts, the modes, and the first failures."""
    yield f"# wrp: {report.verdict}\n\n{report.headline}\n"
    yield "| Part | State | Results |\n|---|---|---|"
    for part in report.parts.values():
        state = f"**{part.state.upper()}**" if part.state in {"fail", "incomplete"} else part.state
        yield f"| {part.title} | {state} | {part.totals if part.was_run else f'`{part.command}` runs it'} |"
    checks = report.parts["conformance"].checks
    if checks:
        yield "\n| Mode | Failed | Passed | Passed on the model, not a GPU | Skipped |\n|---|--:|--:|--:|--:|"
    looks = matrix.looks_by_mode(checks)
    for mode in runs.modes_of(checks):
        counts = " | ".join(f"{looks[mode][look]:,}" for look in ("fail", "pass", "model", "skip"))
        yield f"| {code_cell(mode)} | {counts} |"
    if report.gaps:
        yield from listed_gaps(report.gaps)
    if report.failures:
        yield "\n## Failures"
    for check in report.failures[:MOST_LISTED]:
        repeat = f"\nrepeat: {check.command}" if check.command else ""
        yield f"\n### {code_span(check.name)} in {code_span(check.group)}\n"
        yield code_block(check.detail[:LONGEST_DETAIL].rstrip("\n") + repeat)
    if report.failures[MOST_LISTED:]:
        yield f"\n{len(report.failures) - MOST_LISTED:,} more are in `junit.xml`."


def render(report: Report) -> str:
    """Return the Markdown."""
    return "\n".join(lines(report)) + "\n"
