"""Reduce each opinion to a term that says what it is about."""

from collections.abc import Collection, Iterator

import polars as pl

from tenor.insights.themes.vocabulary import (
    CAPITALISED_PARTS,
    COMMON_THEMES,
    EMPTY_WORDS,
    GENERIC_TARGETS,
    WEAK_WORDS,
)
from tenor.segmentation.cleaning import HANDLE

# People write "this pedal" of what they bought, and "the knob" of its parts.
_POINTED_AT = r"(?i)\b(?:this|these) (?:\w+ )?$"
_POINTED_SHARE = 0.12
_MAX_WORDS = 6
_BLOCK = 50_000


def term_of(text: pl.Expr, dropping: Collection[str] = ()) -> pl.Expr:
    """The lower-case words of a text that carry its subject."""
    words = (
        text.str.to_lowercase()
        .str.replace_all(rf"<[^>]*>|&#?\w+;|{HANDLE}", " ")
        .str.extract_all(r"\w*[^\W\d]\w*")
    )
    kept = words.list.filter(~pl.element().is_in([*EMPTY_WORDS, *dropping]))
    return kept.list.head(_MAX_WORDS).list.join(" ")


def _head(aspect: pl.Expr) -> pl.Expr:
    return aspect.str.to_lowercase().str.extract(r"(\w+?)s?\W*$")


def in_context(opinions: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """What terms are made from: the opinions' words, and what stands around them in the review."""
    text, start = pl.col("text"), pl.col("start")
    before = text.str.slice((start - 24).clip(0), start.clip(0, 24))
    clause = text.str.slice(start, pl.col("end") - start)
    around = pl.concat(
        block.select("aspect", "start", "end")
        .hstack(
            reviews.select("text", "repeat", "item")[reviews["row"].search_sorted(block["row"])]
        )
        .select(
            "repeat",
            "item",
            pointed=before.str.contains(_POINTED_AT),
            capital=pl.when(before.str.contains("[a-z] $")).then(
                pl.col("aspect").str.contains(r"\b[A-Z]\w*$")
            ),
            # Lower-casing makes a copy, where a slice would keep the whole review in memory.
            clause=pl.when(pl.col("aspect").is_null()).then(clause.str.to_lowercase()),
        )
        for block in blocks(opinions)
    )
    return opinions.hstack(around.rechunk())


def blocks(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A review's text is copied for each of its opinions, which for all at once is gigabytes."""
    return (table.slice(first, _BLOCK) for first in range(0, max(len(table), 1), _BLOCK))


def product_words(opinions: pl.DataFrame) -> list[str]:
    """The nouns that name the things under review.

    Each opinion comes with its `item`, whether it was `pointed` at, and, inside a sentence,
    whether it has a `capital`.
    """
    noun, count = _head(pl.col("aspect")), pl.col("count")
    # A product's name ends in what it is: "Brio Kettle".
    named = noun == _head(pl.col("item"))
    nouns = (
        pl.concat(
            block.filter(~pl.col("repeat")).select("pointed", "capital", noun=noun, named=named)
            for block in blocks(opinions)
        )
        .drop_nulls("noun")
        .group_by("noun")
        .agg(pl.sum("pointed", "named", "capital"), count=pl.len(), inner=pl.count("capital"))
    )
    pointed = pl.col("pointed") >= (_POINTED_SHARE * count).clip(2)
    # A name that keeps its capital inside sentences, and comes up all the time, is the brand.
    brand = pl.col("capital") >= (0.6 * pl.col("inner")).clip(8)
    brand &= (count >= 0.01 * count.sum()) & ~pl.col("noun").is_in(CAPITALISED_PARTS)
    # "At this price" and "in this size" point at qualities.
    qualities = {term for listed in COMMON_THEMES.values() for term in listed}
    found = nouns.filter(
        pointed | brand | (pl.col("named") > count / 2),
        ~pl.col("noun").is_in(qualities | EMPTY_WORDS | WEAK_WORDS),
    )
    return found.sort("count", "noun", descending=[True, False])["noun"].to_list()


def terms(opinions: pl.DataFrame, products: Collection[str]) -> pl.DataFrame:
    """The `term`, and whether it is a `specific` aspect.

    Where the aspect is only the product, or missing, the term is what is said, which may be "".
    """
    generic = {*GENERIC_TARGETS, *products}
    generic |= {f"{word}s" for word in generic}
    aspect, phrase, clause = pl.col("aspect"), pl.col("phrase"), pl.col("clause")
    words = {
        "aspect": pl.when(~_head(aspect).is_in(generic)).then(term_of(aspect)),
        "phrase": term_of(phrase, generic),
        "clause": term_of(clause, generic).fill_null(""),
    }
    term = (
        pl.when(~is_weak(aspect))
        .then(aspect)
        # Praise without a subject is just praise, but a complaint's may be in its clause.
        .when(((phrase == "") & (pl.col("polarity") == "positive")) | ~is_weak(phrase))
        .then(phrase)
        .otherwise(clause)
    )
    specific = ~is_weak(aspect).fill_null(True)
    return pl.concat(
        block.select("polarity", **words).select(term=term, specific=specific)
        for block in blocks(opinions)
    ).rechunk()


def is_weak(term: pl.Expr) -> pl.Expr:
    word = pl.element()
    weak = word.is_in(WEAK_WORDS) | word.str.contains(r"^.?$")
    return term.str.split(" ").list.eval(weak).list.all()
