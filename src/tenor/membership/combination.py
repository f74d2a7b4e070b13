"""The recommended score, from each piece's gain set against the same piece in the controls.

Training on a collection lifts its common words in every text, seen or not. What marks a seen text
is that none of its words fell, and that those which the controls lack rose too. The weights are
fixed. They were fitted on planted reviews that no benchmark judges.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import polars as pl

from tenor.membership.pieces import Pieces
from tenor.stats import Numbers

_FALL, _UNUSUAL_GAIN, _SURPRISE, _RECITED = 1.5, 1.15, 0.09, 0.5
_USUAL_VALUE = -0.45  # stands in for the controls' mean where there are none
_LENGTH_POWER = 0.4


def combined(texts: Sequence[Pieces], is_control: Numbers) -> Numbers:
    """A control is set against the other controls only, so that it is treated as a suspect is."""
    lengths = np.array([len(each.words) for each in texts])
    owners = np.repeat(np.arange(len(texts)), lengths)
    gain, logp = (
        np.concatenate([getattr(each, name) for each in texts]) for name in ("gain", "logp")
    )
    words = pl.Series(chain.from_iterable(each.words for each in texts), dtype=pl.String)
    table = pl.DataFrame(
        {"owner": owners, "word": words, "gain": gain, "counts": is_control[owners].astype(float)}
    )
    table = table.with_columns(before=pl.col("word").shift().over("owner").fill_null(""))

    def in_other_controls(values: pl.Expr, *keys: str) -> Numbers:
        counted = (values * pl.col("counts")).sum()
        return (
            table.select(counted.over(keys) - counted.over("owner", *keys)).to_series().to_numpy()
        )

    def usual(*keys: str) -> tuple[Numbers, Numbers]:
        novelty = 1 / (1 + in_other_controls(pl.lit(1), *keys))
        return in_other_controls(pl.col("gain"), *keys) * novelty, novelty

    (alone, _), (in_pair, novelty) = usual("word"), usual("word", "before")
    unusual = gain - (alone + in_pair) / 2
    values = (
        _FALL * gain.clip(-1, 0)
        + _UNUSUAL_GAIN * unusual.clip(-1, 1) * novelty
        + _SURPRISE * logp.clip(-10)
    )
    # Near certainty where the reference had no idea: recitation, which one epoch never gives.
    values += _RECITED * (logp > -0.5) * (unusual - 2).clip(0, 4)
    sums = np.bincount(owners, values, len(texts))
    others = (lengths * is_control).sum() - lengths * is_control
    centre = ((sums * is_control).sum() - sums * is_control + _USUAL_VALUE) / (others + 1)
    return (sums - lengths * centre) / (lengths + 2) ** _LENGTH_POWER
