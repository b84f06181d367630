"""If and while."""

from collections.abc import Callable

import numpy as np
import warp as wp

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals


@case("capture_if with an else branch; the condition is 1, 0, negative, then 256")
def if_else() -> Program:
    @wp.kernel
    def affine(x: wp.array[float], k: float, y: wp.array[float]) -> None:
        i = wp.tid()
        y[i] = y[i] * 0.5 + k * x[i]

    flag, x, y = wp.zeros(1, dtype=int), wp.zeros(12), wp.ones(12)

    def otherwise() -> None:
        y[0:4].zero_()
        wp.launch(affine, 12, [x, -3.0, y])

    def step() -> None:
        wp.capture_if(flag, on_true=lambda: wp.launch(affine, 12, [x, 2.0, y]), on_false=otherwise)
        wp.launch(affine, 12, [x, 0.125, y])

    def feed(rng: Rng, r: int) -> Feed:
        return {"flag": np.array([(1, 0, -5, 256)[r]], np.int32), "x": reals(rng, 12)}

    return Program(step, {"flag": flag, "x": x}, {"y": y}, feed, launches=(1, 1, 2, 1))


@case("capture_while counting down from 5, 0, 1 and 23")
def while_loop() -> Program:
    @wp.kernel
    def advance(x: wp.array[float], left: wp.array[int], y: wp.array[float]) -> None:
        i = wp.tid()
        y[i] = 0.875 * y[i] + x[i] * float(left[0])

    @wp.kernel
    def count_down(left: wp.array[int], trips: wp.array[int]) -> None:
        left[0] = left[0] - 1
        trips[0] = trips[0] + 1

    left, trips, x, y = wp.zeros(1, dtype=int), wp.zeros(1, dtype=int), wp.zeros(12), wp.ones(12)

    def body() -> None:
        wp.launch(advance, 12, [x, left, y])
        wp.launch(count_down, 1, [left, trips])

    def feed(rng: Rng, r: int) -> Feed:
        return {"left": np.array([(5, 0, 1, 23)[r]], np.int32), "x": reals(rng, 12)}

    return Program(
        lambda: wp.capture_while(left, body),
        {"left": left, "x": x},
        {"y": y, "trips": trips},
        feed,
        (1, 1, 2, 1),
    )


@case("capture_if inside capture_while (a Collatz walk); both conditions are slices of one array")
def if_in_while() -> Program:
    @wp.kernel
    def decide(value: wp.array[int], flags: wp.array[int]) -> None:
        flags[1] = wp.where(value[0] != 1, 1, 0)
        flags[2] = value[0] % 2

    @wp.kernel
    def rise(value: wp.array[int], tally: wp.array[int]) -> None:
        value[0] = 3 * value[0] + 1
        tally[0] = tally[0] + 1
        tally[2] = wp.max(tally[2], value[0])

    @wp.kernel
    def fall(value: wp.array[int], tally: wp.array[int]) -> None:
        value[0] = value[0] // 2
        tally[1] = tally[1] + 1

    start, value, flags, tally = (wp.zeros(n, dtype=int) for n in (1, 1, 3, 3))

    def body() -> None:
        wp.capture_if(
            flags[2:3], lambda: wp.launch(rise, 1, [value, tally]), lambda: wp.launch(fall, 1, [value, tally])
        )
        wp.launch(decide, 1, [value, flags])

    def step() -> None:
        wp.copy(value, start)
        tally.zero_()
        wp.launch(decide, 1, [value, flags])
        wp.capture_while(flags[1:2], body)

    return Program(step, {"start": start}, {"tally": tally}, lambda rng, _: {"start": ints(rng, 1, 3, 5000)})


@case("capture_while inside capture_while; the inner count is set afresh each turn, and is sometimes 0")
def while_in_while() -> Program:
    @wp.kernel
    def begin_turn(outer: wp.array[int], inner: wp.array[int]) -> None:
        outer[0] = outer[0] - 1
        inner[0] = outer[0] % 4

    @wp.kernel
    def stir(outer: wp.array[int], inner: wp.array[int], trace: wp.array[int]) -> None:
        trace[0] = (trace[0] * 31 + 8 * outer[0] + inner[0]) % 1000003
        trace[1] = trace[1] + 1
        inner[0] = inner[0] - 1

    outer, inner, trace, last = (wp.zeros(n, dtype=int) for n in (1, 1, 2, 2))

    def turn() -> None:
        wp.launch(begin_turn, 1, [outer, inner])
        wp.capture_while(inner, lambda: wp.launch(stir, 1, [outer, inner, trace]))
        wp.copy(last, trace)

    def feed(_: Rng, r: int) -> Feed:
        return {"outer": np.array([(6, 0, 1, 19)[r]], np.int32)}

    return Program(
        lambda: wp.capture_while(outer, turn),
        {"outer": outer},
        {"trace": trace, "last": last},
        feed,
        (1, 1, 1, 2),
    )


def marks_program(record: Callable[[wp.array, wp.array], None]) -> Program:
    """Clear four marks, then let `record` set some of them under a condition that is 1, 0, then negative."""
    flag, marks = wp.zeros(1, dtype=int), wp.zeros(4, dtype=int)

    def step() -> None:
        marks.zero_()
        record(flag, marks)

    return Program(
        step, {"flag": flag}, {"marks": marks}, lambda _, r: {"flag": np.array([(1, 0, -9)[r]], np.int32)}
    )


@case("capture_if with only a true body, and with only a false body; no kernels")
def if_one_body() -> Program:
    def record(flag: wp.array, marks: wp.array) -> None:
        wp.capture_if(flag, on_true=lambda: marks[0:2].fill_(11))
        wp.capture_if(flag, on_false=lambda: marks[1:3].fill_(22))
        marks[3:4].fill_(33)

    return marks_program(record)


@case(
    "capture_if with either body or both empty, and an empty capture_while whose condition is 0; no kernels"
)
def empty_bodies() -> Program:
    # With no capture, an empty loop on a true condition would never end.
    never = wp.zeros(1, dtype=int)

    def nothing() -> None:
        pass

    def record(flag: wp.array, marks: wp.array) -> None:
        wp.capture_if(flag, nothing, nothing)
        wp.capture_if(flag, nothing, lambda: marks[0:1].fill_(11))
        wp.capture_if(flag, lambda: marks[1:2].fill_(22), nothing)
        wp.capture_while(never, nothing)
        wp.capture_if(flag, lambda: wp.capture_while(never, nothing), lambda: marks[2:3].fill_(33))
        marks[3:4].fill_(44)

    return marks_program(record)
