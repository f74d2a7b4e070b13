"""People's edits to an analysis, and how they are applied. They change no model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl

from tenor.analysis.catalogue import OVERALL, Catalogue, Themes
from tenor.analysis.coding.codes import Coding
from tenor.analysis.coding.filing import filed
from tenor.analysis.coding.trust import Checks
from tenor.analysis.queries import KIND_OF, run
from tenor.analysis.unedited import COMPACT, FIRST_OF_ITS_STATEMENT, Unedited

NO_OPINION = "none"


@dataclass(frozen=True)
class Rename:
    """Several themes with one name are merged."""

    themes: list[str]
    """By the names that they had before any edit, so that no edit depends on another."""
    name: str | None
    """None gives them their own names back."""
    id: int = field(default=0, compare=False)
    series: str | None = field(default=None, compare=False)
    """Whose themes these are. Other data may have a theme of the same name."""


@dataclass(frozen=True)
class PointRename:
    point: str
    name: str | None
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Correction:
    """It goes by a review's text, since the row changes with every export."""

    text: str
    sentiment: str | None
    polarities: list[tuple[int, int, str]]
    """The start, end and polarity of each opinion that was corrected."""
    example: dict[str, Any] = field(compare=False)
    """The review's `label` and `aspects` as they then stood, in case it leaves the export."""
    id: int = field(default=0, compare=False)


Edit = Rename | PointRename | Correction | Coding
_TAGS: dict[type[Edit], str] = {
    Rename: "rename",
    PointRename: "point",
    Correction: "correction",
    Coding: "coding",
}


def extended(edits: Sequence[Edit], more: Sequence[Edit]) -> list[Edit]:
    last = max((each.id for each in edits), default=0)
    return [*edits, *(replace(each, id=last + at) for at, each in enumerate(more, 1))]


def to_json(edits: Sequence[Edit]) -> dict[str, Any]:
    def saved(edit: Edit) -> dict[str, Any]:
        return {key: each for key, each in asdict(edit).items() if (key, each) != ("series", None)}

    return {"edits": [{"kind": _TAGS[type(each)], **saved(each)} for each in edits]}


def from_json(saved: Mapping[str, Any]) -> list[Edit]:
    def edit(kind: str, **fields: Any) -> Edit:
        if "polarities" in fields:
            fields["polarities"] = [(start, end, side) for start, end, side in fields["polarities"]]
        return {tag: made for made, tag in _TAGS.items()}[kind](**fields)

    return [edit(**each) for each in saved["edits"]]


def in_series(edits: Sequence[Edit], series: str | None) -> list[Edit]:
    """With a series for the renames of formats 1 and 2, which name none."""
    return [
        replace(each, series=series) if isinstance(each, Rename) and each.series is None else each
        for each in edits
    ]


def _renames(catalogue: Catalogue, edits: Sequence[Edit]) -> Iterator[tuple[str, str | None]]:
    for edit in edits:
        if isinstance(edit, Rename) and edit.series in (None, catalogue.series):
            yield from ((theme, edit.name) for theme in edit.themes if theme in catalogue.themes)


def edited_themes(catalogue: Catalogue, edits: Sequence[Edit]) -> frozenset[str]:
    """Those that were renamed, and those that another was merged into."""
    return frozenset(catalogue.themes) & {
        each for pair in _renames(catalogue, edits) for each in pair
    }


def theme_names(catalogue: Catalogue, edits: Sequence[Edit]) -> dict[str, str]:
    """The name that each theme has after the edits."""
    renamed = dict(_renames(catalogue, edits))
    return {theme: renamed.get(theme) or theme for theme in catalogue.themes}


def applied(unedited: Unedited, edits: Sequence[Edit]) -> tuple[Unedited, Checks | None]:
    """The same tables, coded to any frame and with every edit made; and how the coding held up."""
    names = theme_names(unedited.catalogue, edits)
    coded = filed(unedited, [each for each in edits if isinstance(each, Coding)], names)
    facts, opinions, mentions = unedited.facts, coded.tables.opinions, coded.tables.mentions
    if renamed := {old: new for old, new in names.items() if old != new}:
        theme = pl.col("theme").replace(renamed)
        opinions, mentions = opinions.with_columns(theme), mentions.with_columns(theme)
    if corrections := [each for each in edits if isinstance(each, Correction)]:
        sentiments, polarities = _by_row(corrections, unedited.records)
        corrected = pl.when(pl.col("skipped").is_null()).then(pl.coalesce("edited", "sentiment"))
        facts = _joined(facts, sentiments).with_columns(sentiment=corrected).drop("edited")
        opinions = _joined(opinions, polarities)
        mentions = _with_corrected_kinds(mentions, opinions, polarities["row"])
        opinions = opinions.with_columns(polarity=pl.coalesce("edited", "polarity"))
        opinions = opinions.drop("edited").filter(pl.col("polarity") != NO_OPINION)
    mentions = _with_more_themes(mentions, coded.more.with_columns(pl.col("theme").replace(names)))
    catalogue = renamed_catalogue(coded.tables.catalogue, edits)
    tables = replace(unedited, facts=facts, opinions=opinions, mentions=mentions)
    return replace(tables, catalogue=catalogue), coded.checks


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


def renamed_catalogue(catalogue: Catalogue, edits: Sequence[Edit]) -> Catalogue:
    names = theme_names(catalogue, edits)

    def merged(texts: Themes) -> Themes:
        now: Themes = {}
        for theme, own in texts.items():
            now[names[theme]] = list(dict.fromkeys([*now.get(names[theme], ()), *own]))
        return now

    themes = merged(catalogue.themes)
    themes[OVERALL] = themes.pop(OVERALL, [])
    # A theme that had no terms was defined by its name, which is kept as an example.
    examples = catalogue.examples | {
        theme: [theme, *catalogue.examples.get(theme, ())]
        for theme, terms in catalogue.themes.items()
        if names[theme] != theme and not terms
    }
    own = {each.point: each.name for each in edits if isinstance(each, PointRename)}
    points = [
        replace(each, name=own.get(each.id) or each.name, theme=each.theme and names[each.theme])
        for each in catalogue.points
    ]
    return Catalogue(
        points, themes, catalogue.series, merged(catalogue.descriptions), merged(examples)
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
