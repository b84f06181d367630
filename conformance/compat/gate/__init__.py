"""The version gate: the format keeps its fingerprints, and the corpus its files and its answers."""
