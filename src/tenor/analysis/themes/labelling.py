"""Give each opinion a theme, from themes that are found or that the user supplies."""

from dataclasses import replace

import numpy as np
import polars as pl

from tenor.analysis.themes import grouping
from tenor.analysis.themes.grouping import Embed, Themes
from tenor.analysis.themes.terms import is_weak, product_words, term_of, terms
from tenor.parts import Parts, PartsWriter, one_ahead

# For opinions on the whole that fit no other theme ("great product"). Its terms name the product.
OVERALL = "overall"
# Complaints are rarer than praise, and more worth a theme.
_COMPLAINT_WEIGHT = 3


def label_opinions(opinions: Parts, embed: Embed, given: Themes | None) -> tuple[Parts, Themes]:
    """The opinions with `term` and `theme`, and the themes used. Repeated rows have no say."""
    products = _products(opinions, given or {})
    tallies, reviews, writer = [], 0, PartsWriter()
    for part in one_ahead(with_terms(each, products) for each in opinions):
        writer.add(part.drop("repeat", "item"))
        tallies.append(_tally(part))
        reviews += part["row"].filter(~part["repeat"]).n_unique()
    counts = (
        pl.concat(tallies)
        .group_by("term")
        .agg(pl.any("specific"), pl.sum("reviews", "complaining"))
        .filter(~is_weak(pl.col("term")))
        .with_columns(weight=pl.col("reviews") + (_COMPLAINT_WEIGHT - 1) * pl.col("complaining"))
        .sort("weight", "term", descending=[True, False])
    )
    if given is None:
        least = int(np.clip(reviews // 80, 2, 8))
        # A long term that only one person used would blur a theme, not define it.
        defining = (pl.col("reviews") > 1) | (pl.col("term").str.count_matches(" ") < 2)
        themes = grouping.discover(counts.filter(defining), embed, least)
    else:
        themes = given
    themes = {name: _as_terms(listed) for name, listed in themes.items() if name != OVERALL}
    names = grouping.assign(counts["term"].to_list(), counts["specific"].to_list(), themes, embed)
    lookup = counts.select("term", theme=pl.Series(names, dtype=pl.String))
    theme = pl.col("theme").fill_null(pl.when(~pl.col("specific")).then(pl.lit(OVERALL)))
    lookup = lookup.drop_nulls()
    termed, as_number = writer.finish(), pl.Enum([*themes, OVERALL])
    found = (
        part.join(lookup, on="term", how="left", maintain_order="left").select(
            theme.cast(as_number)
        )
        for part in termed.select("term", "specific")
    )
    # The themes stay in memory as numbers, which spares writing every opinion once more.
    frames = [
        pl.concat([frame, own.lazy().cast(pl.String)], how="horizontal")
        for frame, own in zip(termed.frames, found, strict=True)
    ]
    labelled = replace(termed, frames=frames)
    return labelled, themes | {OVERALL: products}


def with_terms(opinions: pl.DataFrame, products: list[str]) -> pl.DataFrame:
    """With `term` and `specific`, in place of what they are made from."""
    return opinions.hstack(terms(opinions, products)).drop(
        "subject", "said", "clause", "pointed", "capital"
    )


def _tally(opinions: pl.DataFrame) -> pl.DataFrame:
    counted = ~pl.col("repeat")
    complaint = counted & (pl.col("polarity") == "negative")
    return (
        opinions.group_by("term", "row")
        .agg(pl.any("specific"), reviews=counted.any(), complaining=complaint.any())
        .group_by("term")
        .agg(pl.any("specific"), pl.sum("reviews", "complaining"))
    )


def _products(opinions: Parts, given: Themes) -> list[str]:
    """The nouns that name the product, less any that the user has made a theme of."""
    words = given[OVERALL] if OVERALL in given else product_words(opinions)
    listed = (term for name, each in given.items() if name != OVERALL for term in each)
    claimed = {term.lower().removesuffix("s") for term in listed}
    return [word.lower() for word in words if word.lower() not in claimed]


def _as_terms(listed: list[str]) -> list[str]:
    found = pl.select(term_of(pl.lit(pl.Series(listed, dtype=pl.String)))).to_series()
    pairs = zip(found, listed, strict=True)
    return list(dict.fromkeys(term or typed.lower() for term, typed in pairs))
