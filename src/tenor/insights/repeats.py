"""Find rows that an export wrote more than once."""

import polars as pl

_LONG = 50
_LEAST_LONG_REPEATS = 3
# Names that sites give to everybody who gives none. A bare first name is as little use.
_SHARED_NAME = (
    r"(?i)anonym|\b(?:user|customer|guest|shopper|buyer|reviewer|member|visitor|client|kunde)$"
    r"|^\W*(?:unknown|deleted|removed|none|null|nan|n/a|0|-1)?\W*$|(?-i:^\p{Lu}\p{Ll}+$)"
)


def repeat_of(
    table: pl.DataFrame, ids: pl.Series | None = None, users: pl.Series | None = None
) -> pl.Series:
    """For each row, the earlier `row` that it repeats in every column, or else null.

    Two people may well write "Great" on one day. So a short text is a repeat only if its row has
    an id or one person's name, or if the export repeats the long rows around it in the same way.
    """
    compared = [column.name for column in table if column.name != "row" and not _is_counter(column)]
    rows = table.select(
        "row",
        place=pl.int_range(pl.len()),
        content=table.select(compared).hash_rows(),
        long=pl.col("text").str.len_chars() >= _LONG,
        id=pl.lit(ids, pl.String),
        user=pl.lit(users, pl.String),
    ).with_columns(first=pl.col("row").first().over("content"))
    is_repeat = pl.col("long") | pl.col("id").is_not_null() | _has_own_name()
    twins = rows.filter("long", pl.col("first") != pl.col("row"))
    if len(twins) >= _LEAST_LONG_REPEATS and len(compared) > 1:
        is_repeat |= _is_in_repeated_stretch() | _is_extra_copy(rows)
    is_later = pl.col("first") != pl.col("row")
    return rows.select(repeat_of=pl.when(is_later & is_repeat).then("first")).to_series()


def _has_own_name() -> pl.Expr:
    """A name that alone has many equal rows stands for a crowd, whatever it is."""
    is_later = pl.col("first") != pl.col("row")
    copies = pl.len().over("content")
    is_crowd = (copies > 2) & (pl.col("user").filter(is_later).n_unique() == 1)
    return (~pl.col("user").str.contains(_SHARED_NAME) & ~is_crowd).fill_null(False)


def _is_in_repeated_stretch() -> pl.Expr:
    """Whether a row's twin is as far back as a long neighbour's, as when a page comes twice."""
    place = pl.col("place")
    back = pl.when("long").then((place - place.shift().over("content")).fill_null(0))
    nearest = back.forward_fill().fill_null(0), back.backward_fill().fill_null(0)
    return pl.any_horizontal(
        (each > 0)
        & (each <= place)
        & (pl.col("content").gather((place - each).clip(0)) == pl.col("content"))
        for each in nearest
    )


def _is_extra_copy(rows: pl.DataFrame) -> pl.Expr:
    """Where most long rows come twice, in whatever order, every second short twin is a repeat."""
    copies = rows.filter("long")["content"].value_counts()["count"].quantile(0.5, "lower")
    return pl.int_range(pl.len()).over("content") % int(copies or 1) != 0


def _is_counter(column: pl.Series) -> bool:
    """A line number that the export added, which differs even between repeats."""
    if column.dtype != pl.String and not column.dtype.is_integer():
        return False
    numbers = column.cast(pl.Int64, strict=False)
    is_index = column.name.lower().startswith(("column", "unnamed", "index", "input_row", "#"))
    return is_index and not numbers.has_nulls() and numbers.n_unique() == len(numbers)
