"""Make Warp captures with known answers, using the installed Warp."""

import argparse
import sys
import tempfile
from pathlib import Path

import warp as wp

from generator.cases import register_all
from generator.driver import make_cases
from generator.registry import CASES


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(prog="python -m generator", description=__doc__)
    parser.add_argument("out", type=Path, nargs="?", help="gets warp-VERSION/format-N/CASE, if it lacks it")
    parser.add_argument("--only", nargs="+", choices=CASES, metavar="NAME", help="make only these cases")
    parser.add_argument("--cache", type=Path, help="kernel cache folder (default: a temporary one)")
    parser.add_argument("--rejects", type=Path, help="gets what there is of each case that fails")
    parser.add_argument("--list", action="store_true", help="list the cases and stop")
    args = parser.parse_args()
    if args.out is None and not args.list:
        parser.error("an output folder is required")
    return args


def main() -> int:
    """Return 0 if every case asked for is now in the output folder, and 1 if not."""
    register_all()
    args = parse_arguments()
    if args.list:
        for case in CASES.values():
            print(f"{case.name}: {case.about}")
        return 0

    names = args.only or list(CASES)
    with tempfile.TemporaryDirectory() as scratch:
        cache = (args.cache or Path(scratch)).resolve()
        failed = make_cases([CASES[name] for name in names], args.out, cache, args.rejects)
    print(f"warp-lang {wp.__version__}: {len(names)} cases, failed: {', '.join(failed) or 'none'}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
