"""Runs the fuzzers that make has built. design/fuzzing.md describes its commands."""
