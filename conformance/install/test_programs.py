"""Users' C++ programs, built against the installed libraries."""

import pytest

from conftest import ROOT

EXAMPLE = '"$prefix/share/doc/wrp/engine/examples/replay.cpp"'
WARP_PROGRAM = '"$root/conformance/install/written_for_warp.cpp"'


def printed(name, values, count):
    return f"{name} = {' '.join((values * count)[:count])}\n"


def test_the_example_on_the_cpu(user):
    user.build(EXAMPLE, "wrp")
    assert user.run('./program "$case/graph.wrp" cpu x=4,-2 y=1 y') == printed("y", ["7.5", "-3"], 37)
    assert "'z'" in user.run('./program "$case/graph.wrp" cpu z', status=1)
    assert "'1;2' is not a number" in user.run('./program "$case/graph.wrp" cpu "x=1;2" y', status=1)


def test_the_example_on_the_driver_model(user, on_model):
    user.build(EXAMPLE, "wrp")
    assert user.run('./program "$capture" cuda x=4,-2 y=1 y', **on_model) == printed(
        "y", ["8.5", "-3.5"], 100
    )


@pytest.fixture(params=["Warp's headers", "our header"])
def relinked(user, request):
    if request.param == "our header":
        user.build(WARP_PROGRAM, "wrp-apic")
        return user
    warp = next(ROOT.glob("build/warp-venv/lib/python3*/site-packages/warp"), None)
    assert warp, "'ci/setup warp' installs Warp"
    user.build(WARP_PROGRAM, "wrp-apic", f"-DWITH_WARPS_HEADERS -isystem '\"{warp}/native\"'")
    return user


# From y = 1 and x = 4: 0.5 + 7 = 7.5, and 3.75 + 7 = 10.75.
def test_warps_calls_on_the_cpu(relinked):
    assert relinked.run('./program "$case/graph" cpu').splitlines() == [
        "x: 148 bytes",
        "y: 148 bytes",
        "y[0] = 7.5",
        "y[0] = 10.75",
        "every misuse is refused",
    ]
    assert "absent" in relinked.run("./program absent cpu", status=1)


# With a gain of 2, and then once more from the executable graph, and once from the graph's own y as x.
def test_warps_calls_on_the_driver_model(relinked, on_model):
    assert relinked.run('./program "$capture" cuda', **on_model).splitlines() == [
        "x: 400 bytes",
        "y: 400 bytes",
        "y[0] = 8.5",
        "y[0] = 12.25",
        "y[0] = 14.125",
        "y[0] = 35.3125",
        "every misuse is refused",
    ]


# The bits of the float 4 are no index.
def test_a_failure_on_the_driver_model_reaches_a_get_into_its_memory(user, on_model):
    (user.home / "picking.c").write_text(
        """#include "wrp_workload.h"
        WRP_WORKLOAD(picking) {
            wrp_view x = wrp_case_range(t, wrp_case_input(t, "x", WRP_I32, 4), 0, 4);
            wrp_view y = wrp_case_state(t, "y", WRP_F32, 4);
            WRP_CALL(t, array_fill, .dst = y, .indices = {x}, .value = {"four", 4});
            wrp_case_options(t, WRP_CASE_BEYOND_WARP);
        }"""
    )
    user.run("wrp check picking.c --modes model-loaded --save cases")
    user.build(WARP_PROGRAM, "wrp-apic")
    assert "every misuse is refused" in user.run("./program cases/*/graph.wrp cuda-failing", **on_model)
