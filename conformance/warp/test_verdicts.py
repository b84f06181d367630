"""Each kind of program gets its verdict, its cause, and a report that says where."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

import right
import wrong
from wrp_warp import check

RIGHT = [
    right.build,
    right.slices_temporaries_and_a_constant_on_the_host,
    right.sort_with_scratch,
    right.structs_with_padding,
    right.branch_on_the_device,
    right.mesh_as_a_handle,
    right.input_set_by_the_feed_and_work_while_paused,
    right.optimiser_that_ignores_its_step_count,
]

# The cause; the first letter of each mode's status, in the report's order; and words of the evidence.
WRONG = {
    wrong.build: ("host-state", "pfff", "another argument 'gain': 1.0, and then 0.5"),
    wrong.swapped_buffers: ("host-state", "pfff", "another argument 'y'"),
    wrong.branch_on_the_host: ("host-state", "pfff", "takes 'x' to the host"),
    wrong.result_read_on_the_host: ("host-state", "pfff", "takes the array made at wrong.py:"),
    wrong.noise_from_the_host: ("host-state", "pfff", "differs from step to step"),
    wrong.assigned_from_the_host: ("host-state", "pfff", "differs from step to step"),
    wrong.wrong_only_outside_the_outputs: ("host-state", "pfpf", "captured anew for each round"),
    wrong.wrong_in_a_member: ("host-state", "pfff", "step 2 and step 3"),
    wrong.changes_in_step_ten: ("host-state", "pfff", "step 9 and step 10"),
    wrong.counter_that_matters_late: ("host-state", "pfff", "another argument 'step'"),
    wrong.clipped_on_the_host: ("host-state", "pppp", "with other values in 'x'"),
    wrong.output_replaced: ("host-state", "pppp", "a new array in the place of 'y'"),
    wrong.sum_asked_for_on_the_host: ("host-state", "pfss", "asks for a result on the host"),
    wrong.written_through_numpy: ("not-recorded", "pfff", "changed during the capture"),
    wrong.refit: ("not-recorded", "pfff", "wp_mesh_refit_host, called from wrong.py:"),
    wrong.refit_after_a_small_move: ("not-recorded", "pppp", "lacks the refit at wrong.py:"),
    wrong.table_set_by_the_feed: ("not-recorded", "ppff", "feed changes the array made at wrong.py:"),
    wrong.refused_by_the_capture: ("not-recorded", "pfss", ""),
    wrong.hash_grid: ("not-recorded", "pfss", ""),
    wrong.array_in_an_array: ("unsaved-address", "ppff", "holds an array with the old address"),
    wrong.constant_made_in_the_step: ("unsaved-address", "pfff", "make that array beforehand"),
    wrong.table_of_meshes: ("unsaved-address", "ppff", "address"),
    wrong.bvh_as_a_number: ("unsaved-address", "ppff", "address"),
    wrong.overlapping_numpy_views: ("alias-split", "ppff", "overlapped by 16 bytes"),
    wrong.pointer_into_an_input: ("alias-split", "ppff", "over the memory of 'x'"),
    wrong.pointer_into_a_recorded_array: ("alias-split", "ppff", "overlapped by 32 bytes"),
    wrong.two_closures: ("wrong-kernel", "pfff", "are of two kernels"),
    wrong.two_overloads: ("wrong-kernel", "pfff", "are of two kernels"),
    wrong.unseeded: ("not-repeatable", "ffff", ""),
    wrong.uninitialised: ("not-repeatable", "fppp", ""),
    wrong.exits_while_capturing: ("unknown", "pfss", ""),
    wrong.save_refuses_an_operation: ("not-recorded", "ppfs", ""),
    wrong.save_trips: ("unknown", "ppfs", ""),
    wrong.save_exits: ("unknown", "pfss", ""),
}


@pytest.fixture(scope="module")
def report_of(request):
    """Run the checks of all chosen tests side by side, since each waits for its processes."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        start = cache(lambda program: pool.submit(check, program))
        for item in request.session.items:
            if item.module is request.module and hasattr(item, "callspec"):
                start(item.callspec.params["program"])
        yield lambda program: start(program).result()


@pytest.mark.parametrize("program", RIGHT)
def test_a_right_program_passes_with_no_warning(report_of, program):
    report = report_of(program)
    assert report, str(report)
    assert [mode.mode for mode in report.modes] == ["eager-again", "warp-live", "warp-loaded", "libwrp"]
    assert report.warnings == []


@pytest.mark.parametrize("program", WRONG)
def test_a_wrong_program_gets_its_cause(report_of, program):
    report, (cause, statuses, words) = report_of(program), WRONG[program]
    assert not report
    assert (report.cause, "".join(mode.status[0] for mode in report.modes)) == (cause, statuses), str(report)
    assert words in " ".join(report.evidence), str(report)
    assert report.remedy in " ".join(str(report).split())


def test_a_difference_has_its_round_array_and_element(report_of):
    for mode in report_of(wrong.wrong_in_a_member).modes[1:]:
        found = mode.difference
        assert (mode.round, found.binding, found.element, found.member) == (3, "after", (0, 0), ".position")
    live = report_of(wrong.wrong_only_outside_the_outputs).modes[1]
    assert (live.round, live.difference.binding, live.difference.want, live.difference.got) == (
        1,
        None,
        "8",
        "7",
    )


def test_a_crash_names_its_kernel(report_of):
    _, _, in_warp, in_libwrp = report_of(wrong.array_in_an_array).modes
    assert (in_warp.kind, in_libwrp.kind) == ("crash", "crash")
    assert "op 0 (launch of 'read_rows')" in in_libwrp.detail


def test_a_refusal_is_given_in_warps_words(report_of):
    assert "between non-contiguous CPU arrays" in report_of(wrong.refused_by_the_capture).modes[1].detail


def test_what_is_left_out_is_said(report_of):
    assert "160 bytes of 'keys'" in report_of(right.sort_with_scratch).notes[0]
    # 3 bytes follow `kind` and 6 follow `charge`, in each of 5 structs.
    assert "45 bytes of 'after'" in report_of(right.structs_with_padding).notes[0]


def test_a_sign_without_a_difference_is_a_warning_unless_strict():
    lenient, strict = check(right.needless_refit), check(right.needless_refit, strict=True)
    assert lenient
    assert "wp_mesh_refit_host" in lenient.warnings[0]
    assert (strict.verdict, strict.cause) == ("fail", "not-recorded")


def test_a_tolerance_excuses_only_what_is_within_it():
    assert check(wrong.drifts_by_a_millionth, rtol=1e-5)
    # Step n is off by n millionths.
    assert check(wrong.drifts_by_a_millionth, rtol=2.5e-6).modes[1].round == 3


def test_rounds_that_are_asked_for_are_kept_to_with_a_warning():
    report = check(wrong.changes_in_step_ten, rounds=4)
    assert (report.verdict, report.rounds) == ("pass", 4)
    assert "step 9 and step 10" in report.warnings[0]


def test_a_handle_that_is_no_mesh_is_named_wherever_warp_trips_over_it():
    report = check(wrong.bvh_as_a_handle)
    assert report.cause == "unsaved-address"
    assert "only a mesh can be saved" in report.evidence[0]
