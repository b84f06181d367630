"""The functions, types and constants of the installed headers. A name that ends in _ is private."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gate.interface import dwarf
from gate.problems import CannotRunError

Facts = Iterator[tuple[str, str]]

FOLDERS = ["engine/include", "oracle/include", "engine/apic"]
EXPORTERS = ["lib/libwrp.so", "lib/libwrp-apic.so", "bin/wrp"]
PUBLIC = re.compile(r"(wrp_|wp_|WRP_|APIC)\w*[^_]")
# The release's number, and how the oracle builds a workload.
NOT_PROMISED = re.compile(r"WRP_VERSION|WRP_EXT(RA|ERNAL)_\w+|\w+_H")
PROBE = "probe_"


def output_of(*command: str | Path, given: str = "") -> str:
    """Return what a tool of the toolchain prints."""
    ended = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if ended.returncode:
        raise CannotRunError(f"{command[0]} failed on the interface: {ended.stderr.strip()}")
    return ended.stdout


def homes_of_functions(build: Path) -> dict[str, str]:
    """Return the first of the libraries and the program to export each, by the name that the loader uses."""
    homes: dict[str, str] = {}
    for path in EXPORTERS:
        listing = output_of("readelf", "--wide", "--dynamic", "--dyn-syms", build / path)
        home = next(iter(re.findall(r"\(SONAME\).*\[(.*)\]", listing)), Path(path).name)
        homes = dict.fromkeys(re.findall(r" FUNC +GLOBAL +DEFAULT +\d+ (\w+)", listing), home) | homes
    return homes


def struct_facts(struct: dwarf.Entry) -> Facts:
    """Yield each member. One that carries its size may grow, so its size is no fact."""
    if struct.children[0].name != "struct_size":
        yield f"size {struct.name}", str(struct.size)
    for member in struct.children:
        place = f"{member.size} at {member.number('data_member_location')}"
        if member.name == "reserved":
            yield f"spare {struct.name}", place
        else:
            yield f"member {struct.name}.{member.name}", f"{dwarf.spell(member.type)}, {place}"


def entry_facts(entry: dwarf.Entry, homes: dict[str, str]) -> Facts:
    """Yield what one declaration promises."""
    if entry.tag == "enumeration_type":
        for each in entry.children:
            if PUBLIC.fullmatch(name := each.name.removeprefix(PROBE)):
                yield f"constant {name}", str(each.number("const_value"))
    if not PUBLIC.fullmatch(name := entry.name.removeprefix(PROBE)):
        return
    if entry.tag == "variable" and entry.type:
        yield f"function {name}", f"{dwarf.spell(entry.type.type)} in {homes.get(name, 'no library')}"
    elif entry.tag == "typedef":
        yield f"type {name}", dwarf.spell(entry.type)
    elif entry.tag in {"structure_type", "union_type"} and entry.children:
        yield from struct_facts(entry)


def facts(root: Path, build: Path) -> Facts:
    """Have the compiler describe the headers."""
    compiler = ["cc", "-std=gnu11", "-x", "c", *(f"-I{root / folder}" for folder in FOLDERS)]
    headers = sorted(header.name for folder in FOLDERS for header in (root / folder).glob("wrp*.h"))
    yield from ((f"header {header}", "") for header in headers)
    source = "".join(f"#include <{header}>\n" for header in headers)
    preprocessed = output_of(*compiler, "-E", "-P", "-", given=source)
    functions = set(filter(PUBLIC.fullmatch, re.findall(r"\b(\w+)\s*\((?!\*)", preprocessed)))
    probes = [f"__typeof__({name}) *{PROBE}{name};" for name in functions]
    macros = output_of(*compiler, "-E", "-dM", "-", given=source)
    for name, parameters, body in re.findall(r"#define (\w+)(\(.*?\))? ?(.*)", macros):
        # A function may have a macro of its own name in front of it.
        if not PUBLIC.fullmatch(name) or NOT_PROMISED.fullmatch(name) or name in functions:
            continue
        if not parameters and re.fullmatch(r"[-\d(][^{.]*|WRP_\w+", body):
            probes.append(f"enum {{ {PROBE}{name} = {name} }};")
        else:
            yield f"macro {name}", re.sub(r"\w+", "_", parameters)
    with tempfile.TemporaryDirectory() as scratch:
        product = Path(scratch, "interface.o")
        flags = ["-gdwarf-4", "-fno-eliminate-unused-debug-types", "-c", "-"]
        output_of(*compiler, *flags, "-o", product, given=source + "\n".join(probes))
        entries = dwarf.parse(output_of("readelf", "--debug-dump=info", product))
    homes = dict.fromkeys(
        re.findall(r"\bstatic inline [^;{=]*?(\w+)\s*\([\w\s,*\[\]]*\)\s*\{", preprocessed), "its header"
    )
    homes |= homes_of_functions(build)
    for entry in entries:
        yield from entry_facts(entry, homes)
