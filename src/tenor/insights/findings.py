"""From a corpus's opinions to its findings: tables, and a summary with the evidence."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from tenor.insights import comparison, evidence
from tenor.insights.change import study_change
from tenor.insights.impact import theme_table
from tenor.insights.mentions import Mentions
from tenor.insights.periods import collection_doubt
from tenor.insights.quotes import Quoter, with_sentences
from tenor.insights.suspects import find_suspects
from tenor.insights.themes.grouping import Embed, Themes
from tenor.insights.themes.labelling import label_opinions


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

    table, compared, groups = theme_table(mentions, opinions), None, None
    if "tags" in reviews.columns and reviews["read"].any():
        read = mentions.where(pl.col("read"))
        members = comparison.membership(read.reviews)
        compared = comparison.compare(read, members)
        groups = evidence.describe_groups(compared, table, opinions, members, quoter)
    described = evidence.describe_themes(table, opinions, compared, quoter)
    doubt = collection_doubt(reviews["date"].drop_nulls())
    suspects = find_suspects(reviews, scale, trust_dates=not doubt)
    change, trends = study_change(mentions, table, opinions, quoter)
    summary = {
        **evidence.headline(reviews, table),
        "themes": described,
        **change,
        "comparison": groups,
        "requests": evidence.flagged(sentences.filter("request"), quoter, embed),
        "harms": evidence.flagged(sentences.filter("harm"), quoter, embed),
        "suspects": evidence.describe_suspects(suspects, mentions, sentences, opinions, quoter),
    }
    optional = {"trends": trends, "comparison": compared}
    tables = {"themes": evidence.with_summaries(table, described), "suspects": suspects}
    tables |= {name: each for name, each in optional.items() if each is not None}
    return Findings(opinion_themes, themes, tables, summary)


def _in_context(opinions: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    owners = reviews.select("text", "repeat", "item")[reviews["row"].search_sorted(opinions["row"])]
    text, start = pl.col("text"), pl.col("start")
    return opinions.hstack(owners).with_columns(
        clause=text.str.slice(start, pl.col("end") - start),
        before=text.str.slice((start - 24).clip(0), start.clip(0, 24)),
    ).drop("text")  # fmt: skip
