"""Put findings into the summary, each with the quotes that back it."""

from typing import Any

import polars as pl

from tenor.insights.comparison import POOLED
from tenor.insights.impact import theme_table
from tenor.insights.mentions import Mentions
from tenor.insights.quotes import Quoter, plain
from tenor.insights.suspects import REASONS
from tenor.insights.themes.grouping import Embed
from tenor.insights.themes.labelling import OVERALL
from tenor.insights.themes.terms import is_weak, term_of

# How much of the comparison the summary quotes, and the report shows.
SHOWN_GROUPS, SHOWN_THEMES = 12, 8
_SUSPECT_EXCERPT = 300
_SIDES = "negative", "positive"
_PLAIN_WORDS = r"^[\w '’-]{3,40}$"


def headline(reviews: pl.DataFrame, themes: pl.DataFrame) -> dict[str, Any]:
    """Every figure but `with_skipped` is of the reviews that were read, if any were."""
    counts = dict(reviews["sentiment"].value_counts().iter_rows())
    all_ratings = reviews["rating"].drop_nulls()
    ratings = (
        reviews.filter("read")["rating"].drop_nulls() if reviews["read"].any() else all_ratings
    )
    with_skipped = {"rating": all_ratings.mean(), "rated": len(all_ratings)}
    return {
        "rating": ratings.mean(),
        "rated": len(ratings),
        "with_skipped": with_skipped if len(all_ratings) > len(ratings) else None,
        "sentiment": {s: counts.get(s, 0) for s in ("positive", "mixed", "neutral", "negative")},
        "fix_first": themes.filter(pl.col("negative") > 0)["theme"].head(3).to_list(),
    }


def describe_themes(
    table: pl.DataFrame, opinions: pl.DataFrame, compared: pl.DataFrame | None, quoter: Quoter
) -> list[dict[str, Any]]:
    """Each row of the table with its evidence, and last the overall verdicts."""
    by = ["theme", "polarity"]
    candidates = quoter.candidates(opinions, by)
    quotes, wordings = quoter.typical(candidates, by, 6), _wordings(candidates)
    verdicts = opinions.select("row", *by).filter(theme=OVERALL)
    overall: dict[str, Any] = dict.fromkeys(table.columns)
    overall |= {"theme": OVERALL, "reviews": verdicts["row"].n_unique()}
    overall |= {side: verdicts.filter(polarity=side)["row"].n_unique() for side in _SIDES}
    return [
        theme
        | {"wordings": {side: wordings.get((theme["theme"], side), []) for side in _SIDES}}
        | {"quotes": {side: quotes.get((theme["theme"], side), []) for side in _SIDES}}
        | {"worst_in": _worst_in(compared, theme["theme"])}
        for theme in [*table.to_dicts(), overall]
    ]


def _wordings(opinions: pl.DataFrame) -> dict[tuple[str, str], list[str]]:
    """The commonest ways of putting it. Beside "room", "too small" tells more than "rooms"."""
    is_name = pl.col("term").str.strip_suffix("s") == pl.col("theme").str.strip_suffix("s")
    wording = pl.when(pl.col("specific") & ~is_name).then("aspect").otherwise("phrase")
    counts = (
        opinions.filter(~pl.col("offensive"))
        .group_by("theme", "polarity", wording=wording.str.to_lowercase())
        .agg(reviews=pl.col("row").n_unique())
        .filter(pl.col("wording") != pl.col("theme"), pl.col("wording").str.contains(_PLAIN_WORDS))
        .filter(~is_weak(term_of(pl.col("wording"))))
        .sort("reviews", "wording", descending=[True, False])
    )
    top = counts.group_by("theme", "polarity").agg(pl.col("wording").head(5))
    return {(theme, side): wordings for theme, side, wordings in top.iter_rows()}


def _worst_in(compared: pl.DataFrame | None, theme: str) -> list[dict[str, Any]]:
    if compared is None:
        return []
    groups = compared.filter("complaint_stands_out", pl.col("group") != POOLED, theme=theme)
    worst = groups.sort("complaint_rate_low", descending=True, maintain_order=True).head(2)
    return worst.select("group", "complaint_rate").to_dicts()


def with_summaries(table: pl.DataFrame, described: list[dict[str, Any]]) -> pl.DataFrame:
    def summary(theme: dict[str, Any]) -> str:
        larger, smaller = sorted(_SIDES, key=lambda side: -theme[side])
        quotes = theme["quotes"][larger][:2] + theme["quotes"][smaller][:1]
        return " ".join(f"“{plain(quote)}”" for quote in quotes if not quote["offensive"])

    rows = [[*(theme[column] for column in table.columns), summary(theme)] for theme in described]
    return pl.DataFrame(rows, {**table.schema, "summary": pl.String}, orient="row")


def flagged(sentences: pl.DataFrame, quoter: Quoter, embed: Embed) -> dict[str, Any]:
    return {"reviews": sentences["row"].n_unique(), "groups": quoter.alike(sentences, embed, 12)}


def describe_suspects(
    suspects: pl.DataFrame,
    mentions: Mentions,
    sentences: pl.DataFrame,
    quoter: Quoter,
) -> dict[str, Any]:
    reasons = []
    for reason, meaning in REASONS.items():
        if len(rows := suspects.filter(pl.col("reason") == reason)):
            spans = _excerpts(rows.head(8), sentences)
            quotes = [
                quote | {"copy_of": source}
                for quote, source in zip(quoter.quotes(spans), spans["copy_of"], strict=True)
            ]
            reasons.append(
                {"reason": reason, "meaning": meaning, "reviews": len(rows), "quotes": quotes}
            )
    others = mentions.where(~pl.col("row").is_in(suspects["row"].implode()))
    return {
        "reviews": suspects["row"].n_unique(),
        "reasons": reasons,
        "without": headline(others.reviews, theme_table(others)),
    }


def _excerpts(reviews: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """The start of what was read of each, which leaves out a signature and the name in it."""
    first = pl.min("start")
    read = (
        sentences.filter(pl.col("row").is_in(reviews["row"].implode()))
        .group_by("row")
        .agg(
            pl.any("offensive"),
            first=first,
            last=pl.min_horizontal(pl.max("end"), first + _SUSPECT_EXCERPT),
        )
    )
    return reviews.join(read, on="row", how="left", maintain_order="left").with_columns(
        pl.col("first", "last").fill_null(0), pl.col("offensive").fill_null(False)
    )


def describe_groups(
    compared: pl.DataFrame,
    themes: pl.DataFrame,
    opinions: pl.DataFrame,
    members: pl.DataFrame,
    quoter: Quoter,
) -> dict[str, Any] | None:
    groups = compared["group"].unique(maintain_order=True)
    if len(groups) < 2:
        return None
    shown = pl.col("group").is_in(groups.head(SHOWN_GROUPS).implode())
    names = themes.filter(pl.col("negative") > 0)["theme"].head(SHOWN_THEMES)
    shown &= pl.col("theme").is_in(names.implode())
    said = opinions.filter(pl.col("theme").is_in(names.implode()), polarity="negative")
    said = said.join(members, on="row", maintain_order="left")
    by = ["group", "theme"]
    quotes = quoter.typical(quoter.candidates(said.filter(shown), by), by, 2)
    cells = compared.filter(shown).to_dicts()
    return {
        "groups": len(groups),
        "themes": names.to_list(),
        "cells": [
            cell | {"quotes": quotes.get((cell["group"], cell["theme"]), [])} for cell in cells
        ],
    }
