"""The batch function: records in; tables of reviews, sentences and opinions out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tenor.corpus import Corpus, Field
from tenor.execution.runner import Tables
from tenor.languages.english.grammar import BARE_ANSWER
from tenor.opinions import heads, reviews
from tenor.opinions.decoding import Opinion, Reading
from tenor.opinions.neighbours import start_reading
from tenor.opinions.reader import SentenceReader
from tenor.segmentation.fixed_text import FixedText
from tenor.segmentation.records import Column, Sentence, Split, split_record

# About five seconds of work on two cores, and enough sentences of each length to fill batches.
BATCH_CHARACTERS = 250_000
# A sentence this one-sided holds an opinion, even if the model marks no words for it.
_POLAR = 0.5
_CLEARLY_POLAR = 0.7

SENTENCES = pl.Schema(
    {"row": pl.Int64, "start": pl.Int32, "end": pl.Int32, "sentiment": pl.String}
    | {"score": pl.Float64, "weight": pl.Float64, "vote": pl.Float64}
    | dict.fromkeys(heads.FLAGS, pl.Boolean)
)
OPINIONS = pl.Schema(
    {
        "row": pl.Int64,
        "start": pl.Int32,
        "end": pl.Int32,
        "aspect": pl.String,
        "polarity": pl.String,
        "confidence": pl.Float32,
        "phrase": pl.String,
        "phrase_start": pl.Int32,
        "phrase_end": pl.Int32,
        "field": pl.String,
    }
)
_REVIEWS = pl.Schema(
    {"row": pl.Int64(), "skipped": pl.String()}
    | {"languages": pl.List(pl.String), "chances": pl.List(pl.Float32)}
)


@dataclass(frozen=True)
class Batch:
    rows: list[int]
    texts: list[str]
    field_lengths: list[list[int]]
    fields: tuple[Field, ...]
    fixed: FixedText | None = None
    languages: list[str] | None = None
    """For the multilingual model. Without them, only records found to be in English are read."""


def cut_batch(corpus: Corpus, first: int, last: int, fixed: FixedText | None = None) -> Batch:
    table, lengths = corpus.table[first:last], corpus.field_lengths[first:last]
    return Batch(
        table["row"].to_list(), table["text"].to_list(), lengths.tolist(), corpus.fields, fixed
    )


def split_batch(batch: Batch) -> list[Split]:
    fixed = batch.fixed or {}
    columns = [Column(each.stance is not None, fixed.get(each.name, ())) for each in batch.fields]
    languages: Sequence[str | None] = batch.languages or [None] * len(batch.rows)
    return [
        split_record(text, lengths, columns, language)
        for text, lengths, language in zip(batch.texts, batch.field_lengths, languages, strict=True)
    ]


def start_batch(batch: Batch, records: list[Split], reader: SentenceReader) -> Callable[[], Tables]:
    """Hand the batch's sentences to the model. The function returned waits for the tables."""
    readings = start_reading([each.sentences for each in records], reader)

    def finish() -> Tables:
        sentence_rows: list[tuple[Any, ...]] = []
        opinion_rows: list[tuple[Any, ...]] = []
        for row, text, record in zip(batch.rows, batch.texts, records, strict=True):
            for sentence, alone in zip(record.sentences, readings(record.sentences), strict=True):
                field = batch.fields[sentence.field]
                reading = _in_column(alone, sentence, field)
                sentence_rows.append(_sentence_row(row, sentence, reading))
                opinion_rows += _opinion_rows(row, text, sentence, reading, field)
        sentences = pl.DataFrame(sentence_rows, SENTENCES, orient="row")
        opinions = pl.DataFrame(opinion_rows, OPINIONS, orient="row")
        about = [
            (row, skipped, [each.code for each in guesses], [each.chance for each in guesses])
            for row, (_, skipped, guesses) in zip(batch.rows, records, strict=True)
        ]
        accounts = pl.DataFrame(about, _REVIEWS, orient="row")
        scores = reviews.combine(sentences, opinions, reader.model.heads["review.position"])
        return {
            "reviews": accounts.join(scores, on="row", how="left", maintain_order="left"),
            "sentences": sentences.drop("weight", "vote").cast({"score": pl.Float32}),
            "opinions": opinions,
        }

    return finish


def _in_column(reading: Reading, sentence: Sentence, field: Field) -> Reading:
    """Apply what the column says ("Disliked: the pillows"), and cover unmarked opinions."""
    if field.stance:
        side = heads.POLARITIES.index(field.stance)
        lean = side - heads.NEUTRAL
        # Only words that clearly say otherwise outweigh the question that they answer.
        if reading.score * lean > -_CLEARLY_POLAR:
            one_sided = len({each.polarity for each in reading.opinions} - {heads.NEUTRAL}) < 2
            opinions = [
                each._replace(polarity=side)
                if one_sided or each.polarity == heads.NEUTRAL
                else each
                for each in reading.opinions
            ]
            bare = BARE_ANSWER.fullmatch(sentence.text)
            if bare and not opinions and reading.sentiment == heads.NEUTRAL:
                opinions = [Opinion(bare.span(1), True, side, _CLEARLY_POLAR, None)]
            score = lean * max(reading.score * lean, _CLEARLY_POLAR)
            reading = reading._replace(sentiment=side, score=score, opinions=opinions)
    marked = any(each.polarity != heads.NEUTRAL for each in reading.opinions)
    if not marked and abs(reading.score) >= _POLAR:
        whole = Opinion((0, len(sentence.text)), False, reading.sentiment, abs(reading.score), None)
        reading = reading._replace(opinions=[whole, *reading.opinions])
    return reading


def _sentence_row(row: int, sentence: Sentence, reading: Reading) -> tuple[Any, ...]:
    span, sentiment = sentence.locate(0, len(sentence.text)), heads.POLARITIES[reading.sentiment]
    return row, *span, sentiment, reading.score, *reading.review_terms, *reading.flags


def _opinion_rows(
    row: int, text: str, sentence: Sentence, reading: Reading, field: Field
) -> Iterator[tuple[Any, ...]]:
    for opinion in reading.opinions:
        start, end = sentence.locate(*opinion.span)
        phrase: tuple[Any, ...] = None, None, None
        if opinion.phrase:
            first, last = sentence.locate(*opinion.phrase)
            phrase = text[first:last], first, last
        aspect = text[start:end] if opinion.named else None
        polarity = heads.POLARITIES[opinion.polarity]
        yield row, start, end, aspect, polarity, opinion.confidence, *phrase, field.name
