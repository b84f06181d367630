"""C types as the compiler laid them out, from readelf's dump of an object's debugging information."""

import re
from dataclasses import dataclass, field

ENTRY = re.compile(r" *<(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
ATTRIBUTE = re.compile(r" *<\w+> +DW_AT_(\w+) *: (?:\(.*\): )?(.*)")
POINTER_SIZE = 8


@dataclass
class Entry:
    """One type, member, parameter or variable."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)
    type: "Entry | None" = None

    @property
    def name(self) -> str:
        """Empty if it has none."""
        return self.attributes.get("name", "")

    def number(self, attribute: str) -> int:
        """Return 0 for one that it lacks."""
        return int(self.attributes.get(attribute, "0"), 0)

    @property
    def extents(self) -> list[int]:
        """Of an array."""
        return [axis.number("count") or axis.number("upper_bound") + 1 for axis in self.children]

    @property
    def size(self) -> int:
        """In bytes."""
        if "byte_size" in self.attributes:
            return self.number("byte_size")
        if self.tag == "pointer_type":
            return POINTER_SIZE
        size = self.type.size if self.type else 0
        for extent in self.extents if self.tag == "array_type" else ():
            size *= extent
        return size


def parse(dump: str) -> list[Entry]:
    """Return what the one unit declares."""
    by_offset: dict[int, Entry] = {}
    open_entries = [Entry("file")]
    for line in dump.splitlines():
        if found := ENTRY.match(line):
            del open_entries[int(found[1]) + 1 :]
            entry = by_offset[int(found[2], 16)] = Entry(found[3])
            open_entries[-1].children.append(entry)
            open_entries.append(entry)
        elif found := ATTRIBUTE.match(line):
            open_entries[-1].attributes[found[1]] = found[2].strip()
    for entry in by_offset.values():
        if reference := entry.attributes.get("type"):
            entry.type = by_offset[int(reference.strip("<>"), 16)]
    return open_entries[0].children[0].children


def spell(entry: Entry | None) -> str:
    """Return a type with its qualifiers to the right. It stops at names, which gcc and clang share."""
    if not entry or entry.name:
        return entry.name if entry else "void"
    inner = spell(entry.type)
    match entry.tag:
        case "pointer_type":
            return f"{inner} *"
        case "array_type":
            return inner + "".join(f"[{extent}]" for extent in entry.extents)
        case "subroutine_type":
            parameters = (spell(each.type) if each.type else "..." for each in entry.children)
            return f"{inner} ({', '.join(parameters)})"
        case "structure_type" | "union_type":
            members = "".join(f" {spell(each.type)} {each.name};" for each in entry.children)
            return f"{entry.tag.removesuffix('_type')} {{{members} }}"
    return f"{inner} {entry.tag.removesuffix('_type')}"
