"""Use one network's judgements as targets: to distil it, or to keep what it knows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from tenor.models.loop import batches_by_length, mixed_precision
from tenor.opinions import heads
from tenor.opinions.decoding import find_spans
from tenor.opinions.training.examples import Example
from tenor.opinions.training.network import Network

_BATCH_TOKENS = 1536
_MARKED = 0.4


def judge(network: Network, examples: Sequence[Example]) -> list[Example]:
    """The examples, with the network's chances in place of all their targets."""
    judged = list(examples)
    with torch.no_grad(), mixed_precision(network):
        for batch in batches_by_length([len(each.ids) for each in examples], _BATCH_TOKENS, 0):
            words, means = network.read([examples[at] for at in batch])
            with torch.autocast("cpu", enabled=False):
                outputs = network.heads(words).split([len(examples[at].words) for at in batch])
                for at, each, whole in zip(batch, outputs, network.heads(means), strict=True):
                    judged[at] = _as_targets(network, examples[at], each, whole)
    return judged


def _as_targets(
    network: Network, example: Example, outputs: torch.Tensor, whole: torch.Tensor
) -> Example:
    words = outputs[:, heads.WORD_CLASSES].reshape(-1, 4, 3).softmax(-1).flatten(1).numpy()
    spans = []
    for tag, polarity in (
        (heads.ASPECT_TAG, heads.ASPECT_POLARITY),
        (heads.PHRASE_TAG, heads.PHRASE_POLARITY),
    ):
        # A polarity means something only where there is a span.
        words[:, polarity] *= 1 - words[:, tag][:, [heads.OUTSIDE]]
        spans.append(find_spans(words[:, tag], np.arange(len(words)) == 0, _MARKED)[0].tolist())
    pairs = [(tuple(aspect), tuple(phrase)) for aspect in spans[0] for phrase in spans[1]]
    chances = []
    if pairs:
        chances = network.link_logits(outputs, *np.array(pairs).swapaxes(0, 1)).sigmoid().tolist()
    yes = whole[heads.FLAG].sigmoid().numpy()
    return replace(
        example,
        words=words,
        sentiment=whole[heads.SENTIMENT].softmax(-1).numpy(),
        flags=np.stack([1 - yes, yes], 1),
        links=[(*pair, chance) for pair, chance in zip(pairs, chances, strict=True)],
        convention=0,
    )


def blend(labelled: Example, judged: Example, trust: float) -> Example:
    """Labels count for `trust` of each target that they give, and the judgement for the rest."""

    def mix(label: NDArray[np.float32], judgement: NDArray[np.float32]) -> NDArray[np.float32]:
        return trust * label + (1 - trust * label.sum(-1, keepdims=True)) * judgement

    words = mix(labelled.words.reshape(-1, 4, 3), judged.words.reshape(-1, 4, 3))
    return replace(
        labelled,
        words=words.reshape(labelled.words.shape),
        sentiment=mix(labelled.sentiment, judged.sentiment),
        flags=mix(labelled.flags, judged.flags),
        links=labelled.links or judged.links,
        convention=0,
    )
