"""Programs whose captures are right, though each has something that a careless check would trip on."""

import numpy as np
import warp as wp
import warp.optim
from warp._src import context

import queries
from kernels import Particle, blend, count, decay, gather, is_positive, make_mesh, program, push

SCALE = wp.array([1.5], dtype=float)


def build():
    x, y, counter = wp.zeros(8), wp.zeros(8), wp.zeros(1, dtype=int)

    def step():
        wp.launch(count, 1, [counter])
        wp.launch(decay, 8, [counter, x, y])

    return program(step, {"x": x}, {"y": y})


def slices_temporaries_and_a_constant_on_the_host():
    whole, indices, picked, spare = wp.zeros((8, 3)), wp.zeros(8, dtype=int), wp.zeros(20), wp.empty(12)
    column = whole[:, 1]

    def step():
        temporary = wp.zeros(8)
        wp.launch(blend, 8, [float(SCALE.numpy()[0]), column, temporary])
        wp.launch(blend, 8, [2.0, temporary, whole[:, 2]])
        wp.copy(spare, temporary, count=4)
        wp.launch(gather, 8, [indices, temporary, picked[4:12]])

    inputs = {"a column=": column, "indices": indices, "empty": wp.zeros(0)}
    return program(step, inputs, {"picked/middle": picked[4:12], "whole": whole})


def sort_with_scratch():
    given, keys, values = wp.zeros(40), wp.empty(80), wp.array(np.arange(80), dtype=int)

    def step():
        wp.copy(keys, given)
        wp.utils.radix_sort_pairs(keys, values, 40)

    return program(step, {"given": given}, {"keys": keys, "values": values})


def structs_with_padding():
    before, after = wp.zeros(5, dtype=Particle), wp.empty(5, dtype=Particle)
    return program(lambda: wp.launch(push, 5, [2.0, before, after]), {"before": before}, {"after": after})


def branch_on_the_device():
    x, y, flag = wp.zeros(8), wp.zeros(8), wp.zeros(1, dtype=int)

    def step():
        wp.launch(is_positive, 1, [x, flag])
        wp.capture_if(
            flag, lambda: wp.launch(blend, 8, [1.0, x, y]), lambda: wp.launch(blend, 8, [3.0, x, y])
        )

    return program(step, {"x": x}, {"y": y}, feed=lambda rng, _: {"x": rng.normal(size=8)})


def mesh_as_a_handle():
    mesh, x, y = make_mesh(), wp.zeros(8, dtype=wp.vec3), wp.zeros(8, dtype=wp.vec3)
    return program(lambda: wp.launch(queries.by_handle, 8, [mesh.id, x, y]), {"x": x}, {"y": y})


def input_set_by_the_feed_and_work_while_paused():
    x, y, cache = wp.zeros(8), wp.zeros(8), []

    def feed(_, index):
        x.fill_(index)
        return {}

    def step():
        if not cache:
            graph = context.capture_pause() if context.runtime._apic_capture else None
            cache.append(wp.ones(8))
            if graph:
                context.capture_resume(graph)
        wp.launch(blend, 8, [1.0, x, y])
        wp.launch(blend, 8, [1.0, cache[0], y])

    return program(step, {"x": x}, {"y": y}, feed=feed)


def optimiser_that_ignores_its_step_count():
    x, slope = wp.ones(4), wp.zeros(4)
    descent = warp.optim.SGD([x], lr=0.1)
    return program(lambda: descent.step([slope]), {"slope": slope}, {"x": x})


def needless_refit():
    """It passes with a warning, as the mesh never moves."""
    mesh, x, y = make_mesh(), wp.zeros(8, dtype=wp.vec3), wp.zeros(8, dtype=wp.vec3)

    def step():
        mesh.refit()
        wp.launch(queries.by_handle, 8, [mesh.id, x, y])

    return program(step, {"x": x}, {"y": y})
