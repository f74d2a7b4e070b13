"""BLEU, chrF and ROUGE of generated lines against their references, with 95% intervals."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from tenor.stats.bootstrap import RESAMPLES, with_interval

_ROUGES = ["rouge1", "rouge2", "rougeL"]


def overlap_scores(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, Any]:
    """BLEU and chrF run from 0 to 100. ROUGE is the mean F1 of the lines, from 0 to 1."""
    found: dict[str, Any] = {}
    signatures = {}
    for name, metric in (("bleu", BLEU(force=True)), ("chrf", CHRF())):
        # Its own bootstrap fails on some inputs under NumPy 2, so its counts are resampled.
        counts = np.array(metric._extract_corpus_statistics(outputs, references))
        found |= with_interval(name, counts, partial(_from_sums, metric))
        signatures[name] = f"{metric.get_signature()}|bs:{RESAMPLES}"
    scorer = RougeScorer(_ROUGES)
    lines = [
        scorer.score_multi(targets, output)
        for output, *targets in zip(outputs, *references, strict=True)
    ]
    for name in _ROUGES:
        values = np.array([each[name].fmeasure for each in lines])
        found |= with_interval(name, values, lambda total: total / len(lines))
    signatures["rouge"] = (
        f"nrefs:{len(references)}|f1|stem:no|bs:{RESAMPLES}|version:{version('rouge-score')}"
    )
    return found | {"signature": signatures}


def _from_sums(metric: Any, sums: Any) -> float:
    return metric._compute_score_from_stats(sums.tolist()).score
