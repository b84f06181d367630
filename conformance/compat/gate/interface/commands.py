"""The commands, their options and modes, the make targets, and wrp_warp's Python names."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from gate.interface.headers import Facts
from gate.programs import Programs

PYTHON_PROGRAMS = {"wrp-warp": "oracle/warp/wrp_warp", "wrp-report": "reports/wrp_reports"}
TAKES = {True: "takes a value", False: "takes no value"}


def wrp_facts(programs: Programs, released: Iterable[str]) -> Facts:
    """Try each option that is in the help or was released, since the help may be wrong either way."""
    earlier = [key.split() for key in released]
    for verb in re.findall(r"^  (\w+) ", programs.run("wrp", "--help").stdout, re.MULTILINE):
        described = programs.run("wrp", verb, "--help").stdout
        yield f"command wrp {verb}", ""
        options = {words[3] for words in earlier if words[:3] == ["option", "wrp", verb]}
        for option in options.union(re.findall(r"--[a-z-]+", described)):
            answer = programs.run("wrp", verb, option).stderr
            if "unknown option" not in answer:
                yield f"option wrp {verb} {option}", TAKES["needs a value" in answer]
        modes = {words[1] for words in earlier if words[0] == "mode"}
        listed = re.search(r"some of (.*), with commas", described, re.DOTALL)
        for mode in (
            modes.union(re.findall(r"[a-z-]+", listed[1] if listed else "")) if verb == "check" else ()
        ):
            if programs.run("wrp", verb, "--modes", mode, "--help").returncode == 0:
                yield f"mode {mode}", ""


def make_facts(root: Path) -> Facts:
    """Yield each target that `make help` lists."""
    for makefile in [root / "Makefile", *root.glob("ci/*.mk")]:
        for target in re.findall(r"^([a-z-]+):.*## ", makefile.read_text(encoding="utf-8"), re.MULTILINE):
            yield f"command make {target}", ""


def argparse_facts(program: str, package: Path) -> Facts:
    """Read the options from the source, since running it needs packages that the gate does not."""
    for node in ast.walk(ast.parse((package / "__main__.py").read_bytes())):
        if isinstance(node, ast.Call):
            is_flag = any(ast.unparse(keyword.value) == "'store_true'" for keyword in node.keywords)
            for argument in node.args:
                if isinstance(argument, ast.Constant) and re.fullmatch("--[a-z-]+", str(argument.value)):
                    yield f"option {program} {argument.value!s}", TAKES[not is_flag]


def parameter_facts(function: str, given: ast.arguments) -> Facts:
    """Yield how each parameter is passed, and which a call must have."""
    yield from ((f"{function}({each.arg})", f"at {place}") for place, each in enumerate(given.args))
    yield from ((f"{function}({each.arg})", "by name") for each in given.kwonlyargs)
    required = given.args[: len(given.args) - len(given.defaults)]
    required += [
        each for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if not default
    ]
    yield f"{function}()", "needs " + ", ".join(each.arg for each in required)


def python_facts(package: Path) -> Facts:
    """Yield what the package exports, with each function's parameters and each class's members."""
    imports = (
        node
        for node in ast.parse((package / "__init__.py").read_bytes()).body
        if isinstance(node, ast.ImportFrom)
    )
    for source in imports:
        names = {alias.name for alias in source.names}
        yield from ((f"python {package.name}.{name}", "") for name in names)
        for node in ast.parse((package / f"{str(source.module).rpartition('.')[2]}.py").read_bytes()).body:
            if isinstance(node, ast.FunctionDef) and node.name in names:
                yield from parameter_facts(f"python {package.name}.{node.name}", node.args)
            elif isinstance(node, ast.ClassDef) and node.name in names:
                members = [ast.unparse(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
                members += [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
                yield from (
                    (f"python {package.name}.{node.name}.{name}", "") for name in members if name[0] != "_"
                )


def facts(root: Path, programs: Programs, released: Iterable[str]) -> Facts:
    """Yield all of these."""
    yield from wrp_facts(programs, released)
    yield from make_facts(root)
    for program, package in PYTHON_PROGRAMS.items():
        yield from argparse_facts(program, root / package)
    yield from python_facts(root / PYTHON_PROGRAMS["wrp-warp"])
