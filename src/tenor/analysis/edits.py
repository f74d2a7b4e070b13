"""People's edits to an analysis, and how they are applied. They change no model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl

from tenor.analysis.queries import run
from tenor.analysis.themes.grouping import Themes
from tenor.analysis.themes.labelling import OVERALL
from tenor.analysis.unedited import COMPACT, Unedited

NO_OPINION = "none"
# A found theme is named for its commonest term, which a close second can overtake in an update.
_LEADING_TERMS = 3


@dataclass(frozen=True)
class Rename:
    """Several themes with one name are merged."""

    themes: list[str]
    """By the names that they had before any edit, so that no edit depends on another."""
    name: str | None
    """None gives them their own names back."""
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


Edit = Rename | Correction


def extended(edits: Sequence[Edit], more: Sequence[Edit]) -> list[Edit]:
    last = max((each.id for each in edits), default=0)
    return [*edits, *(replace(each, id=last + at) for at, each in enumerate(more, 1))]


def to_json(edits: Sequence[Edit]) -> dict[str, Any]:
    tags = {Rename: "rename", Correction: "correction"}
    return {"edits": [{"kind": tags[type(each)], **asdict(each)} for each in edits]}


def from_json(saved: Mapping[str, Any]) -> list[Edit]:
    return [
        Rename(each["themes"], each["name"], each["id"])
        if each["kind"] == "rename"
        else Correction(
            each["text"],
            each["sentiment"],
            [(start, end, polarity) for start, end, polarity in each["polarities"]],
            each["example"],
            each["id"],
        )
        for each in saved["edits"]
    ]


def theme_names(themes: Themes, edits: Sequence[Edit], *, are_found: bool) -> dict[str, str]:
    """The name that each theme has after the edits. Themes that a user gave go by name alone."""
    names = {theme: theme for theme in themes}
    found = themes.items() if are_found else ()
    leading = {term: theme for theme, terms in found for term in terms[:_LEADING_TERMS]}
    for edit in edits:
        if isinstance(edit, Rename):
            for old in edit.themes:
                theme = old if old in themes else leading.get(old)
                if theme is not None and (theme == old or theme != OVERALL):
                    names[theme] = edit.name or theme
    return names


def applied(unedited: Unedited, edits: Sequence[Edit], *, are_found: bool) -> Unedited:
    """The same tables, with every edit made in turn."""
    names = theme_names(unedited.themes, edits, are_found=are_found)
    themes: Themes = {}
    for theme, terms in unedited.themes.items():
        themes[names[theme]] = list(dict.fromkeys([*themes.get(names[theme], ()), *terms]))
    themes[OVERALL] = themes.pop(OVERALL, [])
    renamed = {old: new for old, new in names.items() if old != new}
    facts, opinions = unedited.facts, unedited.opinions
    if renamed:
        opinions = opinions.with_columns(pl.col("theme").replace(renamed))
    if corrections := [each for each in edits if isinstance(each, Correction)]:
        sentiments, polarities = _by_row(corrections, unedited.records)
        corrected = pl.when(pl.col("skipped").is_null()).then(pl.coalesce("edited", "sentiment"))
        facts = _joined(facts, sentiments).with_columns(sentiment=corrected).drop("edited")
        opinions = _joined(opinions, polarities).with_columns(
            polarity=pl.coalesce("edited", "polarity")
        )
        opinions = opinions.drop("edited").filter(pl.col("polarity") != NO_OPINION)
    return replace(unedited, facts=facts, opinions=opinions, themes=themes)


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
