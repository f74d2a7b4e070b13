"""Go on training a saved model on a user's own spans, without losing its other signals."""

from collections.abc import Callable, Sequence

import torch

from tenor.models.adapters import to_arrays
from tenor.models.tokens import WordPieces
from tenor.opinions.labels import Row
from tenor.opinions.model import Arrays, OpinionModel
from tenor.opinions.training.examples import from_spans
from tenor.opinions.training.imitation import blend, judge
from tenor.opinions.training.network import Network, train
from tenor.segmentation.language import guesses

LEARNING_RATE = 5e-4
_BATCH_TOKENS = 256


def network_of(model: OpinionModel) -> Network:
    arrays = model.arrays()
    ranks = [len(array) for name, array in arrays.items() if name.endswith(".query.down")]
    frozen_layers = model.base.config()["num_hidden_layers"] - len(ranks)
    with torch.random.fork_rng():
        network = Network(model.base, ranks[0], frozen_layers)
    network.restore(arrays)
    return network


def adapt(
    model: OpinionModel,
    rows: Sequence[Row],
    epochs: int,
    on_step: Callable[[int, int, float], None],
) -> Arrays:
    network, pieces = network_of(model), WordPieces(model.base)
    phrases = any(aspect.get("opinions") for row in rows for aspect in row["aspects"])
    if model.is_multilingual:
        rows = [{**row, "language": guesses(row["text"])[0].code} for row in rows]
    labelled = [example for row in rows for example in from_spans(row, pieces, phrases=phrases)]
    # Whatever the user did not label is held to what the model said before.
    pairs = zip(labelled, judge(network, labelled), strict=True)
    examples = [blend(own, before, trust=1) for own, before in pairs]
    train(network, [examples] * epochs, LEARNING_RATE, tokens=_BATCH_TOKENS, on_step=on_step)
    return {**model.arrays(), **to_arrays(network.tensors())}
