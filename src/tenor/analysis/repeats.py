"""Find rows that an export wrote more than once."""

import polars as pl

from tenor.corpus.corpus import SPELLED_DATE, Corpus

_LONG = 50
_LEAST_LONG_REPEATS = 3
# Names that sites give to everybody who gives none. A bare first name is as little use.
_SHARED_NAME = (
    r"(?i)anonym|\b(?:user|customer|guest|shopper|buyer|reviewer|member|visitor|client|kunde)$"
    r"|^\W*(?:unknown|deleted|removed|none|null|nan|n/a|0|-1)?\W*$|(?-i:^\p{Lu}\p{Ll}+$)"
)


def repeats_in(corpus: Corpus) -> pl.Series:
    """For each row, the earlier `row` that it repeats in every column, or else null.

    Two people may well write "Great" on one day. So a short text is a repeat only if its row has
    an id or one person's name, or if the export repeats the long rows around it in the same way.
    """
    others = [name for name in corpus.other_columns if not _is_counter(corpus, name)]
    user = corpus.role_or_null("user", pl.String)
    rows = corpus.parts.select(
        "row",
        _content(corpus, others).alias("content"),
        (pl.col("text").str.len_chars() >= _LONG).alias("long"),
        _has_id(corpus).alias("has_id"),
        pl.when(~user.str.contains(_SHARED_NAME)).then(user.hash()).alias("user"),
    ).collect()
    is_later = ~rows["content"].is_first_distinct()
    twinned = rows["content"].is_in(rows["content"].filter(is_later).implode())
    # Only rows that have a twin are grouped, which in most files is hardly any.
    twins = rows.with_row_index("place").with_columns(is_later=is_later).filter(twinned)
    is_repeat = pl.col("long") | pl.col("has_id") | _has_own_name()
    if len(twins.filter("long", "is_later")) >= _LEAST_LONG_REPEATS and others:
        twins = twins.with_columns(in_stretch=_is_in_repeated_stretch(rows, twins).filter(twinned))
        is_repeat |= pl.col("in_stretch") | _is_extra_copy(rows)
    first = pl.when(pl.col("is_later") & is_repeat).then(pl.col("row").first().over("content"))
    nothing = pl.repeat(None, len(rows), dtype=pl.Int64, eager=True).alias("repeat_of")
    return nothing.scatter(twins["place"], twins.select(first).to_series())


def _has_id(corpus: Corpus) -> pl.Expr:
    return pl.col(name).is_not_null() if (name := corpus.name_of("id")) else pl.lit(False)


def _content(corpus: Corpus, others: list[str]) -> pl.Expr:
    """A review with an id is the same one when a second scrape finds more votes on it."""
    roles = [name for role in corpus.columns if (name := corpus.name_of(role))]
    # The time of day tells apart two reviews of one date.
    times = [SPELLED_DATE] if "date" in corpus.columns else []
    everything = pl.struct("text", *others, *times).hash()
    essentials = pl.struct(*dict.fromkeys(roles), *times).hash()
    return pl.when(_has_id(corpus)).then(essentials).otherwise(everything)


def _has_own_name() -> pl.Expr:
    """A name that alone has many equal rows stands for a crowd, whatever it is."""
    copies = pl.len().over("content")
    is_crowd = (copies > 2) & (pl.col("user").n_unique() == 1)
    return pl.col("user").is_not_null() & ~is_crowd


def _is_in_repeated_stretch(rows: pl.DataFrame, twins: pl.DataFrame) -> pl.Series:
    """Whether a row's twin is as far back as a long neighbour's, as when a page comes twice."""
    place = pl.col("place").cast(pl.Int64)
    gaps = twins.select((place - place.shift().over("content")).fill_null(0)).to_series()
    back = pl.when("long").then(
        pl.zeros(len(rows), pl.Int64, eager=True).scatter(twins["place"], gaps)
    )
    nearest = back.forward_fill().fill_null(0), back.backward_fill().fill_null(0)
    at, content = pl.int_range(pl.len()), pl.col("content")
    matches = (
        (gap > 0) & (gap <= at) & (content.gather((at - gap).clip(0)) == content) for gap in nearest
    )
    return rows.select(pl.any_horizontal(matches)).to_series()


def _is_extra_copy(rows: pl.DataFrame) -> pl.Expr:
    """Where most long rows come twice, in whatever order, every second short twin is a repeat."""
    copies = rows.filter("long")["content"].value_counts()["count"].quantile(0.5, "lower")
    return pl.int_range(pl.len()).over("content") % int(copies or 1) != 0


def _is_counter(corpus: Corpus, name: str) -> bool:
    """A line number that the export added, which differs even between repeats."""
    if not name.lower().startswith(("column", "unnamed", "index", "input_row", "#")):
        return False
    dtype = corpus.parts.scan().collect_schema()[name]
    if dtype != pl.String and not dtype.is_integer():
        return False
    numbers = corpus.parts.column(pl.col(name).cast(pl.Int64, strict=False))
    return not numbers.has_nulls() and numbers.n_unique() == len(numbers)
