"""Captures steps without launching them, to find one that the first step's graph would not stand for."""

from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np
import warp as wp

from wrp_warp.inside import watch
from wrp_warp.inside.memory import Memory
from wrp_warp.journal import STEPS_AHEAD, Change, Recording
from wrp_warp.layout import Layout

MOST_LAUNCHES = 4000
# A float, within the range of the narrowest, and an integer, which may be a size.
EXTREMES = [(6e4, 1), (-6e4, 1), (0.0, 0)]


def set_all(memory: Memory, layout: Layout, block: str, real: float, integer: int) -> None:
    """Give every scalar of a block one value."""
    contents = memory.read(block)
    for part in (part for view in layout.blocks[block].views for part in view.values):
        value = np.float32(real).view(np.uint32) >> 16 if part.kind == "bfloat16" else real
        part.within(contents)[...] = value if part.is_float else integer
    memory.write(block, contents)


def find_change(
    step: Callable[[], object], memory: Memory, layout: Layout, changing: Collection[str]
) -> Change | None:
    """Try later steps, and then other values in each array that changes and is read on the host."""

    def record() -> Recording:
        recording = Recording()
        with wp.ScopedCapture(apic=True), watch.watching(memory, layout, recording):
            step()
        return recording

    record()  # the first step may fill caches
    usual = record()
    for index in range(2, min(STEPS_AHEAD, MOST_LAUNCHES // max(len(usual.launches), 1))):
        if difference := record().difference_from(usual):
            return Change(index, f"step {index - 1} and step {index} {difference}")
    for block in (block for block in usual.host_reads if block in changing):
        before = memory.read(block)
        for real, integer in EXTREMES:
            set_all(memory, layout, block, real, integer)
            with suppress(Exception):  # a program may refuse such values
                if difference := record().difference_from(usual):
                    where = f"{layout.name_of(block)}, which {usual.host_reads[block]} takes to the host"
                    return Change(0, f"with other values in {where}, two steps {difference}", is_steered=True)
        memory.write(block, before)
    return None
