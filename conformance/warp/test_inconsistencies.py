"""What design/differences-from-warp.md says of Warp is still so."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent / "programs/inconsistent.py"


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("transposed_array", 0, ["x has 128 bytes, and its binding 32"]),
        ("other_device", 0, ["a file marked for CUDA ran on the CPU"]),
        ("empty_binding", 1, ["listed: True, pointer: None", "Failed to set parameter 'nothing'"]),
        ("loaded_twice", -signal.SIGSEGV, ["launching the first graph"]),
        ("gmres", 1, ["live: [1.   0.5  0.33 0.25]", "memset pointer resolution failed"]),
        ("sparse_sum", 0, ["eager: [0 2 4]; same when captured: False"]),
        ("texture", 0, ["saved; the file has the texels: False"]),
    ],
)
def test_it_still_shows(name, status, words):
    ended = subprocess.run([sys.executable, PROGRAM, name], capture_output=True, text=True, check=False)
    output = ended.stdout + ended.stderr
    assert ended.returncode == status, output
    assert [each for each in words if each not in output] == [], output
