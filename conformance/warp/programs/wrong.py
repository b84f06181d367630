"""Programs whose captures are wrong. test_verdicts.py has the cause of each."""

import itertools
import os
from typing import Any

import numpy as np
import warp as wp

import queries
from kernels import Particle, Row, add_from_step_40, blend, make_mesh, program, push, read_rows, shift


def pair():
    return wp.zeros(8), wp.zeros(8)


def points():
    return wp.zeros(8, dtype=wp.vec3), wp.zeros(8, dtype=wp.vec3)


# ---- State on the host ----


def build():
    (x, y), steps = pair(), itertools.count(1)
    return program(lambda: wp.launch(blend, 8, [1.0 / next(steps), x, y]), {"x": x}, {"y": y})


def swapped_buffers():
    (x, y), buffers = pair(), [*pair()]

    def step():
        wp.launch(blend, 8, [1.0, x, buffers[0]])
        wp.copy(y, buffers[0])
        buffers.reverse()

    return program(step, {"x": x}, {"y": y})


def branch_on_the_host():
    x, y = pair()

    def step():
        wp.launch(blend, 8, [3.0 if x.numpy()[0] >= 0 else 1.0, x, y])

    return program(step, {"x": x}, {"y": y})


def result_read_on_the_host():
    (x, y), middle = pair(), wp.zeros(8)

    def step():
        wp.launch(blend, 8, [1.0, x, middle])
        wp.launch(blend, 8, [float(middle.numpy().max()), x, y])

    return program(step, {"x": x}, {"y": y})


def noise_from_the_host():
    (x, y), rng = pair(), np.random.default_rng(1)

    def step():
        wp.launch(blend, 8, [1.0, wp.array(rng.normal(size=8), dtype=float), y])
        wp.launch(blend, 8, [1.0, x, y])

    return program(step, {"x": x}, {"y": y})


def assigned_from_the_host():
    (x, y), time, steps = pair(), wp.zeros(8), itertools.count()

    def step():
        time.assign(np.full(8, next(steps), np.float32))
        wp.launch(blend, 8, [1.0, time, y])
        wp.launch(blend, 8, [1.0, x, y])

    return program(step, {"x": x}, {"y": y})


def wrong_only_outside_the_outputs():
    (x, y), clock, steps = pair(), wp.zeros(1, dtype=int), itertools.count(7)

    def step():
        clock.fill_(next(steps))
        wp.launch(blend, 8, [1.0, x, y])

    return program(step, {"x": x}, {"y": y})


