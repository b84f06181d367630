"""Where Warp 1.17 disagrees with itself. `inconsistent.py NAME` shows one case, with Warp alone.

design/differences-from-warp.md has the list, and test_inconsistencies.py what each prints.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import warp as wp
import warp.optim.linear
import warp.sparse

from kernels import blend

FOLDER = tempfile.TemporaryDirectory()
PATH = f"{FOLDER.name}/graph"


def save(step, **outputs):
    with wp.ScopedCapture(apic=True) as capture:
        step()
    wp.capture_save(capture.graph, PATH, outputs=outputs)
    return capture.graph


def save_a_copy():
    x, y = wp.ones(4), wp.zeros(4)
    save(lambda: wp.copy(y, x), y=y, nothing=wp.zeros(0))


def transposed_array():
    x = wp.array(np.zeros((4, 8), np.float32).T, dtype=float, copy=False)
    y = wp.zeros(4)
    save(y.zero_, x=x)
    print(f"x has {x.size * 4} bytes, and its binding {wp.capture_load(PATH).params['x']['size']}")


def loaded_twice():
    x, y = wp.ones(4), wp.zeros(4)
    save(lambda: wp.launch(blend, 4, [1.0, x, y]), y=y)
    first, second = wp.capture_load(PATH), wp.capture_load(PATH)
    del second
    print("launching the first graph", flush=True)
    wp.capture_launch(first)
    print("it ran")


def other_device():
    save_a_copy()
    file = Path(f"{PATH}.wrp")
    file.write_bytes(file.read_bytes()[:24] + b"\0" + file.read_bytes()[25:])
    wp.capture_launch(wp.capture_load(PATH, device="cpu"))
    print("a file marked for CUDA ran on the CPU")


def empty_binding():
    save_a_copy()
    graph = wp.capture_load(PATH)
    print(f"listed: {'nothing' in graph.params}, pointer: {graph.get_param_ptr('nothing')}")
    graph.set_param("nothing", wp.zeros(0))


def gmres():
    matrix, b, x = wp.array(np.diag([1, 2, 3, 4]), dtype=float), wp.ones(4), wp.zeros(4)

    def solve():
        warp.optim.linear.gmres(matrix, b, x, restart=4, maxiter=4, check_every=0)

    solve()
    print("eager:", x.numpy().round(2), flush=True)
    x.zero_()
    wp.capture_launch(save(solve, x=x))
    print("live:", x.numpy().round(2), flush=True)
    wp.capture_launch(wp.capture_load(PATH))


def sparse_sum():
    def matrix(columns):
        rows, columns = wp.array([0, 1], dtype=int), wp.array(columns, dtype=int)
        return warp.sparse.bsr_from_triplets(2, 2, rows, columns, wp.ones(2))

    x, eager, captured = matrix([0, 1]), matrix([1, 0]), matrix([1, 0])
    warp.sparse.bsr_axpy(x, eager)
    wp.capture_launch(save(lambda: warp.sparse.bsr_axpy(x, captured)))
    is_same = np.array_equal(captured.offsets.numpy(), eager.offsets.numpy())
    print(f"row starts, eager: {eager.offsets}; same when captured: {is_same}")


def texture():
    @wp.kernel(enable_backward=False, module="unique")
    def sample(image: wp.Texture2D, y: wp.array(dtype=float)):
        y[0] = wp.texture_sample(image, wp.vec2(0.5), dtype=float)

    image, y = wp.Texture2D(np.full((64, 64), 7, np.float32)), wp.zeros(1)
    save(lambda: wp.launch(sample, 1, [image, y]), y=y)
    texels = np.float32(7).tobytes() * 4
    print("saved; the file has the texels:", texels in Path(f"{PATH}.wrp").read_bytes())


if __name__ == "__main__":
    wp.config.log_level = wp.LOG_WARNING
    wp.set_device("cpu")
    globals()[sys.argv[1]]()
