"""Run wrp-warp on the generator's programs, with the installed Warp. Each must pass with no warning."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import warp as wp

import wrp_warp
from generator.cases import register_all
from generator.registry import CASES, Rng


def as_built(name: str) -> dict[str, object]:
    """Return a case as wrp-warp's `build` would."""
    register_all()
    program = CASES[name].build()

    def feed(rng: Rng, index: int) -> dict[str, wp.array]:
        """Repeat the case's rounds, whose arrays have the inputs' bytes and not always their types."""
        fed = {}
        for binding, values in program.feed(rng, index % len(program.launches)).items():
            data = wp.array(np.frombuffer(values.tobytes(), np.uint8), dtype=wp.uint8)
            like = program.inputs[binding]
            fed[binding] = wp.clone(
                wp.array(ptr=data.ptr, dtype=like.dtype, shape=like.shape, device=data.device)
            )
        return fed

    return {
        "step": program.step,
        "inputs": program.inputs,
        "outputs": program.outputs,
        "feed": feed,
        "case": program,
    }


def complaint(name: str, folder: Path) -> str:
    """Return what is wrong with a case, or nothing."""
    file = folder / f"{name}.py"
    file.write_text(f"from generator.check import as_built\n\ndef build():\n    return as_built({name!r})\n")
    try:
        report = wrp_warp.check(file, strict=True)
    except wrp_warp.CannotRunError as error:
        return f"cannot run: {error}"
    return "" if report else str(report)


def main() -> int:
    """Return 0 if all pass."""
    register_all()
    parser = argparse.ArgumentParser(prog="python -m generator.check", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, metavar="NAME", help="check only these cases")
    names, failed = parser.parse_args().only or list(CASES), []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, wrong in zip(
            names, pool.map(lambda name: complaint(name, Path(folder)), names), strict=True
        ):
            print(f"{name}: {wrong or 'pass'}", flush=True)
            failed += [name] if wrong else []
    print(f"warp-lang {wp.__version__}: {len(names)} programs, failed: {', '.join(failed) or 'none'}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
