"""Runs a program in every mode, and judges each against the eager run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wrp_warp import engine, processes
from wrp_warp.compare import Answers, Piece
from wrp_warp.engine import SavedFile
from wrp_warp.journal import Change, Job, Journal, fetch, store
from wrp_warp.layout import Layout, Span
from wrp_warp.processes import Mishap, Run
from wrp_warp.report import CannotRunError, ModeResult

AGAIN, LIVE, WARP_LOADED, LIBWRP = "eager-again", "warp-live", "warp-loaded", "libwrp"

EAGER_SECONDS = 600  # it compiles the kernels
LEAST_SECONDS = 30
TIMES_EAGER = 10


def run_eager(job: Job, timeout: float) -> tuple[Run, Layout]:
    """Return the run that gives the answers."""
    run = processes.run(job, timeout)
    if run.mishap or not run.journal.layout:
        words = run.mishap.words if run.mishap else "it built nothing"
        raise CannotRunError(
            f"{job.program} cannot be run eagerly: {words}\n{run.journal.traceback}".rstrip()
        )
    return run, run.journal.layout


@dataclass
class Trial:
    """One program's runs, and what became of each."""

    job: Job  # with the eager run's inputs
    timeout: float
    answers: Answers
    live: Journal
    file: SavedFile | None  # None if Warp saved none
    results: dict[str, ModeResult]
    change: Change | None = None

    @property
    def all_agree(self) -> bool:
        """Return whether every mode passed."""
        return all(result.status == "pass" for result in self.results.values())

    @cached_property
    def changing_blocks(self) -> frozenset[str]:
        """Return the blocks that are not the same after every eager round."""
        rounds = self.answers.eager.after
        return frozenset(block for block in rounds[0] if len({after[block] for after in rounds}) > 1)

    @property
    def blocks_in_graph(self) -> set[str]:
        """Return the blocks that the capture uses or names."""
        layout = self.answers.layout
        named = {view.block for view in [*layout.inputs.values(), *layout.outputs.values()]}
        return named | {span.block for span in self.live.regions.values()} & layout.blocks.keys()

    def judge_built(self, mode: str, run: Run, blocks: Iterable[str]) -> ModeResult:
        """Judge a process that built the program itself, by these blocks."""
        ours, theirs = self.answers.layout, run.journal.layout
        if theirs and (theirs.inputs, theirs.outputs) != (ours.inputs, ours.outputs):
            return ModeResult(
                mode, "fail", "build() made other inputs or outputs this time", "wrong-answer", 0
            )
        spans = [
            Span(key, 0, ours.blocks[key].size)
            for key in sorted(blocks)
            if theirs and key in theirs.blocks and theirs.blocks[key].size == ours.blocks[key].size
        ]
        rounds = [[Piece(span, after[span.block]) for span in spans] for after in run.journal.after]
        return self.answers.judge(mode, rounds, run.mishap)

    def recapture(self) -> tuple[Journal, bool]:
        """Capture anew in each round. Return what was seen, and whether that gives the eager answers."""
        run = processes.run(replace(self.job, stage="recapture"), self.timeout)
        return run.journal, self.judge_built("", run, self.blocks_in_graph).status == "pass"

    def look_ahead(self) -> Mishap | None:
        """Search for a step that would be captured differently from those that were compared."""
        run = processes.run(replace(self.job, stage="ahead", changing=self.changing_blocks), self.timeout)
        self.change = run.journal.change
        return run.mishap

    def span_of(self, region: int) -> Span | None:
        """Return where a region of the file lies in the eager run's memory, unless it is a temporary."""
        span = self.live.regions.get(region)
        block = span and self.answers.layout.blocks.get(span.block)
        if not (self.file and span and block):
            return None
        span = replace(span, size=self.file.region_sizes.get(region, 0))
        return span if span.size and span.offset + span.size <= block.size else None

    def binding_spans(self) -> dict[str, Span]:
        """Return the region of each input and output that has one."""
        spans = {
            name: self.span_of(region) for name, region in (self.file.region_of if self.file else {}).items()
        }
        return {name: span for name, span in spans.items() if span}

    def sets(self) -> list[dict[str, Path]]:
        """Return each round's inputs. A binding names a whole region, so a slice brings the rest along."""
        spans, eager = self.binding_spans(), self.answers.eager
        return [
            {
                name: store(self.job.folder, fetch(before[spans[name].block])[spans[name].range])
                for name in names
            }
            for names, before in zip(eager.fed_names, eager.before, strict=True)
        ]

    def run_loaded(self, file: SavedFile) -> None:
        """Judge the saved file in Warp and in libwrp."""
        layout, spans = self.answers.layout, self.binding_spans()
        if file.refusal:
            self.results[WARP_LOADED] = ModeResult(WARP_LOADED, "skip", "the file is not valid")
            self.results[LIBWRP] = ModeResult(
                LIBWRP, "fail", f"it refuses the file: {file.refusal}", "refusal"
            )
            return
        if lost := [name for name in layout.inputs | layout.outputs if name not in spans]:
            for mode in (WARP_LOADED, LIBWRP):
                self.results[mode] = ModeResult(
                    mode, "fail", f"the file has no region that is {lost[0]!r}", "refusal"
                )
            return
        job = replace(self.job, stage="loaded", sets=self.sets())
        run = processes.run(job, self.timeout)
        rounds = [
            [Piece(span, after[name], frozenset([name])) for name, span in spans.items()]
            for after in run.journal.after
        ]
        self.results[WARP_LOADED] = self.answers.judge(WARP_LOADED, rounds, run.mishap)
        self.results[LIBWRP] = self.judge_libwrp(file, *engine.replay(job, file, self.timeout))

    def judge_libwrp(
        self, file: SavedFile, dumps: list[dict[int, Path]], mishap: Mishap | None
    ) -> ModeResult:
        """Judge every region that the eager run has too."""
        matched = [
            (region, span, frozenset(name for name, named in file.region_of.items() if named == region))
            for region in file.region_sizes
            if (span := self.span_of(region))
        ]
        rounds = [[Piece(span, dump[region], names) for region, span, names in matched] for dump in dumps]
        return self.answers.judge(LIBWRP, rounds, mishap)


