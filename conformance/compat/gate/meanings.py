"""What the decoder works out for a case from its version, and does not just read. No answer need show it."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from gate.cases import Case
from gate.manifest import Manifest
from gate.problems import Problem

# Fixed for good, so that keys which `wrp inspect` gains leave the digests as they are.
OF_OPERATION = ("op", "strict", "fixed_bounds", "looping", "cluster_size", "forward", "extents")
OF_ARGUMENT = ("size", "alignment")


def digest(operations: list[dict[str, Any]]) -> str:
    """Return a digest of the derived fields of these records."""
    derived = [
        [record.get(key) for key in OF_OPERATION]
        + [
            [
                *(argument[key] for key in OF_ARGUMENT),
                [(each["at"], each["kind"]) for each in argument["relocations"]],
            ]
            for argument in record.get("arguments", []) + record.get("adjoints", [])
        ]
        for record in operations
    ]
    return hashlib.sha256(json.dumps(derived).encode()).hexdigest()[:16]


def compare(listed: Manifest, found: list[Case]) -> Iterator[Problem]:
    """Yield each valid case that is not decoded as it was when it was entered."""
    for case in found:
        entry = listed.get(f"{case.name}/graph.wrp")
        if case.valid and entry and entry.get("meaning") != digest(case.operations):
            yield Problem(
                "layout-changed",
                f"{case.name}: its rules, launch settings or argument layouts are decoded otherwise",
            )
