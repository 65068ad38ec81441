"""What the benchmarks share: measuring, serving, isolating and printing."""


class BenchmarkError(Exception):
    """A benchmark cannot go on. The message is shown without a traceback."""
