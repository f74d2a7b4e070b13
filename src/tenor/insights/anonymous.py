"""Take personal details out of what findings are made from, so that no finding can hold one."""

import polars as pl

from tenor.privacy import blanked, masked_column


def without_details(
    reviews: pl.DataFrame, opinions: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The texts keep their lengths, so every offset still holds."""
    texts = blanked(reviews["text"])
    changed = reviews.select("row", text=texts).filter(texts != reviews["text"])
    if len(changed):
        opinions = (
            opinions.join(changed, on="row", how="left", maintain_order="left")
            .with_columns(_cut_again("aspect", "start", "end"))
            .with_columns(_cut_again("phrase", "phrase_start", "phrase_end"))
            .drop("text")
        )
    # A product's bare id is left, even if it looks like a phone number.
    items = reviews["item"].drop_nulls().unique()
    ids = items.filter(items.str.contains(r"^[\w-]+$"))
    reviews = reviews.with_columns(texts, item=_masked_names(reviews["item"], ids))
    if "tags" in reviews.columns:
        tags = reviews["tags"].explode().unique().drop_nulls()
        shown = pl.element().replace(tags, _masked_names(tags, ids))
        reviews = reviews.with_columns(pl.col("tags").list.eval(shown))
    return reviews, opinions


def _cut_again(column: str, start: str, end: str) -> pl.Expr:
    words = pl.col("text").str.slice(start, pl.col(end) - pl.col(start))
    return pl.when(pl.col(column).is_not_null()).then(pl.coalesce(words, column)).alias(column)


def _masked_names(names: pl.Series, left: pl.Series) -> pl.Series:
    """Masked names of products or groups are numbered, so that they stay distinct."""
    distinct = names.drop_nulls().unique().sort()
    distinct = distinct.filter(~distinct.is_in(left.implode()))
    pairs = pl.DataFrame({"name": distinct, "shown": masked_column(distinct)})
    number = pl.int_range(1, pl.len() + 1).over("shown").cast(pl.String)
    pairs = pairs.filter(pl.col("name") != pl.col("shown"))
    return names.replace(pairs["name"], pairs.select(pl.col("shown") + " " + number).to_series())
