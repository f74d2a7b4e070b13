"""Make people's edits to an analysis's tables."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from tenor.analysis.arranging import arranged, edited_catalogue, theme_names
from tenor.analysis.coding.codes import Coding
from tenor.analysis.coding.filing import filed
from tenor.analysis.coding.trust import Checks
from tenor.analysis.edits import NO_OPINION, Correction, Edit
from tenor.analysis.queries import KIND_OF, run
from tenor.analysis.refiling import refiled
from tenor.analysis.unedited import COMPACT, FIRST_OF_ITS_STATEMENT, Unedited


def applied(unedited: Unedited, edits: Sequence[Edit]) -> tuple[Unedited, Checks | None]:
    """The same tables, coded to any frame and with every edit made; and how the coding held up."""
    names = theme_names(unedited.catalogue, edits)
    coded = filed(unedited, [each for each in edits if isinstance(each, Coding)], names)
    tables = _corrected(coded.tables, [each for each in edits if isinstance(each, Correction)])
    tables = refiled(tables, arranged(tables.catalogue, edits))
    opinions, mentions = tables.opinions, tables.mentions
    if renamed := {old: new for old, new in names.items() if old != new}:
        theme = pl.col("^theme$").replace(renamed)
        opinions, mentions = opinions.with_columns(theme), mentions.with_columns(theme)
    mentions = _with_more_themes(mentions, coded.more.with_columns(pl.col("theme").replace(names)))
    catalogue = edited_catalogue(tables.catalogue, edits)
    return replace(tables, opinions=opinions, mentions=mentions, catalogue=catalogue), coded.checks


def _corrected(tables: Unedited, corrections: Sequence[Correction]) -> Unedited:
    if not corrections:
        return tables
    sentiments, polarities = _by_row(corrections, tables.records)
    corrected = pl.when(pl.col("skipped").is_null()).then(pl.coalesce("edited", "sentiment"))
    facts = _joined(tables.facts, sentiments).with_columns(sentiment=corrected).drop("edited")
    opinions = _joined(tables.opinions, polarities)
    mentions = _with_corrected_kinds(tables.mentions, opinions, polarities["row"])
    opinions = opinions.with_columns(polarity=pl.coalesce("edited", "polarity"))
    opinions = opinions.drop("edited").filter(pl.col("polarity") != NO_OPINION)
    return replace(tables, facts=facts, opinions=opinions, mentions=mentions)


def _with_more_themes(mentions: pl.LazyFrame, more: pl.DataFrame) -> pl.LazyFrame:
    """A statement has a row for each of its themes. Only the first has its point."""
    if more.is_empty():
        return mentions
    listed = more.group_by("mention").agg(more="theme").lazy()
    themes = pl.concat_list("theme", pl.col("more").fill_null([])).list.unique(maintain_order=True)
    return (
        mentions.with_row_index("mention")
        .join(listed, on="mention", how="left", maintain_order="left")
        .with_columns(theme=themes)
        .explode("theme")
        .with_columns(point=pl.when(FIRST_OF_ITS_STATEMENT).then("point"))
        .drop("mention", "more")
    )


def _with_corrected_kinds(
    mentions: pl.LazyFrame, opinions: pl.LazyFrame, rows: pl.Series
) -> pl.LazyFrame:
    """A statement takes the side of its corrected opinion, and then leaves its point.

    One whose opinion was struck out stays as it is if it has another that takes a side.
    """
    edited, side = pl.col("edited"), pl.col("side")
    is_changed, is_polar = edited != pl.col("polarity"), side.is_in(list(KIND_OF))
    kind = pl.coalesce(
        side.filter(is_polar & is_changed).last().replace(KIND_OF),
        pl.when(~is_polar.any()).then(pl.lit("statement")),
    )
    changes = run(
        opinions.filter(pl.col("row").is_in(rows.implode()))
        .with_columns(side=pl.coalesce(edited, "polarity"))
        .group_by("mention")
        .agg(edited=kind, is_changed=is_changed.any(), is_void=(side == NO_OPINION).all())
        .filter("is_changed", edited.is_not_null())
        .drop("is_changed")
    )
    numbered = mentions.with_row_index("mention").cast({"mention": pl.Int64})
    joined = numbered.join(changes.lazy(), on="mention", how="left", maintain_order="left")
    return joined.with_columns(
        kind=pl.coalesce(edited, "kind"),
        point=pl.when(edited.is_null() | (edited == pl.col("kind"))).then("point"),
        theme=pl.when(~pl.col("is_void").fill_null(False)).then("theme"),
    ).drop("mention", "edited", "is_void")


def _by_row(
    corrections: Sequence[Correction], records: pl.LazyFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The last word on each review's sentiment, and on each opinion's polarity."""
    texts = [each.text for each in corrections]
    rows = run(records.select("row", "text").filter(pl.col("text").is_in(texts)))
    sentiments = {each.text: each.sentiment for each in corrections if each.sentiment}
    polarities = {(c.text, a, b): side for c in corrections for a, b, side in c.polarities}
    spans = {"text": pl.String, "start": pl.Int32, "end": pl.Int32, "edited": pl.String}
    tables = (
        pl.DataFrame(
            list(sentiments.items()),
            {"text": pl.String, "edited": COMPACT["sentiment"]},
            orient="row",
        ),
        pl.DataFrame([(*span, side) for span, side in polarities.items()], spans, orient="row"),
    )
    by_review, by_opinion = (rows.join(each, on="text").drop("text") for each in tables)
    return by_review, by_opinion


def _joined(table: pl.LazyFrame, changes: pl.DataFrame) -> pl.LazyFrame:
    on = changes.drop("edited").columns
    return table.join(changes.lazy(), on=on, how="left", maintain_order="left")
