"""Choose the statements that points are found among, the same for any order of the rows."""

import polars as pl

from tenor.parts import Parts, detached

# Statements of two pools are never one point. "Problems" are requests and questions too.
POOLS = PROBLEMS, PRAISE, BAD_VERDICTS, GOOD_VERDICTS = range(4)
_COUNTED_AT_ONCE = 3_000_000
_SAMPLED = {PROBLEMS: 24_000, PRAISE: 8_000, BAD_VERDICTS: 1_500, GOOD_VERDICTS: 1_500}
POOL = (
    ((pl.col("kind") == "praise") + BAD_VERDICTS * pl.col("is_verdict"))
    .cast(pl.UInt8)
    .alias("pool")
)


def sample_of(statements: Parts) -> pl.DataFrame:
    """Distinct statements in order of `key`, each with how many it `stands_for`.

    Its `weight` is that as a multiple of the least in its pool. This is priority sampling
    (Duffield, Lund and Thorup 2007), which keeps any statement that is often said.
    """
    counted = pl.col("key").is_not_null() & ~pl.col("repeat")
    narrow = statements.select("key", "pool", "repeat").scan().filter(counted)
    priority = pl.col("said") / ((pl.col("key") // 2**11 + 1) / 2**53)
    shares = len(statements) // _COUNTED_AT_ONCE + 1
    keys = pl.concat(
        narrow.filter(pl.col("key") % shares == share)
        .group_by("key", "pool")
        .agg(said=pl.len())
        .with_columns(priority=priority)
        .collect(engine="streaming")
        .filter(pl.col("priority").rank(descending=True).over("pool") <= max(_SAMPLED.values()) + 1)
        for share in range(shares)
    )
    chosen = []
    for pool, most in _SAMPLED.items():
        top = keys.filter(pool=pool).top_k(most + 1, by="priority").sort("priority")
        least = top["priority"][0] if len(top) > most else 1
        stands_for = pl.col("said").cast(pl.Float64).clip(least)
        chosen.append(
            top.tail(most).select("key", stands_for=stands_for, weight=stands_for / least)
        )
    weights = pl.concat(chosen)

    def one_of_each(table: pl.DataFrame) -> pl.DataFrame:
        return table.sort("key", "record", "start").unique("key", keep="first", maintain_order=True)

    is_chosen = counted & pl.col("key").is_in(weights["key"].implode())
    sample = one_of_each(
        pl.concat(detached(one_of_each(part.filter(is_chosen))) for part in statements)
    )
    return sample.join(weights, on="key", maintain_order="left")
