"""From the scores of suspects and controls to a verdict with a known error rate."""

import numpy as np
from scipy import special, stats

from tenor.stats import Numbers

# The chance of calling unseen text seen. Each of the two tests has half of it.
LEVEL = 0.02
_TOP = 0.05
# --quick stops for "seen" at this level, and for "no evidence" once it has ruled out, at 5%,
# that a suspect outscores a control this often.
_QUICK_LEVEL, _SMALLEST_EFFECT = 0.01, 0.6


def set_p_value(suspects: Numbers, controls: Numbers) -> float:
    """Do suspects score higher on the whole, or do a few of them crowd the top?"""
    shifted = stats.mannwhitneyu(suspects, controls, alternative="greater").pvalue
    pooled = np.concatenate([suspects, controls])
    is_top = pooled > np.quantile(pooled, 1 - _TOP)
    crowded = stats.hypergeom.sf(
        is_top[: len(suspects)].sum() - 1, len(pooled), len(suspects), is_top.sum()
    )
    return float(min(2 * np.nanmin([shifted, crowded, 1]), 1))


def settled(suspects: Numbers, controls: Numbers) -> str | None:
    """From random pairs, by likelihood ratios, which stay valid however often they are read."""
    wins, losses = np.cumsum(suspects > controls), np.cumsum(suspects < controls)

    def evidence(null: float, alternatives: Numbers) -> float:
        ratios = np.outer(wins, np.log(alternatives / null))
        ratios += np.outer(losses, np.log((1 - alternatives) / (1 - null)))
        return float(special.logsumexp(ratios, axis=1, b=1 / len(alternatives)).max())

    if evidence(0.5, np.array([0.6, 0.7, 0.8, 0.9])) >= -np.log(_QUICK_LEVEL):
        return "seen"
    return "no_evidence" if evidence(_SMALLEST_EFFECT, np.array([0.5])) >= -np.log(0.05) else None


def controls_needed(rate: float) -> int:
    return int(np.ceil(1 / rate - 1e-9)) - 1
