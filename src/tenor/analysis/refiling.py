"""Put the mentions under the points that people's merges, splits and refilings leave them in."""

from dataclasses import replace

import polars as pl

from tenor.analysis.arranging import Arrangement
from tenor.analysis.edits import PointMerge, PointSplit, Refiling
from tenor.analysis.queries import run, saying
from tenor.analysis.unedited import Unedited

_MOVED = pl.Schema({"mention": pl.UInt32, "to": pl.String, "as_kind": pl.String})


def refiled(tables: Unedited, arrangement: Arrangement) -> Unedited:
    """A mention takes its new point's theme, unless the themes are coded to the user's frame."""
    before = {each.id: each.theme for each in tables.catalogue.points}
    after = {each.id: each.theme for each in arrangement.points.values()}
    if before == after and not arrangement.steps:
        return tables
    mentions, moved = tables.mentions.with_row_index("mention"), _moved(tables, arrangement)
    if len(moved):
        mentions = mentions.join(moved.lazy(), on="mention", how="left", maintain_order="left")
    else:
        mentions = mentions.with_columns(to=None, as_kind=None)
    point, is_moved = pl.col("point"), pl.col("mention").is_in(moved["mention"].implode())
    changed = [each for each in before if each not in after or after[each] != before[each]]
    mentions = mentions.with_columns(
        is_changed=is_moved | point.is_in(changed).fill_null(False),
        point=pl.when(is_moved).then("to").otherwise(point.replace(arrangement.into)),
        kind=pl.coalesce("as_kind", "kind"),
    )
    opinions = tables.opinions
    if tables.cues is None:
        theme = point.replace_strict(after, default=None, return_dtype=pl.String)
        mentions = mentions.with_columns(theme=pl.when("is_changed").then(theme).otherwise("theme"))
        opinions = _with_themes_of(mentions.filter("is_changed"), opinions)
    mentions = mentions.drop("mention", "to", "as_kind", "is_changed")
    return replace(tables, mentions=mentions, opinions=opinions)


def _moved(tables: Unedited, arrangement: Arrangement) -> pl.DataFrame:
    """The mentions that were split off or refiled, each with where it ends up."""
    moved, texts = _MOVED.to_frame(), tables.queries.texts
    mentions = tables.mentions.select("row", "start", "end", "point").with_row_index("mention")
    refilings = [each for each in arrangement.steps if isinstance(each, Refiling)]
    of_texts = _mentions_of([each.text for each in refilings], mentions, texts)
    holds: dict[str, list[str]] = {}  # the model's points that have been merged into each
    for step in arrangement.steps:
        match step:
            case PointMerge(points=[first, *others] as points):
                holds[first] = [own for each in points for own in holds.get(each, [each])]
                moved = moved.with_columns(pl.col("to").replace(others, first))
            case PointSplit():
                is_moved = pl.col("mention").is_in(moved["mention"].implode())
                has_stayed = pl.col("point").is_in(holds.get(step.point, [step.point])) & ~is_moved
                has_come = pl.col("mention").is_in(moved.filter(to=step.point)["mention"].implode())
                own = run(saying(mentions.filter(has_stayed | has_come), texts, step.words))
                own = own.select("mention", to=pl.lit(step.new))
                moved = moved.update(own, on="mention", how="full")
            case Refiling():
                spans = (pl.col("start") <= step.middle) & (pl.col("end") > step.middle)
                own = of_texts.filter(spans, text=step.text).select(
                    "mention", to=pl.lit(step.point, pl.String), as_kind=pl.lit(step.as_kind)
                )
                moved = pl.concat([moved, own]).unique("mention", keep="last")
    return moved


def _mentions_of(wanted: list[str], mentions: pl.LazyFrame, texts: pl.LazyFrame) -> pl.DataFrame:
    if not wanted:
        return pl.DataFrame()
    rows = run(texts.filter(pl.col("text").is_in(wanted)))
    return run(mentions.filter(pl.col("row").is_in(rows["row"].implode()))).join(rows, on="row")


def _with_themes_of(changed: pl.LazyFrame, opinions: pl.LazyFrame) -> pl.LazyFrame:
    if "theme" not in opinions.collect_schema():
        return opinions
    themes = changed.select(pl.col("mention").cast(pl.Int64), "is_changed", edited="theme")
    return (
        opinions.join(themes, on="mention", how="left", maintain_order="left")
        .with_columns(theme=pl.when("is_changed").then("edited").otherwise("theme"))
        .drop("is_changed", "edited")
    )
