"""Labels that are marked with 0 and 1: in a list, or in a column for each."""

from collections.abc import Sequence

import polars as pl

from tenor.corpus.frames import as_strings

_YES, _NO = ("1", "true", "yes", "y", "x"), ("0", "false", "no", "n")
# A column of marks may have this share of other words, such as a spreadsheet's "#N/A".
_STRAY = 0.1
_MARK = r"(?:[01](?:\.0?)?|true|false)"


def is_indicator(column: pl.Series) -> bool:
    marks = _marks(column).drop_nulls()
    strays = marks.filter(~marks.is_in([*_YES, *_NO]))
    has_other_numbers = strays.cast(pl.Float64, strict=False).is_finite().any()
    return len(strays) < _STRAY * len(marks) and not has_other_numbers


def from_columns(columns: Sequence[pl.Series]) -> pl.Series:
    """Each record's list of the names of its marked columns.

    With all blank, or with a cell that is no mark, it is unlabelled.
    """
    marks = pl.DataFrame([_marks(each) for each in columns])
    names = (pl.when(pl.nth(at).is_in(_YES)).then(pl.lit(n)) for at, n in enumerate(marks.columns))
    is_read = pl.all_horizontal(pl.all().is_in([*_YES, *_NO]).fill_null(True))
    lists = pl.when(pl.any_horizontal(pl.all().is_not_null()), is_read).then(pl.concat_list(names))
    return marks.select(lists.list.drop_nulls()).to_series().alias(", ".join(marks.columns))


def columns_in(column: pl.Series) -> list[pl.Series] | None:
    """If every cell is a list of as many 0s and 1s, a column for each place, by its number."""
    cells = _marks(column)
    if not cells.count() or not cells.str.contains(rf"^\[\s*{_MARK}(?:[,\s]+{_MARK})+\s*\]$").all():
        return None
    marks = cells.str.extract_all(r"true|false|\b[01]\b\.?0?")
    if (sizes := marks.list.len().drop_nulls()).n_unique() > 1:
        return None
    return [marks.list.get(at).str.strip_suffix(".").alias(str(at)) for at in range(sizes[0])]


def _marks(column: pl.Series) -> pl.Series:
    cells = as_strings(column).str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return cells.str.replace(r"^([01])(?:[.,]0*)?(?:e\+?0+)?$", "$1").replace("", None)
