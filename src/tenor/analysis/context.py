"""Note down all that findings need from a record's text, so that they never read it again."""

import numpy as np
import polars as pl

from tenor.languages.english.opinion_words import POINTING
from tenor.privacy import blanked
from tenor.stats.minhash import signatures

MIN_COPY_WORDS = 12
_BEFORE = 24
_IDEAL_QUOTE_LENGTH = 55


def in_context(
    texts: pl.DataFrame, sentences: pl.DataFrame, opinions: pl.DataFrame
) -> pl.DataFrame:
    """The opinions, with what terms are made from and what makes a good quote.

    `texts` has `row` and a `text` whose personal details are blanked, so that none is in a term.
    """
    return opinions.hstack(_words(texts, opinions)).hstack(_sentence_of(sentences, opinions))


def with_blanks(rows: pl.Series, texts: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"row": rows, "text": blanked(texts)})


def copy_signatures(texts: pl.DataFrame, sentences: pl.DataFrame) -> pl.Series:
    """Of the sentences that were read, since a shared disclaimer makes no review a copy."""
    text_of = dict(texts.iter_rows())
    read: dict[int, list[str]] = {row: [] for row in text_of}
    for row, start, end in sentences.select("row", "start", "end").iter_rows():
        read[row].append(text_of[row][start:end])
    return signatures(pl.Series(map(" ".join, read.values()), dtype=pl.String), MIN_COPY_WORDS)


def _words(texts: pl.DataFrame, opinions: pl.DataFrame) -> pl.DataFrame:
    # Python slices a string at once, where Polars counts the characters from its start each time.
    text_of = dict(texts.iter_rows())
    spans = opinions.select("row", "start", "end", "phrase_start", "phrase_end").iter_rows()
    cut = [
        (
            (text := text_of[row])[max(start - _BEFORE, 0) : start],
            text[start:end],
            last and text[first:last],
        )
        for row, start, end, first, last in spans
    ]
    words = pl.DataFrame(cut, dict.fromkeys(("before", "span", "said"), pl.String), orient="row")
    named, before = pl.col("aspect").is_not_null(), pl.col("before")
    private = (pl.col("span") != pl.col("aspect")) | (pl.col("said") != pl.col("phrase"))
    return words.hstack(opinions.select("aspect", "phrase")).select(
        subject=pl.when(named).then("span"),
        said="said",
        clause=pl.when(~named).then("span"),
        private=private.fill_null(False),
        pointed=before.str.contains(POINTING),
        capital=pl.when(named & before.str.contains("[a-z] $")).then(
            pl.col("span").str.contains(r"\b[A-Z]\w*$")
        ),
    )


def _sentence_of(sentences: pl.DataFrame, opinions: pl.DataFrame) -> pl.DataFrame:
    """Its span and score, and its `flaws` as a quote: long or short, crowded, or offensive."""
    starts, places = (each["row"] * 2**32 + each["start"] for each in (sentences, opinions))
    at = starts.search_sorted(places, "right") - 1
    crowding = pl.Series(np.bincount(at, minlength=len(sentences)))
    odd_length = ((pl.col("end") - pl.col("start")) / _IDEAL_QUOTE_LENGTH).log().abs()
    flaws = 0.3 * odd_length + 0.1 * pl.lit(crowding) + pl.col("offensive")
    return sentences.select(
        "offensive", first="start", last="end", sentence_score="score", flaws=flaws.cast(pl.Float32)
    )[at]
