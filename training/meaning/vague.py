"""Fit the head that tells a vague complaint from one that names a cause, to the shipped vectors.

python -m training.meaning.vague --data DIR
"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from tenor.models.hardware import Hardware
from tenor.statements.heads import COMPLAINT, REQUEST
from tenor.statements.model import SHIPPED, VAGUE_FILE, read_phrases
from training.meaning import labelled

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    passages = labelled.model_labelled(parser.parse_args().data)
    passages += [line for lines in labelled.written().values() for line in lines]
    vague = set((labelled.DATA / "vague-points.txt").read_text().splitlines())
    examples = {
        text: own.point in vague or own.topic == "overall"
        for passage in passages
        for own in passage.statements
        if own.kind in (COMPLAINT, REQUEST)
        for text in (passage.text[own.start : own.end], own.point)
    }
    vectors = read_phrases(list(examples), Hardware(), in_any_language=False).vectors
    fitted = LogisticRegression(max_iter=500).fit(vectors, list(examples.values()))
    head = {"weight": fitted.coef_[0], "bias": fitted.intercept_}
    save_file({name: each.astype(np.float32) for name, each in head.items()}, SHIPPED / VAGUE_FILE)
