"""How often each point and theme comes up, and the stars that go with it."""

import numpy as np
import polars as pl
from scipy import sparse

from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.findings.tally import Tally
from tenor.stats.rates import wilson_interval
from tenor.stats.regression import within_groups

MIN_RATED = 30
MIN_MENTIONS = 5
MIN_PRODUCT = 5
_IMPACT = "impact", "impact_low", "impact_high"
POINTS = pl.Schema(
    dict.fromkeys(("point", "name", "theme", "kind"), pl.String)
    | {"reviews": pl.Int64}
    | dict.fromkeys(("rate", "rate_low", "rate_high", *_IMPACT, "stars_lost"), pl.Float64)
    | {"is_new": pl.Boolean, "is_vague": pl.Boolean}
)


def point_table(tally: Tally, filed: pl.DataFrame, catalogue: Catalogue) -> pl.DataFrame:
    """A row for each point: the worst first, then vague ones, praise and verdicts."""
    total = max(int(tally.reviews["read"].sum()), 1)
    counts = dict(zip(tally.subjects["point"], tally.mentioned.sum(0).tolist(), strict=True))
    verdicts = filed.filter(pl.col("point").is_in(list({*catalogue.ids} - {*counts})))
    counts |= dict(verdicts.group_by("point").agg(pl.n_unique("row")).iter_rows())
    rows = [
        (p.id, p.name, p.theme, p.kind, counts.get(p.id, 0), p.is_new, p.is_vague)
        for p in catalogue.points
    ]
    known = {name: POINTS[name] for name in (*POINTS.names()[:5], "is_new", "is_vague")}
    table = pl.DataFrame(rows, known, orient="row")
    low, high = wilson_interval(table["reviews"].to_numpy(), np.array(total))
    is_praise = pl.col("kind") == "praise"
    table = (
        table.with_columns(rate=pl.col("reviews") / total, rate_low=low, rate_high=high)
        .join(_of_points(tally, "rating", ""), on="point", how="left")
        .with_columns(stars_lost=pl.when(~is_praise).then(-pl.col("impact") * pl.col("rate")))
        .select(POINTS.names())
    )
    lost = "stars_lost"
    if "nps" in tally.reviews:
        # The score counts those who wrote nothing, so the cost is spread over them too.
        answered = tally.where(pl.col("nps").is_not_null())
        shares = answered.mentioned.sum(0) / max(len(answered.reviews), 1)
        effects = _of_points(tally, "nps", "nps_").with_columns(
            nps_lost=-pl.col("nps_impact") * shares
        )
        table = table.join(effects, on="point", how="left")
        table = table.with_columns(pl.when(~is_praise).then("nps_lost"))
        lost = "nps_lost"
    is_verdict = pl.col("theme").eq_missing(OVERALL)
    return table.sort(
        is_verdict, is_praise, "is_vague", -_cost(lost), -pl.col("reviews"), "name", "point"
    )


def _cost(lost: str) -> pl.Expr:
    return pl.col(lost).fill_null(0).clip(0).round(9)


def _of_points(tally: Tally, outcome: str, prefix: str) -> pl.DataFrame:
    effects = pl.DataFrame(_effects(tally, outcome)).fill_nan(None)
    return effects.select(
        *(pl.coalesce(name, f"praise_{name}").alias(prefix + name) for name in _IMPACT),
        point=tally.subjects["point"],
    )


def theme_table(tally: Tally) -> pl.DataFrame:
    """A row for each theme, in the order in which to fix them."""
    total = max(int(tally.reviews["read"].sum()), 1)
    negative, positive = tally.complaints.sum(0), tally.praise.sum(0)
    low, high = wilson_interval(negative, np.array(total))
    table = pl.DataFrame(
        {
            "theme": tally.subjects["theme"],
            "reviews": tally.mentioned.sum(0),
            "positive": positive,
            "negative": negative,
            "complaint_rate": negative / total,
            "complaint_rate_low": low,
            "complaint_rate_high": high,
            "praise_rate": positive / total,
            **_effects(tally, "rating"),
        }
    )
    table = table.fill_nan(None).with_columns(
        stars_lost=-pl.col("impact") * pl.col("complaint_rate"),
        stars_gained=pl.col("praise_impact") * pl.col("praise_rate"),
    )
    return table.sort(
        _cost("stars_lost"), "negative", "reviews", descending=True, maintain_order=True
    )


def _effects(tally: Tally, outcome: str) -> dict[str, np.ndarray]:
    rated = tally.where(pl.col("read") & pl.col(outcome).is_not_null())
    sides = rated.complaints, rated.praise
    estimable = np.concatenate([side.sum(0) for side in sides]) >= MIN_MENTIONS
    estimates = np.full((3, len(estimable)), np.nan)
    if (
        len(rated.reviews) >= MIN_RATED
        and estimable.any()
        and rated.reviews[outcome].n_unique() > 1
    ):
        products = rated.groups("item", least=MIN_PRODUCT)
        ratings = rated.reviews[outcome].cast(pl.Float64).to_numpy()
        flags = sparse.hstack(sides, "csr")[:, estimable]
        estimates[:, estimable] = within_groups(flags, ratings, products)
    return {
        f"{name}{end}": values
        for name, side in zip(("impact", "praise_impact"), np.hsplit(estimates, 2), strict=True)
        for end, values in zip(("", "_low", "_high"), side, strict=True)
    }
