"""Run a BERT-family encoder in int8 on every core, with results that do not depend on the batch."""

import hashlib
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits

from tenor.errors import TenorError
from tenor.models.hub import HubModel, cache_folder
from tenor.storage import digest

BATCH_TOKENS = 1024

# CTranslate2 stops at AVX2 unless told otherwise, and can be told only through the environment.
# From Ice Lake and Zen 4 on, AVX-512 is faster.
if sys.platform == "linux" and "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get(
    "found", ()
):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def equal_length_batches(ids: Sequence[list[int]]) -> Iterator[list[int]]:
    """Positions in `ids`, grouped so that nothing is padded: padding changes int8 results."""
    by_length = defaultdict(list)
    for at, tokens in enumerate(ids):
        by_length[len(tokens)].append(at)
    for length, members in by_length.items():
        count = -(-len(members) * length // BATCH_TOKENS)
        yield from (members[first::count] for first in range(min(count, len(members))))


@contextmanager
def feeding_threads(workers: int) -> Iterator[ThreadPoolExecutor]:
    """Threads to call an encoder from: enough that a batch is always waiting for each worker."""
    threads = ThreadPoolExecutor(2 * workers)
    try:
        # Idle BLAS threads spin, on cores that the encoder needs.
        with threadpool_limits(1, "blas"):
            yield threads
    finally:
        threads.shutdown(cancel_futures=True)


class Int8Encoder:
    """One single-threaded worker for each core. Call it from several threads to use them all."""

    def __init__(self, base: HubModel, adapter: Path | None, workers: int) -> None:
        folder = _built(base, adapter)
        try:
            self._encoder = ctranslate2.Encoder(
                str(folder), compute_type="int8", inter_threads=workers, intra_threads=1
            )
        except RuntimeError as error:
            raise TenorError(
                f"The cached model in {folder} is damaged ({error}).\n"
                "Delete that folder, and tenor will build it again."
            ) from error

    def __call__(self, ids: list[list[int]]) -> NDArray[np.float32]:
        """The last layer's states, for texts of equal token length."""
        return np.array(self._encoder.forward_batch(ids).last_hidden_state)


def _built(base: HubModel, adapter: Path | None) -> Path:
    recipe = f"{base.revision} {digest(adapter) if adapter else ''}"
    name = f"{Path(base.name).name}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
    folder = cache_folder() / "int8" / name
    if folder.exists():
        return folder
    from tenor.models.convert import merge_adapter, write_int8

    config = json.loads(base.file("config.json").read_bytes())
    weights = load_file(base.file("model.safetensors"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (built := Path(scratch) / name).mkdir()
            write_int8(merge_adapter(weights, load_file(adapter) if adapter else {}), config, built)
            built.rename(folder)
    except OSError as error:
        # Another process may have built the same model first.
        if not folder.exists():
            raise TenorError(
                f"Could not save a model in {folder.parent}: {error.strerror}.\n"
                "Mend that, or set TENOR_CACHE to another folder."
            ) from error
    return folder
