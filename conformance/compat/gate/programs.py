"""Runs the programs under test."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.problems import CannotRunError


@dataclass(frozen=True)
class Programs:
    """Those of one build folder."""

    build: Path

    def run(self, program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """Return how it ended, whatever its exit status."""
        command = [self.build / "bin" / program, *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)

    def json(self, *arguments: str | Path) -> dict[str, Any]:
        """Return what `wrp` prints."""
        ended = self.run("wrp", *arguments)
        if not ended.stdout.endswith("}\n"):
            raise CannotRunError(f"wrp {arguments[0]} ended with {ended.returncode}: {ended.stderr.strip()}")
        report: dict[str, Any] = json.loads(ended.stdout)
        return report
