"""Find the rows of a table that sum up the others, and the footer below them."""

import polars as pl

_TOTAL = r"(?:[\w ]{1,30} )?(?:grand |sub-?)?totals?|sum|totals? \w+(?:: ?\d+)?"
_MEAN = r"(?:[\w ]{1,30} )?(?:average|mean)(?: rating| score)?"
_NUMBER = r"^\s*[-+]?\d[\d\s.,%]*$"
_MOST_FOOTER_ROWS, _MOST_RATINGS = 4, 25


def rows_of_totals(table: pl.DataFrame, is_the_end: bool) -> list[int]:
    """Such a row has a label and otherwise only numbers. The cells of `table` are strings."""
    label = pl.coalesce(pl.all()).str.head(60).str.strip_chars(" :").str.to_lowercase()
    filled = pl.sum_horizontal(pl.all().is_not_null())
    numbers = pl.sum_horizontal(pl.all().str.contains(_NUMBER))
    rows = table.select(at=pl.int_range(pl.len()), label=label, filled=filled)
    rows = rows.filter(pl.col("label").str.contains(f"^(?:{_TOTAL}|{_MEAN})$"))
    rows = rows.with_columns(table[rows["at"]].select(numbers=numbers)).filter(
        pl.col("numbers") == pl.col("filled") - 1
    )
    last = max(table.height - _MOST_FOOTER_ROWS, 1) if is_the_end else table.height
    found = [
        at
        for at, name, count, _ in rows.rows()
        if _is_total(table, at, name, has_gaps=count < table.width, is_last=at >= last)
    ]
    if found and found[-1] >= last:
        below = table.slice(found[-1] + 1).select(filled).to_series()
        found += list(range(found[-1] + 1, table.height)) if (below == 1).all() else []
    return found


def _is_total(table: pl.DataFrame, at: int, label: str, *, has_gaps: bool, is_last: bool) -> bool:
    """ "Average" is also a review, and "Total waste" another, so words alone are not enough."""
    if label.startswith("total") and label[-1].isdigit():
        return is_last
    cells = (column.str.strip_chars().str.replace(",", ".") for column in table[: at + 1])
    numbers = (column.cast(pl.Float64, strict=False) for column in cells)
    if label in ("total", "totals", "grand total", "sum", "subtotal", "sub-total"):
        return (is_last or has_gaps) and any(
            each[-1] is not None and each.count() > 1 for each in numbers
        )
    return (is_last or has_gaps) and any(_ends_in_a_summary(each, label) for each in numbers)


def _ends_in_a_summary(numbers: pl.Series, label: str) -> bool:
    """Whether a column of ratings ends in a number that is no rating."""
    last, above = numbers[-1], numbers.head(-1).drop_nulls()
    if last is None or above.is_empty() or above.n_unique() > _MOST_RATINGS or last in above:
        return False
    if "total" in label:
        return bool(last == above.sum() or (last > 10 and (above <= 10).sum() > 0.8 * len(above)))
    return not last.is_integer() and (above % 1 == 0).sum() > 0.8 * len(above)
