"""The command, its saved cases, and the installed package."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import right
import wrong
from wrp_warp import CannotRunError, check, processes
from wrp_warp.journal import Job

CLONE = Path(__file__).parents[2]
WRP = os.environ["WRP"]
COPY = "import warp as wp\ndef build():\n    x, y = wp.zeros(4), wp.zeros(4)\n    return {}\n"
SOUND = '{"step": lambda: wp.copy(y, x), "inputs": {"x": x}, "outputs": {"y": y}'


def run(*command, **options):
    ended = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    return ended.returncode, ended.stdout


def wrp_warp(*arguments):
    return run(f"{WRP}-warp", *arguments, env=os.environ | {"WRP_WARP_PYTHON": sys.executable})


@pytest.fixture
def copying(tmp_path):
    """Return a program as an editor on Windows saves it, under a name that is no module's."""
    path = tmp_path / "a folder" / "json.v2 é.py"
    path.parent.mkdir()
    path.write_text(COPY.format(SOUND + "}"), encoding="utf-8-sig", newline="\r\n")
    return path


def test_the_status_and_the_json_give_the_verdict(tmp_path, copying):
    out = tmp_path / "reports" / "out.json"
    assert wrp_warp(copying, "--json", out, "--rounds", "3")[0] == 0
    assert {"verdict": "pass", "cause": None, "rounds": 3}.items() <= json.loads(out.read_text()).items()
    assert wrp_warp(wrong.__file__, "--json", out)[0] == 1
    assert {"verdict": "fail", "cause": "host-state"}.items() <= json.loads(out.read_text()).items()
    assert wrp_warp(tmp_path / "absent.py", "--json", out) == (
        2,
        f"wrp-warp: there is no file {tmp_path}/absent.py\n",
    )
    assert {"verdict": "fail", "could_not_run": True}.items() <= json.loads(out.read_text()).items()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def build(:", "SyntaxError"),
        ("x = 1", r"defines no function build\(\)"),
        ("def build():\n    raise SystemExit(0)", "SystemExit: 0\n.*line 2, in build"),
        ("import os\nos.abort()", "crashed while importing it: Aborted"),
        (COPY.format("x"), "must return a dict"),
        (COPY.format(SOUND + ', "outputs": {}}'), "nothing to compare"),
        (COPY.format(SOUND + ', "outputs": {"y": [1]}}'), r"outputs\['y'\] is a list"),
        (COPY.format(SOUND + ', "outputs": {"x": y}}'), "names an input and another output"),
        (COPY.format(SOUND + ', "feed": lambda *_: {"z": [1]}}'), "feed names 'z'"),
        (COPY.format(SOUND + ', "feed": lambda *_: {"x": [1.0]}}'), "gives 'x' 1 elements, and it has 4"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_program_that_cannot_run_gets_no_verdict(tmp_path, source, words):
    (tmp_path / "p.py").write_text(source)
    with pytest.raises(CannotRunError, match=words):
        check(tmp_path / "p.py")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rounds": 2}, "it takes 3"),
        ({"rtol": float("inf")}, "rtol is inf"),
        ({"atol": float("nan")}, "atol is nan"),
        ({"seed": -1}, "seed is -1"),
        ({"device": "gpu"}, "no device 'gpu'"),
        ({"device": "cuda:99"}, "no CUDA device|cuda:99"),
    ],
)
def test_bad_options_are_refused(copying, options, words):
    with pytest.raises(CannotRunError, match=words):
        check(copying, **options)


def test_a_function_that_no_other_process_can_find_is_refused():
    with pytest.raises(CannotRunError, match="at the top of a file"):
        check(lambda: right.build())  # noqa: PLW0108


def test_a_mode_that_does_not_end_is_a_hang(tmp_path, copying):
    ended = processes.run(Job("eager", copying, "build", "cpu", 0, 3, False, tmp_path), timeout=0.01)
    assert (ended.mishap.kind, ended.journal.is_finished) == ("hang", False)


def test_a_fault_of_libwrp_alone_is_an_engine_difference(tmp_path, copying, monkeypatch):
    # This engine leaves out the last launch.
    faulty = tmp_path / "faulty"
    faulty.write_text(
        f"#!{sys.executable}\nimport os, sys\n"
        f"if sys.argv[1] == 'run': sys.argv[-2] = '--launch=0'\nos.execv({WRP!r}, sys.argv)\n"
    )
    faulty.chmod(0o755)
    monkeypatch.setenv("WRP", str(faulty))
    report = check(copying)
    assert (report.cause, [mode.round for mode in report.modes]) == (
        "engine-difference",
        [None, None, None, 5],
    )


def test_a_saved_case_holds_the_eager_answers_and_follows_the_seed(tmp_path, copying):
    case = tmp_path / "case"
    assert check(copying, save=case, rounds=4)
    first = np.load(case / "r2_x.npy")
    assert first.dtype == np.float32
    assert np.array_equal(first, np.load(case / "r2_y.expect.npy"))
    (case / "notes.txt").write_text("mine")
    assert check(copying, save=case, rounds=3, seed=1)
    assert not np.array_equal(first, np.load(case / "r2_x.npy"))
    assert [path.name for path in case.glob("[nr][o3]*")] == ["notes.txt"]
    assert run(WRP, "verify", case)[0] == 0
    np.save(case / "r2_y.expect.npy", first)
    assert run(WRP, "verify", case)[0] == 1


@pytest.mark.parametrize(
    ("program", "options", "status"),
    [
        (right.slices_temporaries_and_a_constant_on_the_host, {}, 0),
        (right.sort_with_scratch, {}, 0),
        (right.structs_with_padding, {}, 0),
        (wrong.drifts_by_a_millionth, {"rtol": 1e-5}, 0),
        (wrong.drifts_by_a_millionth, {}, 1),
    ],
)
def test_verify_agrees_with_the_check(tmp_path, program, options, status):
    assert bool(check(program, save=tmp_path, **options)) == (status == 0)
    assert run(WRP, "verify", tmp_path)[0] == status


def test_saving_replaces_nothing_but_a_case(tmp_path, copying):
    (tmp_path / "graph.wrp").write_text("mine")
    with pytest.raises(CannotRunError, match="belongs to no case"):
        check(copying, save=tmp_path)
    assert (tmp_path / "graph.wrp").read_text() == "mine"


def test_pip_installs_a_package_that_needs_no_clone(tmp_path, copying):
    target = tmp_path / "site"
    status, said = run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, CLONE / "oracle/warp"
    )
    assert status == 0, said
    alone = {name: value for name, value in os.environ.items() if name != "WRP"} | {"PYTHONPATH": str(target)}
    assert run(target / "bin/wrp-warp", copying, "--save", "case", env=alone, cwd=tmp_path)[0] == 0
    assert "1 passed" in run(target / "bin/wrp", "verify", "case", env=alone, cwd=tmp_path)[1]
    assert (target / "wrp_warp/py.typed").exists()
