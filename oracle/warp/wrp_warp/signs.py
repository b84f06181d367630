"""Signs of each cause, from watching a capture and from its file. Only a proof is a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from wrp_warp.journal import Launch, Recording
from wrp_warp.modes import Trial
from wrp_warp.report import Cause

# Words in what `wrp validate` says. The first that fits counts.
CAUSE_BY_WORDS: dict[str, Cause] = {
    "is unused": "unknown",
    "with no relocation": "unsaved-address",
    "dead address": "unsaved-address",
    "belongs to no object": "unsaved-address",
    "has no object": "unsaved-address",
    "overrun region": "unsaved-address",
    "overlapped by": "alias-split",
    "kernels of that name": "wrong-kernel",
    "different kernels named": "wrong-kernel",
}


@dataclass(frozen=True)
class Sign:
    """Something that points to a cause."""

    cause: Cause
    words: str


def in_file(trial: Trial) -> Iterator[Sign]:
    """Yield what libwrp says of the saved file."""
    if trial.live.has_other_handles:
        yield Sign(
            "unsaved-address", "a wp.handle is that of a BVH or another object, and only a mesh can be saved"
        )
    if trial.file:
        for text in filter(None, [trial.file.refusal, *trial.file.warnings]):
            causes = [cause for words, cause in CAUSE_BY_WORDS.items() if words in text]
            cause: Cause = causes[0] if causes else "unknown"
            # Watching the launches settles what the file leaves in doubt.
            if cause != "wrong-kernel":
                yield Sign(cause, f"in the file, {text}")


def namesakes(recordings: Sequence[Recording]) -> Iterator[Sign]:
    """Yield each launch that Warp takes for another kernel's."""
    for recording in recordings[:1]:
        first: dict[tuple[str, ...], Launch] = {}
        for launch in recording.launches:
            if (other := first.setdefault(launch.saved_as, launch)).code != launch.code:
                yield Sign(
                    "wrong-kernel",
                    f"the launches at {other.called_at} and {launch.called_at} are of two kernels, and "
                    f"both are recorded as {launch.kernel!r}",
                )


def unrecorded_work(recordings: Sequence[Recording]) -> Iterator[Sign]:
    """Yield each call of Warp's that did its work during the capture."""
    for call in (call for recording in recordings for call in recording.unrecorded):
        yield Sign("not-recorded", f"{call} ran during the capture, and left no operation in the graph")


def changed_memory(trial: Trial, recordings: Sequence[Recording]) -> Iterator[Sign]:
    """Yield each of the graph's arrays that changed while nothing should have run."""
    in_graph = trial.blocks_in_graph
    for block in (block for recording in recordings for block in recording.changed if block in in_graph):
        yield Sign("not-recorded", f"{trial.answers.layout.name_of(block)} changed during the capture")


def host_reads(trial: Trial, recordings: Sequence[Recording]) -> Iterator[Sign]:
    """Yield each array that the step takes to the host, unless it is a constant."""
    layout = trial.answers.layout
    for block, line in (item for recording in recordings for item in recording.host_reads.items()):
        if block not in layout.blocks:
            yield Sign(
                "host-state", f"{line} takes a temporary array to the host, which a graph does not repeat"
            )
        elif block in trial.changing_blocks:
            yield Sign(
                "host-state",
                f"{line} takes {layout.name_of(block)} to the host, which a graph does not repeat",
            )


def split_aliases(trial: Trial) -> Iterator[Sign]:
    """Yield each block that the file has in overlapping copies."""
    spans = filter(None, map(trial.span_of, trial.file.region_sizes if trial.file else ()))
    for one, other in pairwise(sorted(spans, key=lambda span: (span.block, span.offset))):
        if one.block == other.block and other.offset < one.offset + one.size:
            name = trial.answers.layout.name_of(one.block)
            yield Sign("alias-split", f"Warp took two arrays over the memory of {name} for separate ones")
    for name in trial.live.sliced_meshes:
        yield Sign(
            "alias-split", f"a mesh's {name} are a slice from inside an array, and are saved as a copy"
        )


def uploads(recordings: Sequence[Recording]) -> Iterator[Sign]:
    """Yield each line that makes an array of the host's data. These explain failures, and are no warning."""
    for line in dict.fromkeys(line for recording in recordings for line, _ in recording.uploads):
        by_step = {tuple(data for at, data in recording.uploads if at == line) for recording in recordings}
        if len(by_step) > 1:
            yield Sign(
                "host-state", f"{line} makes an array of the host's data, which differs from step to step"
            )
        else:
            yield Sign(
                "unsaved-address",
                f"{line} makes an array of the host's data during the capture, and Warp may keep only "
                "the data's address; make that array beforehand",
            )


def changing_launches(recordings: Sequence[Recording]) -> Iterator[Sign]:
    """Yield the first way in which one step's launches differ from those of the step before."""
    for step, (earlier, later) in enumerate(pairwise(recordings)):
        if difference := later.difference_from(earlier):
            yield Sign("host-state", f"step {step} and step {step + 1} {difference}")
            return


def work_in_feed(trial: Trial) -> Iterator[Sign]:
    """Yield what `feed` does that reaches no loaded graph. These explain failures, and are no warning."""
    for words in dict.fromkeys(trial.answers.eager.fed_aside):
        yield Sign("not-recorded", f"feed {words}, and a loaded graph gets only its inputs")


def proofs(trial: Trial) -> Iterator[Sign]:
    """Yield each fault that is certain, though no compared memory may show it."""
    layout = trial.answers.layout
    for name in trial.answers.eager.replaced:
        if layout.outputs[name].block not in trial.changing_blocks:
            yield Sign(
                "host-state",
                f"the step puts a new array in the place of {name!r}, so the graph never writes that output; "
                "write into it, with wp.copy or an operator such as +=",
            )
    for block, line in (item for each in trial.live.recordings for item in each.lost_refits.items()):
        if block in trial.changing_blocks:
            yield Sign(
                "not-recorded", f"{layout.name_of(block)} moves, and the graph lacks the refit at {line}"
            )
    if trial.change and trial.change.is_steered:
        yield Sign("host-state", trial.change.words)


def of_capture(trial: Trial, recordings: Sequence[Recording]) -> list[Sign]:
    """Return every sign once."""
    found = [
        *namesakes(recordings),
        *unrecorded_work(recordings),
        *changed_memory(trial, recordings),
        *host_reads(trial, recordings),
        *split_aliases(trial),
        *in_file(trial),
    ]
    return list(dict.fromkeys(found))