def run_all(job: Job, timeout: float | None, rtol: float, atol: float) -> Trial:
    """Return the trial of the job's program."""
    eager, layout = run_eager(job, timeout or EAGER_SECONDS)
    timeout = timeout or LEAST_SECONDS + TIMES_EAGER * eager.seconds
    job = replace(job, fed=eager.journal.fed)
    again = processes.run(job, timeout, processes.OTHER_FILL)
    live = processes.run(replace(job, stage="live"), timeout)
    file = engine.inspect(job.graph) if live.journal.is_saved else None
    answers = Answers(layout, eager.journal, again.journal.after, [], rtol, atol)
    trial = Trial(job, timeout, answers, live.journal, file, {})
    scratch = [
        Span(span.block, span.offset + start, end - start)
        for region, start, end in (file.scratch if file else [])
        if (span := trial.span_of(region))
    ]
    trial.answers = replace(answers, scratch=scratch)

    trial.results[AGAIN] = trial.judge_built(AGAIN, again, {view.block for view in layout.outputs.values()})
    trial.results[LIVE] = trial.judge_built(LIVE, live, trial.blocks_in_graph)
    if file:
        trial.run_loaded(file)
    elif live.journal.save_error:
        words = f"Warp cannot save the graph: {live.journal.save_error}"
        trial.results[WARP_LOADED] = ModeResult(WARP_LOADED, "fail", words, "refusal")
    for mode in (WARP_LOADED, LIBWRP):
        trial.results.setdefault(mode, ModeResult(mode, "skip", "there is no file"))
    return trial
