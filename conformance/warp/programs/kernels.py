"""The kernels of most programs here. They share a module, so they are compiled once."""

import warp as wp

wp.set_module_options({"enable_backward": False})


@wp.kernel
def blend(gain: float, x: wp.array(dtype=float), y: wp.array(dtype=float)):
    i = wp.tid()
    y[i] = 0.5 * y[i] + gain * x[i]


@wp.kernel
def count(counter: wp.array(dtype=int)):
    counter[0] += 1


@wp.kernel
def decay(counter: wp.array(dtype=int), x: wp.array(dtype=float), y: wp.array(dtype=float)):
    i = wp.tid()
    y[i] += x[i] / float(counter[0])


@wp.kernel
def add_from_step_40(step: int, x: wp.array(dtype=float), y: wp.array(dtype=float)):
    if step >= 40:
        y[wp.tid()] += x[wp.tid()]


@wp.kernel
def is_positive(x: wp.array(dtype=float), flag: wp.array(dtype=int)):
    flag[0] = wp.where(x[0] > 0.0, 1, 0)


@wp.kernel
def gather(indices: wp.array(dtype=int), x: wp.array(dtype=float), y: wp.array(dtype=float)):
    i = wp.tid()
    y[i] = x[indices[i]]


@wp.struct
class Particle:
    kind: wp.uint8
    position: wp.vec3
    mass: wp.float64
    charge: wp.float16


@wp.kernel
def push(gain: float, before: wp.array(dtype=Particle), after: wp.array(dtype=Particle)):
    i = wp.tid()
    particle = before[i]
    particle.position = particle.position * gain
    after[i] = particle


@wp.struct
class Row:
    values: wp.array(dtype=float)


@wp.kernel
def read_rows(rows: wp.array(dtype=Row), x: wp.array(dtype=float), y: wp.array(dtype=float)):
    i = wp.tid()
    y[i] = rows[0].values[i] + x[i]


@wp.kernel
def shift(by: wp.array(dtype=wp.vec3), points: wp.array(dtype=wp.vec3)):
    i = wp.tid()
    points[i] = points[i] + by[0]


def make_mesh(points=None):
    if points is None:
        points = wp.array([[0, 0, 0], [3, 0, 0.5], [0, 2, 0], [4, 3, 1], [9, 9, 9], [9, 8, 9]], dtype=wp.vec3)
    return wp.Mesh(points, wp.array([0, 1, 2, 3, 4, 5], dtype=int), bvh_leaf_size=1)


def program(step, inputs, outputs, **others):
    return {"step": step, "inputs": inputs, "outputs": outputs, **others}
