"""Tells whether a Warp program's captured graph does what the program does, and why not."""

from wrp_warp.checking import check
from wrp_warp.report import CannotRunError, Cause, Difference, ModeResult, Report

__all__ = ["CannotRunError", "Cause", "Difference", "ModeResult", "Report", "check"]
