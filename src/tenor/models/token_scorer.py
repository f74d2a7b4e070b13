"""Each token's log-probability under a causal model, in batches whose logits never exist whole."""

import gc
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from tenor.errors import InputError
from tenor.models.causal import load_causal
from tenor.models.checkpoints import longest_input
from tenor.models.hub import HubModel
from tenor.models.loop import batches_by_length, padded
from tenor.models.token_scores import TOKEN, Tokens
from tenor.models.tokens import open_tokenizer
from tenor.models.torch_backend import in_halves, wide_products

_LONGEST = 8192
# Tokens in a batch, and logits in a slice.
_SIZES = {"cpu": (1024, 8_000_000), "cuda": (32_768, 500_000_000)}
_loaded: dict[tuple[HubModel, str, int | None], "TokenScorer"] = {}


class Span(NamedTuple):
    owner: int
    ids: list[int]
    context: int  # its first tokens, which are read but not scored


def open_scorer(model: HubModel, device: str, bits: int | None) -> "TokenScorer":
    """Only one model is kept in memory."""
    if (model, device, bits) not in _loaded:
        release()
        _loaded[model, device, bits] = TokenScorer(model, device, bits)
    return _loaded[model, device, bits]


def release() -> None:
    if _loaded:
        _loaded.clear()
        gc.collect()
        torch.cuda.empty_cache()


def start_token(model: HubModel) -> int:
    """Every text follows this, so that its first token is scored too."""
    config = model.config()
    for key in ("bos_token_id", "eos_token_id"):
        if (found := config.get(key, config.get("text_config", {}).get(key))) is not None:
            return found[0] if isinstance(found, list) else found
    raise InputError(f"{model.name} names no start or end token in its config.json.")


class TokenScorer:
    def __init__(self, model: HubModel, device: str, bits: int | None) -> None:
        self._tokenizer, self._start = open_tokenizer(model), start_token(model)
        self._longest = min(longest_input(model.config()), _LONGEST)
        self._network = load_causal(model, device, bits)
        self._head = self._network.get_output_embeddings()
        # Logits can lie near -100, where bfloat16 is off by half a nat.
        self._exact_head = [each.float() for each in self._head.parameters()]
        self._batch_tokens, logits = _SIZES[device.partition(":")[0]]
        self._slice = max(logits // self._head.weight.shape[0], 1)
        self._probe = torch.tensor([[self._start]], device=self._network.device)
        with torch.inference_mode():
            own = self._network(self._probe).logits
            self._head_is_all = torch.equal(
                own.float(), self._head(self._states(self._probe)).float()
            )

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        encodings = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        spans = [span for at, each in enumerate(encodings) for span in self._spans(at, each.ids)]
        values: list[Any] = [None] * len(spans)
        for batch in batches_by_length([len(each.ids) for each in spans], self._batch_tokens, 0):
            for at, found in zip(
                batch, in_halves(self._score, [spans[at] for at in batch]), strict=True
            ):
                values[at] = found
        columns = np.concatenate([np.zeros((0, 4), np.float32), *values]).T
        tokens = np.zeros(columns.shape[1], TOKEN)
        tokens["logp"], tokens["mean"], tokens["spread"], tokens["is_top"] = columns
        parts = np.split(tokens, np.cumsum([len(each) for each in encodings])[:-1])
        for part, encoding, text in zip(parts, encodings, texts, strict=True):
            part["end"] = _ends(encoding.offsets, len(text))
        return parts

    def _spans(self, owner: int, ids: list[int]) -> Iterator[Span]:
        """Past the context, each window reads half a context before the tokens it scores."""
        room, done = self._longest - 1, 0
        while done < len(ids):
            first = max(done - room // 2, 0)
            yield Span(owner, [self._start, *ids[first : first + room]], done - first)
            done = first + room

    @torch.inference_mode()
    def _score(self, spans: Sequence[Span]) -> list[NDArray[np.float32]]:
        # Padding comes last, where no real token attends to it, so it needs no mask.
        ids, real = padded([each.ids for each in spans], self._start, self._network.device)
        scored = real[:, 1:].clone()
        for row, span in enumerate(spans):
            scored[row, : span.context] = False
        with wide_products(self._network.device):
            states, targets = self._states(ids[:, :-1])[scored], ids[:, 1:][scored]
            slices = zip(states.split(self._slice), targets.split(self._slice), strict=True)
            values = torch.cat([_reduced(self._logits(each), wanted) for each, wanted in slices])
        return [each.numpy() for each in values.cpu().split(scored.sum(1).tolist())]

    def _states(self, ids: torch.Tensor) -> torch.Tensor:
        """What the output layer would be given. It is given next to nothing instead."""
        caught = []

        def catch(_: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
            caught.append(inputs[0])
            return inputs[0][:, :0]

        with self._head.register_forward_pre_hook(catch):
            self._network(ids, use_cache=False)
        return caught[0]

    def _logits(self, states: torch.Tensor) -> torch.Tensor:
        if self._head_is_all:
            return torch.nn.functional.linear(states.float(), *self._exact_head)
        # Some models scale or cap their logits, so the states take the model's own way out.
        with self._head.register_forward_pre_hook(lambda *_: states[None]):
            return self._network(self._probe, use_cache=False).logits[0]


def _reduced(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """The target's log-probability, the mean and spread of a draw's, and whether it was the top."""
    shifted = logits.float().sub_(logits.amax(1, keepdim=True))
    own = shifted.gather(1, targets[:, None])[:, 0]
    # Subnormal numbers are slow, and count for nothing here.
    weights = shifted.clamp_(min=-60).exp()
    total = weights.sum(1)
    mean = weights.mul_(shifted).sum(1) / total
    square = weights.mul_(shifted).sum(1) / total
    spread = (square - mean**2).clamp(min=0).sqrt()
    return torch.stack([own - total.log(), mean - total.log(), spread, own == 0], 1)


def _ends(offsets: list[tuple[int, int]], length: int) -> NDArray[np.int64]:
    """Tokens that split a character between them all end where the last of them does."""
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    is_clean = np.append(starts[1:] >= ends[:-1], False)[: len(ends)]
    return np.minimum.accumulate(np.where(is_clean, ends, length)[::-1])[::-1]
