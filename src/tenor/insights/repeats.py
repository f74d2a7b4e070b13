"""Find rows that an export wrote more than once."""

import polars as pl

_LONG = 50
# Where this share of the long rows are repeats, the export is at fault for the short ones too.
_FAULTY_SHARE = 0.02


def repeat_of(table: pl.DataFrame, *, identified: bool) -> pl.Series:
    """For each row, the earlier `row` that it repeats in every column, or else null.

    Two people may well write "Great" on one day, so a short text counts only where rows are
    `identified` by a reviewer or an id, or where long texts repeat too.
    """
    compared = [column.name for column in table if column.name != "row" and not _is_counter(column)]
    first = pl.col("row").first().over(table.select(compared).hash_rows())
    found = table.select(
        first=pl.when(first != pl.col("row")).then(first),
        long=pl.col("text").str.len_chars() >= _LONG,
    )
    long = found.filter("long")["first"]
    faulty = long.count() >= max(_FAULTY_SHARE * len(long), 3) and len(compared) > 1
    counted = pl.col("long") | identified | faulty
    return found.select(repeat_of=pl.when(counted).then("first")).to_series()


def _is_counter(column: pl.Series) -> bool:
    """A line number that the export added, which differs even between repeats."""
    if column.dtype != pl.String and not column.dtype.is_integer():
        return False
    numbers = column.cast(pl.Int64, strict=False)
    is_index = column.name.lower().startswith(("column", "unnamed", "index", "input_row", "#"))
    return is_index and not numbers.has_nulls() and numbers.n_unique() == len(numbers)
