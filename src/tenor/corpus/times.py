"""The order of records in time, to the second where their dates were written that finely."""

import polars as pl

from tenor.corpus.corpus import SPELLED_DATE, Corpus

_CLOCK = (
    r"(?i)(?:^|[^\d:+-])(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d))?"
    r"(?:\.\d+)?\s*(?<half>[ap]\.?m\b)?"
)


def moments(corpus: Corpus) -> pl.Series:
    """A rank for each record. Undated ones come first; with no dates, the file's order counts."""
    if (dates := corpus.role("date")) is None:
        return corpus.table["row"]
    spelled = corpus.parts.column(SPELLED_DATE)
    if not (spelled.dtype.is_temporal() or spelled.dtype.is_numeric()):
        spelled = spelled.cast(pl.String)
    within = (
        spelled.to_physical()
        if spelled.dtype.is_temporal()
        else spelled.cast(pl.Float64, strict=False)
    )
    if within.null_count() > spelled.null_count():
        parts = spelled.cast(pl.String).str.extract_groups(_CLOCK).struct.unnest()
        hour, minute, second = (pl.col(n).cast(pl.Float64).fill_null(0) for n in parts.columns[:3])
        half = pl.col("half").str.head(1).str.to_lowercase()
        hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
        within = parts.select(3600 * hour + 60 * minute + second).to_series()
    days = dates.cast(pl.Int64).fill_null(-1_000_000)
    return days * (len(corpus) + 1) + within.fill_null(0).rank("dense").cast(pl.Int64)
