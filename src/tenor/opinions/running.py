"""Run the opinion model on a few texts, apart from an analysis."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import polars as pl

from tenor.corpus import Corpus, Field
from tenor.execution.runner import Tables
from tenor.models.encoders import feeding_threads
from tenor.models.hardware import Hardware
from tenor.models.language_choice import (
    ALL,
    ONLY_ENGLISH,
    SMALL_SHARE,
    chosen,
    foreign_share,
)
from tenor.opinions.batch import Batch, split_batch, start_batch
from tenor.opinions.model import OpinionModel, OpinionModels
from tenor.opinions.reader import SentenceReader
from tenor.segmentation.fixed_text import FixedText
from tenor.segmentation.language import other_language
from tenor.segmentation.records import fixed_text_in


def fixed_text_of(
    corpus: Corpus, models: OpinionModels, choice: str, hardware: Hardware
) -> FixedText:
    """For each column of text, what a site or a form put before or after many of its cells."""

    def scores(texts: list[str]) -> list[float]:
        here = replace(hardware, cluster=None, asked_device="cpu")
        # A brand's name looks foreign too, and is no reason for a download.
        is_foreign = any(map(other_language, texts)) and has_other_languages()
        tables = opinions_in(texts, models, here, choice if is_foreign else ONLY_ENGLISH)
        return tables["reviews"]["score"].fill_null(0).to_list()

    @cache
    def has_other_languages() -> bool:
        return foreign_share(next(corpus.in_parts()).table["text"]) >= SMALL_SHARE

    return {
        each.name: fixed_text_in(corpus.parts.select(corpus.expression(each.name)), scores)
        for each in corpus.fields
    }


def read_batch(model: OpinionModel, batch: Batch, hardware: Hardware) -> Tables:
    with feeding_threads(hardware.workers) as threads:
        return start_batch(batch, split_batch(batch), SentenceReader(model, threads, hardware))()


def opinions_in(
    texts: Sequence[str], models: OpinionModels, hardware: Hardware, choice: str = ALL
) -> Tables:
    """For a few texts that another verb has found. The reviews have their `language`."""

    def batch_of(rows: list[int], languages: list[str] | None) -> Batch:
        own, lengths = [texts[row] for row in rows], [[len(texts[row])] for row in rows]
        return Batch(rows, own, lengths, (Field("text"),), None, languages)

    tables = read_batch(models.english, batch_of(list(range(len(texts))), None), hardware)
    languages = chosen(tables["reviews"]["languages", "chances"], choice, of_one_file=False)
    reasons = pl.coalesce(languages.skipped.cast(pl.String), "skipped")
    tables["reviews"] = tables["reviews"].with_columns(skipped=reasons)
    if rows := languages.is_read_apart.arg_true().to_list():
        batch = batch_of(rows, languages.given(rows).to_list())
        for name, table in read_batch(models.multilingual, batch, hardware).items():
            in_english = tables[name].filter(~pl.col("row").is_in(rows))
            tables[name] = pl.concat([in_english, table]).sort("row", maintain_order=True)
    reviews = tables["reviews"].drop("languages", "chances")
    return tables | {
        "reviews": reviews.with_columns(language=languages.codes.cast(pl.String)),
        "sentences": tables["sentences"].drop("aside"),
    }
