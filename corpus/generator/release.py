"""Run the generator with a given release of Warp, which pip installs in an environment of its own."""

import argparse
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent
ENVIRONMENTS = CORPUS.parent / "build" / "warp-releases"


def release_number(text: str) -> str:
    """Accept a whole version only, since it names folders and pins a package."""
    if not re.fullmatch(r"\d+\.\d+\.\d+", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a release such as 1.19.0")
    return text


def install(release: str, home: Path) -> Path:
    """Return the interpreter of an environment at `home` that has this release."""
    python = home / "bin" / "python"
    if not (home / "bin" / "pip").exists():
        venv.create(home, with_pip=True, symlinks=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", f"warp-lang=={release}", "numpy"], check=True)
    return python


def main() -> int:
    """Return the generator's status, or 2 if the release cannot be installed."""
    parser = argparse.ArgumentParser(
        prog="python3 -m generator.release", description=__doc__, epilog="Other options go to the generator."
    )
    parser.add_argument("release", type=release_number)
    parser.add_argument("--out", type=Path, default=CORPUS, help="default: the corpus")
    parser.add_argument(
        "--check", action="store_true", help="make no cases, and run wrp-warp on each program"
    )
    args, options = parser.parse_known_args()
    home = ENVIRONMENTS / args.release
    try:
        python = install(args.release, home)
    except subprocess.CalledProcessError:
        print(f"cannot install warp-lang {args.release} in {home}", file=sys.stderr)
        return 2
    job = ["generator.check"] if args.check else ["generator", args.out, "--cache", home / "kernels"]
    path = os.pathsep.join(map(str, [CORPUS, CORPUS.parent / "oracle" / "warp"]))
    return subprocess.run(
        [python, "-m", *job, *options], env={**os.environ, "PYTHONPATH": path}, check=False
    ).returncode


if __name__ == "__main__":
    sys.exit(main())
