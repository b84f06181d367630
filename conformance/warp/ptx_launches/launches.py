"""The launches, each with the grid that it must get. Those are worked out by hand."""

from dataclasses import dataclass, field, replace

import warp as wp

from ptx_launches import kernels

Memory = dict[str, wp.array]


@dataclass(frozen=True)
class Launch:
    """A launch as a program would ask for it on CUDA. With adjoints it is a backward one."""

    kernel: wp.Kernel
    dim: tuple[int, ...]
    inputs: list[object]
    block: int
    grid: tuple[int, int, int]
    adjoints: list[object] = field(default_factory=list)
    max_blocks: int = 0
    is_lean: bool = False
    cluster: int = 1


def allocate() -> Memory:
    """Return all the memory that the launches name."""
    x, y = (wp.zeros(120, dtype=wp.float32, requires_grad=True) for _ in range(2))
    return {"x": x, "x_grad": x.grad, "y": y, "y_grad": y.grad, "picks": wp.zeros(7, dtype=wp.int32)}


def outer(n: int, values: wp.array, weights: wp.array) -> object:
    """Return a struct whose members all differ."""
    inner = kernels.Inner()
    inner.tag, inner.weights = -n, weights
    made = kernels.Outer()
    made.flag, made.values, made.corner, made.inner, made.last = n, values, (n / 3, n / 7), inner, n / 9
    return made


def with_parameters(n: int, x: wp.array, y: wp.array, pick: object) -> list[Launch]:
    """Return a launch of each kernel that has many parameters. Their values follow from `n`."""
    scalars = [n, n / 3, -300 * n, n / 4, n % 2 == 1, (n << 56) + 1, -70000 * n, n / 7, x[5:50:3]]
    composites = [
        wp.vec3(n / 3, n / 5, n / 7),
        -n,
        wp.mat33d(*(n / k for k in range(1, 10))),
        wp.vec3h(n, n + 1, n + 2),
        wp.transform((n, 2, 3), (4, 5, 6, n / 3)),
        y.reshape((10, 12)).transpose(),
    ]
    return [
        Launch(kernels.scalars, (1000,), scalars, 256, (4, 1, 1)),
        Launch(kernels.composites, (5, 77), composites, 128, (4, 1, 1)),  # 385 is 3 blocks and 1 thread
        Launch(kernels.structs, (3, 4, 56), [n, outer(n, x[8:], y), y.reshape((4, 5, 6))], 32, (21, 1, 1)),
        Launch(kernels.indexed, (2, 3, 4, 5), [pick, n / 3, y.reshape((2, 3, 4, 5))], 64, (2, 1, 1)),
    ]


def with_grids(x: wp.array) -> list[Launch]:
    """Return a launch for each rule about grids."""
    line: list[object] = [x]
    plane: list[object] = [x.reshape((10, 12))]
    return [
        Launch(kernels.bounded, (1000,), line, 64, (16, 1, 1)),
        Launch(kernels.bounded, (1000,), line, 64, (7, 1, 1), max_blocks=7),
        # It has rank 1, so 32 threads share each coordinate.
        Launch(kernels.bounded, (10, 32), line, 32, (10, 1, 1)),
        # 2^35 blocks are more than a grid can be wide.
        Launch(kernels.bounded, (2**20, 2**21), line, 64, (2**31 - 1, 1, 1)),
        Launch(kernels.lean, (10, 100), plane, 256, (4, 1, 1), max_blocks=2, is_lean=True),
        # A row has 2^24 threads, and these are 3 rows and 3 threads.
        Launch(kernels.lean, (3, 2**24 + 1), plane, 256, (65536, 4, 1), is_lean=True),
        Launch(kernels.lean, (3, 2**24 + 1), plane, 256, (65536, 4, 1), adjoints=[None], is_lean=True),
        # 2^17 rows are 2 layers of 65,535, and 2 rows.
        Launch(kernels.lean, (2**20, 2**21), plane, 1024, (16384, 65535, 3), is_lean=True),
        Launch(kernels.clustered, (2000,), line, 256, (8, 1, 1), cluster=4),
        Launch(kernels.clustered, (4200,), line, 256, (4, 1, 1), adjoints=[None], max_blocks=7, cluster=4),
        # 174,762 blocks would fit a row, which is 10 over whole clusters. These are 2 rows and a cluster.
        Launch(kernels.lean_clustered, (349520 * 96,), line, 96, (174752, 3, 1), is_lean=True, cluster=16),
    ]


def all_launches(memory: Memory) -> list[Launch]:
    """Return them in the order of the capture."""
    x, y, x_grad, y_grad = (memory[name] for name in ("x", "y", "x_grad", "y_grad"))
    forward = with_parameters(3, x, y, wp.indexedarray(x, [memory["picks"][2:]]))
    # The adjoint of an indexed array is a plain one.
    adjoints = with_parameters(4, x_grad, y_grad, x_grad)
    backward = [replace(each, adjoints=other.inputs) for each, other in zip(forward, adjoints, strict=True)]
    return forward + backward + with_grids(x)
