"""Cooperative blocks on the CPU, whose lanes take turns between barriers."""

import warp as wp

from generator.registry import Program, case
from generator.values import ints, reals


def enable_blocks() -> None:
    """Make `block_dim` count on the CPU."""
    if not hasattr(wp.config, "enable_cpu_blocks"):
        raise NotImplementedError("this release has no cooperative CPU blocks")
    wp.config.enable_cpu_blocks = True


@case("Lanes that pass different numbers of barriers and return; tickets and a float total show their order")
def blocks_turns() -> Program:
    enable_blocks()

    @wp.func_native("WP_TILE_SYNC();")
    def barrier() -> None: ...

    @wp.func_native("return 70 * wp_cpu_get_first_active_lane() + wp_cpu_get_active_count();")
    def census() -> int:  # type: ignore[empty-body]
        ...

    @wp.kernel(enable_backward=False)
    def take_turns(stay: wp.array[int], log: wp.array[wp.int16], total: wp.array[float]) -> None:
        i = wp.tid()
        for turn in range(stay[i] + 1):
            if turn > 0:
                barrier()
            log[int(wp.atomic_add(total, 0, 1.0))] = wp.int16(i)
            wp.atomic_add(total, 1, float((i * 37) % 19 - 9) * 1000.0 / float(7 * turn + i + 3))
            wp.atomic_add(total, 2, float(census()))

    n, most_turns = 150, 5
    stay, log, total = wp.zeros(n, dtype=int), wp.zeros(2 * most_turns * n, dtype=wp.int16), wp.zeros(3)

    def step() -> None:
        log.zero_()
        total.zero_()
        wp.launch(take_turns, n, [stay, log, total], block_dim=70)  # the last block has 10 lanes
        wp.launch(take_turns, 71, [stay[n - 71 :], log, total], block_dim=70)  # and here, one

    return Program(
        step,
        {"stay": stay},
        {"log": log, "total": total},
        lambda rng, _: {"stay": ints(rng, n, 0, most_turns)},
        (1, 1),
    )


@case("Tile sums and scans across lanes, some of which have returned; the last block is not full", tile=True)
def blocks_reduce() -> Program:
    enable_blocks()

    @wp.kernel(enable_backward=False)
    def gather(x: wp.array[float], out: wp.array2d[float]) -> None:
        i = wp.tid()
        own = x[i]
        out[i, 0] = wp.untile(wp.tile_scan_inclusive(wp.tile(own)))
        if own < -1.0:
            return
        total = wp.tile_sum(wp.tile(own))
        out[i, 1] = total[0]
        wp.atomic_add(out, 0, 2, own * total[0])

    x, out = wp.zeros(43), wp.zeros((43, 3))

    def step() -> None:
        out.zero_()
        wp.launch(gather, 43, [x, out], block_dim=16)

    return Program(step, {"x": x}, {"out": out}, lambda rng, _: {"x": reals(rng, 43)}, (1, 1))


@case("One kernel launched in blocks of 256 lanes, of 4 and of 1, each of which is a module", tile=True)
def blocks_sizes() -> Program:
    enable_blocks()

    @wp.kernel(enable_backward=False)
    def centre(x: wp.array[float]) -> None:
        i = wp.tid()
        own = x[i]
        total = wp.tile_sum(wp.tile(own))
        x[i] = own - total[0] / 512.0

    x = wp.zeros(300)

    def step() -> None:
        for lanes in (256, 4, 1):
            wp.launch(centre, 300, [x], block_dim=lanes)

    return Program(step, {"x": x}, {"x": x}, lambda rng, _: {"x": reals(rng, 300)}, (1, 2))


@case("tile_sort across 16 lanes, of a short tile and of a long one that takes memory from malloc", tile=True)
def blocks_sort() -> Program:
    enable_blocks()
    short, long = 40, 2100

    @wp.kernel(enable_backward=False)
    def rank(keys: wp.array[int], out: wp.array[int]) -> None:
        few, few_places = (
            wp.tile_load(keys, shape=short, storage="shared"),
            wp.tile_arange(short, dtype=int, storage="shared"),
        )
        wp.tile_sort(few, few_places)
        wp.tile_store(out, few_places)
        many = wp.tile_load(keys, shape=long, storage="shared")
        places = wp.tile_arange(long, dtype=int, storage="shared")
        wp.tile_sort(many, places)
        wp.tile_store(out, wp.tile_view(places, offset=(0,), shape=(short,)), offset=short)

    keys, out = wp.zeros(short, dtype=int), wp.zeros(2 * short, dtype=int)
    return Program(
        lambda: wp.launch_tiled(rank, dim=[1], inputs=[keys, out], block_dim=16),
        {"keys": keys},
        {"out": out},
        lambda rng, _: {"keys": ints(rng, short, -30, 9)},
        (1, 1),
    )


@case("Shared tiles, a matrix product and a sum in blocks of 8 lanes, and the backward launch", tile=True)
def blocks_backward() -> Program:
    enable_blocks()

    @wp.kernel
    def product(x: wp.array2d[float], loss: wp.array[float]) -> None:
        i = wp.tid()
        a = wp.tile_load(x, shape=(4, 4), offset=(4 * i, 0), storage="shared")
        b = wp.tile_load(x, shape=(4, 4), offset=(12, 0), storage="shared")
        wp.tile_atomic_add(loss, wp.tile_sum(wp.tile_matmul(a, wp.tile_transpose(b))))

    x, loss = wp.zeros((16, 4), requires_grad=True), wp.zeros(1, requires_grad=True)

    def step() -> None:
        x.grad.zero_()
        with wp.Tape() as tape:
            wp.launch_tiled(product, dim=[3], inputs=[x], outputs=[loss], block_dim=8)
        wp.copy(loss.grad, loss)
        tape.backward()

    return Program(step, {"x": x}, {"x_grad": x.grad}, lambda rng, _: {"x": reals(rng, (16, 4))}, (1, 2))
