"""Reduce each opinion to a term that says what it is about."""

from collections.abc import Collection

import polars as pl

from tenor.languages.english.opinion_words import (
    CAPITALISED_PARTS,
    COMMON_THEMES,
    EMPTY_WORDS,
    GENERIC_TARGETS,
    WEAK_WORDS,
)
from tenor.parts import Parts
from tenor.segmentation.cleaning import HANDLE

_POINTED_SHARE = 0.12
_MAX_WORDS = 6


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


def product_words(opinions: Parts) -> list[str]:
    """The nouns that name the things under review.

    Each opinion comes with its `item`, whether it was `pointed` at, and, inside a sentence,
    whether it has a `capital`.
    """
    noun, count = _head(pl.col("subject")), pl.col("count")
    # A product's name ends in what it is: "Brio Kettle".
    named = noun == _head(pl.col("item"))
    sums = pl.sum("pointed", "named", "capital")
    tallies = (
        part.filter(~pl.col("repeat"))
        .select("pointed", "capital", noun=noun, named=named)
        .group_by("noun")
        .agg(sums, count=pl.len(), inner=pl.count("capital"))
        for part in opinions.select("repeat", "pointed", "capital", "subject", "item")
    )
    nouns = pl.concat(tallies).drop_nulls("noun").group_by("noun").sum()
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

    def words(column: str, of: pl.Expr) -> list[pl.Series]:
        """The term of each value, and whether it is weak. Most values come many times."""
        distinct = opinions.select(pl.col(column).unique())
        found = distinct.select(column, term=of).with_columns(weak=is_weak(pl.col("term")))
        each = opinions.select(column).join(found, on=column, how="left", maintain_order="left")
        return [each["term"], each["weak"]]

    subject = pl.col("subject")
    aspect, weak_aspect = words(
        "subject", pl.when(~_head(subject).is_in(generic)).then(term_of(subject))
    )
    phrase, weak_phrase = words("said", term_of(pl.col("said"), generic))
    # Praise without a subject is just praise, but a complaint's may be in its clause.
    has_phrase = (((phrase == "") & (opinions["polarity"] == "positive")) | ~weak_phrase).fill_null(
        False
    )
    specific = ~weak_aspect.fill_null(True)
    clause = term_of(pl.when(~has_phrase).then("clause"), generic).fill_null("")
    term = pl.when(specific).then(aspect).when(has_phrase).then(phrase).otherwise(clause)
    return opinions.select(term=term, specific=specific)


def is_weak(term: pl.Expr) -> pl.Expr:
    word = pl.element()
    weak = word.is_in(WEAK_WORDS) | word.str.contains(r"^.?$")
    return term.str.split(" ").list.eval(weak).list.all()
