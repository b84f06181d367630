"""Seeds each fault in turn, and records whether the oracle catches it. design/faults.md is the manual."""
