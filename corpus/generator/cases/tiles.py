"""Tile kernels."""

import warp as wp

from generator.registry import Feed, Program, Rng, case
from generator.values import reals


@case("A tiled launch: load, matrix multiply, sum and store", tile=True)
def tile_kernel() -> Program:
    @wp.kernel(enable_backward=False)
    def product(
        a: wp.array2d[float], b: wp.array2d[float], c: wp.array2d[float], sums: wp.array[float]
    ) -> None:
        i, j = wp.tid()
        ta = wp.tile_load(a, shape=(4, 8), offset=(4 * i, 0))
        tb = wp.tile_load(b, shape=(8, 4), offset=(0, 4 * j))
        tc = wp.tile_zeros(shape=(4, 4), dtype=float)
        wp.tile_matmul(ta, tb, tc)
        wp.tile_store(c, tc, offset=(4 * i, 4 * j))
        wp.tile_store(sums, wp.tile_sum(tc), offset=(2 * i + j,))

    a, b, c, sums = wp.zeros((12, 8)), wp.zeros((8, 8)), wp.zeros((12, 8)), wp.zeros(6)
    return Program(
        lambda: wp.launch_tiled(product, dim=[3, 2], inputs=[a, b, c, sums], block_dim=32),
        {"a": a, "b": b},
        {"c": c, "sums": sums},
        lambda rng, _: {"a": reals(rng, (12, 8)), "b": reals(rng, (8, 8))},
    )


@case("A tiled launch with shared tiles and its backward launch", tile=True)
def tile_backward() -> Program:
    @wp.kernel
    def mirror(a: wp.array2d[float], b: wp.array2d[float], c: wp.array2d[float]) -> None:
        i = wp.tid()
        ta = wp.tile_load(a, shape=(4, 4), offset=(4 * i, 0), storage="shared")
        tb = wp.tile_load(b, shape=(4, 4), storage="shared")
        wp.tile_store(c, wp.tile_map(wp.mul, ta, wp.tile_transpose(tb)) + ta, offset=(4 * i, 0))

    a, b, c = (wp.zeros(shape, requires_grad=True) for shape in ((12, 4), (4, 4), (12, 4)))
    seed = wp.zeros((12, 4))

    def step() -> None:
        a.grad.zero_()
        b.grad.zero_()
        with wp.Tape() as tape:
            wp.launch_tiled(mirror, dim=[3], inputs=[a, b], outputs=[c], block_dim=32)
        wp.copy(c.grad, seed)
        tape.backward()

    def feed(rng: Rng, _: int) -> Feed:
        return {"a": reals(rng, (12, 4)), "b": reals(rng, (4, 4)), "seed": reals(rng, (12, 4))}

    return Program(step, {"a": a, "b": b, "seed": seed}, {"c": c, "a_grad": a.grad, "b_grad": b.grad}, feed)
