"""What the thresholds and the benchmarks are both scored by."""

import polars as pl

# The set that measures each flag, and its label for yes.
FLAG_SETS = {
    "subjective": ("subj", "subjective"),
    "ironic": ("tweeteval-irony", "irony"),
    "offensive": ("tweeteval-offensive", "offensive"),
}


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
