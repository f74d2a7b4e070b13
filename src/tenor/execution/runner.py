"""What runs a batch function, be it here or on a cluster."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tenor.models.hardware import Hardware

# From a model, a batch and the hardware at hand, to the batch's results.
BatchFunction = Callable[[Any, Any, Hardware], Any]


class Runner(NamedTuple):
    start: Callable[[Any], Callable[[], Any]]  # gives the function that waits for a batch's results
    ahead: int  # how many batches to keep in flight
