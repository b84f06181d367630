"""A report says PASS only for whole results with no failure, and its three files agree."""

import json

import pytest

from samples import BENCH, COMPAT, EVERY_PART, FAULTS, FUZZ, FUZZER, PASSING, row, run


def assert_verdict(written, verdict, words):
    assert written.status == ["PASS", "FAIL", "INCOMPLETE"].index(verdict)
    assert written.summary.startswith(f"# wrp: {verdict}\n")
    assert f"<h1>wrp: {verdict}</h1>" in written.text("index.html")
    _, failures, errors, _ = written.totals
    assert ("FAIL" if failures else "INCOMPLETE" if errors else "PASS") == verdict
    assert words in written.summary


def test_skips_and_the_model_are_counted_apart_from_passes(report):
    written = report(PASSING)
    assert_verdict(written, "PASS", "| Workloads | pass | 5 passed, 1 passed on the model, 2 skipped |")
    assert "| `model-eager` | 0 | 0 | 1 | 1 |" in written.summary
    assert "2 were skipped. 1 ran on a GPU. 1 ran on a model" in written.summary
    assert written.totals == (8, 0, 0, 2)
    assert written.junit.find(".//*[@classname='cuda-eager']/skipped").get("message") == "there is no GPU"


def test_a_part_that_was_not_run_says_so(report):
    written = report(run(row("a/b", "model-eager")))
    assert_verdict(written, "PASS", "Nothing ran on a GPU.")
    for title in ["Formats", "Seeded faults", "Fuzzing", "GPU bundle", "Fuzz coverage", "Benchmarks"]:
        assert f"| {title} | not run |" in written.summary


def test_figures_are_shown_and_do_not_decide(report):
    written = report(*EVERY_PART)
    assert_verdict(written, "PASS", "| Benchmarks | measured | 0 of 1 goals met |")
    assert "99.9% of 10,000 branches" in written.summary


