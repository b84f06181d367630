"""The comparison, on memory that is made by hand."""

import numpy as np
import pytest

from wrp_warp.compare import Answers, Piece
from wrp_warp.journal import Journal, store
from wrp_warp.layout import Block, Layout, Scalars, Span, View

# Four floats. The output is the first two.
WHOLE = View("b", (Scalars("", 0, (4,), (4,), np.dtype(np.float32)),))
FRONT = View("b", (Scalars("", 0, (2,), (4,), np.dtype(np.float32)),))
LAYOUT = Layout({"b": Block(16, "p.py:1", (WHOLE, FRONT), is_pooled=False)}, {}, {"y": FRONT})


@pytest.fixture
def judge(tmp_path):
    def keep(values):
        return store(tmp_path, np.array(values, np.float32).view(np.uint8))

    def judged(want, got, again=None, scratch=(), rtol=0.0, atol=0.0):
        eager = Journal(after=[{"b": keep(want)}])
        answers = Answers(LAYOUT, eager, [{"b": keep(again or want)}], scratch, rtol, atol)
        return answers.judge("mode", [[Piece(Span("b", 0, 16), keep(got))]] if got else [], None)

    return judged


@pytest.mark.parametrize(
    ("want", "got", "tolerance", "status"),
    [
        (0.0, -0.0, {}, "fail"),
        (np.nan, np.nan, {}, "pass"),
        (np.nan, -np.nan, {"atol": 1.0}, "fail"),
        (1.0, np.nan, {"atol": 1e30}, "fail"),
        (np.inf, 1.0, {"rtol": 1.0}, "fail"),
        (4.0, 5.0, {"rtol": 0.25}, "pass"),
        (4.0, 5.0, {"rtol": 0.125, "atol": 0.5}, "pass"),
        (4.0, 5.0, {"rtol": 0.24}, "fail"),
    ],
)
def test_one_float(judge, want, got, tolerance, status):
    assert judge([1, want, 2, 3], [1, got, 2, 3], **tolerance).status == status


def test_an_output_is_named_before_the_array_around_it(judge):
    found = judge([1, 2, 3, 4], [1, 9, 9, 4]).difference
    assert (found.binding, found.element, found.differing, found.total) == ("y", (1,), 1, 2)
    found = judge([1, 2, 3, 4], [1, 2, 3, 9]).difference
    assert (found.array, found.element) == ("the array made at p.py:1", (3,))


def test_what_differs_between_eager_runs_is_left_out_but_never_of_an_output(judge):
    assert judge([1, 2, 3, 4], [1, 2, 9, 4], again=[1, 2, 8, 4]).status == "pass"
    assert judge([1, 2, 3, 4], [1, 9, 3, 4], again=[1, 8, 3, 4]).status == "fail"


def test_sort_scratch_is_left_out_to_the_byte(judge):
    assert judge([1, 2, 3, 4], [1, 9, 3, 4], scratch=[Span("b", 4, 4)]).status == "pass"
    assert judge([1, 2, 3, 4], [1, 9, 9, 4], scratch=[Span("b", 4, 4)]).status == "fail"


def test_a_mode_that_runs_too_few_rounds_fails(judge):
    assert judge([1, 2, 3, 4], None).status == "fail"
