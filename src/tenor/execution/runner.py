"""What runs a batch function, be it here or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl

from tenor.models.hardware import Hardware

Tables = dict[str, pl.DataFrame]
# From a model, a batch and the hardware at hand, to the batch's results.
BatchFunction = Callable[[Any, Any, Hardware], Any]


class Runner(NamedTuple):
    start: Callable[[Any], Callable[[], Any]]  # gives the function that waits for a batch's results
    ahead: int  # how many batches to keep in flight

    def results(self, batches: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        """Each batch with its results, in order."""
        running: deque[tuple[Any, Callable[[], Any]]] = deque()
        for batch in batches:
            running.append((batch, self.start(batch)))
            if len(running) > self.ahead:
                first, wait = running.popleft()
                yield first, wait()
        yield from ((batch, wait()) for batch, wait in running)
