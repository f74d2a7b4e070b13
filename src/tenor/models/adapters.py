"""A hub encoder in torch with trainable low-rank adapters, and the export of what it learned."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tenor.models.checkpoints import Checkpoint
from tenor.models.loop import trainable_encoder


class _MergedProduct(torch.autograd.Function):
    """One product with the merged matrix, and no gradient for the frozen one.

    Adding the adapter's output to the layer's, as adapter libraries do, is slower on a CPU.
    """

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, up: Tensor, down: Tensor
    ) -> Tensor:
        merged = torch.addmm(weight, up, down)
        ctx.save_for_backward(inputs, merged, up, down)
        return torch.addmm(bias, inputs, merged.T)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, merged, up, down), [gradient] = ctx.saved_tensors, gradients
        of_up, of_down = gradient.T @ (inputs @ down.T), (gradient @ up).T @ inputs
        return gradient @ merged, None, None, of_up, of_down


class AdaptedLinear(torch.nn.Module):
    """A frozen linear layer plus `up @ down`, which starts at nothing."""

    def __init__(self, frozen: torch.nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.up = torch.nn.Parameter(torch.zeros(frozen.out_features, rank))
        self.down = torch.nn.Linear(frozen.in_features, rank).weight

    def forward(self, inputs: Tensor) -> Tensor:
        weight, bias = self.frozen.weight, self.frozen.bias
        flat, up, down = (
            each.to(weight.dtype) for each in (inputs.flatten(0, -2), self.up, self.down)
        )
        return _MergedProduct.apply(flat, weight, bias, up, down).unflatten(0, inputs.shape[:-1])


def adaptable_encoder(base: Checkpoint, rank: int, frozen_layers: int = 0) -> Any:
    """The encoder with its matrices frozen. Adapters and layer norms learn, in the upper layers."""
    encoder = trainable_encoder(base, "cpu", add_pooling_layer=False).requires_grad_(False)
    for layer in encoder.encoder.layer[frozen_layers:]:
        for name, module in list(layer.named_modules()):
            if isinstance(module, torch.nn.Linear):
                layer.set_submodule(name, AdaptedLinear(module, rank))
            elif isinstance(module, torch.nn.LayerNorm):
                module.requires_grad_(True)
    return encoder


def learned_tensors(encoder: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """The trainable parameters, under the names that `checkpoints.Adapted` reads."""
    return {name: each for name, each in encoder.named_parameters() if each.requires_grad}


def to_arrays(tensors: dict[str, torch.nn.Parameter]) -> dict[str, NDArray[Any]]:
    return {name: each.detach().cpu().numpy().astype(np.float16) for name, each in tensors.items()}
