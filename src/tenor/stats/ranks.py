"""Statistics of ranks: how well a score separates two sets."""

import numpy as np

from tenor.stats import Numbers


def area_under_roc(scores: Numbers, is_positive: Numbers) -> float:
    """The chance that a positive outscores a negative, with ties counting half."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / 2 / len(negatives))


def conformal_p_values(scores: Numbers, control_scores: Numbers) -> Numbers:
    """The chance that a text like the controls would score at least this high."""
    controls = np.sort(control_scores)
    at_least = len(controls) - np.searchsorted(controls, scores, side="left")
    # Counting the text itself keeps the value valid for small sets of controls.
    return (at_least + 1) / (len(controls) + 1)
