"""Fit what comes after the network, on its int8 outputs: thresholds, calibration, review score."""

import shutil
from pathlib import Path

import numpy as np

from tenor import storage
from tenor.models.hub import HubModel
from tenor.opinions.decoding import Thresholds
from tenor.opinions.model import KIND, Arrays, OpinionModel, save_model
from training.flag_heads import fit_flag_heads
from training.irony_head import fit_irony_head
from training.review_score import fit_review_score
from training.thresholds import fit_thresholds


def finish_model(
    base: HubModel, arrays: Arrays, sets: list[tuple[str, ...]], data: Path, folder: Path
) -> None:
    """`sets` are those that choose the thresholds for aspects."""

    def save(arrays: Arrays, thresholds: Thresholds) -> OpinionModel:
        with storage.claim(folder, KIND) as output:
            save_model(output, base, arrays, thresholds)
        shutil.rmtree(folder / storage.WORK)
        return OpinionModel.load(folder)

    width = arrays["heads.weight"].shape[1]
    shapes = {"review.weight": (2, width), "review.bias": 2, "review.position": 3}
    arrays = {**arrays, **{name: np.zeros(shape, np.float32) for name, shape in shapes.items()}}
    model = save(arrays, Thresholds())
    refitted = "offensive", "ironic" if model.is_multilingual else "subjective"
    model = save(arrays := arrays | fit_flag_heads(model, refitted, data), Thresholds())
    if not model.is_multilingual:
        model = save(arrays := arrays | fit_irony_head(model, data), Thresholds())
    save(arrays | fit_review_score(model, data), fit_thresholds(model, sets, data))
