"""Find the result files, and tell what each is by its keys. An unusable one is kept, with the reason."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from wrp_reports import shapes

Shape = TypeVar("Shape")

# The first key that a file has decides.
SHAPE_BY_KEY: dict[str, type[shapes.Results]] = {
    "matrix": shapes.Compat,
    "faults": shapes.Faults,
    "seconds_each": shapes.Fuzz,
    "seconds_allowed": shapes.FuzzTrial,
    "branches": shapes.FuzzCoverage,
    "rows": shapes.Bench,
    "steps": shapes.Bundle,
    "verdict": shapes.WarpProgram,
    "results": shapes.Run,
}
# The GPU bundle's summary has the verdict on each of these.
BUNDLE_DETAILS = {"probe.json", "tests.json", "timing.json"}


@dataclass(frozen=True)
class Source:
    """One file, and either its results or why it has none."""

    path: Path
    written: datetime | None = None
    results: shapes.Results | None = None
    why_unusable: str = ""


def shape_of(data: object) -> type[shapes.Results]:
    """Return which program's results these are."""
    match data:
        case {"results": [{"file": _}, *_]}:
            return shapes.Validation
        case dict() if key := next((key for key in SHAPE_BY_KEY if key in data), None):
            return SHAPE_BY_KEY[key]
    raise ValueError("it holds none of wrp's results")


def read_file(path: Path) -> Source:
    """Return what the file holds."""
    try:
        data = json.loads(path.read_bytes())
        written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return Source(path, written, msgspec.convert(data, shape_of(data)))
    except OSError as error:
        return Source(path, why_unusable=str(error.strerror))
    except json.JSONDecodeError as error:
        return Source(path, why_unusable=f"it is not whole JSON, as when a run is cut short ({error})")
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        return Source(path, why_unusable=str(error))


def read_folder(folder: Path) -> list[Source]:
    """Return the folder's own files. Those below it are cases and logs."""
    found = [read_file(path) for path in sorted(folder.glob("*.json"))]
    if of_shape(found, shapes.Bundle):
        return [source for source in found if source.path.name not in BUNDLE_DETAILS]
    return found or [Source(folder, why_unusable="the folder has no .json file")]


def read(paths: list[Path]) -> list[Source]:
    """Return each file once, however often it is named."""

    def each() -> Iterator[Source]:
        for path in paths:
            yield from read_folder(path) if path.is_dir() else [read_file(path)]

    return list({source.path.resolve(): source for source in each()}.values())


def of_shape(sources: list[Source], shape: type[Shape]) -> list[Shape]:
    """Return the results of one kind. Two jobs may have given the same."""
    found = [source.results for source in sources if isinstance(source.results, shape)]
    return [results for index, results in enumerate(found) if results not in found[:index]]
