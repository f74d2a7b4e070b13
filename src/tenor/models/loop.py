"""The one training loop: warm-up and decay, mixed precision where it pays, checkpoints."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

Batch = TypeVar("Batch")
CHECKPOINT_EVERY = 250


def batches_by_length(lengths: Sequence[int], tokens: int, seed: int) -> list[list[int]]:
    """Shuffled batches of about `tokens` tokens, each of like lengths so that little is padding."""
    random = np.random.default_rng(seed)
    batches: list[list[int]] = [[]]
    for at in np.lexsort((random.random(len(lengths)), np.array(lengths))).tolist():
        if batches[-1] and (len(batches[-1]) + 1) * lengths[at] > tokens:
            batches.append([])
        batches[-1].append(at)
    return [batches[at] for at in random.permutation(len(batches))]


@contextmanager
def mixed_precision(model: torch.nn.Module) -> Iterator[None]:
    """Compute in bfloat16 on processors that have it, where it is several times faster."""
    if not torch.cpu._is_avx512_bf16_supported():
        yield
        return
    frozen = [
        (parameter, parameter.data)
        for module in model.modules()
        if isinstance(module, torch.nn.Linear)
        for parameter in module.parameters(recurse=False)
        if not parameter.requires_grad
    ]
    # Autocast would convert the frozen weights again at every step.
    for parameter, exact in frozen:
        parameter.data = exact.bfloat16()
    try:
        with torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
            yield
    finally:
        for parameter, exact in frozen:
            parameter.data = exact


def fit(
    model: torch.nn.Module,
    loss_of: Callable[[Batch], torch.Tensor],
    batches: Sequence[Batch],
    learning_rate: float,
    *,
    checkpoint: Path | None = None,
    on_step: Callable[[int, int, float], None] | None = None,
) -> None:
    """Take one step for each batch. A run resumes from `checkpoint` if that exists."""
    learned = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(learned.values(), learning_rate, (0.9, 0.98), fused=True)
    first = 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        first = saved["step"]
    warm_up = max(len(batches) // 20, 1)
    with mixed_precision(model):
        for step in range(first + 1, len(batches) + 1):
            share = min(step / warm_up, (len(batches) + 1 - step) / (len(batches) + 1 - warm_up))
            optimizer.param_groups[0]["lr"] = learning_rate * share
            loss = loss_of(batches[step - 1])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(learned.values(), 2.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            if checkpoint and step % CHECKPOINT_EVERY == 0:
                state = {"model": learned, "optimizer": optimizer.state_dict(), "step": step}
                torch.save(state, partial := checkpoint.with_suffix(".partial"))
                partial.replace(checkpoint)
            if on_step:
                on_step(step, len(batches), loss.item())
