"""Benchmarks. Each figure is a ratio of two things measured in one run; docs/benchmarks.md has the results."""
