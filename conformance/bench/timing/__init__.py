"""Runs the benchmarks, and holds their figures to the goals."""
