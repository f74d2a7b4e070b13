"""Reduce each opinion to a term that says what it is about."""

from collections.abc import Collection

import polars as pl

from tenor.insights.themes.vocabulary import COMMON_THEMES, EMPTY_WORDS, GENERIC_TARGETS, WEAK_WORDS

# People write "this pedal" of what they bought, and "the knob" of its parts.
_POINTED_AT = r"(?i)\b(?:this|these) (?:\w+ )?$"
_POINTED_SHARE = 0.12
_MAX_WORDS = 6


def term_of(text: pl.Expr, dropping: Collection[str] = ()) -> pl.Expr:
    """The lower-case words of a text that carry its subject."""
    words = (
        text.str.to_lowercase()
        .str.replace_all(r"<[^>]*>|&#?\w+;", " ")
        .str.extract_all(r"\w*[^\W\d]\w*")
    )
    kept = words.list.filter(~pl.element().is_in([*EMPTY_WORDS, *dropping]))
    return kept.list.head(_MAX_WORDS).list.join(" ")


def _head(aspect: pl.Expr) -> pl.Expr:
    return aspect.str.to_lowercase().str.extract(r"(\w+?)s?\W*$")


def product_words(opinions: pl.DataFrame) -> list[str]:
    """The nouns that name the things under review.

    Each opinion comes with its `item` and the text `before` it.
    """
    noun, count = _head(pl.col("aspect")), pl.col("count")
    nouns = opinions.group_by(noun=noun).agg(
        count=pl.len(),
        pointed=pl.col("before").str.contains(_POINTED_AT).sum(),
        # A product's name ends in what it is: "Brio Kettle".
        named=(noun == _head(pl.col("item"))).sum(),
    )
    pointed = pl.col("pointed") >= (_POINTED_SHARE * count).clip(2)
    # "At this price" and "in this size" point at qualities.
    qualities = {term for listed in COMMON_THEMES.values() for term in listed.split("; ")}
    found = nouns.filter(
        pointed | (pl.col("named") > count / 2),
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
    found = opinions.lazy().select(
        aspect=pl.when(~_head(aspect).is_in(generic)).then(term_of(aspect)),
        phrase=term_of(phrase, generic),
        clause=term_of(clause, generic),
    )
    term = (
        pl.when(~is_weak(aspect))
        .then(aspect)
        .when((phrase == "") | ~is_weak(phrase))
        .then(phrase)
        .otherwise(clause)
    )
    specific = ~is_weak(aspect).fill_null(True)
    return found.select(term=term, specific=specific).collect(engine="streaming")


def is_weak(term: pl.Expr) -> pl.Expr:
    word = pl.element()
    weak = word.is_in(WEAK_WORDS) | word.str.contains(r"^.?$")
    return term.str.split(" ").list.eval(weak).list.all()
