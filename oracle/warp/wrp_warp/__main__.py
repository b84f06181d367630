"""The command wrp-warp."""

import argparse
import json
import signal
import sys
from pathlib import Path

from wrp_warp.checking import DEFAULT_ROUNDS, check
from wrp_warp.report import CannotRunError

DESCRIPTION = """\
Runs a Warp program eagerly, as Warp's live graph, and as a saved file in Warp and in libwrp, each in a
process of its own, and compares their memory after each round. It exits 0 if all agree, 1 if not, and 2 if
the program cannot be run."""

PROGRAM_HELP = """\
PROGRAM.py defines build(), which starts from the same state each time and returns a dict:
  step             a function of no arguments: the work of one graph launch
  inputs, outputs  Warp arrays by name
  feed             feed(rng, round) returns NumPy arrays by input name; without it, inputs are random"""


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        prog="wrp-warp",
        description=DESCRIPTION,
        epilog=PROGRAM_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("program", type=Path, metavar="PROGRAM.py")
    add("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    add("--seed", type=int, default=0, help="of the inputs (default: 0)")
    add("--rounds", type=int, help=f"3 or more (default: {DEFAULT_ROUNDS}, and more if a later step differs)")
    add("--rtol", type=float, default=0.0, help="a float may be off by ATOL + RTOL * |eager|")
    add("--atol", type=float, default=0.0, help="both are 0 by default, which compares bits")
    add("--strict", action="store_true", help="make warnings fail")
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="of each mode (default: 600 for the eager run, then 30 + 10 times its time)",
    )
    add("--save", type=Path, metavar="DIR", help="keep the capture and the eager answers, for 'wrp verify'")
    add("--json", type=Path, metavar="PATH", help="write the report there too")
    return parser.parse_args()


def write_json(path: Path | None, report: dict[str, object]) -> None:
    """Write the report, if one was asked for."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(report, indent=1) + "\n")


def without_verdict(why: str) -> dict[str, object]:
    """Return the JSON of a check that did not end."""
    return {"verdict": "fail", "cause": "unknown", "could_not_run": True, "detail": why}


def main() -> int:
    """Return the exit status."""
    options = vars(parse_arguments())
    json_path = options.pop("json")
    try:
        # An earlier pass must not outlive a run that is killed.
        write_json(json_path, without_verdict("it was cut short"))
        try:
            report = check(**options)
        except CannotRunError as error:
            write_json(json_path, without_verdict(str(error)))
            raise
        write_json(json_path, report.to_json())
    except (CannotRunError, OSError) as error:
        print(f"wrp-warp: {error}", file=sys.stderr)
        return 2
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as in `wrp-warp x.py | head`
    print(report)
    return 0 if report else 1


if __name__ == "__main__":
    sys.exit(main())
