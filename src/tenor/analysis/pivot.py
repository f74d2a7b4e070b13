"""Two flat sheets for a spreadsheet: a row for each mention, and the input with its themes."""

import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.state import State


def flat_sheets(state: State) -> dict[str, pl.LazyFrame]:
    return {"pivot": _pivot(state), "coded": _coded(state)}


def _pivot(state: State) -> pl.LazyFrame:
    """Without repeated rows, so that a count of distinct `row` is the report's."""
    names = {point.id: point.name for point in state.catalogue.points}
    own = state.queries.mentions().select(
        "row", "quote", "kind", pl.col("point").replace(names), "theme"
    )
    roles = [role for role in ("rating", "date") if role in state.summary["columns"]]
    facts = state.queries.facts.select("row", *roles)
    shown = [str(state.summary["columns"][role]) for role in roles]
    others = state.unedited.records.drop("text", *shown, strict=False)
    for table in facts, others:
        own = own.join(table, on="row", how="left", suffix=" (input)", maintain_order="left")
    return own


def _coded(state: State) -> pl.LazyFrame:
    """A record that was skipped or repeated has blanks, so that a column adds up to its count."""
    records = state.unedited.records
    taken = {name.lower() for name in records.collect_schema()}
    of_rows = state.queries.mentions().group_by("row").agg(pl.col("theme").drop_nulls())
    counted = state.queries.reviews().select("row").join(of_rows, on="row", how="left")
    flags = counted.select(
        "row",
        *(
            pl.col("theme")
            .list.contains(theme)
            .fill_null(False)
            .cast(pl.Int8)
            .alias(f"{theme} (theme)" if theme.lower() in taken else theme)
            for theme in state.catalogue.themes
            if theme != OVERALL
        ),
    )
    return records.join(flags, on="row", how="left", maintain_order="left")
