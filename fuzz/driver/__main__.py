"""Run the fuzzers that make has built, from the top of the repository."""

import argparse
import random
import sys
from pathlib import Path

from driver.campaign import ENGINES, run_campaign
from driver.coverage import measure_coverage
from driver.removals import REMOVALS
from driver.trial import run_trial


def positive(text: str) -> int:
    """Refuse 0, which to libFuzzer is no time limit and no seed."""
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    running = argparse.ArgumentParser(add_help=False)
    running.add_argument("--engines", nargs="+", choices=ENGINES, required=True)
    running.add_argument("--seconds", type=positive, required=True, help="for each target on each engine")
    running.add_argument("--jobs", type=positive, default=1, help="how many processes fuzz at once")
    running.add_argument("--seed", type=positive, default=random.randrange(1, 1 << 30))
    stored = argparse.ArgumentParser(add_help=False)
    stored.add_argument("--targets", nargs="+", required=True)
    stored.add_argument("--corpus", type=Path, required=True, help="holds each target's inputs so far")
    stored.add_argument("--finds", type=Path, required=True, help="holds each target's finds")

    parser = argparse.ArgumentParser(prog="python3 -m driver", description=__doc__)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("run", parents=[running, stored]).set_defaults(command=run_campaign)
    commands.add_parser("coverage", parents=[stored]).set_defaults(command=measure_coverage)
    trial = commands.add_parser("trial", parents=[running])
    trial.add_argument("--target", required=True)
    trial.add_argument("--removals", nargs="*", choices=REMOVALS, help="all, if none is named")
    trial.set_defaults(command=run_trial)
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments()
    sys.exit(arguments.command(arguments))
