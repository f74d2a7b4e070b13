"""Put findings into the summary, each with the quotes that back it."""

from typing import Any, cast

import polars as pl

from tenor.analysis.findings.comparison import POOLED
from tenor.analysis.findings.impact import theme_table
from tenor.analysis.findings.mentions import Mentions
from tenor.analysis.findings.quotes import Quoter, plain
from tenor.analysis.findings.suspects import REASONS
from tenor.analysis.queries import Queries, run
from tenor.analysis.summary import (
    SENTIMENTS,
    Cell,
    Comparison,
    Flagged,
    Headline,
    MeanRating,
    Reason,
    Suspects,
    Theme,
    WorstGroup,
)
from tenor.analysis.themes.grouping import Embed
from tenor.analysis.themes.labelling import OVERALL
from tenor.analysis.themes.terms import is_weak, term_of

# How much of the comparison the summary quotes, and the report shows.
SHOWN_GROUPS, SHOWN_THEMES = 12, 8
_SUSPECTS_SHOWN, _SUSPECT_EXCERPT = 8, 300
_SIDES = "negative", "positive"
_PLAIN_WORDS = r"^[\w '’-]{3,40}$"


def headline(reviews: pl.DataFrame, themes: pl.DataFrame) -> Headline:
    """Every figure but `with_skipped` is of the reviews that were read, if any were."""
    counts = dict(reviews["sentiment"].value_counts().iter_rows())
    read = reviews["rating"].filter(reviews["read"]) if reviews["read"].any() else reviews["rating"]
    own, every = (
        MeanRating(rating=cast(float | None, each.mean()), rated=each.count())
        for each in (read, reviews["rating"])
    )
    return Headline(
        rating=own["rating"],
        rated=own["rated"],
        with_skipped=every if every["rated"] > own["rated"] else None,
        sentiment={sentiment: counts.get(sentiment, 0) for sentiment in SENTIMENTS},
        fix_first=themes.filter(pl.col("negative") > 0)["theme"].head(3).to_list(),
    )


def describe_themes(
    table: pl.DataFrame, opinions: pl.DataFrame, compared: pl.DataFrame | None, quoter: Quoter
) -> list[Theme]:
    """Each row of the table with its evidence, and last the overall verdicts."""
    by = ["theme", "polarity"]
    candidates = quoter.candidates(opinions.filter(pl.col("polarity").is_in(_SIDES)), by)
    quotes, wordings = quoter.typical(candidates, by, 6), _wordings(candidates)
    verdicts = opinions.filter(theme=OVERALL)
    overall: dict[str, Any] = dict.fromkeys(table.columns)
    overall |= {"theme": OVERALL, "reviews": verdicts["row"].n_unique()}
    overall |= {side: verdicts.filter(polarity=side)["row"].n_unique() for side in _SIDES}
    themes = cast(list[Theme], [*table.to_dicts(), overall])
    for theme in themes:
        theme["wordings"] = {side: wordings.get((theme["theme"], side), []) for side in _SIDES}
        theme["quotes"] = {side: quotes.get((theme["theme"], side), []) for side in _SIDES}
        theme["worst_in"] = _worst_in(compared, theme["theme"])
    return themes


def _wordings(opinions: pl.DataFrame) -> dict[tuple[str, str], list[str]]:
    """The commonest ways of putting it. Beside "room", "too small" tells more than "rooms"."""
    is_name = pl.col("term").str.strip_suffix("s") == pl.col("theme").str.strip_suffix("s")
    wording = pl.when(pl.col("specific") & ~is_name).then("aspect").otherwise("phrase")
    counts = (
        opinions.filter(~pl.col("offensive"), ~pl.col("private"))
        .group_by("theme", "polarity", wording=wording.str.to_lowercase())
        .agg(reviews=pl.col("row").n_unique())
        .filter(pl.col("wording") != pl.col("theme"), pl.col("wording").str.contains(_PLAIN_WORDS))
        .filter(~is_weak(term_of(pl.col("wording"))))
        .sort("reviews", "wording", descending=[True, False])
    )
    top = counts.group_by("theme", "polarity").agg(pl.col("wording").head(5))
    return {(theme, side): wordings for theme, side, wordings in top.iter_rows()}


