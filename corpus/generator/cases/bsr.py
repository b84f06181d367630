"""Block-sparse-row matrices."""

import numpy as np
import warp as wp
from warp import sparse

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals


def live_blocks_kernel() -> wp.Kernel:
    """Entries past a CSR matrix's last block are unspecified; this kernel copies out only the live ones."""

    @wp.kernel(enable_backward=False)
    def live_blocks(
        offsets: wp.array[int],
        rows: int,
        cols: wp.array[int],
        vals: wp.array[float],
        c: wp.array[int],
        v: wp.array[float],
    ) -> None:
        i = wp.tid()
        c[i] = -1
        v[i] = 0.0
        if i < offsets[rows]:
            c[i] = cols[i]
            v[i] = vals[i]

    return live_blocks


@case("bsr_set_from_triplets on a 7x9 CSR matrix with repeated and zero-valued triplets")
def bsr_from_triplets() -> Program:
    n, live_blocks = 40, live_blocks_kernel()
    rows, cols, vals = wp.zeros(n, dtype=int), wp.zeros(n, dtype=int), wp.zeros(n)
    m = sparse.bsr_zeros(7, 9, float)
    offsets, out_cols, out_vals = wp.zeros(8, dtype=int), wp.zeros(n, dtype=int), wp.zeros(n)

    def step() -> None:
        sparse.bsr_set_from_triplets(m, rows, cols, vals)
        wp.copy(offsets, m.offsets, count=8)
        wp.launch(live_blocks, n, [m.offsets, 7, m.columns, m.values, out_cols, out_vals])

    def feed(rng: Rng, _: int) -> Feed:
        # Multiples of 1/64 add exactly, so the order in which repeats are summed does not matter.
        v = (ints(rng, n, 1, 200) * rng.choice([-1, 1], n) / 64).astype(np.float32)
        v[rng.choice(n, 4, replace=False)] = 0
        return {"rows": ints(rng, n, 0, 7), "cols": ints(rng, n, 0, 9), "vals": v}

    outputs = {"offsets": offsets, "out_cols": out_cols, "out_vals": out_vals}
    return Program(step, {"rows": rows, "cols": cols, "vals": vals}, outputs, feed)


@case("bsr_set_transpose of a 6x10 CSR matrix whose pattern and block count change each round")
def bsr_transpose() -> Program:
    n, live_blocks = 24, live_blocks_kernel()
    src, dst = sparse.bsr_zeros(6, 10, float), sparse.bsr_zeros(10, 6, float)
    src.offsets, src.columns, src.values, src.nnz = (
        wp.zeros(7, dtype=int),
        wp.zeros(n, dtype=int),
        wp.zeros(n),
        n,
    )
    offsets, out_cols, out_vals = wp.zeros(11, dtype=int), wp.zeros(n, dtype=int), wp.zeros(n)

    def step() -> None:
        sparse.bsr_set_transpose(dst, src)
        wp.copy(offsets, dst.offsets, count=11)
        wp.launch(live_blocks, n, [dst.offsets, 10, dst.columns, dst.values, out_cols, out_vals])

    def feed(rng: Rng, r: int) -> Feed:
        cells = np.sort(rng.choice(60, (24, 13, 19)[r], replace=False))
        return {
            "src_offsets": np.searchsorted(cells // 10, np.arange(7)).astype(np.int32),
            "src_cols": np.pad(cells % 10, (0, n - cells.size)).astype(np.int32),
            "src_vals": reals(rng, n),
        }

    inputs = {"src_offsets": src.offsets, "src_cols": src.columns, "src_vals": src.values}
    return Program(step, inputs, {"offsets": offsets, "out_cols": out_cols, "out_vals": out_vals}, feed)
