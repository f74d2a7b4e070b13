"""Fit a recommender: one method alone, or the blend of them all."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from tenor.errors import InputError, check_choice
from tenor.recommenders import item_weights
from tenor.recommenders.blending import blend_weights
from tenor.recommenders.catalogue import Catalogue, snippets, text_vectors
from tenor.recommenders.events import Events
from tenor.recommenders.item_weights import ItemWeights
from tenor.recommenders.model import Model, Scorer
from tenor.recommenders.praise import Praise
from tenor.recommenders.ratings import Ratings
from tenor.recommenders.signals import Again, Content, Factors, LikeUsers, Signal, Steps
from tenor.stats import Numbers
from tenor.stats.matrices import nearest_rows, pruned, unit_rows, with_values
from tenor.stats.vectors import unit

# Where the blend's weights start, and stay if there is too little to validate on.
_STARTS = {
    "linear": 2,
    "linear_recent": 1,
    "sequence": 6,
    "sequence_recent": 3,
    "steps": 10,
    "als": 1.5,
    "content": 4,
    "again": 3,
}
_PRIOR_STARTS = {"popular": 0.3, "trending": 0.3}
METHODS = ("blend", "als", "linear", "items", "users", "sequence", "content", "popular")
# Past this many events, the few that are held out for the blend's weights are not worth a second
# fit. Past half as many, user neighbours and steps are too slow for it.
_LARGE = 1_000_000
_VALIDATED_USERS, _STAND_INS, _SKETCH = 2_000, 40, 96
_FEW_USERS, _DIVERSITY = 10_000, 0.3
_WORD_PRODUCTS, _LEAST_WORDS = 3_000_000_000, 64


def fit(
    events: Events, catalogue: Catalogue, method: str, opinions: pl.DataFrame | None, workers: int
) -> Model:
    check_choice("method", method, METHODS)
    if not events.histories.has_likes.any():
        raise InputError(
            "Every rating is low, or everything was taken back, so there is nothing to recommend."
            " Check --rating, --count and --event."
        )
    # BLAS's threads wait for each other by spinning, which is slow once another program is busy.
    with threadpool_limits(1, "blas"):
        return _model(events, catalogue, method, opinions, workers)


def _model(
    events: Events, catalogue: Catalogue, method: str, opinions: pl.DataFrame | None, workers: int
) -> Model:
    texts = text_vectors(events, catalogue)
    if method == "blend":
        rest, held_out = events.without_last(0, _VALIDATED_USERS)
        rest = rest if rest.histories.has_likes.any() else events
        trial = _scorer(rest, text_vectors(rest, catalogue), method, opinions, workers)
        weights = blend_weights(trial, rest.histories, held_out)
        scorer = (
            trial
            if len(events.table) > _LARGE
            else _scorer(events, texts, method, opinions, workers)
        )
        scorer = replace(
            scorer, weights={name: weights.get(name, w) for name, w in scorer.weights.items()}
        )
    else:
        scorer = _scorer(events, texts, method, opinions, workers)
    by_item = events.histories.likes().T.tocsr() if method == "blend" else None
    return Model(
        events.users,
        catalogue,
        events.histories,
        scorer,
        texts,
        _stand_ins(texts, events) if method == "blend" else None,
        [_sketch(each) for each in (by_item, texts) if each is not None],
        _context_lifts(events),
        *snippets(events, catalogue),
        Ratings.of(events),
        _DIVERSITY if method == "blend" else 0,
    )


def _scorer(
    events: Events,
    texts: sparse.csr_array | None,
    method: str,
    opinions: pl.DataFrame | None,
    workers: int,
) -> Scorer:
    likes, signals = events.histories.likes(), dict[str, Signal]()

    def wanted(*names: str) -> bool:
        return method in (*names, "blend")

    items, is_modest = np.arange(likes.shape[1]), len(events.table) <= _LARGE // 2
    directions = np.zeros((len(items), 1))
    if wanted("als") or (wanted("linear") and len(items) > item_weights.BLOCK):
        signals["als"] = factors = Factors.fit(likes, workers)
        directions = unit(factors.vectors)
    if wanted("linear"):
        weights = item_weights.linear(likes, list(item_weights.blocks_of(directions, items)))
        signals |= {
            "linear": ItemWeights(weights, 0.97),
            "linear_recent": ItemWeights(weights, 0.7),
        }
    if wanted("sequence"):
        weights = item_weights.what_follows(events.histories)
        signals |= {
            "sequence": ItemWeights(weights, 0.8),
            "sequence_recent": ItemWeights(weights, 0.3),
        }
        if wanted() and is_modest and (steps := Steps.fit(weights, 0.7)):
            signals["steps"] = steps
    if method == "items":
        signals["items"] = ItemWeights(item_weights.neighbours(likes), 0.9)
    if method == "users" or (wanted() and is_modest and len(events.users) <= _FEW_USERS):
        signals["users"] = LikeUsers(unit_rows(likes))
    if wanted("content") and texts is not None:
        # With many users and items, the blend can afford only each item's most telling words.
        words = max(_WORD_PRODUCTS // (likes.shape[0] * likes.shape[1]), _LEAST_WORDS)
        vectors = unit_rows(pruned(texts, words)) if wanted() else texts
        signals["content"] = Content(vectors, 0.6 if wanted() else 0.85)
    elif method == "content":
        raise InputError(
            "--method content needs text that items share: reviews, or a table in --items."
        )
    signals = {name: each for name, each in signals.items() if wanted(name.partition("_")[0])}
    if events.repeats:
        signals["again"] = Again.fit(events.histories)
    # Alone, a method leaves popularity only the ties to break.
    weights = {name: float(_STARTS.get(name, 1)) for name in signals}
    weights |= (
        _PRIOR_STARTS
        if wanted()
        else {"popular": 1 if method == "popular" else 1e-4, "trending": 0}
    )
    weights |= {"again": 0} if events.repeats and not wanted() else {}
    praise = None if opinions is None else Praise.of(opinions, events)
    return Scorer(signals, _popularity(events), praise, weights | ({"praise": 1} if praise else {}))


def _popularity(events: Events) -> dict[str, Numbers]:
    items, values = events.histories.items, events.histories.values.clip(0)
    moments = events.pairs["moment"].to_numpy()
    # Halved for each fifth of all events that came later.
    marks = np.quantile(
        moments[:: 1 + len(moments) // 100_000], np.linspace(0, 1, 101), method="lower"
    )
    lately = values * 0.5 ** ((100 - marks.searchsorted(moments)) / 20)
    ever = np.bincount(items, values, len(events.items))
    return {
        "popular": np.log1p(ever).astype("f4"),
        "trending": np.log1p(np.bincount(items, lately, len(ever))).astype("f4"),
    }


def _stand_ins(texts: sparse.csr_array | None, events: Events) -> sparse.csr_array | None:
    is_known = np.bincount(events.histories.items, minlength=len(events.items)) > 0
    if texts is None or is_known.all():
        return None
    known = sparse.diags_array(is_known.astype("f4"), format="csr") @ texts
    places = sparse.eye_array(len(is_known), dtype="f4", format="csr")[:, ~is_known]
    nearest = places @ nearest_rows(texts[~is_known], known, _STAND_INS)
    return with_values(nearest, unit_rows(with_values(nearest, np.sqrt(nearest.data))).data ** 2)


def _sketch(rows: sparse.csr_array) -> Numbers:
    """A random projection, which keeps cosines to within about 0.1."""
    sketch = rows @ np.random.default_rng(0).standard_normal((rows.shape[1], _SKETCH), np.float32)
    return unit(sketch).astype(np.float16)


def _context_lifts(events: Events) -> dict[str, dict[str, Numbers]]:
    """How much more each item is liked in a context than its likes overall would suggest."""

    def likes(rows: pl.DataFrame) -> Numbers:
        return np.bincount(
            rows["item"].to_numpy(), rows["value"].clip(0).to_numpy(), len(events.items)
        )

    lifts: dict[str, dict[str, Numbers]] = {}
    for column in (name for name in events.table.columns if name.startswith("context:")):
        known = events.table.drop_nulls(column)
        overall, own = likes(known), lifts.setdefault(column.removeprefix("context:"), {})
        for (value,), rows in known.group_by(column, maintain_order=True):
            expected = overall * (found := likes(rows)).sum() / max(overall.sum(), 1)
            own[value] = np.log((found + 2) / (expected + 2)).astype(np.float32)
    return lifts
