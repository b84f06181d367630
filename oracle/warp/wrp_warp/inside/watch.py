"""Watches Warp while it captures, and changes nothing. All that rests on Warp's private parts is here."""

import ctypes
import gc
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
import warp as wp
from warp._src import context
from warp._src.apic.capture import APICapture

from wrp_warp.inside.memory import Memory, calling_line
from wrp_warp.journal import Launch, Recording
from wrp_warp.layout import Layout, Span

# Native calls that change an array or an object, and those among their families that do not.
DOES_WORK = re.compile(
    r"wp_(mem(cpy|set|tile)|array_|radix_|segmented_|runlength_|bsr_|bvh_|mesh_|hash_grid_|volume_|texture_"
    r"|c(pu|uda)_launch_kernel|apic_cpu_replay|cuda_graph_launch)"
)
DOES_NONE = re.compile(r"_get_|_destroy|_reserve|_validate|_size$")
FIRST_TO_TELL_MODULES_APART = (1, 15)


def release() -> tuple[int, ...]:
    """Return Warp's major and minor version."""
    return tuple(map(int, wp.__version__.split(".")[:2]))


class WatchedLibrary:
    """Stands for Warp's native library, and notes each call that works and adds no operation."""

    def __init__(self, library: ctypes.CDLL, recorder: APICapture, recording: Recording) -> None:
        """Wrap it."""
        self.library, self.recorder, self.recording = library, recorder, recording

    def __getattr__(self, name: str) -> Callable[..., object]:
        """Return a function of the library."""
        function: Callable[..., object] = getattr(self.library, name)
        if not DOES_WORK.match(name) or DOES_NONE.search(name):
            return function

        def call(*args: object) -> object:
            before = self.recorder.operation_count
            result = function(*args)
            # Warp pauses a capture for work that it means to do only once.
            if self.recorder.operation_count == before and context.runtime._apic_capture:
                self.recording.unrecorded.append(f"{name}, called from {calling_line()},")
            return result

        return call


def describe(value: object, memory: Memory, layout: Layout) -> str:
    """Return an argument in words that are the same in each step unless the step is another."""
    if isinstance(value, wp.array):
        span = memory.span_at(value.ptr or 0)
        start = f" from byte {span.offset}" if span and span.offset else ""
        return f"{layout.name_of(span.block) if span else 'a temporary'}{start} of shape {value.shape}"
    if wp.types.type_is_struct(struct := getattr(value, "_cls", None)) and struct:
        members = (f"{name}={describe(getattr(value, name), memory, layout)}" for name in struct.vars)
        return f"({', '.join(members)})"
    is_value = isinstance(value, int | float | np.generic | list | tuple) or wp.types.type_is_value(
        type(value)
    )
    return str(value) if is_value else type(value).__name__


@contextmanager
def around_refits(watch: Callable[[list[wp.array]], AbstractContextManager[object]]) -> Iterator[None]:
    """Run each refit inside `watch`, which is given the arrays that the tree is fitted to."""

    def watched(refit: Callable[..., object], names: list[str]) -> Callable[..., object]:
        def call(tree: object, *args: object, **kwargs: object) -> object:
            with watch([getattr(tree, name) for name in names]):
                return refit(tree, *args, **kwargs)

        return call

    with ExitStack() as patches:
        for kind, names in {wp.Mesh: ["points"], wp.Bvh: ["lowers", "uppers"]}.items():
            patches.enter_context(patch.object(kind, "refit", watched(kind.refit, names)))
        yield


@contextmanager
def watching(memory: Memory, layout: Layout, recording: Recording) -> Iterator[None]:
    """Fill in the recording, inside a capture."""
    runtime, record_launch = context.runtime, APICapture.build_launch_info
    to_host, make_array = wp.array.numpy, wp.array.__init__

    def note_launch(recorder: APICapture, *args: Any, **kwargs: Any) -> object:  # noqa: ANN401
        kernel, module, _, packed, given = args[:5]
        saved_as = (kernel.key, str(module.module_hash) if release() >= FIRST_TO_TELL_MODULES_APART else "")
        arguments = {"dim": str(list(packed[0].shape))} | {
            f"argument {parameter.label!r}": describe(value, memory, layout)
            for parameter, value in zip(kernel.adj.args, given, strict=False)
        }
        recording.launches.append(Launch(kernel.key, saved_as, kernel.hash, arguments, calling_line()))
        return record_launch(recorder, *args, **kwargs)

    def note_read(array: wp.array, *args: object, **kwargs: object) -> object:
        if array.ptr:
            span = memory.span_at(array.ptr)
            recording.host_reads.setdefault(span.block if span else "", calling_line())
        return to_host(array, *args, **kwargs)

    def note_upload(array: wp.array, data: object = None, *args: object, **kwargs: object) -> None:
        make_array(array, data, *args, **kwargs)
        if isinstance(data, np.ndarray | list | tuple):
            contents = data.tobytes() if isinstance(data, np.ndarray) else str(data).encode()
            recording.uploads.append((calling_line(), zlib.crc32(contents)))

    @contextmanager
    def note_refit(arrays: list[wp.array]) -> Iterator[None]:
        line, before = calling_line(), len(recording.unrecorded)
        yield
        spans = [memory.span_at(array.ptr or 0) for array in arrays if len(recording.unrecorded) > before]
        recording.lost_refits |= {span.block: line for span in spans if span}

    with (
        patch.object(runtime, "core", WatchedLibrary(runtime.core, runtime._apic_capture, recording)),
        around_refits(note_refit),
        patch.object(APICapture, "build_launch_info", note_launch),
        patch.object(wp.array, "numpy", note_read),
        patch.object(wp.array, "__init__", note_upload),
    ):
        yield


def tracked(graph: wp.Graph) -> list[tuple[int, int, int]]:
    """Return the address, size and region of each allocation that a capture knows, by address."""
    return sorted(
        (address, size, region) for region, address, size, _ in graph._apic_capture._regions.values()
    )


def regions_of(graph: wp.Graph, memory: Memory) -> dict[int, Span]:
    """Return where each region lies, but for temporaries."""
    spans = [(region, memory.span_at(address, size)) for address, size, region in reversed(tracked(graph))]
    return {region: span for region, span in spans if span}


def saved_meshes(graph: wp.Graph) -> list[wp.Mesh]:
    """Return the meshes whose handles a capture has."""
    handles = graph._apic_capture.collected_mesh_ids
    return [each for each in gc.get_objects() if type(each) is wp.Mesh and getattr(each, "id", 0) in handles]


def has_other_handles(graph: wp.Graph) -> bool:
    """Return whether the capture takes something else for a mesh."""
    return bool(set(graph._apic_capture.collected_mesh_ids) - {0, *(mesh.id for mesh in saved_meshes(graph))})


def sliced_meshes(graph: wp.Graph) -> Iterator[str]:
    """Yield the name of each array of a saved mesh that starts inside an allocation."""
    allocations = tracked(graph)
    for mesh in saved_meshes(graph):
        for name in ("points", "velocities", "indices"):
            address = getattr(getattr(mesh, name), "ptr", 0) or 0
            if any(start < address < start + size for start, size, _ in allocations):
                yield name
