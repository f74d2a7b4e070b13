"""From a corpus's opinions to its findings: tables, and a summary with the evidence."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from tenor.insights import comparison
from tenor.insights.change import study_change
from tenor.insights.impact import theme_table
from tenor.insights.mentions import Mentions
from tenor.insights.periods import collection_doubt
from tenor.insights.quotes import Quoter, plain, with_sentences
from tenor.insights.suspects import REASONS, find_suspects
from tenor.insights.themes.grouping import Embed, Themes
from tenor.insights.themes.labelling import OVERALL, label_opinions
from tenor.insights.themes.terms import is_weak

# How much of the comparison the summary quotes, and the report shows.
SHOWN_GROUPS, SHOWN_THEMES = 12, 8
_SUSPECT_EXCERPT = 300


@dataclass(frozen=True)
class Findings:
    opinion_themes: pl.Series
    themes: Themes
    tables: dict[str, pl.DataFrame]
    summary: dict[str, Any]


def find(
    reviews: pl.DataFrame,
    sentences: pl.DataFrame,
    opinions: pl.DataFrame,
    *,
    embed: Embed,
    themes: Themes | None = None,
    scale: tuple[float, float] | None = None,
) -> Findings:
    """`reviews` has `row, text, read, repeat, sentiment, score`, then `rating, date, item, user`
    and `segment`, which are null where unknown, and `tags` if groups are to be compared."""
    opinions, themes = label_opinions(_in_context(opinions, reviews), embed, themes)
    opinion_themes = opinions["theme"]
    opinions = with_sentences(
        opinions.filter(~pl.col("repeat")).drop("before", "clause", "item"), sentences
    )
    reviews = reviews.filter(~pl.col("repeat")).with_columns(length=pl.col("text").str.len_bytes())
    sentences = sentences.join(reviews, on="row", how="semi", maintain_order="left")
    mentions, quoter = Mentions.count(reviews, opinions, list(themes)), Quoter(reviews)

    table = theme_table(mentions, opinions)
    described = _describe_themes(table, opinions, quoter)
    dates = reviews["date"].drop_nulls()
    suspects = find_suspects(reviews, scale, trust_dates=not collection_doubt(dates))
    change, trends = study_change(mentions, table, opinions, quoter)
    tables = {"themes": _with_summaries(table, described), "suspects": suspects}
    summary = {
        **_headline(reviews, table),
        "themes": described,
        **change,
        "comparison": None,
        "requests": _flagged(sentences.filter("request"), quoter, embed),
        "harms": _flagged(sentences.filter("harm"), quoter, embed),
        "suspects": _describe_suspects(suspects, mentions, opinions, quoter),
    }
    if trends is not None:
        tables["trends"] = trends
    if "tags" in reviews.columns and reviews["read"].any():
        read = mentions.where(pl.col("read"))
        members = comparison.membership(read.reviews)
        tables["comparison"] = comparison.compare(read, members)
        said = opinions.join(members.select("row", "group"), on="row", maintain_order="left")
        summary["comparison"] = _describe_groups(tables["comparison"], table, said, quoter)
    return Findings(opinion_themes, themes, tables, summary)


def _in_context(opinions: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    owners = reviews.select("text", "repeat", "item")[reviews["row"].search_sorted(opinions["row"])]
    text, start = pl.col("text"), pl.col("start")
    return opinions.hstack(owners).with_columns(
        clause=text.str.slice(start, pl.col("end") - start),
        before=text.str.slice((start - 24).clip(0), start.clip(0, 24)),
    ).drop("text")  # fmt: skip


def _headline(reviews: pl.DataFrame, themes: pl.DataFrame) -> dict[str, Any]:
    counts = dict(reviews["sentiment"].value_counts().iter_rows())
    return {
        "rating": reviews["rating"].mean(),
        "sentiment": {s: counts.get(s, 0) for s in ("positive", "mixed", "neutral", "negative")},
        "fix_first": themes.filter(pl.col("negative") > 0)["theme"].head(3).to_list(),
    }


def _describe_themes(
    table: pl.DataFrame, opinions: pl.DataFrame, quoter: Quoter
) -> list[dict[str, Any]]:
    sided = opinions.filter(pl.col("polarity") != "neutral", pl.col("theme").is_not_null())
    quotes = quoter.typical(sided, ["theme", "polarity"], 6)
    # Beside "room", "small" tells more than "rooms" does.
    is_name = pl.col("term").str.strip_suffix("s") == pl.col("theme").str.strip_suffix("s")
    detail = pl.when(is_name).then("said").otherwise("term").alias("term")
    counts = sided.group_by("theme", "polarity", detail).agg(reviews=pl.col("row").n_unique())
    counts = counts.filter(~is_weak(pl.col("term")), pl.col("term") != pl.col("theme"))
    words = counts.sort("reviews", "term", descending=[True, False]).group_by("theme", "polarity")
    terms = {
        (theme, side): top for theme, side, top in words.agg(pl.col("term").head(5)).iter_rows()
    }
    verdicts = opinions.filter(pl.col("theme") == OVERALL)
    overall = dict.fromkeys(table.columns) | {
        "theme": OVERALL,
        "reviews": verdicts["row"].n_unique(),
    }
    sides = "negative", "positive"
    overall |= {s: verdicts.filter(pl.col("polarity") == s)["row"].n_unique() for s in sides}
    return [
        theme
        | {"terms": {side: terms.get((theme["theme"], side), []) for side in sides}}
        | {"quotes": {side: quotes.get((theme["theme"], side), []) for side in sides}}
        for theme in [*table.to_dicts(), overall]
    ]


def _with_summaries(table: pl.DataFrame, described: list[dict[str, Any]]) -> pl.DataFrame:
    def summary(theme: dict[str, Any]) -> str:
        larger, smaller = sorted(("negative", "positive"), key=lambda side: -theme[side])
        quotes = theme["quotes"][larger][:2] + theme["quotes"][smaller][:1]
        return " ".join(f"“{plain(quote)}”" for quote in quotes if not quote["offensive"])

    rows = [[*(theme[column] for column in table.columns), summary(theme)] for theme in described]
    return pl.DataFrame(rows, {**table.schema, "summary": pl.String}, orient="row")


def _flagged(sentences: pl.DataFrame, quoter: Quoter, embed: Embed) -> dict[str, Any]:
    return {"reviews": sentences["row"].n_unique(), "groups": quoter.alike(sentences, embed, 12)}


def _describe_suspects(
    suspects: pl.DataFrame, mentions: Mentions, opinions: pl.DataFrame, quoter: Quoter
) -> dict[str, Any]:
    reasons = []
    for reason, meaning in REASONS.items():
        if len(rows := suspects.filter(pl.col("reason") == reason)):
            spans = rows.head(8).with_columns(first=0, last=_SUSPECT_EXCERPT, offensive=False)
            rude = opinions.filter("offensive")["row"]
            spans = spans.with_columns(offensive=pl.col("row").is_in(rude.implode()))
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
        "without": _headline(others.reviews, theme_table(others, opinions)),
    }


def _describe_groups(
    compared: pl.DataFrame, themes: pl.DataFrame, opinions: pl.DataFrame, quoter: Quoter
) -> dict[str, Any] | None:
    groups = compared["group"].unique(maintain_order=True)
    if len(groups) < 2:
        return None
    shown = pl.col("group").is_in(groups.head(SHOWN_GROUPS).implode())
    names = themes.filter(pl.col("negative") > 0)["theme"].head(SHOWN_THEMES)
    shown &= pl.col("theme").is_in(names.implode())
    said = opinions.filter(shown, pl.col("polarity") == "negative")
    quotes = quoter.typical(said, ["group", "theme"], 2)
    cells = compared.filter(shown).to_dicts()
    return {
        "groups": len(groups),
        "themes": names.to_list(),
        "cells": [
            cell | {"quotes": quotes.get((cell["group"], cell["theme"]), [])} for cell in cells
        ],
    }
