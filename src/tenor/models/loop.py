"""The one training loop: warm-up and decay, mixed precision where it pays, checkpoints."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

import numpy as np
import torch

from tenor.models.checkpoints import Checkpoint
from tenor.models.hardware import has_bf16
from tenor.models.torch_backend import load_encoder
from tenor.storage import write_whole

Batch = TypeVar("Batch")
CHECKPOINT_SECONDS = 60


def trainable_encoder(model: Checkpoint, device: str, dropout: float = 0, **options: Any) -> Any:
    # The fused kernel's bfloat16 backward pass takes half of a step on a CPU.
    attention = {"attn_implementation": "eager"} if device == "cpu" else {}
    encoder = load_encoder(model, **attention, **options).to(device).train()
    for name, module in encoder.named_modules():
        if isinstance(module, torch.nn.Dropout):
            # Drawing masks takes a large share of a step on a CPU, above all for attention.
            module.p = 0 if name.endswith(("self.dropout", "attention.dropout")) else dropout
    return encoder


def padded(rows: Sequence[list[int]], fill: int, device: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """The rows as one tensor, and the mask of its real tokens."""
    lengths = torch.tensor([len(each) for each in rows])
    longest = int(lengths.max())
    filled = torch.tensor([each + [fill] * (longest - len(each)) for each in rows], device=device)
    return filled, (torch.arange(longest) < lengths[:, None]).to(device)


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
    device = next(model.parameters()).device
    if not has_bf16(str(device)):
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
        with torch.autocast(device.type, torch.bfloat16, cache_enabled=False):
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
    weight_decay: float = 0.01,
    faster: tuple[Sequence[torch.nn.Parameter], float] | None = None,
    checkpoint: Path | None = None,
    history: list[Any] | None = None,
    on_step: Callable[[int, int, float], object] | None = None,
) -> None:
    """Take one step for each batch. A run resumes from `checkpoint` if that exists.

    `faster` holds parameters that start from nothing, and their own learning rate.
    `history` is the caller's record of the run, which is saved and restored with the weights.
    """
    history = [] if history is None else history
    learned = {name: each for name, each in model.named_parameters() if each.requires_grad}
    quick = set(faster[0]) if faster else set()
    groups = [([each for each in learned.values() if each not in quick], learning_rate)]
    groups += [(list(faster[0]), faster[1])] if faster else []
    optimizer = torch.optim.AdamW(
        [{"params": own} for own, _ in groups],
        betas=(0.9, 0.98),
        weight_decay=weight_decay,
        fused=True,
    )
    first, saved_at = 0, monotonic()
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        first, history[:] = saved["step"], saved["history"]
    warm_up = max(len(batches) // 20, 1)
    with mixed_precision(model):
        for step in range(first + 1, len(batches) + 1):
            share = min(step / warm_up, (len(batches) + 1 - step) / (len(batches) + 1 - warm_up))
            for group, (_, rate) in zip(optimizer.param_groups, groups, strict=True):
                group["lr"] = rate * share
            loss = loss_of(batches[step - 1])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(learned.values(), 2.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            if on_step:
                on_step(step, len(batches), loss.item())
            if checkpoint and monotonic() - saved_at >= CHECKPOINT_SECONDS:
                state = {"model": learned, "optimizer": optimizer.state_dict(), "step": step}
                write_whole(checkpoint, partial(_save, state | {"history": history}))
                saved_at = monotonic()


def _save(state: dict[str, Any], path: Path) -> None:
    try:
        torch.save(state, path)
    except RuntimeError as error:
        # This is how torch reports a full disk.
        raise OSError(str(error)) from error
