"""A second reader, which knows the layouts only from the tables of design/format-specification.md."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

Fields: TypeAlias = dict[str, Any]

ROW = re.compile(
    r"^\|(?: (\d+) \|)? ([\w ]+) \| (all|\d[\d ,a-zA-Z]*|WRPX(?: \d+)?) \| `([^`]+)`", re.MULTILINE
)
NUMBERS = {"flag": "B", "type": "B", "u8": "B", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q"}
TYPES = ["none", "i32", "u32", "i64", "u64", "f32", "f64"]
METADATA, MEMORY, OPERATIONS = 1, 2, 3
DIGEST_SIZE = 16
ADDITIONS = ("host region", "source module", "view binding", "named value", "object", "pointer slot")
# What a description adds to a record's own fields, or what follows from the version.
DERIVED = {
    "index",
    "op",
    "byte",
    "spans",
    "after",
    "kernel",
    "module",
    "extents",
    "arguments",
    "adjoints",
    "body",
    "then",
}
DERIVED |= {"else", "looping", "cluster_size", "fixed_bounds", "strict", "reversed"}


class MisreadError(Exception):
    """The tables do not fit the file."""


def applies(formats: str, name: str) -> bool:
    """Return whether a cell such as "3 to 16, WRPX" or "WRPX 2" takes in a version such as WRP1-15."""
    magic, version = name.split("-")
    warps, named, ours = formats.partition("WRPX")
    if formats == "all" or magic == "WRPX":
        return formats == "all" or (bool(named) and ours.strip() in {"", version})
    ranges = re.findall(r"(\d+)(?: to (\d+))?", warps)
    return any(int(first) <= int(version) <= int(last or first) for first, last in ranges)


@dataclass
class Reader:
    """A place in one file, with the layouts of its version by part or opcode."""

    data: bytes
    layouts: dict[str, str]
    at: int = 0

    def take(self, size: int) -> bytes:
        """Return the next bytes."""
        self.at += size
        if not 0 <= size <= self.at <= len(self.data):
            raise MisreadError(f"{size} bytes at byte {self.at - size} are not in the file")
        return self.data[self.at - size : self.at]

    def value(self, kind: str, earlier: Fields) -> int | str:
        """Return a number, a type's name, or bytes as hexadecimal text."""
        if kind in NUMBERS:
            number: int = struct.unpack(f"<{NUMBERS[kind]}", self.take(struct.calcsize(NUMBERS[kind])))[0]
            return TYPES[number] if kind == "type" and number < len(TYPES) else number
        size = self.value("u32", {}) if kind == "text" else earlier[kind[1:]] if kind[0] == "=" else kind
        return self.take(int(size)).hex()

    def part(self, name: str) -> Fields:
        """Return the fields of the next part."""
        if name not in self.layouts:
            raise MisreadError(f"no table has the part or opcode {name}")
        fields: Fields = {}
        for field, kind in (word.split(":") for word in self.layouts[name].split()):
            for key in [field.replace("[]", f"[{axis}]") for axis in range(4)] if "[]" in field else [field]:
                fields[key] = self.value(kind, fields)
                if key == "zero" and fields[key].strip("0"):
                    raise MisreadError(f"the bytes before byte {self.at}, in {name}, are not zero")
        return fields

    def parts(self, name: str, count: int | str) -> list[Fields]:
        """Return the next few."""
        return [self.part(name) for _ in range(int(count))]

    def must_be_at(self, end: int, what: str) -> None:
        """Fail unless every byte so far is accounted for."""
        if self.at != end:
            raise MisreadError(f"{what} ends at byte {end}, and the tables end it at {self.at}")

    def records(self, count: int | str) -> Iterator[Fields]:
        """Yield each record, and after it those of its bodies."""
        for _ in range(int(count)):
            start, opcode, size = self.at, self.value("u32", {}), int(self.value("u32", {}))
            fields = self.part(str(opcode))
            if "dst_lengths.region" in fields:
                has_tail = self.at < start + size
                fields["padded_starts"] = self.take(4 * (fields["column_count"] + 1) * has_tail).hex()
            yield fields
            if "param_count" in fields:
                self.parts("argument", fields["param_count"] * (1 if fields["forward"] else 2))
                self.parts("relocation", fields.get("relocations", 0))
                self.take(fields.get("pool_size", 0))
            yield from self.records(fields.get("first_count", 0) + fields.get("second_count", 0))
            self.must_be_at(start + size, f"the record at byte {start}")

    def section(self, kind: int, section_count: int) -> list[Fields]:
        """Read one, and return its records if it has any."""
        if kind == OPERATIONS:
            return list(self.records(self.value("u32", {})))
        if kind == METADATA:
            front = self.part("metadata")
            for name in ("modules", "kernels", "bindings", "meshes", "slots"):
                self.parts(name, front[name])
            for name in ADDITIONS:
                self.parts(name, self.value("u32", {}) if name in self.layouts else 0)
        elif kind == MEMORY:
            for _ in range(int(self.value("u32", {}))):
                region = self.part("region")
                self.take(region["size"] * region["has_contents"])
        elif (front := self.part(kind.to_bytes(4, "little").decode("latin-1"))).keys() >= {"bindings"}:
            self.parts("binding type", front["bindings"])
        else:
            self.take(DIGEST_SIZE * (2 + section_count + front["modules"]))
        return []


def read(page: str, file: Path, format_name: str) -> list[Fields]:
    """Return all the records of a file, having accounted for each of its bytes."""
    layouts = {
        code or part: fields
        for code, part, formats, fields in ROW.findall(page)
        if applies(formats, format_name)
    }
    reader = Reader(file.read_bytes(), layouts)
    header = reader.part("header")
    reader.must_be_at(header["table_offset"], "the header")
    records = []
    for entry in reader.parts("table entry", header["section_count"]):
        reader.must_be_at(entry["offset"], "what comes before a section")
        records += reader.section(entry["type"], header["section_count"])
    reader.must_be_at(len(reader.data), "the file")
    return records


def compare(read_here: Fields, decoded: Fields) -> None:
    """Fail unless a record has the fields that `wrp inspect` gives it."""
    for key, want in decoded.items():
        got = read_here.get(key)
        if isinstance(want, dict):
            got = {"region": read_here.get(f"{key}.region"), "offset": read_here.get(f"{key}.offset", 0)}
        if key == "extents":
            got = list(struct.unpack_from(f"<{read_here['rank']}I", bytes.fromhex(read_here[key])))
        if got != want and not (got is None and key in DERIVED):
            raise MisreadError(
                f"{key} of the record at byte {decoded['byte']} is {want}, and by the tables {got}"
            )


def why_different(page: str, file: Path, format_name: str, decoded: list[Fields]) -> str | None:
    """Return how the page fails to read the file as the engine did, or None."""
    try:
        for read_here, record in zip(read(page, file, format_name), decoded, strict=True):
            compare(read_here, record)
    except (MisreadError, KeyError, ValueError) as error:
        return str(error)
    return None
