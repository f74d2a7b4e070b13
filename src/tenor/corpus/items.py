"""Read the table that says what each product is."""

import polars as pl

from tenor.corpus.frames import as_strings, plain_ids
from tenor.corpus.names import folded, words
from tenor.corpus.reader import Source, read_table
from tenor.errors import InputError

_NAME_COLUMNS = ("name", "title", "product_name", "item_name", "product_title", "product", "item")


def item_table(source: Source, ids: pl.Series) -> tuple[pl.DataFrame, str, str | None]:
    """The --items table as text, with a row for each id; its column of ids; and that of names."""
    table = pl.DataFrame(
        [as_strings(column).str.strip_chars().replace("", None) for column in read_table(source)]
    )
    wanted = plain_ids(ids.unique())
    matches = {each.name: wanted.is_in(plain_ids(each).implode()).sum() for each in table}
    if not any(matches.values()):
        raise InputError(
            f"No column of the --items table holds the values of {ids.name!r}, "
            f"such as {ids.drop_nulls().first()!r}. Add one that does."
        )
    # A column of row numbers can match as many, so a name then decides.
    key = max(
        matches,
        key=lambda name: (
            matches[name],
            folded(name) == folded(ids.name),
            "id" in words(name).split(),
        ),
    )
    known = {name.lower().replace(" ", "_"): name for name in table.columns if name != key}
    title = next((known[name] for name in _NAME_COLUMNS if name in known), None)
    table = table.with_columns(plain_ids(table[key])).drop_nulls(key)
    return table.unique(key, keep="first", maintain_order=True), key, title
