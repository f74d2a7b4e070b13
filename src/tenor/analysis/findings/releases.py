"""The versions of a product, and the one in which each point first rose."""

from typing import cast

import numpy as np
import polars as pl

from tenor.analysis.findings import alerts
from tenor.analysis.findings.tally import Tally
from tenor.analysis.summary import FirstRise, Version, Versions
from tenor.analysis.versions import in_release_order
from tenor.stats import Numbers
from tenor.stats.rates import excess_chance, q_values

_MIN_EARLIER = 20
# A later version draws other reviewers, so a small rise says little.
_MIN_RATIO = 1.5


def study_versions(by_point: Tally) -> Versions | None:
    if "version" not in by_point.reviews:
        return None
    tally = by_point.where(pl.col("read") & pl.col("version").is_not_null())
    names = in_release_order(tally.reviews["version"].unique().cast(pl.String))
    if len(names) < 2:
        return None
    versions = tally.reviews["version"].cast(pl.String).cast(pl.Enum(names))
    listed = tally.reviews.group_by(versions).agg(reviews=pl.len(), rating=pl.mean("rating"))
    number, band = (
        versions.to_physical().to_numpy().astype(np.intp),
        alerts.length_bands(tally.reviews),
    )

    products = tally.products(least=alerts.MIN_PRODUCT)
    tests: list[tuple[str | None, int, Numbers, Numbers]] = []
    for item, rows in products.items():
        # Products too small to stand alone do not share their versions.
        if item or tally.reviews["item"].gather(rows).n_unique() == 1:
            table = alerts.against_expected(
                tally.complaints[rows], number[rows], band[rows], len(names)
            )
            testable = np.flatnonzero(table[:, 0].sum(0) >= alerts.MIN_COMPLAINTS).tolist()
            where = item if len(products) > 1 else None
            tests += [(where, at, table[:, :, at], _p_values(table[:, :, at])) for at in testable]
    least = np.array([p_values.min() for *_, p_values in tests])
    is_found = q_values(least) <= alerts.FALSE_DISCOVERY_RATE
    bar = max(least[is_found].max(initial=0), alerts.FALSE_DISCOVERY_RATE / max(len(tests), 1))
    rises = []
    for at in (at for at in np.argsort(least, kind="stable") if is_found[at]):
        item, column, table, p_values = tests[at]
        first, (seen, _, reviews) = int((p_values <= bar).argmax()), table.T
        rises.append(
            FirstRise(
                point=tally.subjects["point"][column],
                name=tally.subjects["name"][column],
                item=item,
                version=names[first],
                rate=float(seen[first] / reviews[first]),
                earlier_rate=float(seen[:first].sum() / reviews[:first].sum()),
            )
        )
    return Versions(versions=cast(list[Version], listed.sort("version").to_dicts()), rises=rises)


def _p_values(table: Numbers) -> Numbers:
    """Of each version against all before it, allowing for how many versions are tried."""
    seen, expected, reviews = table.T
    all_seen, all_expected, all_reviews = table.cumsum(0).T
    testable = (all_reviews - reviews >= _MIN_EARLIER) & (reviews >= alerts.MIN_COMPLAINTS)
    before = (all_seen - seen) / (all_expected - expected).clip(1e-9)
    risen = testable & (seen >= alerts.MIN_COMPLAINTS) & (seen > _MIN_RATIO * expected * before)
    drawn = all_reviews[risen] * expected[risen] / all_expected[risen]
    p_values = np.ones(len(table))
    p_values[risen] = excess_chance(seen[risen], drawn, all_seen[risen], all_reviews[risen])
    return (p_values * max(testable.sum(), 1)).clip(max=1)
