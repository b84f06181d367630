import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from wrp_reports.__main__ import main

ROOT = Path(__file__).parents[2]


@dataclass
class Written:
    status: int
    folder: Path

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    @property
    def summary(self):
        return self.text("summary.md")

    @property
    def junit(self):
        return ElementTree.parse(self.folder / "junit.xml").getroot()

    @property
    def totals(self):
        return tuple(int(self.junit.get(total)) for total in ("tests", "failures", "errors", "skipped"))


@pytest.fixture
def report(tmp_path):
    """Reports on results, each of which is JSON's value, a file's bytes, or a path."""

    def write(*results, options=()):
        paths = []
        for number, each in enumerate(results):
            paths.append(each if isinstance(each, Path) else tmp_path / f"{number}.json")
            if not isinstance(each, Path):
                paths[-1].write_bytes(each if isinstance(each, bytes) else json.dumps(each).encode())
        return Written(main([*map(str, paths), "--out", str(tmp_path / "out"), *options]), tmp_path / "out")

    return write


@pytest.fixture(scope="session")
def wrp(tmp_path_factory):
    """Runs the real program, and returns its JSON's path."""

    def run(*arguments, status=0):
        path = tmp_path_factory.mktemp("wrp") / "results.json"
        ended = subprocess.run(
            [os.environ["WRP"], *arguments, "--json", path],
            cwd=ROOT,
            capture_output=True,
            text=True,
            check=False,
        )
        assert ended.returncode == status, ended.stdout + ended.stderr
        return path

    return run


@pytest.fixture(scope="session")
def real_failure(wrp):
    workload = ["conformance/unit/kernels/diverging.c", "--only", "diverging/deep_in_bodies"]
    return wrp("check", *workload, "--modes", "reference,cpu-loaded", status=1)
