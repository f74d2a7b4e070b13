"""Run the opinion model over a corpus, batch by batch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

import polars as pl

from tenor.corpus import Corpus, Field
from tenor.execution.mapping import batch_bounds, runner
from tenor.execution.runner import Runner, Tables
from tenor.models.encoders import feeding_threads
from tenor.models.hardware import Hardware
from tenor.opinions.batch import BATCH_CHARACTERS, Batch, cut_batch, split_batch, start_batch
from tenor.opinions.model import OpinionModel
from tenor.opinions.reader import SentenceReader
from tenor.segmentation.fixed_text import FixedText
from tenor.segmentation.records import fixed_text_in


def fixed_text_of(corpus: Corpus, model: OpinionModel, hardware: Hardware) -> FixedText:
    """For each column of text, what a site or a form put before or after many of its cells."""

    def scores(texts: list[str]) -> list[float]:
        here = replace(hardware, cluster=None, asked_device="cpu")
        return opinions_in(texts, model, here)["reviews"]["score"].fill_null(0).to_list()

    return {
        each.name: fixed_text_in(corpus.parts.select(corpus.expression(each.name)), scores)
        for each in corpus.fields
    }


def read_opinions(corpus: Corpus, model: OpinionModel, hardware: Hardware) -> Tables:
    """The `reviews`, `sentences` and `opinions` tables of a corpus that fits in memory."""
    bounds = batch_bounds(corpus.field_lengths.sum(1), BATCH_CHARACTERS)
    running = (
        runner(read_batch, model, hardware) if hardware.cluster else local_runner(model, hardware)
    )
    with running as here:
        batches = (cut_batch(corpus, *each) for each in pairwise(bounds))
        results = [tables for _, tables in here.results(batches)]
    return {name: pl.concat([each[name] for each in results], rechunk=True) for name in results[0]}


def read_batch(model: OpinionModel, batch: Batch, hardware: Hardware) -> Tables:
    with local_runner(model, hardware) as here:
        return here.start(batch)()


@contextmanager
def local_runner(model: OpinionModel, hardware: Hardware) -> Iterator[Runner]:
    """One batch is encoded while the next is split into sentences."""
    with feeding_threads(hardware.workers) as threads:
        reader = SentenceReader(model, threads, hardware)
        yield Runner(lambda batch: start_batch(batch, split_batch(batch), reader), 1)


def opinions_in(texts: Sequence[str], model: OpinionModel, hardware: Hardware) -> Tables:
    """For a few texts that another verb has found."""
    lengths = [[len(text)] for text in texts]
    return read_batch(
        model, Batch(list(range(len(texts))), list(texts), lengths, (Field("text"),)), hardware
    )
