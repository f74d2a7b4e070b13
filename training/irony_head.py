"""Fit the English model's head for irony afresh, on feedback alone.

What the network learned of it from tweets is mostly wrong in reviews.
"""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from tenor.opinions import heads
from tenor.opinions.model import OpinionModel
from tenor.segmentation.cleaning import clean
from training import hard_cases
from training.rated import labelled_rows
from training.review_score import mean_states
from training.written import written_rows

_COST = 0.003
# One in so many of the written lines is enough, beside the ironic ones and the harms.
_THINNED = 4


def fit_irony_head(model: OpinionModel, data: Path) -> dict[str, np.ndarray]:
    rows = [*labelled_rows(data), *hard_cases.rows(data)]
    rows += [
        row
        for at, row in enumerate(written_rows())
        if at % _THINNED == 0 or row["flags"]["ironic"] or row["flags"]["harm"]
    ]
    states = mean_states(model, [clean(row["text"]).text for row in rows])
    centre, spread = states.mean(0), states.std(0).mean()
    fitted = LogisticRegression(C=_COST, max_iter=200)
    fitted.fit((states - centre) / spread, [row["flags"]["ironic"] for row in rows])
    weight, bias = model.heads["heads.weight"].copy(), model.heads["heads.bias"].copy()
    at = heads.FLAG.start + heads.FLAGS.index("ironic")
    weight[at] = fitted.coef_[0] / spread
    bias[at] = fitted.intercept_[0] - weight[at] @ centre
    return {"heads.weight": weight, "heads.bias": bias}
