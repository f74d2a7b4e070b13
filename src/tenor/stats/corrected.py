"""A share that a model estimates, corrected by a random sample that people have coded."""

import numpy as np

from tenor.stats import Numbers
from tenor.stats.rates import wilson_interval

# A few cases of a rare theme may all happen to be predicted well. So the model's gain is reckoned
# as if the sample had so many more, on which it was of no help.
_DOUBT = 3


def corrected_share(
    truths: Numbers, chances: Numbers, mean_chance: float, population: int
) -> tuple[float, float, float]:
    """The share and its 95% interval. `chances` are the model's for the sample's records.

    This is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic 2023).
    The interval is Wilson's, for a plain sample that is as precise (Korn and Graubard 1998).
    """
    truths, size = truths.astype(np.float64), len(truths)
    if size >= population:
        return (float(truths.mean()),) * 3
    cases = min(truths.sum(), size - truths.sum())
    weight, left = 0.0, 1.0
    if cases and (spread := chances.var()) > 1e-12:
        weight = float(np.clip(np.cov(truths, chances, bias=True)[0, 1] / spread, 0, 1.5))
        left = (truths - weight * chances).var() / truths.var()
        left = (cases * left + _DOUBT) / (cases + _DOUBT)
    share = float(np.clip(truths.mean() + weight * (mean_chance - chances.mean()), 0, 1))
    worth = size / left / (1 - size / population)
    low, high = wilson_interval(np.array(share * worth), np.array(worth))
    return share, float(low), min(float(high), 1.0)
