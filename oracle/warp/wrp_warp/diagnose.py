"""Names the likely cause of a failure, from which modes failed and from the signs."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from wrp_warp import signs
from wrp_warp.modes import AGAIN, LIBWRP, LIVE, WARP_LOADED, Trial
from wrp_warp.report import Cause
from wrp_warp.signs import Sign


class Advice(NamedTuple):
    """What a cause means, and what to do."""

    explanation: str
    remedy: str


ADVICE: dict[Cause, Advice] = {
    "host-state": Advice(
        "The step depends on a value on the host. A graph keeps the value that it had during the capture.",
        "Keep the value in a Warp array and update it in a kernel, or make it an input. Branch with "
        "wp.capture_if and wp.capture_while, and copy between buffers where you now swap them.",
    ),
    "not-recorded": Advice(
        "Some of the step's work is not in the graph, so no replay does it.",
        "Do that work in a kernel, or outside the graph between launches. A later Warp may record it.",
    ),
    "unsaved-address": Advice(
        "The graph has the address of memory or of an object, and the capture does not keep what is there.",
        "Make each array before the capture, and pass it to the launch itself: not inside an array of "
        "structs, or as a number. Declare a mesh as wp.handle, not wp.uint64. Warp saves no BVH, hash "
        "grid, volume or texture.",
    ),
    "alias-split": Advice(
        "Arrays that share memory in the program are apart in the saved file.",
        "Make them slices of one Warp array, not separate arrays over one pointer or NumPy buffer. Give a "
        "mesh arrays of its own.",
    ),
    "wrong-kernel": Advice(
        "Warp records a kernel by its name, so overloads and closures of one name all replay as one.",
        'Give each kernel a name of its own, or from Warp 1.15 a module of its own with module="unique".',
    ),
    "not-repeatable": Advice(
        "Two eager runs with the same inputs differ, so there is no answer to hold a capture to.",
        "Seed every random generator, and fill arrays from wp.empty before they are read. For a GPU's "
        "atomic sums, set rtol or atol.",
    ),
    "engine-difference": Advice(
        "The live graph is right, and Warp and libwrp disagree about the saved file.",
        "Use the one that passes, and report the other's fault with a saved case. If they differ only by "
        "rounding, set rtol or atol.",
    ),
    "unknown": Advice(
        "Nothing points to one cause.",
        "Save the case, and follow it with 'wrp run --trace', to find the first operation that goes wrong.",
    ),
}

# What Warp says when it does not save. The first that fits counts.
CAUSE_BY_SAVE_ERROR: dict[str, Cause] = {
    "graph that records": "not-recorded",
    "mesh|bvh|grid|handle": "unsaved-address",
    "^(runtime|notimplemented|value)error": "not-recorded",
}

MESH_HINT = (
    "the file has a mesh, whose tree is built anew at load, so ties between faces may fall otherwise; "
    "try bvh_leaf_size=1"
)


@dataclass(frozen=True)
class Diagnosis:
    """A cause, or None if all is well, and every sign, whichever cause it points to."""

    cause: Cause | None
    signs: list[Sign]


def first_shown(found: list[Sign], *causes: Cause) -> Cause | None:
    """Return the first of the causes that has a sign."""
    return next((cause for cause in causes if any(sign.cause == cause for sign in found)), None)


def of_live_failure(trial: Trial) -> Diagnosis:
    """Capture each step anew: that cures state on the host, and shows work that changes memory at once."""
    live = trial.results[LIVE]
    if trial.live.phase == "saving":
        found = signs.of_capture(trial, trial.live.recordings)
        return Diagnosis(first_shown(found, "unsaved-address") or "unknown", found)
    journal, is_cured = trial.recapture()
    recordings = [*trial.live.recordings, *journal.recordings]
    changing = list(signs.changing_launches(journal.recordings))
    found = [*changing, *signs.of_capture(trial, recordings), *signs.uploads(recordings)]
    ran_at_once = any(signs.changed_memory(trial, recordings))
    if is_cured and not ran_at_once:
        found.append(
            Sign("host-state", "a graph that is captured anew for each round gives the eager answers")
        )
    if is_cured and changing and not ran_at_once:
        return Diagnosis("host-state", found)
    if trial.live.error and trial.live.phase == "capturing":
        # An error that depends on what the host reads is the program's. Any other is Warp's refusal.
        if "to receive an explicit" in trial.live.error:
            found.append(
                Sign("host-state", "the step asks for a result on the host; give that call an array for it")
            )
        return Diagnosis(
            "host-state" if is_cured else first_shown(found, "host-state") or "not-recorded", found
        )
    cause = first_shown(found, "wrong-kernel", "not-recorded", "host-state", "alias-split", "unsaved-address")
    if not cause and live.kind == "wrong-answer" and live.round:
        return Diagnosis(
            "host-state", [*found, Sign("host-state", "the live graph is right at first, and then wrong")]
        )
    return Diagnosis(cause or "unknown", found)


def of_file_failure(trial: Trial, found: list[Sign]) -> Diagnosis:
    """Find what was lost in saving or loading a graph that is right while it is live."""
    failed = [trial.results[mode] for mode in (WARP_LOADED, LIBWRP) if trial.results[mode].status != "pass"]
    if trial.live.save_error:
        words = trial.live.save_error.lower()
        causes = (cause for pattern, cause in CAUSE_BY_SAVE_ERROR.items() if re.search(pattern, words))
        return Diagnosis(next(causes, "unknown"), found)
    if not trial.file:
        return Diagnosis(first_shown(found, "unsaved-address") or "unknown", found)
    crashed = any(result.kind == "crash" for result in failed)
    lost: list[Cause] = ["unsaved-address", "alias-split"] if crashed else ["alias-split", "unsaved-address"]
    if cause := first_shown(found, "wrong-kernel", *lost):
        return Diagnosis(cause, found)
    if len(failed) == 1:
        return Diagnosis("engine-difference", found)
    if crashed:
        sign = Sign(
            "unsaved-address", "it crashes in any other process, as with an address compiled into a kernel"
        )
        return Diagnosis("unsaved-address", [*found, sign])
    found = [*found, *signs.work_in_feed(trial)]
    cause = first_shown(found, "not-recorded")
    hints = [Sign("unknown", MESH_HINT)] if trial.file.has_meshes and not cause else []
    return Diagnosis(cause or "unknown", [*found, *hints])


def diagnose(trial: Trial, *, strict: bool) -> Diagnosis:
    """Return what is wrong with the trial's program."""
    failed = {mode for mode, result in trial.results.items() if result.status != "pass"}
    found = signs.of_capture(trial, trial.live.recordings)
    if AGAIN in failed:
        return Diagnosis("not-repeatable", found)
    if LIVE in failed:
        return of_live_failure(trial)
    if failed:
        return of_file_failure(trial, [*found, *signs.uploads(trial.live.recordings)])
    if proofs := list(signs.proofs(trial)):
        return Diagnosis(proofs[0].cause, [*proofs, *found])
    if trial.change:
        found.append(Sign("host-state", trial.change.words))
    return Diagnosis(first_shown(found, *ADVICE) if strict else None, found)
