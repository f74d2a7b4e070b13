"""From a corpus's opinions to its findings: tables, and a summary with the evidence."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from tenor.insights import comparison, evidence
from tenor.insights.anonymous import without_details
from tenor.insights.change import study_change
from tenor.insights.impact import theme_table
from tenor.insights.mentions import Mentions
from tenor.insights.periods import collection_doubt
from tenor.insights.quotes import Quoter
from tenor.insights.suspects import find_suspects, with_own_words
from tenor.insights.themes.grouping import Embed, Themes
from tenor.insights.themes.labelling import label_opinions
from tenor.insights.themes.terms import in_context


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
    reviews, opinions = without_details(reviews, opinions)
    opinions, themes = label_opinions(in_context(opinions, reviews), embed, themes)
    opinion_themes = opinions["theme"]
    # Without a theme, a repeated row's opinions count nowhere, and the table need not be copied.
    opinions = opinions.with_columns(pl.when(~pl.col("repeat")).then("theme"))
    reviews = reviews.filter(~pl.col("repeat")).with_columns(length=pl.col("text").str.len_bytes())
    notable = sentences.filter(pl.any_horizontal("request", "harm"))
    notable = notable.filter(pl.col("row").is_in(reviews["row"].implode()))
    mentions, quoter = (
        Mentions.count(reviews, opinions, list(themes)),
        Quoter(reviews, sentences, opinions),
    )

    table = theme_table(mentions)
    compared, groups = _compare(mentions, table, opinions, quoter)
    described = evidence.describe_themes(table, opinions, compared, quoter)
    doubt = collection_doubt(reviews["date"].drop_nulls())
    suspects = find_suspects(with_own_words(reviews, sentences), scale, trust_dates=not doubt)
    change, trends = study_change(mentions, table, opinions, quoter)
    summary = {
        **evidence.headline(reviews, table),
        "themes": described,
        **change,
        "comparison": groups,
        "requests": evidence.flagged(notable.filter("request"), quoter, embed),
        "harms": evidence.flagged(notable.filter("harm"), quoter, embed),
        "suspects": evidence.describe_suspects(suspects, mentions, sentences, quoter),
    }
    optional = {"trends": trends, "comparison": compared}
    tables = {"themes": evidence.with_summaries(table, described), "suspects": suspects}
    tables |= {name: each for name, each in optional.items() if each is not None}
    return Findings(opinion_themes, themes, tables, summary)


def _compare(
    mentions: Mentions, themes: pl.DataFrame, opinions: pl.DataFrame, quoter: Quoter
) -> tuple[pl.DataFrame | None, dict[str, Any] | None]:
    if "tags" not in mentions.reviews.columns or not mentions.reviews["read"].any():
        return None, None
    read = mentions.where(pl.col("read"))
    members = comparison.membership(read.reviews)
    compared = comparison.compare(read, members)
    return compared, evidence.describe_groups(compared, themes, opinions, members, quoter)
