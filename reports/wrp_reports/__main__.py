"""Merge wrp's JSON results into index.html, summary.md and junit.xml."""

import argparse
import sys
from pathlib import Path

from wrp_reports import junit, page, parts, reading, summary
from wrp_reports.report import Report
from wrp_reports.text import one_line

OUTPUTS = {"index.html": page.render, "summary.md": summary.render, "junit.xml": junit.render}
EXIT_STATUS = {"PASS": 0, "FAIL": 1, "INCOMPLETE": 2}


def part_keys(text: str) -> list[str]:
    """Read the value of --require."""
    keys = text.split(",")
    if unknown := [key for key in keys if key not in parts.KEYS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is none of {', '.join(parts.KEYS)}")
    return keys


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        prog="wrp-report",
        description=__doc__,
        epilog="Exit status: 0 for PASS, 1 for FAIL, 2 for INCOMPLETE.",
    )
    parser.add_argument("results", nargs="+", type=Path, help="JSON files, or folders of them")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    parser.add_argument(
        "--require",
        type=part_keys,
        action="extend",
        default=[],
        metavar="PART,...",
        help=f"parts that must have results: {', '.join(parts.KEYS)}",
    )
    parser.add_argument(
        "--exit-zero", action="store_true", help="exit 0 once the report is written, whatever it says"
    )
    parser.add_argument(
        "--incomplete",
        action="append",
        default=[],
        metavar="WHY",
        help="rule out a pass, as when a job left no results",
    )
    return parser.parse_args(arguments)


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status."""
    args = parse_arguments(arguments)
    try:
        # A run that ends early must not leave an earlier verdict.
        for name in OUTPUTS:
            (args.out / name).unlink(missing_ok=True)
        report = Report(reading.read(args.results), args.require, args.incomplete)
        args.out.mkdir(parents=True, exist_ok=True)
        for name, render in OUTPUTS.items():
            (args.out / name).write_text(render(report), encoding="utf-8")
    except OSError as error:
        print(f"wrp-report: {one_line(str(error))}", file=sys.stderr)
        return 2
    for gap in report.gaps:
        print(f"missing: {one_line(gap)}")
    print(f"{report.verdict}: {report.headline}\nThe report is {one_line(str(args.out / 'index.html'))}")
    return 0 if args.exit_zero else EXIT_STATUS[report.verdict]


if __name__ == "__main__":
    sys.exit(main())
