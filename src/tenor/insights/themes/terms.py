"""Reduce each opinion to a term that says what it is about."""

from collections.abc import Collection

import polars as pl

from tenor.insights.themes.vocabulary import EMPTY_WORDS, GENERIC_TARGETS

# People write "this pedal" of what they bought, and "the knob" of its parts.
_POINTED_AT = r"(?i)\b(?:this|these) (?:\w+ )?$"
_POINTED_SHARE = 0.12
_MAX_WORDS = 6


def term_of(text: pl.Expr, dropping: Collection[str] = ()) -> pl.Expr:
    """The lower-case words of a text that carry its subject."""
    words = text.str.to_lowercase().str.replace_all(r"<[^>]*>|&#?\w+;", " ").str.extract_all(r"\w+")
    kept = words.list.filter(~pl.element().is_in([*EMPTY_WORDS, *dropping]))
    return kept.list.head(_MAX_WORDS).list.join(" ")


def _head(aspect: pl.Expr) -> pl.Expr:
    return aspect.str.to_lowercase().str.extract(r"(\w+?)s?\W*$")


def product_words(opinions: pl.DataFrame, items: pl.Series | None) -> list[str]:
    """The nouns that name the things under review, from opinions with the text `before` each."""
    nouns = (
        opinions.filter(pl.col("aspect").is_not_null())
        .group_by(noun=_head(pl.col("aspect")))
        .agg(count=pl.len(), pointed=pl.col("before").str.contains(_POINTED_AT).sum())
        .drop_nulls()
    )
    pointed = (pl.col("pointed") >= 2) & (pl.col("pointed") >= _POINTED_SHARE * pl.col("count"))
    if items is not None:
        # A product's name ends in what it is: "Brio Kettle".
        names = items.unique().to_frame("name").filter(pl.col("name").str.contains(" "))
        pointed |= pl.col("noun").is_in(names.select(_head(pl.col("name")))["name"].to_list())
    return nouns.filter(pointed).sort("count", "noun", descending=[True, False])["noun"].to_list()


def terms(opinions: pl.DataFrame, products: Collection[str]) -> pl.Series:
    """The aspect, unless that is only the product: then what is said of it, which may be ""."""
    generic = {*GENERIC_TARGETS, *products}
    generic |= {f"{word}s" for word in generic}
    pairs = opinions.select("aspect", said=pl.coalesce("phrase", "clause"))
    aspect = term_of(pl.col("aspect"))
    specific = ~_head(pl.col("aspect")).is_in(generic) & (aspect != "")
    term = pl.when(specific).then(aspect).otherwise(term_of(pl.col("said"), generic))
    return pairs.lazy().select(term=term.fill_null("")).collect(engine="streaming")["term"]
