"""Run the opinion model over a corpus, batch by batch."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import polars as pl

from tenor import opinions, segmentation
from tenor.corpus import Corpus
from tenor.execution.resume import Job, SavedBatches, Tables, run_batches
from tenor.models.int8 import feeding_threads
from tenor.opinions.batch import batch_bounds, cut_batch, start_batch
from tenor.opinions.model import OpinionModel
from tenor.opinions.reader import SentenceReader
from tenor.storage import digest

# Told the records done, the records in all, and whether the latest ones were found saved.
Progress = Callable[[int, int, bool], None]


def read_opinions(
    corpus: Corpus,
    model: OpinionModel,
    workers: int,
    saved: SavedBatches | None = None,
    progress: Progress | None = None,
) -> Tables:
    """The `reviews`, `sentences` and `opinions` tables, before any finding."""
    bounds, results = batch_bounds(corpus), []
    settings = f"{model.fingerprint} {_code_digest()}"
    with feeding_threads(workers) as threads:
        reader = SentenceReader(model, threads, workers)

        def jobs() -> Iterator[tuple[str, Job]]:
            for first, last in pairwise(bounds):
                batch = cut_batch(corpus, first, last)
                yield batch.key(settings), partial(start_batch, batch, reader)

        for done, (tables, was_saved) in zip(bounds[1:], run_batches(jobs(), saved), strict=True):
            results.append(tables)
            if progress:
                progress(done, len(corpus), was_saved)
    return {name: pl.concat([each[name] for each in results], rechunk=True) for name in results[0]}


def _code_digest() -> str:
    """Installs from a repository share a version number, so saved batches go by the code itself."""
    folders = [Path(package.__path__[0]) for package in (opinions, segmentation)]
    return "".join(digest(path) for folder in folders for path in sorted(folder.glob("*.py")))
