"""Shards and separate runs become one report."""

import json
from collections import Counter

import msgspec
import pytest

from samples import row, run, shard
from wrp_reports import matrix, page, runs, shapes


def cases(written):
    return Counter(
        (case.get("name"), case.get("classname"), len(case)) for case in written.junit.iter("testcase")
    )


def coverage_of(*results):
    return runs.merge_coverage([msgspec.convert(each, shapes.Run) for each in results])


def test_real_shards_give_the_report_of_the_whole_run(report, wrp):
    command = ["check", "--seed", "3", "--count", "7", "--modes", "reference,eager,cpu-replay"]
    whole, shards = wrp(*command), [wrp(*command, "--shard", f"{index}/3") for index in (1, 2, 3)]
    written = report(whole)
    summary, each_case = written.summary, cases(written)
    assert written.totals == (21, 0, 0, 0)
    written = report(*shards)
    assert (written.status, written.summary, cases(written)) == (0, summary, each_case)
    merged = coverage_of(*(json.loads(path.read_bytes()) for path in shards))
    assert merged.operations == json.loads(whole.read_bytes())["coverage"]["operations"]
    written = report(shards[0], shards[2], shards[0])
    assert written.status == 2
    assert "lacks 1 of its 3 shards: 2/3" in written.summary


@pytest.mark.parametrize(
    "other", [{"seed": "0x2"}, {"count": 8}, {"listing": "1"}, {"modes": ["eager"]}, {"version": "9"}]
)
def test_a_shard_of_another_run_does_not_fill_the_gap(report, other):
    first, second = row("a", "eager"), row("b", "eager")
    assert report(shard(0, 2, first), shard(1, 2, second)).status == 0
    assert report(shard(0, 2, first), shard(1, 2, second, **other)).status == 2


def test_shards_that_list_the_files_in_another_order_are_not_one_run(report, wrp, tmp_path):
    files = [tmp_path / "a.c", tmp_path / "b.c"]
    for file in files:
        work = 'wrp_case_fill_byte(t, wrp_case_output(t, "y", WRP_U8, 1), 1);'
        file.write_text(f'#include "wrp_workload.h"\nWRP_WORKLOAD(fill) {{ {work} }}\n')
    first = wrp("check", *files, "--modes", "eager", "--shard", "0/2")
    assert report(first, wrp("check", *files, "--modes", "eager", "--shard", "1/2")).status == 0
    assert report(first, wrp("check", *files[::-1], "--modes", "eager", "--shard", "1/2")).status == 2


def test_an_empty_shard_is_whole(report):
    assert report(shard(0, 2, row("a", "eager")), shard(1, 2)).status == 0


def test_a_cell_takes_the_pass_of_the_machine_that_has_the_gpu_and_every_failure(report):
    here, there = run(row("a", "cuda-eager", "skip", "no GPU")), run(row("a", "cuda-eager"))
    assert report(here, there).totals == report(there, here).totals == (1, 0, 0, 0)
    crashed, hung = (run(row("a", "cuda-eager", "fail", detail)) for detail in ("crash", "hang"))
    assert report(crashed, there, hung, crashed, here).totals == (2, 2, 0, 0)


def test_coverage_counts_no_workload_twice():
    def scans(count):
        return {"coverage": {"operations": {"scan": {"eager": count}, "sort": {}}}}

    halves = [shard(0, 2, **scans(3)), shard(1, 2, **scans(4))]
    assert coverage_of(*halves, halves[0]).operations == {"scan": {"eager": 7}, "sort": {}}
    assert coverage_of(*halves, shard(0, 1, count=4, **scans(2))).operations["scan"] == {"eager": 7}
    assert coverage_of(*halves, shard(0, 1, seed="0x2", **scans(2))).operations["scan"] == {"eager": 9}


def test_a_long_run_is_folded_and_loses_no_failure(report, monkeypatch):
    monkeypatch.setattr(matrix, "MOST_GENERATED", 2)
    monkeypatch.setattr(page, "MOST_FAILURES", 1)
    statuses = ["pass"] * 5 + ["skip"] * 2 + ["fail"] * 3
    written = report(
        run(row("a/b", "eager"), *(row(f"generated/{n}", "eager", s) for n, s in enumerate(statuses)))
    )
    assert "| `eager` | 3 | 6 | 0 | 2 |" in written.summary
    assert written.totals == (6, 3, 0, 1)
    html = written.text("index.html")
    assert "8 generated workloads that have no row" in html
    assert "2 more are in" in html


def test_a_gpu_bundles_folder_is_read_whole(report, tmp_path):
    folder = tmp_path / "gpu"
    folder.mkdir()
    files = {
        "summary": {"ran_on": "model", "steps": [{"step": "probe", "status": "pass"}]},
        "conformance": run(row("a", "model-eager")),
        "probe": {"answers": []},
    }
    for name, results in files.items():
        (folder / f"{name}.json").write_text(json.dumps(results))
    written = report(folder)
    assert written.status == 0
    assert "Nothing ran on a GPU. 2 ran on a model" in written.summary
