"""The shipped meaning model, and what it makes of a short text that is read whole."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from tenor.models.checkpoints import Adapted
from tenor.models.embedder import MINILM, Vectors
from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.tokens import open_framer
from tenor.statements import heads
from tenor.stats.vectors import unit

SHIPPED = Path(__file__).parent / "weights"
LAYERS_FILE, HEADS_FILE = "layers.safetensors", "heads.safetensors"
VAGUE_FILE = "vague.safetensors"
# Four of the six layers, at half their inner width, take a quarter of the opinion model's time.
SIZE = (("num_hidden_layers", 4), ("intermediate_size", 768))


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

    def phrases(self, texts: Sequence[str], hardware: Hardware) -> Phrases:
        framer = open_framer(self.encoder.base)
        windows = [framer.single(0, ids[:64] or [0]) for ids in framer.ids(texts)]
        means = encode(self.encoder, windows, lambda states: states[:, 1:-1].mean(1), hardware)
        outputs = np.reshape(means, (len(texts), self.weight.shape[1])) @ self.weight.T + self.bias
        name, heading, verdict = outputs[:, [heads.NAME, heads.HEADING, heads.VERDICT]].T
        return Phrases(
            unit(outputs[:, heads.VECTOR]), name, heading, verdict, outputs[:, heads.KIND]
        )


def vagueness(vectors: Vectors) -> Vectors:
    """The log-odds that each complaint does not say what is wrong: "The service is poor"."""
    head = load((SHIPPED / VAGUE_FILE).read_bytes())
    return vectors @ head["weight"] + head["bias"]


@cache
def meaning_model() -> MeaningModel:
    layers, content = ((SHIPPED / name).read_bytes() for name in (LAYERS_FILE, HEADS_FILE))
    arrays = {name: each.astype(np.float32) for name, each in load(content).items()}
    encoder = Adapted(MINILM, layers, SIZE)
    fingerprint = hashlib.sha256(encoder.revision.encode() + content).hexdigest()[:16]
    return MeaningModel(
        encoder, arrays["heads.weight"], arrays["heads.bias"], arrays["topic.weight"], fingerprint
    )
