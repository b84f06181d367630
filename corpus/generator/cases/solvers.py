"""Linear solves and finite elements, through Warp's own libraries."""

from collections.abc import Callable

import numpy as np
import warp as wp
from warp import fem, sparse
from warp.optim import linear

from generator.registry import Bindings, Program, case
from generator.values import reals


def restarted_cg(b: wp.array) -> tuple[Callable[[sparse.BsrMatrix], None], Bindings]:
    """Return a step that solves for `b` with a given matrix, and the arrays that it writes.

    On the CPU, `cg` records every one of its `maxiter` iterations. Looping over a short solve keeps the graph
    small, and lets the data decide when to stop.
    """

    @wp.kernel(enable_backward=False)
    def check(
        residual_sq: wp.array[float],
        tolerance_sq: wp.array[float],
        restarts: wp.array[int],
        more: wp.array[int],
    ) -> None:
        most_restarts = 100
        restarts[0] += 1
        more[0] = wp.where(residual_sq[0] > tolerance_sq[0] and restarts[0] < most_restarts, 1, 0)

    x, restarts, more = wp.zeros_like(b), wp.zeros(1, dtype=int), wp.zeros(1, dtype=int)

    def solve(matrix: sparse.BsrMatrix) -> None:
        def iterate() -> None:
            _, residual_sq, tolerance_sq = linear.cg(matrix, b, x, tol=1e-4, maxiter=4, check_every=0)
            wp.launch(check, 1, [residual_sq, tolerance_sq, restarts, more])

        x.zero_()
        restarts.zero_()
        more.fill_(1)
        wp.capture_while(more, iterate)

    return solve, {"x": x, "restarts": restarts}


@case(
    "warp.optim.linear.cg on a tridiagonal matrix, restarted by capture_while until it converges", tile=True
)
def conjugate_gradient() -> Program:
    n = 40
    full = np.diag(2.1 + np.arange(n) / n) - np.eye(n, k=1) - np.eye(n, k=-1)
    rows, cols = (wp.array(index, dtype=int) for index in np.nonzero(full))
    matrix = sparse.bsr_from_triplets(n, n, rows, cols, wp.array(full[full != 0], dtype=float))
    b = wp.zeros(n)
    solve, outputs = restarted_cg(b)
    return Program(lambda: solve(matrix), {"b": b}, outputs, lambda rng, _: {"b": reals(rng, n)})


@case("warp.fem assembly of a screened Poisson problem on a 3x3 grid, then conjugate gradients", tile=True)
def fem_poisson() -> Program:
    # warp.fem refuses an integrand with a return annotation.
    @fem.integrand
    def stiffness(s: fem.Sample, u: fem.Field, v: fem.Field, conductivity: wp.array[float]):  # type: ignore[no-untyped-def]  # noqa: ANN202
        diffusion = conductivity[s.element_index] * wp.dot(fem.grad(u, s), fem.grad(v, s))
        return diffusion + 8.0 * u(s) * v(s)

    @fem.integrand
    def load(s: fem.Sample, v: fem.Field, source: wp.array[float]):  # type: ignore[no-untyped-def]  # noqa: ANN202
        return source[s.element_index] * v(s)

    space = fem.make_polynomial_space(fem.Grid2D(res=wp.vec2i(3, 3)), degree=1)
    test, trial = fem.make_test(space), fem.make_trial(space)
    conductivity, source, b = wp.ones(9), wp.ones(9), wp.zeros(space.node_count())
    solve, outputs = restarted_cg(b)

    def step() -> None:
        fem.integrate(load, fields={"v": test}, values={"source": source}, output=b)
        fields, values = {"u": trial, "v": test}, {"conductivity": conductivity}
        solve(fem.integrate(stiffness, fields=fields, values=values, output_dtype=float))

    step()  # the first assembly reads sizes back, which a capture cannot
    return Program(
        step,
        {"conductivity": conductivity, "source": source},
        {**outputs, "b": b},
        lambda rng, _: {"conductivity": np.abs(reals(rng, 9)), "source": reals(rng, 9)},
    )
