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
INTEGER = re.compile(r"(\b(0x\w+|\d+[uUlL]*|WRP_\w+|u?int\d+_t|size_t|unsigned)\b|[-+~*|&<>() ])+")
LITERAL = re.compile(r'[-(]*[\d"]')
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
    elif entry.tag == "enumeration_type":
        yield f"size {name}", str(entry.size)
    elif entry.tag in {"structure_type", "union_type"} and entry.children:
        yield from struct_facts(entry)


def described(compiler: list[str], source: str) -> list[dwarf.Entry]:
    """Return every declaration of the source."""
    with tempfile.TemporaryDirectory() as scratch:
        product = Path(scratch, "interface.o")
        flags = ["-gdwarf-4", "-fno-eliminate-unused-debug-types", "-c", "-"]
        output_of(*compiler, *flags, "-o", product, given=source)
        return dwarf.parse(output_of("readelf", "--debug-dump=info", product))


def header_facts(compiler: list[str], header: str, homes: dict[str, str]) -> Facts:
    """Yield all that a program gets by including this one."""
    source = f"#include <{header}>\n"
    defined = re.findall(r"#define (\w+)(\(.*?\))?", output_of(*compiler, "-E", "-dM", "-", given=source))
    macros = {
        name: given for name, given in defined if PUBLIC.fullmatch(name) and not NOT_PROMISED.fullmatch(name)
    }
    uses = "".join(f"@{name}\n" for name in macros)
    code, *expansions = output_of(*compiler, "-E", "-P", "-", given=source + uses).split("@")
    functions = set(filter(PUBLIC.fullmatch, re.findall(r"\b(\w+)\s*\((?!\*)", code)))
    probes = [f"__typeof__({name}) *{PROBE}{name};" for name in functions]
    for (name, parameters), expansion in zip(macros.items(), map(str.strip, expansions), strict=True):
        if not parameters and INTEGER.fullmatch(expansion):
            probes.append(f"enum {{ {PROBE}{name} = {name} }};")
        # A function may have a macro of its own name in front of it.
        elif name not in functions:
            yield f"macro {name}", expansion if LITERAL.match(expansion) else re.sub(r"\w+", "_", parameters)
    inline = re.findall(r"\bstatic inline [^;{=]*?(\w+)\s*\([\w\s,*\[\]]*\)\s*\{", code)
    for entry in described(compiler, source + "\n".join(probes)):
        yield from entry_facts(entry, dict.fromkeys(inline, "its header") | homes)


def facts(root: Path, build: Path) -> Facts:
    """Have the compiler describe each header. Each fact names the least of those that give it."""
    compiler = ["cc", "-std=gnu11", "-x", "c", *(f"-I{root / folder}" for folder in FOLDERS)]
    headers = sorted(header.name for folder in FOLDERS for header in (root / folder).glob("wrp*.h"))
    homes = homes_of_functions(build)
    seen: set[str] = set()
    given = {header: dict(header_facts(compiler, header, homes)) for header in headers}
    for header in sorted(headers, key=lambda header: len(given[header])):
        yield f"header {header}", ""
        yield from (
            (key, f"<{header}> {fact}".strip()) for key, fact in given[header].items() if key not in seen
        )
        seen |= given[header].keys()
