"""Classify with no training, by entailment."""

from dataclasses import dataclass

import polars as pl
from scipy import special

from tenor.models.cross_encoder import entailment
from tenor.models.embedder import EMBEDDER
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel

HYPOTHESIS = "This example is {}."
_LIKENESS = 20


@dataclass(frozen=True)
class Entailment:
    model: HubModel
    labels: list[str]
    hypothesis: str


def entail_batch(asked: Entailment, batch: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """Each record's `chances`. They sum to one, and no labels exist to calibrate them on."""
    names = [label.replace("_", " ") for label in asked.labels]
    claims = [asked.hypothesis.replace("{}", name) for name in names]
    texts = [text for text in batch.to_series() for _ in claims]
    entailed = entailment(texts, claims * len(batch), hardware, asked.model).reshape(len(batch), -1)
    # Entailment alone favours some names whatever the text. Likeness to the name offsets that.
    likeness = EMBEDDER(batch.to_series().to_list(), hardware) @ EMBEDDER(names, hardware).T
    return pl.DataFrame({"chances": special.softmax(entailed + _LIKENESS * likeness, axis=1)})
