"""Writes FOLDER/cuda.wrp with its PTX, and FOLDER/expected.json with what each launch must give the driver.

The expected parameters are those that Warp packs for a launch of its own, and not what it records.
"""

import json
import sys
from pathlib import Path

import warp as wp

from ptx_launches import kernels
from ptx_launches.launches import Launch, all_launches, allocate
from ptx_launches.retarget import ARCH, MODULE_FILE, retarget


def launch_on_cpu(launch: Launch, *, only_pack: bool = False) -> wp.Launch:
    """Record it in the open capture, or return it packed."""
    return wp.launch(
        launch.kernel,
        launch.dim,
        launch.inputs,
        adj_inputs=launch.adjoints,
        adjoint=bool(launch.adjoints),
        record_cmd=only_pack,
    )


def expected_of(launch: Launch) -> dict[str, object]:
    """Return its entry of `expected.json`. Addresses in the parameters are this process's."""
    return {
        "kernel": launch.kernel.key,
        "way": "backward" if launch.adjoints else "forward",
        "grid": launch.grid,
        "block": launch.block,
        "parameters": [list(bytes(packed)) for packed in launch_on_cpu(launch, only_pack=True).params],
    }


def main() -> None:
    """Compile the kernels for both targets, and capture the launches."""
    folder = Path(sys.argv[1])
    wp.config.kernel_cache_dir = str(folder / "cache")
    wp.init()
    wp.set_device("cpu")
    wp.compile_aot_module(kernels, arch=ARCH, module_dir=folder / "ptx", use_ptx=True)
    memory = allocate()
    launches = all_launches(memory)
    with wp.ScopedCapture(apic=True, force_module_load=False) as capture:
        for launch in launches:
            launch_on_cpu(launch)
    wp.capture_save(capture.graph, str(folder / "cpu"), inputs=memory)

    (ptx_file,) = folder.glob("ptx/*.ptx")
    (cpu_module,) = folder.glob("cpu_modules/*.o")
    ptx = ptx_file.read_bytes()
    (folder / "cuda_modules").mkdir()
    (folder / "cuda_modules" / MODULE_FILE).write_bytes(ptx)
    on_cpu = (folder / "cpu.wrp").read_bytes()
    (folder / "cuda.wrp").write_bytes(retarget(on_cpu, cpu_module.name, ptx, launches))
    expected = {
        "memory": {name: [array.ptr, array.capacity] for name, array in memory.items()},
        "launches": [expected_of(launch) for launch in launches],
    }
    (folder / "expected.json").write_text(json.dumps(expected))


main()
