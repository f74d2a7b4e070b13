"""Line up two models' token scores over the same characters."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tenor.models.token_scores import Tokens
from tenor.stats import Numbers


@dataclass(frozen=True)
class Pieces:
    """The shortest stretches of a text that both tokenizers begin and end."""

    words: list[str]
    is_top: Numbers  # the target would have written just this
    logp: Numbers  # under the target
    gain: Numbers  # over the reference; or without one, over what the target expected


def aligned(text: str, target: Tokens, reference: Tokens | None) -> Pieces:
    ends = np.intersect1d(target["end"], (target if reference is None else reference)["end"])

    def summed(tokens: Tokens, values: Numbers) -> Numbers:
        return np.bincount(ends.searchsorted(tokens["end"]), values, len(ends))

    logp = summed(target, target["logp"])
    baseline = (
        summed(target, target["mean"])
        if reference is None
        else summed(reference, reference["logp"])
    )
    words = [text[start:end] for start, end in pairwise([0, *ends.tolist()])]
    return Pieces(words, summed(target, ~target["is_top"]) == 0, logp, logp - baseline)
