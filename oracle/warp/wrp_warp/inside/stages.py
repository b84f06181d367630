"""The ways of running a program in Warp."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import warp as wp

from wrp_warp import journal
from wrp_warp.inside import inputs, program
from wrp_warp.inside.memory import Memory, births
from wrp_warp.journal import Job, Journal, Recording, Snapshot
from wrp_warp.layout import Layout
from wrp_warp.report import CannotRunError

OLDEST_WARP = (1, 13)
if tuple(map(int, wp.__version__.split(".")[:2])) < OLDEST_WARP:
    raise CannotRunError(f"Warp {wp.__version__} cannot save a graph; install 1.13 or later")

from wrp_warp.inside import ahead, watch  # noqa: E402 (it imports what an older Warp lacks)


@dataclass(frozen=True)
class Session:
    """A program that is built, and the journal of what is done with it."""

    job: Job
    left: Journal
    enter: Callable[[str], None]
    built: program.Program
    memory: Memory
    layout: Layout

    def snapshot(self, blocks: Iterable[str]) -> Snapshot:
        """Store these blocks."""
        return {key: journal.store(self.job.folder, self.memory.read(key)) for key in blocks}

    def changed_since(self, before: Snapshot) -> list[str]:
        """Return those of its blocks that have other contents now."""
        return [key for key, now in self.snapshot(before).items() if now != before[key]]

    @contextmanager
    def note_refit(self, _: list[wp.array]) -> Iterator[None]:
        """Note one that `feed` makes."""
        self.left.fed_aside.append("refits a tree")
        yield

    def feed(self, rng: np.random.Generator, index: int) -> None:
        """Set a round's inputs. Every mode calls the program's feed, which may change the host's state."""
        if self.job.fed:
            inputs.choose(self.built, self.memory, self.layout, rng, index)
            inputs.apply(self.memory, self.layout, journal.read(self.job.fed[index]))
            return
        before = self.snapshot(self.layout.blocks if self.built.feed else ())
        with watch.around_refits(self.note_refit):
            fed = inputs.choose(self.built, self.memory, self.layout, rng, index)
        inputs.apply(self.memory, self.layout, fed)
        changed = self.changed_since(before)
        blocks = {
            name: view.block
            for name, view in self.layout.inputs.items()
            if name in fed or view.block in changed
        }
        others = [block for block in changed if block not in blocks.values()]
        self.left.fed_aside += [f"changes {self.layout.name_of(block)}" for block in others]
        self.left.fed.append(self.job.folder / f"fed-{index}.pickle")
        journal.write(self.left.fed[-1], fed)
        self.left.fed_names.append(list(blocks))
        self.left.before.append(self.snapshot(set(blocks.values())))

    def rounds(self) -> Iterator[None]:
        """Yield once the inputs of each round are set, and then keep what its work has left."""
        rng = np.random.default_rng(self.job.seed)
        for index in range(self.job.rounds):
            self.enter(f"feeding round {index}")
            self.feed(rng, index)
            self.enter(f"running round {index}")
            yield
            self.left.after.append(self.snapshot(self.layout.blocks))

    def run_eagerly(self) -> None:
        """Do the steps, and note each output that the program has one reference fewer to afterwards."""

        def references() -> dict[str, int]:
            gc.collect()
            return {name: sys.getrefcount(self.built.outputs[name]) for name in self.layout.outputs}

        before = references()
        for _ in self.rounds():
            self.built.step()
        self.left.replaced = [name for name, count in references().items() if count < before[name]]

    def capture(self) -> wp.Graph:
        """Record one step."""
        self.enter("capturing")
        before, recording = self.snapshot(self.layout.blocks), Recording()
        self.left.recordings.append(recording)
        with wp.ScopedCapture(apic=True) as capture, watch.watching(self.memory, self.layout, recording):
            self.built.step()
        recording.changed = self.changed_since(before)
        return capture.graph

    def save(self, graph: wp.Graph) -> None:
        """Save the graph before its first launch. If Warp refuses, the live graph can still be judged."""
        self.left.has_other_handles = watch.has_other_handles(graph)
        self.enter("saving")
        self.job.graph.parent.mkdir()
        try:
            wp.capture_save(graph, str(self.job.graph), inputs=self.built.inputs, outputs=self.built.outputs)
            self.left.is_saved = True
        except Exception as error:  # noqa: BLE001 (a slip of Warp's says nothing about the live graph either)
            self.left.save_error = f"{type(error).__name__}: {error}".replace(str(self.job.graph), "a file")
        self.left.regions = watch.regions_of(graph, self.memory)
        self.left.sliced_meshes = list(watch.sliced_meshes(graph))


def start_session(job: Job, left: Journal, enter: Callable[[str], None]) -> Session:
    """Import and build the program."""
    with births() as noted:
        enter("importing it")
        module = program.import_file(job.program)
        enter("building it")
        built = program.build(module, job.function, job.device)
    memory = Memory(noted)
    named = (
        {name: memory.view_of(array) for name, array in arrays.items() if array.size}
        for arrays in (built.inputs, built.outputs)
    )
    left.layout = Layout(memory.blocks(), *named)
    return Session(job, left, enter, built, memory, left.layout)


def run_loaded(job: Job, left: Journal, enter: Callable[[str], None]) -> None:
    """Replay the file, in a process that has never seen the program."""
    enter("loading")
    graph = wp.capture_load(str(job.graph))
    sizes = {name: about["size"] for name, about in graph.params.items() if about["size"]}
    for index, sets in enumerate(job.sets):
        enter(f"running round {index}")
        for name, path in sets.items():
            graph.set_param(name, wp.array(journal.fetch(path), dtype=wp.uint8))
        wp.capture_launch(graph)
        # A get that does nothing must not look like zeros.
        arrays = {name: wp.full(size, 0xEE, dtype=wp.uint8) for name, size in sizes.items()}
        for name, array in arrays.items():
            graph.get_param(name, array)
        left.after.append({name: journal.store(job.folder, array.numpy()) for name, array in arrays.items()})


def run(job: Job, left: Journal, enter: Callable[[str], None]) -> None:
    """Do the job. `enter` writes the journal, with the phase that follows."""
    left.warp = wp.__version__
    if job.is_portable:
        wp.config.cpu_compiler_flags = ""
    if job.device.startswith("cuda") and not wp.is_cuda_available():
        raise CannotRunError("Warp finds no CUDA device")
    wp.set_device(job.device)
    if job.stage == "loaded":
        run_loaded(job, left, enter)
        return
    session = start_session(job, left, enter)
    if job.stage == "live":
        graph = session.capture()
        session.save(graph)
        for _ in session.rounds():
            wp.capture_launch(graph)
    elif job.stage == "recapture":
        for _ in session.rounds():
            wp.capture_launch(session.capture())
    elif job.stage == "ahead":
        enter("capturing later steps")
        left.change = ahead.find_change(session.built.step, session.memory, session.layout, job.changing)
    else:
        session.run_eagerly()
