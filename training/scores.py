"""Score opinions against labelled phrases."""

import polars as pl


def triplet_sets(opinions: pl.DataFrame, rows: list[dict]) -> tuple[set, set]:
    """The found and the gold (row, aspect span, phrase span, polarity)."""
    gold = {
        (at, aspect["start"], aspect["end"], phrase["start"], phrase["end"], phrase["polarity"])
        for at, row in enumerate(rows)
        for aspect in row["aspects"]
        for phrase in aspect["opinions"]
    }
    found = opinions.drop_nulls(["aspect", "phrase"])
    return set(found["row", "start", "end", "phrase_start", "phrase_end", "polarity"].rows()), gold
