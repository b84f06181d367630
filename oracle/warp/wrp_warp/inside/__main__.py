"""Does one job: python -m wrp_warp.inside JOB JOURNAL."""

import gc
import os
import sys
import traceback
from pathlib import Path

from wrp_warp import journal
from wrp_warp.journal import Journal
from wrp_warp.report import CannotRunError


def note_error(left: Journal, error: BaseException) -> None:
    """Keep its words, and of its traceback the part that is the program's."""
    if isinstance(error, CannotRunError):
        left.error = str(error)
        return
    left.error = f"{type(error).__name__}: {error}"
    ours = str(Path(__file__).parent)
    frames = traceback.extract_tb(error.__traceback__)
    shown = [
        frame
        for frame in frames
        if not frame.filename.startswith((ours, "<frozen")) and "/warp/_src/" not in frame.filename
    ]
    left.traceback = "".join(traceback.format_list(shown))


def main() -> None:
    """Leave the journal, and exit without the clean-up in which a wrong graph may crash."""
    job, journal_file = journal.read(Path(sys.argv[1])), Path(sys.argv[2])
    left = Journal()

    def enter(phase: str) -> None:
        left.phase = phase
        journal.write(journal_file, left)

    try:
        gc.disable()  # importing Warp makes many objects and no garbage
        from wrp_warp.inside import stages  # noqa: PLC0415 (a missing Warp is reported like any other error)

        gc.freeze()
        gc.enable()
        stages.run(job, left, enter)
        left.is_finished = True
    except BaseException as error:  # noqa: BLE001 (the program may raise anything, or exit)
        note_error(left, error)
    journal.write(journal_file, left)
    os._exit(0)


if __name__ == "__main__":
    main()
