"""The manifest: the producer and the SHA-256 of every file in the corpus."""

import hashlib
import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from gate.problems import CannotRunError, Problem

NAME = "manifest.json"
NOT_EVIDENCE = {NAME, ".gitattributes", "README.md", "generator"}
MOST_BYTES = 15 << 20

# For each file's path, {"producer", "sha256"}, and for a case's graph also "meaning".
Manifest: TypeAlias = dict[str, dict[str, str]]


def files_of(corpus: Path) -> dict[str, Path]:
    """Return every file that the manifest must list, by its path there."""
    found = (file for file in sorted(corpus.rglob("*")) if not file.is_dir())
    named = ((file.relative_to(corpus), file) for file in found)
    return {name.as_posix(): file for name, file in named if name.parts[0] not in NOT_EVIDENCE}


def sha256_of(file: Path) -> str:
    """Return the digest of a file's contents."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


def parse(text: str | bytes, source: str) -> Manifest:
    """Return the manifest in the text."""
    try:
        return {
            name: {**entry, "producer": entry["producer"], "sha256": entry["sha256"]}
            for name, entry in json.loads(text).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CannotRunError(f"{source} is no manifest ({error!r}); restore it") from error


def read(corpus: Path) -> Manifest:
    """Return the corpus's manifest, which is empty before the first file is entered."""
    file = corpus / NAME
    return parse(file.read_bytes(), str(file)) if file.exists() else {}


def git(corpus: Path, *arguments: str) -> str | None:
    """Return what git prints, or None if it fails or is not there."""
    try:
        return subprocess.check_output(
            ["git", "-C", corpus, *arguments], text=True, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return None


def released(corpus: Path, base: str | None) -> tuple[str, Manifest] | None:
    """Return a commit and its manifest: `base`, or where this work left the main branch. None outside git."""
    if base and git(corpus, "rev-parse", "--verify", f"{base}^{{commit}}") is None:
        raise CannotRunError(f"git has no commit '{base}'")
    forks = (git(corpus, "merge-base", "HEAD", branch) for branch in ("origin/main", "main", "HEAD"))
    commit = base or next((fork.strip()[:12] for fork in forks if fork), None)
    text = git(corpus, "show", f"{commit}:./{NAME}") if commit else None
    return (commit, parse(text, f"{NAME} of {commit}")) if commit and text else None


def compare(corpus: Path, earlier: tuple[str, Manifest] | None) -> Iterator[Problem]:
    """Yield each file that is not as listed, and each entry that is not as it was released."""
    listed, files = read(corpus), files_of(corpus)
    for name, entry in listed.items():
        if name not in files:
            yield Problem("corpus-changed", f"{name} was removed")
        elif sha256_of(files[name]) != entry["sha256"]:
            yield Problem("corpus-changed", f"{name} was changed")
    yield from (
        Problem("not-entered", f"{name} is not in the manifest") for name in files if name not in listed
    )
    # Otherwise a file could be replaced together with its digest.
    for name, entry in earlier[1].items() if earlier else ():
        if earlier and listed.get(name) != entry:
            yield Problem(
                "corpus-changed", f"the manifest's entry for {name} is not as in commit {earlier[0]}"
            )
    size = sum(file.stat().st_size for file in [*files.values(), *corpus.glob(NAME)])
    if size >= MOST_BYTES:
        yield Problem("corpus-too-large", f"it has {size} bytes, and must stay under {MOST_BYTES}")


def producer_of(corpus: Path, name: str) -> str:
    """Return what made a file. A refused file's is beside it, and any other's is its first folder."""
    folder, _, rest = name.partition("/")
    if folder == "refused":
        top, _, below = rest.partition("/")
        stem = top.removesuffix("_modules") if below else Path(top).stem
        return str(json.loads((corpus / folder / f"{stem}.json").read_bytes())["producer"])
    return {"fingerprints": "wrp"}.get(folder, folder)


def add(corpus: Path, meaning_of: Callable[[Path], str]) -> list[str]:
    """Enter the files that are not listed yet, and return their names."""
    listed = read(corpus)
    new = {
        name: {"producer": producer_of(corpus, name), "sha256": sha256_of(file)}
        for name, file in files_of(corpus).items()
        if name not in listed
    }
    for name, entry in new.items():
        if name.endswith("/graph.wrp"):
            entry["meaning"] = meaning_of(corpus / name)
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted((listed | new).items()))
    (corpus / NAME).write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return list(new)
