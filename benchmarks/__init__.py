"""Benchmarks: `python -m benchmarks NAME` runs benchmarks/NAME.py. docs/benchmarks.md has the method."""