def _worst_in(compared: pl.DataFrame | None, theme: str) -> list[WorstGroup]:
    if compared is None:
        return []
    groups = compared.filter("complaint_stands_out", pl.col("group") != POOLED, theme=theme)
    worst = groups.sort("complaint_rate_low", descending=True, maintain_order=True).head(2)
    return cast(list[WorstGroup], worst.select("group", "complaint_rate").to_dicts())


def with_summaries(table: pl.DataFrame, described: list[Theme]) -> pl.DataFrame:
    def summary(theme: Theme) -> str:
        larger, smaller = _SIDES if theme["negative"] >= theme["positive"] else _SIDES[::-1]
        quotes = theme["quotes"][larger][:2] + theme["quotes"][smaller][:1]
        return " ".join(f"“{plain(quote)}”" for quote in quotes if not quote["offensive"])

    rows = [[*map(theme.get, table.columns), summary(theme)] for theme in described]
    return pl.DataFrame(rows, {**table.schema, "summary": pl.String}, orient="row")


def flagged(sentences: pl.LazyFrame, queries: Queries, embed: Embed) -> Flagged:
    """Requests or harms, grouped by likeness."""
    found = run(sentences.select("row", "start", "end", "offensive"))
    counted = run(
        queries.reviews().select("row").filter(pl.col("row").is_in(found["row"].implode()))
    )
    found = found.filter(pl.col("row").is_in(counted["row"].implode()))
    return Flagged(reviews=len(counted), groups=Quoter(queries).alike(found, embed, 12))


def describe_suspects(
    suspects: pl.DataFrame, mentions: Mentions, sentences: pl.LazyFrame, quoter: Quoter
) -> Suspects:
    shown = suspects.filter(pl.int_range(pl.len()).over("reason") < _SUSPECTS_SHOWN)
    quotes = quoter.quotes(_excerpts(shown, sentences))
    for quote, source in zip(quotes, shown["copy_of"], strict=True):
        quote["copy_of"] = source
    counts = dict(suspects["reason"].value_counts().iter_rows())
    others = mentions.where(~pl.col("suspect"))
    return Suspects(
        reviews=suspects["row"].n_unique(),
        reasons=[
            Reason(
                reason=reason,
                meaning=meaning,
                reviews=counts[reason],
                quotes=[q for q, own in zip(quotes, shown["reason"], strict=True) if own == reason],
            )
            for reason, meaning in REASONS.items()
            if reason in counts
        ],
        without=headline(others.reviews, theme_table(others)),
    )


def _excerpts(reviews: pl.DataFrame, sentences: pl.LazyFrame) -> pl.DataFrame:
    """The start of what was read of each, which leaves out a signature and the name in it."""
    first = pl.min("start")
    read = run(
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
) -> Comparison | None:
    groups = compared["group"].unique(maintain_order=True)
    if len(groups) < 2:
        return None
    shown = pl.col("group").is_in(groups.head(SHOWN_GROUPS).implode())
    names = themes.filter(pl.col("negative") > 0)["theme"].head(SHOWN_THEMES)
    shown &= pl.col("theme").is_in(names.implode())
    said = opinions.filter(pl.col("theme").is_in(names.to_list()), polarity="negative")
    members = members.filter(pl.col("group").is_in(groups.head(SHOWN_GROUPS).to_list()))
    said = said.join(members.select("row", "group"), on="row", maintain_order="left_right")
    by = ["group", "theme"]
    quotes = quoter.typical(quoter.candidates(said, by), by, 2)
    cells = cast(list[Cell], compared.filter(shown).to_dicts())
    for cell in cells:
        cell["quotes"] = quotes.get((cell["group"], cell["theme"]), [])
    return Comparison(groups=len(groups), themes=names.to_list(), cells=cells)
