"""Builds the program `wrp` from the clone around this folder, and puts it in the wheel."""

import os
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildEngine(BuildHookInterface):  # type: ignore[misc]
    """The wheel is for this machine, or one like it."""

    def initialize(self, _version: str, build_data: dict[str, Any]) -> None:
        """Set up and build."""
        clone = Path(self.root).parents[1]
        subprocess.run([clone / "ci" / "setup", "build"], check=True)
        subprocess.run(["make", "-C", clone, f"-j{os.cpu_count()}", "CONFIG=release", "all"], check=True)
        build_data.update(pure_python=False, infer_tag=True)
        # The second is built only where there is a CUDA toolkit.
        for name in ("bin/wrp", "lib/libwrp-cub.so"):
            if (built := clone / "build" / name).exists():
                build_data["force_include"][str(built)] = f"wrp_warp/native/{name}"
