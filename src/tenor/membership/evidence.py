"""What an audit shows beside its verdict."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tenor.membership.pieces import Pieces
from tenor.membership.scores import DIRECTIONS
from tenor.membership.summary import InContext
from tenor.models.token_scores import Tokens
from tenor.privacy import masked_pieces
from tenor.stats import Numbers
from tenor.stats.ranks import area_under_roc, conformal_p_values

THRESHOLDS = (0.001, 0.01, 0.05)
_IN_CONTEXT_TEXTS, _IN_CONTEXT_CHARACTERS, _WARM_UP_TOKENS = 50, 400, 10
_SHOWN_PIECES = 150


def by_set(table: pl.DataFrame, column: str) -> dict[str, Numbers]:
    parts = table.drop_nulls(column).partition_by("set", as_dict=True)
    return {name: rows[column].to_numpy() for (name,), rows in parts.items()}


def shares_over(table: pl.DataFrame, thresholds: Sequence[float]) -> list[dict[str, float]]:
    """The share of each set that a fixed threshold on `delta_diff` would flag."""
    sets = by_set(table, "delta_diff")
    return [
        {"threshold": at} | {name: float((values >= at).mean()) for name, values in sets.items()}
        for at in (thresholds if sets else ())
    ]


def distributions(table: pl.DataFrame) -> dict[str, Any]:
    sets = by_set(table, "score")
    low, high = np.quantile(np.concatenate(list(sets.values())), [0.01, 0.99])
    edges = np.linspace(low, max(high, low + 1e-6), 21)
    shares = {n: np.histogram(v.clip(low, high), edges)[0] / len(v) for n, v in sets.items()}
    return {
        "low": low,
        "high": high,
        "shares": {name: each.tolist() for name, each in shares.items()},
    }


def detection(table: pl.DataFrame, is_member: Numbers) -> dict[str, dict[str, float]]:
    """For each score: its AUROC, and the share of members found at 1% false positives."""
    found = {}
    for name, sign in DIRECTIONS.items():
        if not table[name].null_count():
            values = sign * table[name].to_numpy()
            limit = np.quantile(values[~is_member], 0.99, method="higher")
            hits = float((values[is_member] > limit).mean())
            found[name] = {"auroc": area_under_roc(values, is_member), "tpr_at_1_percent": hits}
    return found


def p_values(table: pl.DataFrame) -> pl.Series:
    """For the suspects that have a score."""
    controls = by_set(table, "score")["control"]
    values = pl.lit(conformal_p_values(table["score"].to_numpy(), controls))
    is_judged = (pl.col("set") == "suspect") & pl.col("score").is_not_null()
    return table.select(p_value=pl.when(is_judged).then(values)).to_series()


def in_context(texts: pl.Series, score: Callable[[list[str]], list[Tokens]]) -> InContext | None:
    """How often a text gets less likely after another of its set. New text mostly gains."""
    sample = texts.unique(maintain_order=True).shuffle(seed=0).head(4 * _IN_CONTEXT_TEXTS)
    sample = sample.filter(sample.str.len_chars() >= 80).head(_IN_CONTEXT_TEXTS)
    own = sample.str.head(_IN_CONTEXT_CHARACTERS).to_list()
    contexts = [f"{text}\n\n" for text in own[1:] + own[:1]]
    if len(own) < 5:
        return None
    found = score(own + [context + text for context, text in zip(contexts, own, strict=True)])
    gains = []
    for alone, after, context in zip(found, found[len(own) :], contexts, strict=False):
        if len(alone) > _WARM_UP_TOKENS:
            start = alone["end"][_WARM_UP_TOKENS - 1]
            with_context = after["logp"][after["end"] > start + len(context)].sum()
            gains.append(with_context - alone["logp"][alone["end"] > start].sum())
    return (
        {"texts": len(gains), "share_not_helped": float(np.mean(np.array(gains) <= 0))}
        if gains
        else None
    )


def shaded(pieces: Pieces) -> list[tuple[str, float]]:
    """The start of a text, piece by piece, with the target's gain in nats on each."""
    gains = list(zip(pieces.words, pieces.gain.round(2).tolist(), strict=True))
    return masked_pieces(gains[: 2 * _SHOWN_PIECES])[:_SHOWN_PIECES]
