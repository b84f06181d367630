"""index.html, which needs no other file."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.ticker import EngFormatter

from wrp_reports import matrix, parts, pictures, runs, shapes
from wrp_reports.reading import of_shape
from wrp_reports.report import Report
from wrp_reports.text import one_line, visible

MOST_FAILURES = 500


def inline(name: str) -> tuple[Markup, str]:
    """Return a file of ours, and the digest by which the page's policy allows it and nothing else."""
    text = (files("wrp_reports") / "templates" / name).read_text(encoding="utf-8")
    return Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def amount(value: float | None, unit: str) -> str:
    """Return a benchmark's figure."""
    if value is None:
        return ""
    if unit == "seconds":
        return EngFormatter("s").format_data(float(f"{value:.3g}"))
    return f"{value / 2**20:.3g} MiB" if unit == "bytes" else f"{value:,.0f} {unit}"


def shown(value: object) -> object:
    """Pass each value that a template prints."""
    return value if isinstance(value, Markup | int) else visible(str(value))


def render(report: Report) -> str:
    """Return the page."""
    environment = Environment(
        loader=PackageLoader("wrp_reports"),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"name": one_line, "count": "{:,}".format, "amount": amount, "share": parts.share}
    environment.globals |= {
        "difference": pictures.difference,
        "speedups": pictures.speedups,
        "inline": inline,
    }
    checks, found = report.parts["conformance"].checks, of_shape(report.sources, shapes.Run)
    failures, laid_out = report.failures[:MOST_FAILURES], matrix.lay_out(checks)
    coverage = runs.merge_coverage(found)
    skips = Counter(check.detail for check in checks if check.status == "skip")
    listed = (check for row in laid_out.rows.values() for check in row.values())
    reasons = dict.fromkeys(check.detail for check in listed if check.status == "skip")
    return environment.get_template("index.html").render(
        report=report,
        failures=failures,
        failure_numbers={check: number for number, check in enumerate(failures, 1)},
        modes=runs.modes_of(checks),
        looks=matrix.looks_by_mode(checks),
        matrix=laid_out,
        skips=skips,
        skip_numbers={
            reason: number
            for number, reason in enumerate(sorted(reasons, key=lambda reason: -skips[reason]), 1)
        },
        devices=runs.devices_of(found),
        coverage=coverage,
        covered_modes={
            mode for counts in (coverage.operations.values() if coverage else ()) for mode in counts
        },
        compats=of_shape(report.sources, shapes.Compat),
        faults=[fault for each in of_shape(report.sources, shapes.Faults) for fault in each.faults],
        fuzzers=[fuzzer for each in of_shape(report.sources, shapes.Fuzz) for fuzzer in each.results],
        fuzz_coverages=of_shape(report.sources, shapes.FuzzCoverage),
        benches=of_shape(report.sources, shapes.Bench),
    )
