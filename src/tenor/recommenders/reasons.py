"""Say why each item is on a list, from the parts of its score."""

import numpy as np
import polars as pl

from tenor.recommenders.events import Histories, is_like
from tenor.recommenders.lists import Request
from tenor.recommenders.model import Model
from tenor.stats import Numbers

_NOTABLE_LIFT, _FAINT = 0.15, 0.3


def reasons(
    model: Model,
    users: Numbers,
    histories: Histories,
    chosen: Numbers,
    request: Request,
) -> pl.Series:
    """For each user's each item in turn."""
    shares, items, k = model.scorer.shares(histories, chosen), chosen.ravel(), chosen.shape[1]
    if request.alike is not None:
        shares[: len(request.alike)] += request.alike[:, chosen[0]]
    prior = model.scorer.prior
    entries = _strongest_entries(
        np.where(is_like(histories.values)[:, None], shares, shares * 1e-3), histories
    ).ravel()
    personal = histories.totals(shares).ravel()
    is_personal = (entries >= 0) & (personal > (0.2 * (prior[items] - prior.mean())).clip(1e-6))
    # Beside a list's strong links, a faint one would be a poor reason.
    is_personal &= personal >= np.repeat(_FAINT * personal.reshape(-1, k).max(1), k)
    source, value = (np.append(each, 0)[entries] for each in (histories.items, histories.values))
    table = pl.DataFrame(
        {
            "is_personal": is_personal,
            "name": model.catalogue.names.gather(source),
            "is_like": is_like(value),
            "times": _times(histories, chosen),
            "fans": model.fans[items],
            "is_new": model.is_new[items],
            "has_likes": np.repeat(histories.has_likes, k),
            "is_known": np.repeat(np.diff(histories.starts) > 0, k),
        }
    )
    verb = "liked" if model.ratings else "chose"
    popular = (
        pl.when(pl.col("fans") > 0)
        .then(
            pl.format(
                f"{{}} {{}} {verb} it",
                "fans",
                pl.when(fans=1).then(pl.lit("person")).otherwise(pl.lit("people")),
            )
        )
        .otherwise(pl.lit(f"nobody has {'liked' if model.ratings else 'chosen'} it yet"))
    )
    because = (
        "because you "
        + pl.when("is_like").then(pl.lit(f"{verb} ")).otherwise(pl.lit("tried "))
        + pl.col("name")
    )
    main = (
        pl.when(pl.col("times") > 1)
        .then(pl.format("you have chosen it {} times", "times"))
        .when(times=1)
        .then(pl.lit("you have chosen it before"))
        .when("is_new", pl.lit(entries >= 0))
        .then(because + ", and this new item is described like it")
        .when("is_personal")
        .then(because)
        .when("has_likes")
        .then("popular, as a fallback: " + popular)
        .when("is_known")
        .then("popular, as a fallback for a user with no likes yet: " + popular)
        .otherwise("popular, as a fallback for an unknown user: " + popular)
    )
    parts: list[pl.Expr | pl.Series] = [main]
    if request.want:
        said = pl.Series([request.want.reason(item) for item in items.tolist()], dtype=pl.String)
        parts = [
            said,
            pl.when(pl.col("is_personal") | pl.lit(request.want.lift[items] == 0)).then(main),
        ]
    for words, lift in request.lifts.items():
        parts.append(
            pl.when(pl.lit(lift[items] >= _NOTABLE_LIFT)).then(
                pl.lit(f"more often {'liked' if model.ratings else 'chosen'} when {words}")
            )
        )
    if praise := model.scorer.praise:
        pairs = zip(np.repeat(users, k).tolist(), items.tolist(), strict=True)
        parts.append(pl.Series([praise.reason(*pair) for pair in pairs], dtype=pl.String))
    return table.select(reason=pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series()


def _times(histories: Histories, chosen: Numbers) -> Numbers:
    """How often each user has chosen each of their items before."""
    if histories.times is None:
        return np.zeros(chosen.size, np.int32)
    is_itself = chosen[histories.owners] == histories.items[:, None]
    return histories.totals(is_itself * histories.times[:, None]).ravel().astype(np.int32)


def _strongest_entries(shares: Numbers, histories: Histories) -> Numbers:
    """For each user and column, the entry with the largest positive share, or -1."""
    found = np.full((len(histories), shares.shape[1]), -1)
    shares = shares * (histories.values > 0)[:, None]
    for user in np.flatnonzero(histories.has_likes):
        own = shares[(first := histories.starts[user]) : histories.starts[user + 1]]
        found[user] = np.where(own.max(0) > 0, first + own.argmax(0), -1)
    return found
