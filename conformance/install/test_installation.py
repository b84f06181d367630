"""What `make install` and `make dist` leave works with nothing else."""

import re
import shutil
import subprocess
import tarfile

import pytest

from conftest import ROOT, VERSION, WARP_CASE, User, example, make_here

HEADERS = ["wrp.h", "wrp_kernel.h", "wrp_kernel_spatial.h", "wrp_workload.h", "wrp_apic.h"]


def files_below(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


@pytest.fixture(scope="module")
def package():
    make_here("dist")
    return ROOT / f"build/wrp-{VERSION}.tar.gz"


def test_the_package_has_every_file_that_git_does(package):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no clone")
    tracked = subprocess.check_output(["git", "-C", ROOT, "ls-files", "-z"], text=True).split("\0")[:-1]
    with tarfile.open(package) as archive:
        packed = {name.removeprefix(f"wrp-{VERSION}/") for name in archive.getnames()}
    assert {name for name in tracked if (ROOT / name).exists()} - packed == set()
    assert not [name for name in packed if "__pycache__" in name or name.startswith("build")]


def test_from_the_package_with_the_sources_gone(package, tmp_path):
    user = User(tmp_path, tmp_path / "usr")
    shutil.copytree(WARP_CASE, tmp_path / "case")
    workload = example("README.md", "WRP_WORKLOAD")
    (tmp_path / "smooth.c").write_text(workload)
    (tmp_path / "wrong.c").write_text(
        workload.replace("x, y);", "x, y); WRP_EXPECT(t, 0, WRP_NULL_ARRAY, int, 1);")
    )
    user.run(f'tar xf "{package}"; make -s -C wrp-{VERSION} install NVCC=none CFLAGS=-O0 PREFIX="$prefix"')
    shutil.rmtree(tmp_path / f"wrp-{VERSION}")
    assert "1 passed, 0 failed, 0 skipped" in user.run("wrp verify case")
    assert "4 passed, 0 failed, 7 skipped" in user.run("wrp check smooth.c")
    assert "FAIL" in user.run("wrp check wrong.c", status=1)


def test_nothing_installed_leads_back_into_the_checkout(user):
    assert str(ROOT) not in user.run(
        'readelf -d "$prefix"/bin/wrp "$prefix"/lib/*.so; cat "$prefix"/lib/pkgconfig/*'
    )
    assert not [path for path in user.prefix.rglob("*") if path.resolve().is_relative_to(ROOT.resolve())]


def test_with_the_toolkit_gone_the_cuda_modes_are_skips(user):
    moved = User(user.home, shutil.copytree(user.prefix, user.home / "moved", symlinks=True))
    (moved.prefix / "lib/wrp/cuda-model/toolkit").unlink(missing_ok=True)
    (user.home / "smooth.c").write_text(example("README.md", "WRP_WORKLOAD"))
    checked = moved.run('PATH="$prefix/bin:/usr/bin:/bin" wrp check smooth.c', WRP_NVCC="absent")
    assert "4 passed, 0 failed, 7 skipped" in checked


def test_uninstall_removes_all_of_wrp_and_nothing_else(tmp_path):
    others = ["opt/bin/other", "opt/include/wrp_other.h", "opt/lib/libwrp-other.so"]
    for name in others:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    make_here("install", "PREFIX=/opt", f"DESTDIR={tmp_path}")
    assert {
        *("bin/wrp", "lib/libwrp.a", "lib/libwrp.so", "lib/libwrp.so.0", f"lib/libwrp.so.{VERSION}"),
        *("lib/pkgconfig/wrp.pc", "share/man/man1/wrp.1", *(f"include/{header}" for header in HEADERS)),
    } <= set(files_below(tmp_path / "opt"))
    assert "prefix=/opt\n" in (tmp_path / "opt/lib/pkgconfig/wrp.pc").read_text()
    make_here("uninstall", "PREFIX=/opt", f"DESTDIR={tmp_path}")
    assert files_below(tmp_path) == others


@pytest.mark.parametrize(("library", "header"), [("libwrp", "wrp.h"), ("libwrp-apic", "wrp_apic.h")])
@pytest.mark.parametrize("listing", ["nm -D --defined-only {}.so", "nm -g --defined-only {}.a"])
def test_a_library_exports_its_header_and_no_more(user, library, header, listing):
    text, symbols = (
        (user.prefix / "include" / header).read_text(),
        user.run(listing.format(f'"$prefix"/lib/{library}')),
    )
    declared = re.findall(r"(?m)^WRP_API [^(]*?(\w+)\(", text)
    exported = re.findall(r"(?m)^\w+ \w (\S+)", symbols)
    assert sorted(exported) == sorted(declared)


def test_the_shared_library_is_versioned_and_needs_only_the_c_library(user):
    dynamic = user.run('readelf -d "$prefix"/lib/libwrp.so')
    assert "soname: [libwrp.so.0]" in dynamic
    assert not [
        name
        for name in re.findall(r"Shared library: \[(.*)\]", dynamic)
        if not re.match(r"lib[cm]\.|ld-", name)
    ]
    assert user.run("pkg-config --modversion wrp") == f"{VERSION}\n"


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("compiler", ["cc -x c -std=c11", "c++ -x c++ -std=c++11", "c++ -x c++ -std=c++20"])
def test_each_header_compiles_alone(user, header, compiler):
    strict = "-Wall -Wextra -Wpedantic -Werror -fsyntax-only"
    assert user.run(f'echo "#include <{header}>" | {compiler} {strict} -I"$prefix/include" -') == ""


@pytest.mark.parametrize("libraries", ["$(pkg-config --libs wrp)", "-Wl,-Bstatic -lwrp -Wl,-Bdynamic -lm"])
def test_the_manuals_first_program(user, libraries):
    (user.home / "kernels.c").write_text(example("design/library.md", "WRP_KERNEL"))
    (user.home / "main.c").write_text(example("design/library.md", "int main"))
    user.run("eval cc -O2 -fPIC $(pkg-config --cflags wrp) -c kernels.c")
    user.run(f"eval cc main.c $(pkg-config --cflags --libs-only-L wrp) {libraries} -o main")
    found = {} if "static" in libraries else {"LD_LIBRARY_PATH": user.prefix / "lib"}
    assert user.run("./main", **found) == "y = 6 12 18\n"


def test_the_man_page_has_every_option(user):
    page = user.run('groff -man -ww -Tascii -rHY=0 -rLL=200n -P-cbou "$prefix"/share/man/man1/wrp.1')
    assert "warning" not in page.replace("warnings", "")
    for verb in ["inspect", "validate", "run", "verify", "check", "diff", "upgrade", "link"]:
        assert f"wrp {verb} " in page
        assert not [
            option
            for option in re.findall(r"--[a-z-]+", user.run(f"wrp {verb} --help"))
            if option not in page
        ]
