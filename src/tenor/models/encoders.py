"""Open an encoder on the right back end, once, and feed it batches that need no padding."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tenor.errors import needs_extra
from tenor.models.checkpoints import Checkpoint
from tenor.models.hardware import Hardware
from tenor.models.int8 import Int8Encoder, is_bert_family
from tenor.models.tokens import Window
from tenor.stats.threads import one_blas_thread

_opening = threading.Lock()


class Encoder(Protocol):
    batch_tokens: int

    def __call__(
        self, ids: list[list[int]], types: list[list[int]] | None = None
    ) -> NDArray[np.float32]:
        """The last layer's states, for texts of equal token length."""


def open_encoder(model: Checkpoint, hardware: Hardware, with_head: bool = False) -> Encoder:
    """With its head for classes, it runs in torch and gives logits in place of states."""
    with _opening:
        return _opened(model, hardware.workers, hardware.device, with_head)


@lru_cache(maxsize=8)
def _opened(model: Checkpoint, workers: int, device: str, with_head: bool) -> Encoder:
    if device == "cpu" and not with_head and is_bert_family(model.config()):
        return Int8Encoder(model, workers)
    with needs_extra("torch", f"{model.name} is not of the BERT family, so it"):
        from tenor.models.torch_backend import TorchEncoder
    return TorchEncoder(model, device, with_head)


def equal_length_batches(ids: Sequence[list[int]], tokens: int) -> Iterator[list[int]]:
    """Positions in `ids`, grouped so that nothing is padded: padding changes int8 results."""
    by_length = defaultdict(list)
    for at, each in enumerate(ids):
        by_length[len(each)].append(at)
    for length, members in by_length.items():
        count = -(-len(members) * length // tokens)
        yield from (members[first::count] for first in range(min(count, len(members))))


@contextmanager
def feeding_threads(workers: int) -> Iterator[ThreadPoolExecutor]:
    """Threads to call an encoder from: enough that a batch is always waiting for each worker."""
    threads = ThreadPoolExecutor(2 * workers)
    try:
        with one_blas_thread:
            yield threads
    finally:
        threads.shutdown(cancel_futures=True)


def encode(
    model: Checkpoint,
    windows: Sequence[Window],
    reduce: Callable[[NDArray[np.float32]], NDArray[Any]],
    hardware: Hardware,
    with_head: bool = False,
) -> list[NDArray[Any]]:
    """For each window, its row of what `reduce` makes of a batch's states."""
    encoder = open_encoder(model, hardware, with_head)
    results: list[Any] = [None] * len(windows)

    def fill(batch: list[int]) -> None:
        ids, types = [windows[at].ids for at in batch], [windows[at].types for at in batch]
        states = encoder(ids, types if types[0] else None)
        for at, each in zip(batch, reduce(states), strict=True):
            results[at] = each

    batches = equal_length_batches([each.ids for each in windows], encoder.batch_tokens)
    with feeding_threads(hardware.workers) as threads:
        list(threads.map(fill, batches))
    return results
