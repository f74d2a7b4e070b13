"""Make the shipped meaning model.

python -m training.meaning.run --data DIR --work DIR [--device cuda] [STAGE ...]

The stages are `gather`, which reads the data, and `train`, which makes WORK/weights.
"""

import argparse
import gzip
import json
import random
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from tenor.models.embedder import MINILM
from tenor.models.hub import HubModel
from tenor.statements.model import HEADS_FILE, LAYERS_FILE
from training.meaning.examples import Material, Passage, Statement
from training.meaning.network import Network
from training.meaning.student import distil, pruned
from training.meaning.teacher import teach

TEACHER = HubModel(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
)
TEACHER_EPOCHS, TEACHER_RATE = 5, 2.5e-5
STUDENT_EPOCHS, STUDENT_TOKENS = 20, 16_000
_INTENTS_AN_EPOCH, _SPLICED = 4_000, 200_000


def gather(data: Path) -> Material:
    from training.meaning import labelled, public

    choose, written = random.Random(0), labelled.written()
    real, intents = labelled.model_labelled(data), labelled.intents(data)
    epochs = [
        [each for lines in written.values() for each in labelled.composed(lines, choose)]
        + real
        + choose.sample(intents, _INTENTS_AN_EPOCH)
        for _ in range(TEACHER_EPOCHS)
    ]
    lines = [line for each in written.values() for line in each]
    texts = {line.text for line in lines} | {each.text for epoch in epochs[:2] for each in epoch}
    for passage in lines + real:
        for each in passage.statements:
            texts |= {each.point, each.topic, passage.text[each.start : each.end]}
    for sentences, _ in (each for source in public.passages(data).values() for each in source):
        texts |= {" ".join(sentences), choose.choice(sentences)}
        # Themes are named from runs of a few words, most of which will not do.
        words = choose.choice(sentences).split()
        first = choose.randrange(len(words))
        texts |= {" ".join(words[first : first + choose.randint(1, 3)])} if first % 2 else set()
    # The public text is mostly of goods, and the written lines are few. Spliced, they go further.
    pieces = [line.text.split() for line in lines + intents]
    for _ in range(_SPLICED):
        at = choose.randrange(len(lines))
        near = min(max(at + choose.randint(-300, 300), 0), len(lines) - 1)
        one, other = pieces[at], pieces[near] if choose.random() < 0.7 else choose.choice(pieces)
        texts.add(
            " ".join(one[: choose.randint(1, len(one))] + other[choose.randrange(len(other)) :])
        )
    return Material(epochs, labelled.rated_names(lines + real), sorted(texts))


def opened(path: Path) -> Material:
    saved = json.loads(gzip.decompress(path.read_bytes()))
    epochs = [
        [Passage(**p | {"statements": [Statement(*s) for s in p["statements"]]}) for p in epoch]
        for epoch in saved["epochs"]
    ]
    return Material(epochs, saved["names"], saved["unlabelled"])


def export(network: Network, folder: Path) -> None:
    """Matrices are kept in int8, row by row, as they will be run."""
    heads, layers = {}, {}
    for name, array in network.arrays().items():
        if name.startswith(("heads.", "topic.")):
            heads[name] = array.astype(np.float16)
        elif array.ndim == 2:
            layers[f"{name}.step"] = step = np.abs(array).max(1, keepdims=True) / 127
            layers[name] = (array / step).round().astype(np.int8)
        else:
            layers[name] = array
    folder.mkdir(parents=True, exist_ok=True)
    save_file(heads, folder / HEADS_FILE)
    save_file(layers, folder / LAYERS_FILE)


def show(step: int, steps: int, loss: float) -> None:
    if step % (steps // 10 or 1) == 0:
        print(f"  {step} of {steps}: {loss:.3f}", flush=True)


def train(material: Material, device: str, folder: Path) -> None:
    torch.manual_seed(0)
    teach(teacher := Network(TEACHER, device, dropout=0.1), material, TEACHER_RATE, show)
    parent = Network(MINILM, device)
    student = pruned(parent, material.unlabelled)
    distil(teacher, parent, student, material.unlabelled, STUDENT_EPOCHS, STUDENT_TOKENS, show)
    export(student, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("stages", nargs="*", default=["gather", "train"])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    gathered = options.work / "material.json.gz"
    if "gather" in options.stages:
        gathered.write_bytes(gzip.compress(json.dumps(asdict(gather(options.data))).encode()))
    if "train" in options.stages:
        train(opened(gathered), options.device, options.work / "weights")
