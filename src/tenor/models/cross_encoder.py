"""Score pairs of texts with a model that reads both at once: for entailment, or for relevance."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tenor.errors import InputError
from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.int8 import is_bert_family
from tenor.models.tokens import open_framer

ENTAILMENT = HubModel(
    "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"
)

Floats = NDArray[np.float32]
# In the BERT family, the two layers on top of the first token's state, and what is between them.
_HEADS: list[tuple[str, Callable[[Floats], Floats], str]] = [
    ("bert.pooler.dense", np.tanh, "classifier"),
    ("classifier.dense", np.tanh, "classifier.out_proj"),
    ("pre_classifier", lambda values: values.clip(0), "classifier"),
]


@lru_cache(maxsize=4)
def _head(model: HubModel) -> Callable[[Floats], Floats]:
    weights = model.weights(lambda name: "classifier" in name or "pooler" in name)

    def linear(name: str, values: Floats) -> Floats:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    for first, bend, last in _HEADS:
        if f"{first}.weight" in weights and f"{last}.weight" in weights:
            # A stacked product multiplies pair by pair, so rounding ignores the batch's size.
            return lambda states: linear(last, bend(linear(first, states[:, :1])))[:, 0]
    raise InputError(f"{model.name} lacks the weights that score pairs. Choose another.")


def pair_logits(
    model: HubModel, firsts: Sequence[str], seconds: Sequence[str], hardware: Hardware
) -> Floats:
    """A row for each pair: each output's highest value over the pair's windows."""
    config = model.config()
    if not any("SequenceClassification" in each for each in config.get("architectures") or ()):
        raise InputError(f"{model.name} is not a model that scores pairs. Choose another.")
    windows, is_int8 = open_framer(model).windows(firsts, seconds), is_bert_family(config)
    head = _head(model) if is_int8 else np.asarray
    logits = np.array(encode(model, windows, head, hardware, with_head=not is_int8))
    counts = np.bincount([each.owner for each in windows])
    return np.maximum.reduceat(logits, counts.cumsum() - counts)


def entailment(
    premises: Sequence[str], claims: Sequence[str], hardware: Hardware, model: HubModel = ENTAILMENT
) -> Floats:
    """The log of the chance that each premise entails its claim."""
    outputs = model.config().get("id2label", {})
    found = [int(at) for at, name in outputs.items() if name.lower().startswith("entail")]
    if not found:
        raise InputError(f"{model.name} has no output named entailment. Name an NLI model.")
    return special.log_softmax(pair_logits(model, premises, claims, hardware), axis=1)[:, found[0]]
