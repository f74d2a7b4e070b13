"""Read sentences with the opinion model."""

from concurrent.futures import Executor

import numpy as np

from tenor.models.background import BackgroundReader, Floats
from tenor.models.hardware import Hardware
from tenor.models.tokens import Words
from tenor.opinions.decoding import Reading, decode
from tenor.opinions.model import OpinionModel


class SentenceReader(BackgroundReader[Reading]):
    def __init__(self, model: OpinionModel, threads: Executor, hardware: Hardware) -> None:
        weight = np.concatenate([model.heads["heads.weight"], model.heads["review.weight"]])
        bias = np.concatenate([model.heads["heads.bias"], model.heads["review.bias"]])
        super().__init__(model.encoder, weight, bias, threads, hardware)
        self.model = model

    def decode(self, texts: list[str], outputs: Floats, words: Words) -> list[Reading]:
        gap_bias = self.model.heads["heads.gap_bias"]
        return decode(texts, outputs, words, gap_bias, self.model.thresholds)
