"""Faults in Warp's own replay that a case may declare."""

from generator.registry import Fault

GUESSED_ALIGNMENT = Fault(
    [(1, 13)], "it aligns every value of 8 bytes or more to 8, and so passes shifted arguments"
)
DEAD_HANDLE = Fault([(1, 13)], "it rebuilds the mesh, but passes its address in the capturing process")
SHORT_DESTINATION = Fault(
    [(1, 15)], "it fails a padded transpose whose destination has fewer slots than its source"
)
