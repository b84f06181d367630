"""Backward launches."""

import warp as wp

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals


@case("Two forward launches and their backward launches, recorded through wp.Tape")
def tape_backward() -> Program:
    @wp.kernel
    def stretch(x: wp.array[wp.vec3], w: wp.array[float], k: float, y: wp.array[float]) -> None:
        i = wp.tid()
        y[i] = k * w[i] * wp.dot(x[i], x[i]) + x[i][1]

    @wp.kernel
    def total(y: wp.array[float], loss: wp.array[float]) -> None:
        i = wp.tid()
        wp.atomic_add(loss, 0, y[i] * y[i])

    x = wp.zeros(13, dtype=wp.vec3, requires_grad=True)
    w, y, loss = (wp.zeros(n, requires_grad=True) for n in (13, 13, 1))

    def step() -> None:
        for a in (loss, x.grad, w.grad, y.grad):
            a.zero_()
        with wp.Tape() as tape:
            wp.launch(stretch, 13, inputs=[x, w, 0.3], outputs=[y])
            wp.launch(total, 13, inputs=[y], outputs=[loss])
        tape.backward(loss)

    return Program(
        step,
        {"x": x, "w": w},
        {"loss": loss, "x_grad": x.grad, "w_grad": w.grad},
        lambda rng, _: {"x": reals(rng, (13, 3)), "w": reals(rng, 13)},
    )


@case("A backward launch whose last parameter is an indexed array: 104 bytes, with an adjoint of 56")
def backward_indexed() -> Program:
    @wp.kernel
    def weigh(w: wp.array[float], y: wp.array[float], x: wp.indexedarray[float]) -> None:
        i = wp.tid()
        y[i] = w[i] * x[i] * x[i]

    w, y, x = (wp.zeros(n, requires_grad=True) for n in (7, 7, 12))
    take, seed = wp.zeros(7, dtype=int), wp.zeros(7)

    def step() -> None:
        w.grad.zero_()
        x.grad.zero_()
        wp.copy(y.grad, seed)
        inputs = [w, y, wp.indexedarray(x, [take])]
        wp.launch(weigh, 7, inputs)
        wp.launch(weigh, 7, inputs, adj_inputs=[w.grad, y.grad, x.grad], adjoint=True)

    def feed(rng: Rng, _: int) -> Feed:
        return {"w": reals(rng, 7), "x": reals(rng, 12), "take": ints(rng, 7, 0, 12), "seed": reals(rng, 7)}

    inputs = {"w": w, "x": x, "take": take, "seed": seed}
    return Program(step, inputs, {"y": y, "w_grad": w.grad, "x_grad": x.grad}, feed)


@case("Backward launches through two intermediates; the one with retain_grad keeps its gradient")
def backward_retain_grad() -> Program:
    @wp.kernel
    def square(x: wp.array[float], y: wp.array[float]) -> None:
        i = wp.tid()
        y[i] = 0.75 * x[i] * x[i]

    x, cleared, y = (wp.zeros(9, requires_grad=True) for _ in range(3))
    kept, seed = wp.zeros(9, requires_grad=True, retain_grad=True), wp.zeros(9)

    def step() -> None:
        x.grad.zero_()
        kept.grad.zero_()
        with wp.Tape() as tape:
            wp.launch(square, 9, inputs=[x], outputs=[kept])
            wp.launch(square, 9, inputs=[kept], outputs=[cleared])
            wp.launch(square, 9, inputs=[cleared], outputs=[y])
        wp.copy(y.grad, seed)
        tape.backward()

    outputs = {"y": y, "x_grad": x.grad, "kept_grad": kept.grad, "cleared_grad": cleared.grad}
    return Program(
        step, {"x": x, "seed": seed}, outputs, lambda rng, _: {"x": reals(rng, 9), "seed": reals(rng, 9)}
    )
