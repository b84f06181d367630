"""Block-sparse-row matrices."""

from collections.abc import Callable

import numpy as np
import warp as wp
from warp import sparse

from generator.faults import SHORT_DESTINATION
from generator.introsort import adversarial_keys
from generator.registry import Bindings, Feed, Program, Rng, case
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


def dense_export(matrix: sparse.BsrMatrix) -> tuple[Callable[[], None], Bindings]:
    """Return a step that writes out every live block and its slot, and the arrays that it writes."""

    @wp.kernel(enable_backward=False)
    def scatter(
        offsets: wp.array[int],
        row_counts: wp.array[int],
        cols: wp.array[int],
        blocks: wp.array3d[float],
        dense: wp.array4d[float],
        slots: wp.array2d[int],
    ) -> None:
        row = wp.tid()
        end = offsets[row + 1]
        if row_counts.shape[0] > 0:
            end = offsets[row] + row_counts[row]
        for slot in range(offsets[row], end):
            slots[row, cols[slot]] = slot
            for i in range(blocks.shape[1]):
                for j in range(blocks.shape[2]):
                    dense[row, cols[slot], i, j] = blocks[slot, i, j]

    dense = wp.zeros((matrix.nrow, matrix.ncol, *matrix.block_shape))
    slots = wp.zeros((matrix.nrow, matrix.ncol), dtype=int)

    def export() -> None:
        dense.zero_()
        slots.fill_(-1)
        parts = [matrix.offsets, getattr(matrix, "row_counts", None), matrix.columns, matrix.scalar_values]
        wp.launch(scatter, matrix.nrow, [*parts, dense, slots])

    return export, {"dense": dense, "slots": slots}


def triplet_program(shape: tuple[int, int], n: int, feed: Callable[[Rng, int], Feed], rounds: int) -> Program:
    """Build a CSR matrix from the first `count` of n triplets."""
    rows, cols, count = (wp.zeros(size, dtype=int) for size in (n, n, 1))
    vals, matrix = wp.zeros(n), sparse.bsr_zeros(*shape, float)
    export, outputs = dense_export(matrix)

    def step() -> None:
        sparse.bsr_set_from_triplets(matrix, rows, cols, vals, count=count)
        export()

    inputs = {"rows": rows, "cols": cols, "vals": vals, "count": count}
    return Program(step, inputs, outputs, feed, launches=(1,) * rounds)


@case(
    "Up to 600 float triplets whose sums show the order of repeats; live count, zeros, entries out of range"
)
def bsr_duplicates() -> Program:
    n, height, width = 600, 6, 8
    counts = (n, 0, 377, 24)

    def feed(rng: Rng, r: int) -> Feed:
        vals = reals(rng, n)
        vals[rng.choice(n, n // 10, replace=False)] *= 0  # zeros of both signs
        few = r == len(counts) - 1  # a short list needs fewer cells to have repeats
        return {
            "rows": ints(rng, n, 0, 2) if few else ints(rng, n, -1, height + 1),
            "cols": ints(rng, n, 0, 2) if few else ints(rng, n, -1, width + 1),
            "vals": vals,
            "count": np.array([counts[r]], np.int32),
        }

    return triplet_program((height, width), n, feed, len(counts))


@case("Repeated float triplets that reach the sort's heap-sort fallback (rounds 0 to 2), then sorted ones")
def bsr_heap_sort() -> Program:
    n, height, width = 500, 8, 11
    counts = (n, 311, 200, n)  # heaps of odd and even length

    def feed(rng: Rng, r: int) -> Feed:
        count, cells = counts[r], np.arange(n, dtype=np.int32) * height * width // n
        if r < len(counts) - 1:
            cells[:count] = adversarial_keys(rng, count, height * width)
        return {
            "rows": cells // width,
            "cols": cells % width,
            "vals": reals(rng, n),
            "count": np.array([count], np.int32),
        }

    return triplet_program((height, width), n, feed, len(counts))


def transpose_program(*, src_capacity: int | None, dst_capacity: int | None) -> Program:
    """Transpose 6x9 blocks of 2x3 floats. A matrix with a row capacity is padded, and compact without."""
    height, width, n = 6, 9, 42

    def zeros(rows: int, cols: int, block: tuple[int, int], capacity: int | None) -> sparse.BsrMatrix:
        layout = {"topology": "padded", "row_capacity": capacity} if capacity else {}
        return sparse.bsr_zeros(rows, cols, wp.types.matrix(block, float), **layout)

    src, dst = zeros(height, width, (2, 3), src_capacity), zeros(width, height, (3, 2), dst_capacity)
    rows, cols, vals = wp.zeros(n, dtype=int), wp.zeros(n, dtype=int), wp.zeros((n, 2, 3))
    export, outputs = dense_export(dst)
    if dst_capacity:
        # status_sync() cannot be captured, and no public name gives the array behind it.
        outputs = {**outputs, "status": dst._ensure_status(), "row_counts": dst.row_counts}

    def step() -> None:
        sparse.bsr_set_from_triplets(src, rows, cols, vals, topology="padded" if src_capacity else "compact")
        sparse.bsr_set_transpose(dst, src, topology="padded" if dst_capacity else "compact")
        export()

    def feed(rng: Rng, r: int) -> Feed:
        # Only round 1 has columns of over three blocks, so round 2 shows that an overflow status stays set.
        heights = rng.permutation([0, 1, 2, 3, 3, 4, 5, 6, 6] if r == 1 else [0, 0, 1, 1, 2, 2, 3, 3, 3])
        cells = [row * width + col for col, k in enumerate(heights) for row in rng.permutation(height)[:k]]
        triplets = rng.permutation(np.resize(cells, n)).astype(np.int32)
        return {"rows": triplets // width, "cols": triplets % width, "vals": reals(rng, (n, 2, 3))}

    return Program(step, {"rows": rows, "cols": cols, "vals": vals}, outputs, feed)


@case("bsr_set_transpose into padded rows that all fit, some exactly")
def bsr_transpose_padded() -> Program:
    return transpose_program(src_capacity=None, dst_capacity=6)


@case(
    "bsr_set_transpose into padded rows, some too short in round 1; the status then stays set",
    fault=SHORT_DESTINATION,
)
def bsr_transpose_overflow() -> Program:
    return transpose_program(src_capacity=None, dst_capacity=3)


@case("bsr_set_transpose of a padded matrix into a compact one")
def bsr_transpose_padded_source() -> Program:
    return transpose_program(src_capacity=9, dst_capacity=None)
