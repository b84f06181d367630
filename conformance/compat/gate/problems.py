"""What the gate can find, and what to do about each."""

from dataclasses import dataclass

REMEDIES = {
    "layout-changed": (
        "The layout or meaning of a version has changed. Undo the change, or give it a new WRPX version: "
        "add a row to engine/format/versions.c, keep reading the old one, add captures of the new one to the "
        "corpus, and run 'make compat-add'."
    ),
    "version-dropped": "Every version stays readable. Restore its row in engine/format/versions.c.",
    "no-corpus-files": (
        "Every version and every operation needs captures in the corpus. Save some, as corpus/README.md "
        "says, and run 'make compat-add'."
    ),
    "corpus-changed": (
        "The corpus is only ever added to. Restore what was there with 'git checkout', and put a new "
        "capture under a new name."
    ),
    "not-entered": "Run 'make compat-add', and commit what it writes.",
    "answer-changed": (
        "An old file must give the answer that it always gave. Fix the engine; if the new meaning is wanted, "
        "give it a new version, and keep the old meaning for old files."
    ),
    "refusal-changed": "A bad file must stay refused, for its own cause. Restore the check, or its words.",
    "specification-differs": "Make design/format-specification.md and the engine agree with the file.",
    "interface-changed": (
        "Programs written against a release must keep working. Undo the change, and put what is new beside "
        "the old: another function, another option, or a member at the end of a struct that has struct_size."
    ),
    "corpus-too-large": "Add fewer or smaller captures.",
}


@dataclass(frozen=True)
class Problem:
    """One finding. `kind` is a key of REMEDIES."""

    kind: str
    detail: str


class CannotRunError(Exception):
    """The gate has no verdict."""
