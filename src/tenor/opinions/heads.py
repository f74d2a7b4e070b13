"""What each output of the opinion model means.

All heads are one linear map of each token's state. A word is read at its first token, and a
sentence at the mean of its tokens.
"""

import numpy as np
from numpy.typing import NDArray

POLARITIES = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
OUTSIDE, BEGIN, INSIDE = range(3)
# An aside has good or bad words that are not the writer's verdict: "They say that it leaks."
FLAGS = ("subjective", "ironic", "offensive", "request", "harm", "aside")

ASPECT_TAG = slice(0, 3)
ASPECT_POLARITY = slice(3, 6)
PHRASE_TAG = slice(6, 9)
PHRASE_POLARITY = slice(9, 12)
WORD_CLASSES = slice(0, 12)
# An aspect and a phrase are linked by the dot product of these, plus a bias for their distance.
ASPECT_LINK = slice(12, 44)
PHRASE_LINK = slice(44, 76)
LINK_SCALE = 32**-0.5
SENTIMENT = slice(76, 79)
FLAG = slice(79, 85)
WIDTH = 85
# Fitted after the rest: how much a sentence counts in its review, and what it adds to its score.
REVIEW = slice(85, 87)

_GAPS = np.array([-24, -16, -11, -7, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 12, 17, 25])
GAP_BUCKETS = len(_GAPS) + 1


def gap_bucket(aspects: NDArray[np.intp], phrases: NDArray[np.intp]) -> NDArray[np.intp]:
    """How far each phrase lies from its aspect, given rows of (first word, word after the last)."""
    after = np.maximum(phrases[:, 0] - aspects[:, 1] + 1, 0)
    before = np.maximum(aspects[:, 0] - phrases[:, 1] + 1, 0)
    return np.searchsorted(_GAPS, after - before, side="right")
