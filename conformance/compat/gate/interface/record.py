"""The record of the released interface: a line for each fact, which is only ever added to."""

from collections.abc import Iterator
from pathlib import Path

from gate.interface import commands, headers
from gate.manifest import git
from gate.problems import Problem
from gate.programs import Programs

RECORD = "conformance/compat/released-interface.txt"
STRUCT_ALIGNMENT = 8

Interface = dict[str, str]


def parse(text: str) -> Interface:
    """Return the facts by their keys."""
    return {key: fact.strip() for key, _, fact in (line.partition(":") for line in text.splitlines()) if key}


def read(root: Path) -> Interface:
    """Return the record in the checkout."""
    return parse((root / RECORD).read_text(encoding="utf-8"))


def released(root: Path, commit: str | None) -> Interface:
    """Let the commit's record stand over the checkout's, which may have changed together with the code."""
    return read(root) | parse((commit and git(root, "show", f"{commit}:./{RECORD}")) or "")


def present(root: Path, programs: Programs, earlier: Interface) -> Interface:
    """Return the facts of the checkout and its build."""
    return dict([*headers.facts(root, programs.build), *commands.facts(root, programs, earlier)])


def bytes_of(fact: str) -> range:
    """Return where a member lies."""
    size, _, offset = fact.split()[-3:]
    return range(int(offset), int(offset) + int(size))


def why_misplaced(struct: str, place: range, earlier: Interface) -> str | None:
    """Return why a new member cannot be there. An old program may leave anything in padding."""
    members = [bytes_of(fact) for key, fact in earlier.items() if key.startswith(f"member {struct}.")]
    spare = bytes_of(earlier.get(f"spare {struct}", "0 at 0"))
    if not members or (place.start in spare and place.stop <= spare.stop):
        return None
    if f"size {struct}" in earlier:
        return "is new, and not in reserved bytes"
    size = -(-max(member.stop for member in members) // STRUCT_ALIGNMENT) * STRUCT_ALIGNMENT
    return None if place.start >= size else f"is new, and within the {size} bytes that were released"


def compare(earlier: Interface, now: Interface) -> Iterator[Problem]:
    """Yield each change that could break a program."""
    for key, fact in earlier.items():
        if key.startswith("spare "):
            continue
        if key not in now:
            yield Problem("interface-changed", f"{key} is gone")
        elif now[key] != fact:
            yield Problem("interface-changed", f"{key} was '{fact}', and is '{now[key]}'")
    for key in sorted(now.keys() - earlier.keys()):
        kind, _, name = key.partition(" ")
        if kind == "member" and (why := why_misplaced(name.partition(".")[0], bytes_of(now[key]), earlier)):
            yield Problem("interface-changed", f"{key} {why}")


def add(root: Path, now: Interface) -> list[Problem]:
    """Enter the new facts, unless there are problems, which it returns."""
    listed = read(root)
    problems = list(compare(listed, now))
    if not problems:
        lines = (f"{key}: {fact}" if fact else key for key, fact in sorted((now | listed).items()))
        (root / RECORD).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return problems
