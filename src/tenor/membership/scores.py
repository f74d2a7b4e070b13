"""Every membership score of a text, from its token scores under the target and the reference."""

import zlib
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.membership.combination import combined
from tenor.membership.pieces import Pieces, aligned
from tenor.models.token_scores import Tokens

_LOWEST = 0.2
_WINDOWS = (2, 3, 4, 6, 9, 13, 18, 25, 32, 40)
# Keeps the error-zone ratio finite for a text with no falls, or with no errors.
_SMOOTHING = 0.01

# The sign that makes a higher value mean seen.
DIRECTIONS = {"loss": -1, "perplexity": -1, "zlib": -1} | dict.fromkeys(
    (
        "min_k",
        "min_k_plus_plus",
        "reference_diff",
        "delta_diff",
        "window_vote",
        "error_zone",
        "score",
    ),
    1,
)
_SUMS = ("sum_logp_tgt", "sum_logp_ref", "delta_tgt", "delta_ref")
SCHEMA = {"tokens": pl.Int64, "zlib_len": pl.Int64} | dict.fromkeys(
    [*_SUMS, *DIRECTIONS], pl.Float64
)


def score_table(
    texts: Sequence[str],
    targets: Sequence[Tokens],
    references: Sequence[Tokens] | None,
    controls: Collection[str],
) -> pl.DataFrame:
    """For distinct texts. Without a reference, the scores that need one are null."""
    others: Sequence[Tokens | None] = references or [None for _ in texts]
    scored = list(zip(texts, targets, others, strict=True))
    pieces = [aligned(*each) for each in scored]
    table = pl.DataFrame(
        [_scores(*each, own) for each, own in zip(scored, pieces, strict=True)], SCHEMA
    )
    best = combined(pieces, np.array([text in controls for text in texts]))
    return table.with_columns(score=pl.when(pl.col("tokens").is_not_null()).then(pl.lit(best)))


def _scores(
    text: str, target: Tokens, reference: Tokens | None, pieces: Pieces
) -> dict[str, float]:
    if not pieces.words:
        return {}
    size, logp = len(zlib.compress(text.encode())), target["logp"].astype(float)
    surprise = (logp - target["mean"]) / target["spread"].clip(1e-3)
    found = {
        "tokens": len(logp),
        "zlib_len": size,
        "sum_logp_tgt": logp.sum(),
        "delta_tgt": logp.sum() / size,
        "loss": -logp.mean(),
        "perplexity": np.exp(-logp.mean()),
        "zlib": -logp.mean() / size,
        "min_k": _lowest(logp),
        "min_k_plus_plus": _lowest(surprise),
    }
    if reference is None:
        return found
    total = reference["logp"].sum(dtype=float)
    return found | {
        "sum_logp_ref": total,
        "delta_ref": total / size,
        "delta_diff": (logp.sum() - total) / size,
        "reference_diff": pieces.gain.mean(),
        "window_vote": _window_vote(pieces.gain),
        "error_zone": _error_zone(pieces),
    }


def _lowest(values: NDArray[np.float64]) -> float:
    return float(np.sort(values)[: max(int(len(values) * _LOWEST), 1)].mean())


def _window_vote(gain: NDArray[np.float64]) -> float:
    running = np.r_[0, gain.cumsum()]
    sizes = [size for size in _WINDOWS if size <= len(gain)] or [1]
    return float(np.mean([(running[size:] > running[:-size]).mean() for size in sizes]))


def _error_zone(pieces: Pieces) -> float:
    gain = pieces.gain[~pieces.is_top]
    return float((gain.clip(0).sum() + _SMOOTHING) / ((-gain).clip(0).sum() + _SMOOTHING))
