"""Keyword in context, with Polars' regular expressions, which never backtrack."""

import uuid

import polars as pl

from tenor.errors import InputError

_OWN = ("row", "start", "end", "left", "match", "right")


def matches(table: pl.DataFrame, pattern: str, width: int, ignore_case: bool) -> pl.DataFrame:
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        cause = next(
            (line for line in str(error).splitlines() if line.startswith("error: ")),
            "error: it is too large",
        )
        raise InputError(
            f"The pattern {pattern!r} cannot be used: {cause.removeprefix('error: ')}."
        ) from None
    whole = f"((?{'i' * ignore_case}:{pattern}))"
    groups = pl.Series([""]).str.extract_groups(whole).struct.fields[1:]
    # Polars gives no offsets for matches. So each is replaced by itself and its groups, between
    # marks that no text holds, and the offsets follow from the lengths of what lies between.
    outer, inner = (f"\x00{uuid.uuid4().hex}" for _ in range(2))
    marked = inner + inner.join(f"${{{at}}}" for at in range(1, len(groups) + 2)) + outer
    pieces = (
        pl.col("text")
        .str.replace_all(whole, marked)
        .str.split(outer)
        .list.eval(pl.element().head(pl.len() - 1))
    )
    found = table.filter(pl.col("text").str.contains(whole)).select("row", parts=pieces)
    found = found.explode("parts", empty_as_null=False).with_columns(
        pl.col("parts").str.split(inner)
    )
    gap, match = pl.col("parts").list.get(0), pl.col("parts").list.get(1)
    end = (gap.str.len_chars() + match.str.len_chars()).cast(pl.Int64).cum_sum().over("row")
    found = (
        found.with_columns(match=match, end=end)
        .with_columns(start=pl.col("end") - match.str.len_chars())
        .filter(match != "")
    )
    # Python cuts a string at a code point at once, where Polars would walk to it for every match.
    texts = dict(
        table["row", "text"].filter(pl.col("row").is_in(found["row"].implode())).iter_rows()
    )
    spans = found["row", "start", "end"].rows()
    names = [
        f"group_{at}" if name.isdigit() else f"group_{name}" if name in _OWN else name
        for at, name in enumerate(groups, 1)
    ]
    return found.with_columns(
        left=pl.Series(
            [texts[row][max(start - width, 0) : start] for row, start, _ in spans], dtype=pl.String
        ),
        right=pl.Series([texts[row][end : end + width] for row, _, end in spans], dtype=pl.String),
    ).select(
        *_OWN,
        *(
            pl.col("parts").list.get(at).replace("", None).alias(name)
            for at, name in enumerate(names, 2)
        ),
    )
