"""Upgrade an analysis of format 1, which kept only its tables and had its edits beside them."""

from typing import Any

import polars as pl

from tenor.analysis.catalogue import Themes
from tenor.analysis.groups import Groups, grouping
from tenor.analysis.summary import Summary
from tenor.analysis.unedited import COMPACT
from tenor.corpus import Corpus
from tenor.errors import InputError
from tenor.parts import Parts


def edits(corrections: dict[str, Any]) -> dict[str, Any]:
    renames = [
        {"kind": "rename", "themes": [theme], "name": name}
        for theme, name in corrections["themes"].items()
        if theme != name
    ]
    corrected = [
        {
            "kind": "correction",
            "text": each["text"],
            "sentiment": each["label"],
            "polarities": each["polarities"],
            "example": {"label": each["label"], "aspects": each["aspects"]},
        }
        for each in corrections["reviews"].values()
    ]
    return {"edits": [each | {"id": at} for at, each in enumerate(renames + corrected, 1)]}


def opened(
    manifest: dict[str, Any], summary: Summary, tables: dict[str, pl.LazyFrame]
) -> tuple[Themes, pl.LazyFrame]:
    """Its themes, and each record's facts."""
    themes = {
        name: list(filter(None, terms.split("; "))) for name, terms in manifest["themes"].items()
    }
    reviews, suspects = tables["reviews"].collect(), tables["suspects"].collect()
    renamed = {
        name.removeprefix("input_"): name for name in reviews.columns if name.startswith("input_")
    }
    corpus = Corpus(Parts.held(reviews), summary["columns"], (), renamed=renamed)
    try:
        groups = grouping(corpus, summary["by"], None)
    except InputError:  # The groups came from --items, which was not saved.
        groups = grouping(corpus, None, None)
        groups = Groups(None, groups.key, groups.table.drop("tags", strict=False))

    def has_reason(reason: str) -> pl.Expr:
        return pl.col("row").is_in(suspects.filter(reason=reason)["row"].implode())

    facts = reviews.select(
        *("row", "sentiment", "score", "skipped", "repeat_of"),
        rating=corpus.role_or_null("rating", pl.Float64),
        date=corpus.role_or_null("date", pl.Date),
        length=pl.col("text").str.len_bytes(),
        burst=has_reason("burst"),
        spree=has_reason("reviewer"),
    )
    copies = suspects.filter(reason="copy").select("row", "copy_of")
    facts = facts.hstack(_with_quoted_names(groups.of(reviews), reviews["row"], summary))
    facts = facts.join(copies, on="row", how="left", maintain_order="left")
    return themes, facts.cast(COMPACT).lazy()  # type: ignore[arg-type]


def _with_quoted_names(groups: pl.DataFrame, rows: pl.Series, summary: Summary) -> pl.DataFrame:
    """The names that --items gave to products were saved only beside the quotes."""
    quoted = {quote["row"]: quote["item"] for quote in _quotes_in(summary) if quote["item"]}
    ids = (
        groups["item"]
        .cast(pl.String)
        .gather(rows.search_sorted(pl.Series(list(quoted), dtype=pl.Int64)))
    )
    names = dict(zip(ids, quoted.values(), strict=True))
    groups = groups.with_columns(pl.col("item").cast(pl.String).replace(names).cast(pl.Categorical))
    if "tags" not in groups or summary["by"] != summary["columns"].get("item"):
        return groups
    named = pl.element().cast(pl.String).replace(names).cast(pl.Categorical)
    return groups.with_columns(pl.col("tags").list.eval(named))


def _quotes_in(value: object) -> list[dict[str, Any]]:
    if isinstance(value, dict):
        return [value] if "parts" in value else _quotes_in(list(value.values()))
    return (
        [quote for each in value for quote in _quotes_in(each)] if isinstance(value, list) else []
    )
