"""Warp's side of the benchmarks."""
