"""The opinion model in torch, and its loss."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from tenor.models.adapters import adaptable_encoder, learned_tensors
from tenor.models.hub import HubModel
from tenor.models.loop import batches_by_length, fit, padded
from tenor.opinions import heads
from tenor.opinions.training.examples import Example

# Pairs of tokens that the model cannot tell apart, such as two nationalities.
LIKE_WORDS = "embeddings.word_embeddings.weight.like"
MAX_CONVENTIONS = 16
_TOKENS_A_SENTENCE = 20
# Aspect tag, aspect polarity, phrase tag, phrase polarity.
_WORD_WEIGHTS = torch.tensor([0.7, 0.5, 0.3, 0.15]).repeat_interleave(3)
_LINK_WEIGHT = 0.5


class Network(torch.nn.Module):
    def __init__(self, base: HubModel, rank: int, frozen_layers: int = 0) -> None:
        super().__init__()
        self.encoder = adaptable_encoder(base, rank, frozen_layers)
        width = self.encoder.config.hidden_size
        self.heads = torch.nn.Linear(width, heads.WIDTH)
        self.gap_bias = torch.nn.Parameter(torch.zeros(heads.GAP_BUCKETS))
        # Data sets disagree on what an aspect is. Each foreign convention gets a correction to the
        # word heads, which absorbs its quirks while training and is then thrown away.
        shape = MAX_CONVENTIONS, width, heads.WORD_CLASSES.stop
        self.corrections = torch.nn.Parameter(torch.zeros(shape))

    def tensors(self) -> dict[str, torch.nn.Parameter]:
        """What a saved model holds."""
        own = {f"heads.{name}": each for name, each in self.heads.named_parameters()}
        return learned_tensors(self.encoder) | own | {"heads.gap_bias": self.gap_bias}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, parameter in self.tensors().items():
            parameter.data.copy_(torch.from_numpy(arrays[name]))
        self.make_alike(arrays)

    def make_alike(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if LIKE_WORDS in arrays:
            words, likes = self.encoder.get_input_embeddings().weight.data, arrays[LIKE_WORDS]
            words[likes[:, 0].tolist()] = words[likes[:, 1].tolist()]

    def states(self, ids: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each token's state, padded, and the mean state of each sentence."""
        tokens, mask = padded(ids, self.encoder.config.pad_token_id, self.encoder.device)
        states = self.encoder(tokens, attention_mask=mask).last_hidden_state.float()
        return states, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def read(self, batch: Sequence[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        """The states of all the words, sentence after sentence, and of each sentence."""
        states, means = self.states([example.ids for example in batch])
        sentence = np.repeat(np.arange(len(batch)), [len(example.words) for example in batch])
        return states[sentence, np.concatenate([example.first_tokens for example in batch])], means

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        words, means = self.read(batch)
        counts = [len(example.words) for example in batch]
        with torch.autocast("cpu", enabled=False):
            outputs = self.heads(words)
            convention = torch.from_numpy(np.repeat([each.convention for each in batch], counts))
            corrections = torch.einsum("wd,cdk->wck", words, self.corrections)
            correction = corrections[torch.arange(len(words)), convention]
            classes = outputs[:, heads.WORD_CLASSES] + correction * (convention > 0)[:, None]
            log_chances = classes.view(-1, 4, 3).log_softmax(-1).flatten(1)
            targets = torch.from_numpy(np.concatenate([example.words for example in batch]))
            total = -(log_chances * targets * _WORD_WEIGHTS).sum()
            total += _sentence_loss(self.heads(means), batch)
            total += _LINK_WEIGHT * self._link_loss(outputs, batch, np.cumsum([0, *counts]))
        return total * _TOKENS_A_SENTENCE / sum(len(example.ids) for example in batch)

    def link_logits(
        self, outputs: torch.Tensor, aspects: NDArray[np.intp], phrases: NDArray[np.intp]
    ) -> torch.Tensor:
        """For pairs of word spans, from the heads' outputs for each word."""
        running = functional.pad(outputs.cumsum(0), (0, 0, 1, 0))

        def mean(spans: NDArray[np.intp]) -> torch.Tensor:
            first, after = torch.from_numpy(spans).T
            return (running[after] - running[first]) / (after - first)[:, None]

        match = mean(aspects)[:, heads.ASPECT_LINK] * mean(phrases)[:, heads.PHRASE_LINK]
        return match.sum(1) * heads.LINK_SCALE + self.gap_bias[heads.gap_bucket(aspects, phrases)]

    def _link_loss(
        self, outputs: torch.Tensor, batch: Sequence[Example], shifts: NDArray[np.intp]
    ) -> torch.Tensor:
        links = [
            (np.add([aspect, phrase], shift), chance)
            for example, shift in zip(batch, shifts, strict=False)
            for aspect, phrase, chance in example.links
        ]
        if not links:
            return torch.zeros(())
        spans = np.array([pair for pair, _ in links])
        logits = self.link_logits(outputs, spans[:, 0], spans[:, 1])
        targets = torch.tensor([chance for _, chance in links])
        return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")


def _sentence_loss(outputs: torch.Tensor, batch: Sequence[Example]) -> torch.Tensor:
    sentiment = torch.from_numpy(np.stack([example.sentiment for example in batch]))
    flags = torch.from_numpy(np.stack([example.flags for example in batch]))
    no_and_yes = functional.logsigmoid(outputs[:, heads.FLAG, None] * torch.tensor([-1, 1]))
    sentiment_loss = -(outputs[:, heads.SENTIMENT].log_softmax(-1) * sentiment).sum()
    return sentiment_loss - (no_and_yes * flags).sum()


def train(
    network: Network,
    epochs: Sequence[Sequence[Example]],
    learning_rate: float,
    *,
    tokens: int = 512,
    checkpoint: Path | None = None,
    on_step: Callable[[int, int, float], None] | None = None,
) -> None:
    """`on_step` is told the steps done, the steps in all, and the loss."""
    batches = [
        [examples[at] for at in batch]
        for seed, examples in enumerate(epochs)
        for batch in batches_by_length([len(example.ids) for example in examples], tokens, seed)
    ]
    fit(network, network.loss, batches, learning_rate, checkpoint=checkpoint, on_step=on_step)
