import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
VERSION = re.search(r'WRP_VERSION "(.*)"', (ROOT / "engine/include/wrp.h").read_text())[1]
# y = 0.5 y + 1.75 x, on 37 floats.
WARP_CASE = ROOT / "corpus/warp-1.17.0/format-15/launch_simple"


def example(page, words):
    """The page's first block of code that has the words."""
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(block for block in blocks if words in block)


@dataclass
class User:
    """Has a home, an installation, and no settings of the build's."""

    home: Path
    prefix: Path

    def run(self, command, status=0, **settings):
        environment = {
            "HOME": self.home,
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig",
            "prefix": self.prefix,
            "root": ROOT,
            "case": WARP_CASE,
        }
        environment |= {name: os.environ[name] for name in ("REAL_CC", "CC_MEMORY") if name in os.environ}
        ended = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", command],
            cwd=self.home,
            env=environment | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert ended.returncode == status, ended.stdout
        return ended.stdout

    def build(self, source, package, flags=""):
        """Makes ./program. The shell's eval is how pkg-config's escapes are meant to be read."""
        self.run(
            f"eval c++ -Wall -Wextra -Werror '{source}' {flags} $(pkg-config --cflags --libs {package}) "
            "'-Wl,-rpath,\"$prefix/lib\"' -o program"
        )


def make_here(*arguments):
    subprocess.run(["make", "-s", "-C", ROOT, *arguments], check=True)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """This checkout's build, staged and then moved into a prefix with a space in it."""
    top = tmp_path_factory.mktemp("installed")
    prefix = top / "my tools"
    make_here("install", f"PREFIX={prefix}", f"DESTDIR={top}/stage")
    assert not prefix.exists()
    shutil.move(f"{top}/stage{prefix}", prefix)
    return prefix


@pytest.fixture
def user(installed, tmp_path):
    return User(tmp_path, installed)


@pytest.fixture(scope="session")
def on_model(installed, tmp_path_factory):
    """A CUDA capture of the README's y = 0.5 y + 2 x, and settings under which the model is the driver."""
    model = installed / "lib/wrp/cuda-model/libcuda-model.so"
    if not model.exists():
        pytest.skip("the build has no CUDA toolkit")
    maker = User(tmp_path_factory.mktemp("model"), installed)
    (maker.home / "smooth.c").write_text(example("README.md", "WRP_WORKLOAD"))
    nvcc = subprocess.check_output([ROOT / "ci/find-cuda"], text=True).strip() + "/bin/nvcc"
    maker.run("wrp check --compile-cuda twins smooth.c", WRP_NVCC=nvcc)
    maker.run("wrp check smooth.c --cuda-modules twins --modes model-loaded --save cases")
    (maker.home / "libcuda.so.1").symlink_to(model)
    capture = next(maker.home.glob("cases/*/graph.wrp"))
    twins = f"{maker.home}/twins:{model.parent}"
    return {"capture": capture, "LD_LIBRARY_PATH": maker.home, "WRP_MODEL_TWINS": twins}
