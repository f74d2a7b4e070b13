"""The Net Promoter Score: overall, over time and by group. An answer counts without a comment."""

from typing import cast

import polars as pl

from tenor.analysis.findings import comparison
from tenor.analysis.findings.periods import Periods
from tenor.analysis.queries import EVERY_RECORD, Queries, run
from tenor.analysis.summary import Nps, NpsGroup, NpsPeriod, NpsScore

_SHOWN_GROUPS = 15


def study_nps(queries: Queries, grain: str | None) -> Nps | None:
    """`grain` is that of the other findings over time, if there are any."""
    facts = queries.facts.collect_schema()
    if "nps" not in facts:
        return None
    kept = [each for each in ("row", "nps", "date", "tags") if each in facts]
    answers = run(queries.reviews(EVERY_RECORD).select(kept).drop_nulls("nps"))
    if answers.is_empty():
        return None
    return Nps(
        overall=cast(NpsScore, answers.select(_score()).row(0, named=True)),
        periods=_by_period(answers.drop_nulls("date"), grain) if grain else [],
        groups=_by_group(answers) if "tags" in facts else [],
    )


def _score() -> list[pl.Expr]:
    """The interval is Wald's after three more answers, half of them passive (Rocks 2016)."""
    promoters, detractors = (pl.col("nps") > 0).sum(), (pl.col("nps") < 0).sum()
    size = pl.len() + 3
    above, below = (promoters + 0.75) / size, (detractors + 0.75) / size
    reach = 1.96 * ((above + below - (above - below) ** 2) / size).sqrt()
    return [
        pl.mean("nps").alias("score"),
        (100 * (above - below - reach)).clip(-100).alias("low"),
        (100 * (above - below + reach)).clip(upper_bound=100).alias("high"),
        pl.len().alias("answers"),
        promoters.alias("promoters"),
        detractors.alias("detractors"),
    ]


def _by_period(answers: pl.DataFrame, grain: str) -> list[NpsPeriod]:
    periods = Periods.of(answers["date"], grain)
    start = pl.Series(periods.starts, dtype=pl.Date).gather(periods.number(answers["date"]))
    table = answers.group_by(start=start).agg(_score()).sort("start")
    return cast(list[NpsPeriod], table.cast({"start": pl.String}).to_dicts())


def _by_group(answers: pl.DataFrame) -> list[NpsGroup]:
    members = comparison.membership(answers)
    if comparison.real_groups(members["group"]) < 2:
        return []
    table = members.join(answers.select("row", "nps"), on="row").group_by("group").agg(_score())
    table = table.cast({"group": pl.String}).sort("answers", "group", descending=[True, False])
    shown = table.head(_SHOWN_GROUPS).sort("score", descending=True, maintain_order=True)
    return cast(list[NpsGroup], shown.to_dicts())
