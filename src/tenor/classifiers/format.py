"""A classifier's folder: what it is saved as, and how it is opened."""

import json
from pathlib import Path
from typing import Any

from tenor import packing, storage
from tenor.classifiers.embeddings import Embeddings, TunedEncoder
from tenor.classifiers.familiarity import Familiarity
from tenor.classifiers.lexicon import Lexicon
from tenor.classifiers.linear import Linear
from tenor.classifiers.model import Model
from tenor.classifiers.neighbours import Neighbours
from tenor.classifiers.ngrams import NGrams
from tenor.classifiers.perceptron import Perceptron
from tenor.classifiers.trained import Trained
from tenor.classifiers.word_vectors import Vocabulary
from tenor.models.checkpoints import Tuned
from tenor.models.embedder import Embedder
from tenor.models.hub import HubModel
from tenor.packing import Tagged

KIND = "classifier"
FILES = (packing.STRUCTURE, packing.ARRAYS, "summary.json", "report.html")
TYPES = (
    Tagged("Model", Model, "scorer scale bias noise labels multi pair familiarity"),
    Tagged("Familiarity", Familiarity, "words embedder centres weights least"),
    Tagged("Linear", Linear, "features weights bias"),
    Tagged("NGrams", NGrams, "of_characters sizes keys idf"),
    Tagged("Lexicon", Lexicon, "words values"),
    Tagged("Embeddings", Embeddings, "embedder centre spread"),
    Tagged("Neighbours", Neighbours, "features count vectors targets multi rows texts"),
    Tagged("Perceptron", Perceptron, "vocabulary table centre layers"),
    Tagged("Vocabulary", Vocabulary, "words subwords"),
    Tagged("TunedEncoder", TunedEncoder, "embedder weights bias"),
    Tagged("Embedder", Embedder, "model longest pooling query_prefix document_prefix has_dense"),
    Tagged("HubModel", HubModel, "name revision"),
    Tagged("Tuned", Tuned, "name revision settings tokenizer_bytes arrays"),
)


def _from_version_1(saved: list[Any]) -> list[Any]:
    saved[0]["fields"] |= {"noise": 0.0, "familiarity": None}
    return saved


UPGRADES: storage.Upgrades = {1: _from_version_1}


def save(trained: Trained, report: str, output: storage.Output) -> None:
    files = packing.packed(trained.model, TYPES) | {
        "summary.json": storage.json_writer(trained.summary),
        "report.html": storage.text_writer(report),
    }
    about = {"models": packing.models_in(trained.model), "settings": trained.summary["settings"]}
    output.save(files, about)


def opened(folder: Path) -> Trained:
    with storage.opened(folder, KIND) as manifest:
        saved = [
            json.loads((folder / name).read_bytes()) for name in (packing.STRUCTURE, "summary.json")
        ]
        tree, summary = storage.upgraded(saved, manifest, UPGRADES)
        model = packing.unpacked(folder, tree, TYPES)
    for each in packing.models_in(model):
        HubModel(**each).check_unchanged()
    return Trained(model, summary)