@pytest.mark.parametrize(
    ("results", "words"),
    [
        (
            run(row("scan/short", "eager", "fail", "wrong answer", command="wrp check x")),
            "repeat: wrp check x",
        ),
        (COMPAT | {"verdict": "fail"}, "`gate`"),
        (COMPAT | {"problems": [{"kind": "layout-changed", "detail": "WRPX-2"}]}, "WRPX-2"),
        (COMPAT | {"results": [{"case": "old", "status": "fail", "detail": "round 0"}]}, "round 0"),
        ({"faults": [{"id": "x", "caught": False, "by": ""}]}, "the oracle missed it"),
        ({"faults": [{"id": "x", "caught": True, "problems": ["it shrank to 9"]}]}, "it shrank to 9"),
        (FAULTS | {"control": "fail: it crashed"}, "it crashed"),
        (
            FUZZ | {"results": [FUZZER | {"status": "found", "finds": [{"cause": "leak", "path": "f"}]}]},
            "leak: f",
        ),
        ({"seconds_allowed": 1, "results": [{"removal": "r", "engine": "afl", "found": False}]}, "REMOVAL=r"),
        ({"ran_on": "cuda", "steps": [{"step": "probe", "status": "fail"}]}, "`probe`"),
        ({"results": [{"file": "a b.wrp", "status": "fail", "detail": "cut off"}]}, "'a b.wrp'"),
        ({"verdict": "fail", "program": "adam.py", "evidence": ["t: 0, and then 1"]}, "t: 0, and then 1"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_any_failure_fails(report, results, words, order):
    assert_verdict(report(*[*EVERY_PART, results][::order]), "FAIL", words)


@pytest.mark.parametrize(
    ("results", "words"),
    [
        (b"", "not whole JSON"),
        (json.dumps(PASSING).encode()[:-20], "not whole JSON"),
        (b"\xff\xff\xff\xff", "can't decode"),
        (b"[" * 100000, "recursion"),
        ([], "none of wrp's results"),
        ({"hello": 1}, "none of wrp's results"),
        (run(row("a", "eager", "passed")), "$.results[0].status"),
        (run({"workload": "a", "mode": "eager"}), "missing required field `status`"),
        (run(row("a", "eager"), shard=[0, 0]), "$.shard[1]"),
        (run(row("a", "eager"), complete=False), "cut short"),
        (run(row("a", "eager"), exit_status=2), "exit status 2"),
        (
            run(row("a", "cuda-eager", "skip", "no GPU", could_not_run=True)),
            "could not run, as a in cuda-eager",
        ),
        (FUZZ | {"results": [FUZZER | {"status": "error", "detail": "no seeds"}]}, "no seeds"),
        ({"verdict": "fail", "could_not_run": True, "detail": "no Warp"}, "no Warp"),
        ({"faults": []}, "checked nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_results_that_are_not_whole_are_no_pass(report, results, words):
    assert_verdict(report(PASSING, results), "INCOMPLETE", words)


@pytest.mark.parametrize(
    "results",
    [run(), run(row("a", "eager", "skip")), run(row("a", "reference"), row("a", "eager", "skip")), BENCH],
)
def test_nothing_compared_is_no_pass(report, results):
    assert_verdict(report(results), "INCOMPLETE", "results are missing")


def test_a_missing_path_an_empty_folder_and_a_required_part(report, tmp_path):
    assert_verdict(report(PASSING, tmp_path / "absent.json"), "INCOMPLETE", "absent.json: No such file")
    (tmp_path / "empty").mkdir()
    assert_verdict(report(PASSING, tmp_path / "empty"), "INCOMPLETE", "has no .json file")
    assert_verdict(
        report(PASSING, options=["--require", "conformance,faults"]), "INCOMPLETE", "'make faults'"
    )


def test_a_rehearsal_is_no_gpu_and_a_caller_may_know_of_a_gap(report):
    steps = {"steps": [{"step": "probe", "status": "pass"}]}
    assert_verdict(report(steps | {"ran_on": "cuda"}, options=["--require", "gpu"]), "PASS", "1 ran on a GPU")
    assert_verdict(
        report(steps | {"ran_on": "model"}, options=["--require", "gpu"]), "INCOMPLETE", "driver model"
    )
    assert_verdict(report(PASSING, options=["--incomplete", "a job died"]), "INCOMPLETE", "a job died")


def test_a_warp_program_keeps_its_settings_its_differences_and_its_warnings(report):
    program = {"program": "a.py", "device": "cuda:0", "seed": 7, "rtol": 0.5, "warnings": ["y never changes"]}
    written = report(program | {"verdict": "pass"})
    assert_verdict(written, "PASS", "1 ran on a GPU")
    assert "within rtol 0.5 and atol 0\nwarning: y never changes" in written.text("index.html")
    written = report(program | {"verdict": "fail", "modes": [{"mode": "libwrp", "detail": "from round 1"}]})
    assert_verdict(written, "FAIL", "libwrp: from round 1")
    assert "repeat: wrp-warp a.py --device cuda:0 --seed 7 --rtol 0.5 --atol 0" in written.summary


def test_a_failure_outranks_a_gap_and_both_show(report):
    written = report(run(row("a", "eager", "fail")), b"")
    assert_verdict(written, "FAIL", "not whole JSON")
    assert written.totals == (2, 1, 1, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_or_powershell_saved_reads_alike(report, encoding):
    plain = report(PASSING).summary
    assert report(json.dumps(PASSING, indent=1).replace("\n", "\r\n").encode(encoding)).summary == plain


def test_a_verify_that_skips_a_case_is_no_pass(report, wrp, monkeypatch, tmp_path):
    case = "corpus/warp-1.17.0/format-15/launch_simple"
    passed = wrp("verify", case)
    assert_verdict(report(passed), "PASS", "All 1 checks")
    monkeypatch.setenv("WRP_CC", "no-such-compiler")
    monkeypatch.setenv("WRP_CACHE_DIR", str(tmp_path / "cache"))
    assert report(passed, wrp("verify", case, status=2)).status == 2
