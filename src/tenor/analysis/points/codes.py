"""Error codes, which make one point of their reports however each is worded."""

from collections.abc import Sequence

import polars as pl

from tenor.languages.english.grammar import ERROR_CODE
from tenor.parts import Parts, detached

_LEAST_RECORDS, _MOST_CODES = 3, 20
_MAY_REPORT = (pl.col("kind") != "praise") & ~pl.col("private")


def error_codes(statements: Parts) -> list[str]:
    """What several writers call an error or a code, commonest first."""
    said = (
        statements.scan()
        .filter(_MAY_REPORT, ~pl.col("repeat"), pl.col("quote").str.contains(ERROR_CODE))
        .select("record", code=_called())
        .group_by("code")
        .agg(records=pl.n_unique("record"))
        .filter(pl.col("records") >= _LEAST_RECORDS)
        .sort("records", "code", descending=[True, False])
    )
    return said.head(_MOST_CODES).collect(engine="streaming")["code"].to_list()


def reports_of(codes: Sequence[str], statements: Parts) -> dict[str, pl.DataFrame]:
    """All of each code's statements, since a sample could miss so few."""
    if not codes:
        return {}
    coded = statements.lazily(lambda part: part.with_columns(code=code_of(codes), weight=1.0))
    reports = (each.drop_nulls(["code", "vector"]).filter(~pl.col("repeat")) for each in coded)
    in_order = pl.concat(map(detached, reports)).sort("code", "key", "record", "start")
    return {code: own for (code,), own in in_order.partition_by("code", as_dict=True).items()}


def code_of(codes: Sequence[str]) -> pl.Expr:
    """The first of these that a statement holds, called a code there or not."""
    if not codes:
        return pl.repeat(None, pl.len(), dtype=pl.String)
    # A bare number is a code only where it is called one.
    called = _called()
    spellings = "|".join("[-_ ]?".join(code) for code in codes if not code.isdigit())
    bare = _plain(pl.col("quote").str.extract(rf"(?i)\b({spellings})\b")) if spellings else None
    code = pl.when(called.is_in(codes)).then(called).otherwise(bare)
    return pl.when(_MAY_REPORT).then(code)


def _called() -> pl.Expr:
    """What a statement itself calls an error or a code."""
    return _plain(pl.coalesce(pl.col("quote").str.extract_groups(ERROR_CODE).struct.unnest()))


def _plain(code: pl.Expr) -> pl.Expr:
    return code.str.to_lowercase().str.replace_all("[-_ ]", "")
