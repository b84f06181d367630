"""The gate on the interface must be able to fail. Each test makes one change to a copy of the sources."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gate.interface import commands, headers, record
from gate.programs import Programs

ROOT = Path(__file__).parents[2]
BUILD = Programs(ROOT / "build")
WRP_H = "engine/include/wrp.h"
LAST_LIMIT = "default 4 GiB */\n"
VIEW_RESERVED = "/* WRP_VIEW_* */\n    uint64_t reserved[2];"


@pytest.fixture
def copy(tmp_path):
    for folder in [*headers.FOLDERS, *commands.PYTHON_PROGRAMS.values(), "ci"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / record.RECORD).parent.mkdir(parents=True)
    for file in ["Makefile", record.RECORD]:
        shutil.copy(ROOT / file, tmp_path / file)
    return tmp_path


def change(file, right, wrong):
    assert file.read_text().count(right) == 1
    file.write_text(file.read_text().replace(right, wrong))


def findings(root, programs=BUILD, commit=None):
    earlier = record.released(root, commit)
    return "\n".join(each.detail for each in record.compare(earlier, record.present(root, programs, earlier)))


def test_the_record_has_the_whole_interface():
    recorded = record.read(ROOT)
    now = record.present(ROOT, BUILD, recorded)
    assert now.keys() - recorded.keys() == set(), "run 'make compat-add'"
    assert findings(ROOT) == ""
    assert not [key for key, fact in now.items() if fact.endswith("no library")]


@pytest.mark.parametrize(
    ("file", "right", "wrong", "finding"),
    [
        (WRP_H, "WRP_API const char *wrp_version(void);", "", "function wrp_version is gone"),
        (WRP_H, "wrp_arg_i32(int32_t value)", "wrp_arg_i32(int64_t value)", "wrp_arg (int64_t) in"),
        (WRP_H, "uint32_t wrp_device_arch", "uint64_t wrp_device_arch", "function wrp_device_arch was"),
        (
            WRP_H,
            "(*wrp_body)(wrp_stream *stream, void *user",
            "(*wrp_body)(void *user, wrp_stream *stream",
            "wrp_body",
        ),
        (WRP_H, "wrp_view lowers, uppers;", "wrp_view uppers, lowers;", "wrp_bvh_desc.lowers was"),
        (WRP_H, "uint64_t nesting; ", "uint64_t depth; ", "wrp_limits.nesting is gone"),
        (WRP_H, "double cell_width;", "int64_t cell_width;", "cell_width was"),
        (
            WRP_H,
            "char message[1020];",
            "char message[1020]; int line;",
            "size wrp_error was '<wrp.h> 1024'",
        ),
        (
            WRP_H,
            "wrp_stored_kind kind;",
            "wrp_stored_kind kind; int more;",
            "more is new, and not in reserved",
        ),
        (WRP_H, "WRP_RACE = 14", "WRP_RACE = 15", "constant WRP_RACE was '<wrp.h> 14'"),
        (WRP_H, "WRP_ALLOC_HOST 2U", "WRP_ALLOC_HOST 4U", "constant WRP_ALLOC_HOST was '<wrp.h> 2'"),
        (WRP_H, "#define WRP_ARG_OF(lvalue)", "#define WRP_ARG_OF(lvalue, type)", "macro WRP_ARG_OF was"),
        ("engine/include/wrp_kernel.h", "uint16_t rank;", "uint32_t rank;", "wrp_array.flags was"),
        (
            "oracle/include/wrp_workload.h",
            "WRP_CASE_IDLE 128U",
            "WRP_CASE_QUIET 128U",
            "WRP_CASE_IDLE is gone",
        ),
        ("engine/apic/wrp_apic.h", "APIC_DEVICE_CPU = 1", "APIC_DEVICE_CPU = 2", "APIC_DEVICE_CPU was"),
        (
            WRP_H,
            "typedef enum wrp_capture_state",
            "typedef enum __attribute__((packed)) wrp_capture_state",
            "size wrp_cap",
        ),
        ("oracle/warp/wrp_warp/checking.py", "seed: int = 0,", "seed: int,", "is 'needs program, seed'"),
        ("ci/faults.mk", "\nfaults:", "\nseeded:", "command make faults is gone"),
        ("oracle/warp/wrp_warp/__main__.py", '"--rtol"', '"--relative"', "option wrp-warp --rtol is gone"),
        ("oracle/warp/wrp_warp/checking.py", "    rtol: float = 0.0,", "", "wrp_warp.check(rtol) is gone"),
    ],
)
def test_an_incompatible_change_is_found_and_cannot_be_entered(copy, file, right, wrong, finding):
    change(copy / file, right, wrong)
    problems = record.add(copy, record.present(copy, BUILD, record.read(copy)))
    assert finding in "\n".join(problem.detail for problem in problems)
    assert record.read(copy) == record.read(ROOT)


def test_additions_pass_and_are_then_held(copy):
    change(copy / WRP_H, LAST_LIMIT, LAST_LIMIT + "uint32_t more;")
    change(copy / WRP_H, VIEW_RESERVED, "\nuint64_t pitch, reserved[1];")
    change(copy / WRP_H, "WRP_RACE = 14", "WRP_RACE = 14, WRP_NEWER = 15")
    change(
        copy / WRP_H,
        "WRP_ALLOC_HOST 2U",
        "WRP_ALLOC_HOST (UINT32_C(1) << 1)\n#define WRP_NO_STREAM ((wrp_stream *)0)",
    )
    change(copy / WRP_H, "wrp_arg_i32(int32_t value)", "wrp_arg_i32(int32_t number)")
    assert findings(copy) == ""
    assert record.add(copy, record.present(copy, BUILD, record.read(copy))) == []
    change(copy / WRP_H, "uint32_t more;", "uint32_t more, in_padding;")
    assert findings(copy) == "member wrp_limits.in_padding is new, and within the 72 bytes that were released"


def test_a_name_may_not_move_to_another_header(copy):
    line = "WRP_API const char *wrp_version(void);"
    change(copy / WRP_H, line, "")
    change(copy / "engine/apic/wrp_apic.h", "typedef struct APICGraph", f"{line}\ntypedef struct APICGraph")
    assert findings(copy).startswith("function wrp_version was '<wrp.h> ")


def test_a_record_that_changes_with_the_code_is_no_excuse(copy):
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in [["init", "-q"], ["add", record.RECORD], ["commit", "-qm", "released"]]:
        subprocess.run([*git, *command], check=True)
    change(copy / WRP_H, "WRP_RACE = 14", "WRP_RACE = 15")
    change(copy / record.RECORD, "WRP_RACE: <wrp.h> 14", "WRP_RACE: <wrp.h> 15")
    assert findings(copy) == ""
    assert "WRP_RACE was '<wrp.h> 14'" in findings(copy, commit="HEAD")


def test_the_built_program_and_library_are_asked(copy):
    built = copy / "build"
    for folder in ["bin", "lib"]:
        shutil.copytree(
            BUILD.build / folder, built / folder, ignore=shutil.ignore_patterns("unit", "*cub*", "*.a")
        )
    # Its help still has --fail-fast.
    for file, right, wrong in [
        ("bin/wrp", b"\0fail-fast\0", b"\0stop-soon\0"),
        ("lib/libwrp.so", b"wrp_scan\0", b"wrp_scam\0"),
    ]:
        (built / file).write_bytes((built / file).read_bytes().replace(right, wrong))
    found = findings(copy, Programs(built))
    assert "option wrp check --fail-fast is gone" in found
    assert "function wrp_scan was" in found


def test_the_gate_fails_with_it(copy):
    change(copy / WRP_H, "WRP_RACE = 14", "WRP_RACE = 15")
    gate = [sys.executable, "-m", "gate", "--build", BUILD.build, "--interface", copy]
    ended = subprocess.run(gate, cwd=ROOT, capture_output=True, text=True, check=False)
    assert ended.returncode == 1
    assert ended.stdout.count("FAIL ") == 1
    assert "FAIL interface-changed\n  constant WRP_RACE was '<wrp.h> 14', and is '<wrp.h> 15'" in ended.stdout
