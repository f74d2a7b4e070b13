"""Set groups of reviews side by side on the same points or themes."""

import numpy as np
import polars as pl

from tenor.analysis.findings.alerts import FALSE_DISCOVERY_RATE
from tenor.analysis.findings.tally import Tally
from tenor.analysis.versions import in_release_order
from tenor.stats.rates import at_least, q_values, wilson_interval
from tenor.stats.regression import group_sums

MIN_GROUP = 10
MAX_GROUPS = 200
POOLED, BLANK = "(small groups)", "(blank)"


def tags_of(cells: pl.Series) -> pl.Series:
    """Each cell as a list of group names. A cell may be a list, or text that spells one."""
    if isinstance(cells.dtype, pl.List):
        lists = cells.cast(pl.List(pl.String))
    else:
        lists = _split(cells.cast(pl.String).str.strip_chars())
    tag = pl.element().str.strip_chars(" '\"")
    lists = lists.list.eval(tag.filter(tag != "")).list.unique(maintain_order=True)
    return pl.select(pl.when(lists.list.len() > 0).then(lists).otherwise([BLANK])).to_series()


def _split(text: pl.Series) -> pl.Series:
    if text.drop_nulls().str.contains(r"^\[.*\]$|^$").all():
        return text.str.extract_all(r"""'[^']*'|"[^"]*"|[^\[\],\s][^\[\],]*""")
    for separator in ";|,":
        lists = text.str.split(separator)
        parts = lists.list.eval(pl.element().str.strip_chars())
        # In a list of tags, a later tag is elsewhere the first. "Paris, France" is one name.
        first = set(parts.list.first().drop_nulls())
        later = parts.list.slice(1).explode().drop_nulls()
        if len(later) and (separator != "," or later.is_in(first).sum() >= len(later) / 4):
            return lists
    return text.to_frame().select(pl.concat_list(pl.all())).to_series()


def membership(reviews: pl.DataFrame) -> pl.DataFrame:
    """`index, row, group` for each of a review's `tags`, with the small groups pooled."""
    members = reviews.select("row", group="tags").with_row_index().explode("group")
    sizes = members["group"].value_counts().sort("count", "group", descending=[True, False])
    large = sizes.filter(pl.col("count") >= MIN_GROUP)["group"].head(MAX_GROUPS).to_list()
    names = pl.Enum(list(dict.fromkeys([*large, POOLED])))
    members = members.with_columns(pl.col("group").cast(names, strict=False).fill_null(POOLED))
    has_several = len(members) > len(reviews)
    return members.unique(["index", "group"], maintain_order=True) if has_several else members


def real_groups(groups: pl.Series) -> int:
    """Those that are too small, and the blank one, are nothing to compare with."""
    return len(set(groups.unique()) - {POOLED, BLANK})


def compare(tally: Tally, members: pl.DataFrame, *, are_versions: bool) -> pl.DataFrame:
    """A row for each group and subject: largest group first, or versions in order of release."""
    rows = members["index"].to_numpy()
    groups = (
        members.with_columns(rating=tally.reviews["rating"].gather(rows))
        .group_by("group")
        .agg(reviews=pl.len().cast(pl.Int64), rating=pl.mean("rating"))
        .cast({"group": pl.String})
        .sort(pl.col("group") == POOLED, -pl.col("reviews"), "group")
    )
    if are_versions:
        groups = groups.sort(pl.col("group").cast(pl.Enum(in_release_order(groups["group"]))))
    number = (
        members["group"].cast(pl.Enum(groups["group"])).to_physical().to_numpy().astype(np.intp)
    )
    sizes = groups["reviews"].to_numpy()[:, None]
    table = groups.join(tally.subjects, how="cross", maintain_order="left_right")
    sides = [("negative", "complaint_", tally.complaints), ("positive", "praise_", tally.praise)]
    for count, name, flags in [("raising", "", tally.mentioned)] if tally.has_points else sides:
        hits, total = group_sums(flags[rows], number, len(groups)), flags.sum(0)
        low, high = wilson_interval(hits, sizes)
        q = q_values(at_least(hits, total, sizes / flags.shape[0]).ravel())
        columns = {
            count: hits,
            f"{name}rate": hits / sizes,
            f"{name}rate_low": low,
            f"{name}rate_high": high,
            f"{name}stands_out": q <= FALSE_DISCOVERY_RATE,
        }
        table = table.with_columns(pl.Series(key, each.ravel()) for key, each in columns.items())
    return table
