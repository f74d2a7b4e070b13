"""Spare a process that is tenor's own, and ends with its job, most of Python's collections."""

import atexit
import gc


def collect_rarely() -> None:
    # Searching the libraries for cycles, at import and at exit, takes a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
