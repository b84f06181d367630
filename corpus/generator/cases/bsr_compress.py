"""Sorting and merging the blocks within each row of a sparse matrix."""

from typing import Any

import numpy as np
import warp as wp
from warp import sparse

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals

ROWS, COLUMNS, CAPACITY = 4, 5, 20
SLOTS = ROWS * CAPACITY


def compress_program(scalar: type, width: int, variants: list[dict[str, Any]]) -> Program:
    """Compress one padded matrix of 1 x `width` blocks with each set of options, and list the results."""

    @wp.kernel(enable_backward=False)
    def list_rows(
        offsets: wp.array[int],
        row_counts: wp.array[int],
        columns: wp.array[int],
        blocks: wp.array3d[scalar],
        has_values: bool,
        out: wp.array3d[scalar],
    ) -> None:
        row = wp.tid()
        end = offsets[row + 1]
        if row_counts.shape[0] > 0:
            end = offsets[row] + row_counts[row]
        for slot in range(offsets[row], end):
            out[row, slot - offsets[row], 0] = scalar(100 * slot + columns[slot] + 1)
            if has_values:
                for j in range(blocks.shape[2]):
                    out[row, slot - offsets[row], 1 + j] = blocks[slot, 0, j]

    block = wp.types.matrix((1, width), scalar)
    starts = wp.array(np.arange(ROWS + 1) * CAPACITY, dtype=int)
    pattern, values = wp.zeros(ROWS + SLOTS, dtype=int), wp.zeros(SLOTS, dtype=block)
    out = wp.zeros((len(variants), ROWS, COLUMNS, 1 + width), dtype=scalar)
    m = sparse.bsr_zeros(ROWS, COLUMNS, block, topology="padded", row_capacity=CAPACITY)
    offsets, row_counts, columns, blocks = m.offsets, m.row_counts, m.columns, m.values

    def step() -> None:
        out.zero_()
        for k, options in enumerate(variants):
            m.offsets, m.row_counts, m.columns, m.values = offsets, row_counts, columns, blocks
            wp.copy(offsets, starts)
            wp.copy(row_counts, pattern[:ROWS])
            wp.copy(columns, pattern[ROWS:])
            wp.copy(blocks, values)
            sparse.bsr_compress(m, **options)
            parts = [m.offsets, m.row_counts, m.columns, m.scalar_values]
            wp.launch(list_rows, ROWS, [*parts, "structure_only" not in options, out[k]])

    def feed(rng: Rng, _: int) -> Feed:
        vals = reals(rng, (SLOTS, width), wp.dtype_to_numpy(scalar))
        vals[rng.random(SLOTS) < 1 / 3] *= 0  # whole blocks, with zeros of both signs
        vals[rng.random(vals.shape) < 1 / 5] *= 0
        counts = rng.permutation([0, 3, 7, CAPACITY])
        cols = ints(rng, SLOTS, -1, COLUMNS + 1)
        return {"pattern": np.concatenate([counts, cols]).astype(np.int32), "values": vals}

    return Program(step, {"pattern": pattern, "values": values}, {"out": out}, feed, (1, 1, 1))


def both_topologies(*options: dict[str, Any]) -> list[dict[str, Any]]:
    """Return each set of options for a compact result and for a padded one."""
    return [{**chosen, "topology": topology} for chosen in options for topology in ("compact", "padded")]


@case("bsr_compress in place of float32 blocks: compact and padded, pruned and not; repeats, bad columns")
def bsr_compress_values() -> Program:
    options = ({"inplace": True, "prune_numerical_zeros": prune} for prune in (True, False))
    return compress_program(wp.float32, 3, both_topologies(*options))


@case("bsr_compress of float64 blocks: of the columns alone, with values summed by a kernel, and in place")
def bsr_compress_columns() -> Program:
    variants = both_topologies({"structure_only": True}, {"prune_numerical_zeros": True})
    return compress_program(wp.float64, 2, [*variants, {"prune_numerical_zeros": False}, {"inplace": True}])