def wrong_in_a_member():
    before, after, steps = wp.zeros(5, dtype=Particle), wp.zeros(5, dtype=Particle), itertools.count()

    def step():
        wp.launch(push, 5, [1.0 + 1e-4 * (next(steps) // 3), before, after])

    return program(step, {"before": before}, {"after": after})


def drifts_by_a_millionth():
    (x, y), steps = pair(), itertools.count()

    def step():
        y.zero_()
        wp.launch(blend, 8, [1.0 + 1e-6 * next(steps), x, y])

    return program(step, {"x": x}, {"y": y})


def changes_in_step_ten():
    (x, y), steps = pair(), itertools.count()
    return program(lambda: wp.launch(blend, 8, [0.5 ** (next(steps) // 10), x, y]), {"x": x}, {"y": y})


def counter_that_matters_late():
    (x, y), steps = pair(), itertools.count()
    return program(lambda: wp.launch(add_from_step_40, 8, [next(steps), x, y]), {"x": x}, {"y": y})


def clipped_on_the_host():
    x, y = pair()
    return program(lambda: wp.launch(blend, 8, [1 / max(x.numpy().max(), 10.0), x, y]), {"x": x}, {"y": y})


def output_replaced():
    x, state = wp.zeros(8), {"y": wp.zeros(8)}

    def step():
        state["y"] = wp.clone(state["y"])
        wp.launch(blend, 8, [1.0, x, state["y"]])

    return program(step, {"x": x}, {"y": state["y"]})


def sum_asked_for_on_the_host():
    x, y = pair()
    return program(lambda: wp.launch(blend, 8, [float(wp.utils.array_sum(x)), x, y]), {"x": x}, {"y": y})


# ---- Work that is not recorded ----


def written_through_numpy():
    (x, y), middle = pair(), wp.zeros(8)

    def step():
        middle.numpy()[:] = 2 * x.numpy()
        wp.launch(blend, 8, [1.0, middle, y])

    return program(step, {"x": x}, {"y": y})


def refit():
    mesh, (x, y), by = make_mesh(), points(), wp.zeros(1, dtype=wp.vec3)

    def step():
        wp.launch(shift, 6, [by, mesh.points])
        mesh.refit()
        wp.launch(queries.by_handle, 6, [mesh.id, mesh.points, y])

    return program(
        step, {"by": by, "x": x}, {"y": y}, feed=lambda rng, _: {"by": rng.uniform(20, 30, (1, 3))}
    )


def refit_after_a_small_move():
    mesh, (x, y), by = make_mesh(), points(), wp.full(1, wp.vec3(1e-6))

    def step():
        wp.launch(shift, 6, [by, mesh.points])
        mesh.refit()
        wp.launch(blend, 8, [1.0, x.view(float).flatten(), y.view(float).flatten()])

    return program(step, {"x": x}, {"y": y})


def table_set_by_the_feed():
    (x, y), table = pair(), wp.zeros(8)

    def feed(_, index):
        table.fill_(index)
        return {}

    return program(lambda: wp.launch(blend, 8, [1.0, table, y]), {"x": x}, {"y": y}, feed=feed)


def refused_by_the_capture():
    x, y = wp.zeros((8, 2)), wp.zeros(8)
    return program(lambda: wp.copy(y, x[:, 0]), {"x": x}, {"y": y})


# ---- Addresses ----


def array_in_an_array():
    (x, y), row = pair(), Row()
    row.values = wp.ones(8)
    rows = wp.array([row], dtype=Row)
    return program(lambda: wp.launch(read_rows, 8, [rows, x, y]), {"x": x}, {"y": y}, row=row)


def constant_made_in_the_step():
    x, y = pair()

    def step():
        wp.launch(blend, 8, [1.0, wp.array([float(i) for i in range(8)], dtype=float), y])
        wp.launch(blend, 8, [1.0, x, y])

    return program(step, {"x": x}, {"y": y})


def table_of_meshes():
    mesh, (x, y) = make_mesh(), points()
    table = wp.array([mesh.id], dtype=wp.uint64)
    return program(lambda: wp.launch(queries.by_table, 8, [table, x, y]), {"x": x}, {"y": y}, mesh=mesh)


def bvh_as_a_number(kernel=queries.boxes_at):
    lowers, uppers = (wp.array([[low, -2, -2], [-2, low, -2]], dtype=wp.vec3) for low in (-1, 0))
    uppers.fill_(wp.vec3(1.0))
    bvh, x, found = wp.Bvh(lowers, uppers), points()[0], wp.zeros(8, dtype=int)
    return program(lambda: wp.launch(kernel, 8, [bvh.id, x, found]), {"x": x}, {"found": found})


def bvh_as_a_handle():
    return bvh_as_a_number(queries.boxes_by_handle)


def hash_grid():
    grid, x, found = wp.HashGrid(4, 4, 4), points()[0], wp.zeros(8, dtype=int)
    grid.build(x, 1.0)

    def step():
        grid.build(x, 1.0)
        wp.launch(queries.neighbours, 8, [grid.id, x, found])

    return program(step, {"x": x}, {"found": found})


# ---- Aliases ----


def overlapping_numpy_views():
    (x, y), shared = pair(), np.zeros(12, np.float32)
    front, back = (wp.array(part, dtype=float, copy=False) for part in (shared[:8], shared[4:]))

    def step():
        wp.launch(blend, 8, [1.0, x, front])
        wp.launch(blend, 8, [1.0, back, y])

    return program(step, {"x": x}, {"y": y})


def pointer_into_an_input():
    x, y = wp.zeros(16), wp.zeros(8)
    inside = wp.array(ptr=x.ptr + 16, dtype=float, shape=8, device=x.device)
    return program(lambda: wp.launch(blend, 8, [1.0, inside, y]), {"x": x}, {"y": y})


def pointer_into_a_recorded_array():
    (x, y), whole = pair(), wp.zeros(16)
    inside = wp.array(ptr=whole.ptr + 16, dtype=float, shape=8, device=x.device)

    def step():
        wp.launch(blend, 8, [1.0, x, whole])
        wp.launch(blend, 8, [1.0, inside, y])

    return program(step, {"x": x}, {"y": y})


# ---- Kernels of one name ----


def two_closures():
    def make(term):
        @wp.kernel(enable_backward=False)
        def add(x: wp.array(dtype=float)):
            x[wp.tid()] += term

        return add

    x, kernels = wp.zeros(8), [make(1.0), make(2.0)]
    return program(lambda: [wp.launch(kernel, 8, [x]) for kernel in kernels], {"x": x}, {"x": x})


def two_overloads():
    @wp.kernel(enable_backward=False)
    def square(x: wp.array(dtype=Any)):
        x[wp.tid()] = x[wp.tid()] * x[wp.tid()]

    arrays = {"n": wp.zeros(8, dtype=int), "x": wp.zeros(8)}
    for array in arrays.values():
        wp.overload(square, [wp.array(dtype=array.dtype)])
    return program(lambda: [wp.launch(square, 8, [array]) for array in arrays.values()], arrays, arrays)


# ---- No one answer ----


def unseeded():
    x, y = pair()
    return program(lambda: wp.launch(blend, 8, [float(os.getpid()), x, y]), {"x": x}, {"y": y})


def uninitialised():
    x, y = wp.zeros(8), wp.empty(8)
    return program(lambda: wp.launch(blend, 8, [1e-9, x, y]), {"x": x}, {"y": y})


def exits_while_capturing():
    x, y = pair()

    def step():
        if wp._src.context.runtime._apic_capture:
            os._exit(0)
        wp.copy(y, x)

    return program(step, {"x": x}, {"y": y})


# ---- Saves that go wrong, as they do in other releases ----


def with_save(save):
    x, y = pair()
    wp.capture_save = save
    return program(lambda: wp.copy(y, x), {"x": x}, {"y": y})


def save_refuses_an_operation():
    def save(*_, **__):
        raise RuntimeError("Cannot serialize a captured graph that records wp.Mesh.refit()")

    return with_save(save)


def save_trips():
    return with_save(lambda *_, **__: None - None)


def save_exits():
    return with_save(lambda *_, **__: os._exit(0))
