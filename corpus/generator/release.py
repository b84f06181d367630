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
    args, options = parser.parse_known_args()
    home = ENVIRONMENTS / args.release
    try:
        python = install(args.release, home)
    except subprocess.CalledProcessError:
        print(f"cannot install warp-lang {args.release} in {home}", file=sys.stderr)
        return 2
    command = [str(python), "-m", "generator", str(args.out), "--cache", str(home / "kernels"), *options]
    return subprocess.run(command, env={**os.environ, "PYTHONPATH": str(CORPUS)}, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
