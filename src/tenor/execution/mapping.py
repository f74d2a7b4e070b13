"""Map a batch function over the rows of a table, here or on a cluster."""

from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from tenor.errors import needs_extra
from tenor.execution.resume import Progress, SavedBatches
from tenor.execution.runner import BatchFunction, Runner
from tenor.models.hardware import Hardware
from tenor.parts import Parts

_COST_OF_A_RECORD = 20


def runner(
    function: BatchFunction, model: Any, hardware: Hardware
) -> AbstractContextManager[Runner]:
    if hardware.cluster is None:
        return nullcontext(Runner(lambda batch: partial(function, model, batch, hardware), 0))
    with needs_extra("cluster", "--cluster"):
        from tenor.execution.cluster import on_cluster
    return on_cluster(function, model, hardware)


def batch_bounds(lengths: Any, characters: int) -> list[int]:
    """Where to cut records of these lengths into batches of about so many characters."""
    sizes = np.cumsum(np.asarray(lengths, np.int64) + _COST_OF_A_RECORD)
    return [0, *(np.flatnonzero(np.diff(sizes // characters)) + 1).tolist(), len(sizes)]


def map_rows(
    function: BatchFunction,
    model: Any,
    table: pl.DataFrame | Parts,
    hardware: Hardware,
    characters: int,
    progress: Progress | None = None,
    saved: SavedBatches | None = None,
) -> Generator[pl.DataFrame, None, None]:
    """Each batch's table, in order. The columns of `table` hold text. No batch spans two parts."""
    if not len(table):
        return

    def batches() -> Iterator[pl.DataFrame]:
        for part in table if isinstance(table, Parts) else [table]:
            lengths = part.select(pl.sum_horizontal(pl.all().str.len_chars())).to_series()
            bounds = batch_bounds(lengths, characters) if len(part) else []
            yield from (part[first:last] for first, last in pairwise(bounds))

    with runner(function, model, hardware) as running:

        def start(batch: pl.DataFrame) -> Callable[[], tuple[pl.DataFrame, bool]]:
            if saved and (found := saved.get(batch)) is not None:
                return lambda: (found, True)
            wait = running.start(batch)
            return lambda: (wait(), False)

        done = 0
        for batch, (results, was_saved) in Runner(start, running.ahead).results(batches()):
            if saved and not was_saved:
                saved.put(batch, results)
            yield results
            if progress:
                progress(done := done + len(results), len(table), was_saved)
