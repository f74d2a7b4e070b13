"""The shipped meaning models, and what they make of a short text that is read whole."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from tenor.models.checkpoints import Adapted
from tenor.models.embedder import MINILM, MULTILINGUAL, Vectors
from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.tokens import open_framer
from tenor.segmentation.language import has_only_english_words
from tenor.statements import heads
from tenor.stats.vectors import unit

SHIPPED = Path(__file__).parent / "weights" / "english"
LAYERS_FILE, HEADS_FILE = "layers.safetensors", "heads.safetensors"
VAGUE_FILE = "vague.safetensors"
# Four of the six layers, at half their inner width, take a quarter of the opinion model's time.
SIZE = (("num_hidden_layers", 4), ("intermediate_size", 768))
# Translations are already near each other after eight of the twelve.
MULTILINGUAL_SIZE = (("num_hidden_layers", 8),)


@dataclass(frozen=True)
class Phrases:
    """Short texts as the model reads them, each by itself."""

    vectors: Vectors
    as_name: Vectors
    """The log-odds that each would do as the name of a point."""
    as_heading: Vectors
    as_verdict: Vectors
    as_kind: Vectors
    """A column for each of `KINDS`."""


Read = Callable[[Sequence[str]], Phrases]


@dataclass(frozen=True, eq=False)
class MeaningModel:
    encoder: Adapted
    weight: Vectors
    bias: Vectors
    to_topic: Vectors
    fingerprint: str

    def topics(self, vectors: Vectors) -> Vectors:
        """What each is about, whichever side it takes and whatever it says of it."""
        return unit(vectors @ self.to_topic.T)

    def outputs(self, texts: Sequence[str], hardware: Hardware) -> Vectors:
        framer = open_framer(self.encoder.base)
        windows = [framer.single(0, ids[:64] or [0]) for ids in framer.ids(texts)]
        means = encode(self.encoder, windows, lambda states: states[:, 1:-1].mean(1), hardware)
        return np.reshape(means, (len(texts), self.weight.shape[1])) @ self.weight.T + self.bias


def read_phrases(texts: Sequence[str], hardware: Hardware, *, in_any_language: bool) -> Phrases:
    is_foreign = np.array(
        [in_any_language and not has_only_english_words(each) for each in texts], bool
    )
    outputs = np.zeros((len(texts), heads.WIDTH), np.float32)
    for model, is_own in (meaning_model, ~is_foreign), (multilingual_meaning_model, is_foreign):
        if is_own.any():
            outputs[is_own] = model().outputs(list(compress(texts, is_own)), hardware)
    name, heading, verdict = outputs[:, [heads.NAME, heads.HEADING, heads.VERDICT]].T
    return Phrases(unit(outputs[:, heads.VECTOR]), name, heading, verdict, outputs[:, heads.KIND])


def vagueness(vectors: Vectors) -> Vectors:
    """The log-odds that each complaint does not say what is wrong: "The service is poor"."""
    head = load((SHIPPED / VAGUE_FILE).read_bytes())
    return vectors @ head["weight"] + head["bias"]


@cache
def meaning_model() -> MeaningModel:
    return _opened(SHIPPED, MINILM, SIZE)


@cache
def multilingual_meaning_model() -> MeaningModel:
    """It was taught to give the English model's outputs, so their vectors can be compared."""
    return _opened(SHIPPED.with_name("multilingual"), MULTILINGUAL, MULTILINGUAL_SIZE)


def _opened(folder: Path, base: HubModel, size: tuple[tuple[str, int], ...]) -> MeaningModel:
    layers, content = ((folder / name).read_bytes() for name in (LAYERS_FILE, HEADS_FILE))
    saved = load((SHIPPED / HEADS_FILE).read_bytes()) | load(content)
    arrays = {name: each.astype(np.float32) for name, each in saved.items()}
    encoder = Adapted(base, layers, size)
    fingerprint = hashlib.sha256(encoder.revision.encode() + content).hexdigest()[:16]
    return MeaningModel(
        encoder, arrays["heads.weight"], arrays["heads.bias"], arrays["topic.weight"], fingerprint
    )
