"""Names stay text, and pictures show what the results say."""

import json
import shutil

import pytest

from conftest import ROOT
from samples import HOSTILE, PASSING, UNPRINTABLE, UNPRINTABLE_SHOWN, row, run, with_name_everywhere
from wrp_reports import pictures, text


@pytest.mark.parametrize(
    ("name", "shown"), [(HOSTILE, HOSTILE), (UNPRINTABLE, UNPRINTABLE_SHOWN), ("größe 速", "größe 速")]
)
def test_junit_gives_back_each_name(report, name, shown):
    written = report(*with_name_everywhere(name))
    case = written.junit.find(".//testcase[failure]")
    assert case.get("name") == case.get("classname") == shown
    for output in ["index.html", "summary.md", "junit.xml"]:
        assert not set(written.text(output)) & set("\x00\x1b\u202e\uffff")


def test_markdown_cannot_leave_its_span_its_cell_or_its_block(report):
    assert text.code_span("a``b\n# c") == "``` a``b\\n# c ```"
    assert text.code_block("```\n# c") == "````text\n```\n# c\n````"
    summary = report(run(row("<b>", "x|y", "fail", "```\n<i>"))).summary
    assert "| `x\\x7cy` | 1 | 0 | 0 | 0 |" in summary
    assert "### `<b>` in `x|y`\n\n````text\n```\n<i>\n````\n" in summary


def test_the_bars_are_where_the_map_says():
    assert pictures.differing_runs(".#3.#", 10, 43) == [(10, 10, 1), (20, 10, 0.3), (40, 3, 1)]


def test_the_oracles_map_marks_the_elements_that_differ(real_failure):
    place = json.loads(real_failure.read_bytes())["results"][1]["location"]
    assert (place["map"], place["scalars"], place["per_cell"]) == ("..###", 5, 1)


def test_a_failed_case_has_a_map_too(wrp, tmp_path):
    case = shutil.copytree(ROOT / "corpus/warp-1.17.0/format-15/launch_simple", tmp_path / "case")
    answer = case / json.loads((case / "case.json").read_bytes())["rounds"][0]["expect"]["y"]
    data = bytearray(answer.read_bytes())
    data[-1] ^= 1
    answer.write_bytes(data)
    place = json.loads(wrp("verify", case, status=1).read_bytes())["results"][0]["location"]
    assert (place["binding"], place["element"]) == ("y", place["scalars"] - 1)
    assert place["map"] == "." * (place["scalars"] - 1) + "#"


def test_the_same_results_give_the_same_bytes(report, real_failure):
    first = report(real_failure).text("index.html")
    pictures.draw_difference.cache_clear()
    assert report(real_failure).text("index.html") == first


def test_a_folder_that_cannot_be_written_is_an_error(report, tmp_path, capsys):
    (tmp_path / "out").touch()
    assert report(PASSING).status == 2
    assert "Not a directory" in capsys.readouterr().err
