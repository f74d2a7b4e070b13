"""A hub encoder in torch with trainable low-rank adapters, and the export of what it learned."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer

from tenor.models.hub import HubModel
from tenor.models.loop import trainable_encoder

_SAVED_AS = {".lora_A.default.weight": ".down", ".lora_B.default.weight": ".up"}


def adaptable_encoder(base: HubModel, rank: int) -> Any:
    """The encoder with its matrices frozen; adapters and layer norms learn."""
    encoder = trainable_encoder(base, "cpu", add_pooling_layer=False)
    config = LoraConfig(r=rank, lora_alpha=rank, target_modules=["query", "key", "value", "dense"])
    inject_adapter_in_model(config, encoder)
    for name, module in encoder.named_modules():
        if isinstance(module, LoraLayer):
            module.cast_input_dtype_enabled = False
        elif isinstance(module, torch.nn.LayerNorm) and name.startswith("encoder."):
            module.requires_grad_(True)
    return encoder


def learned_tensors(encoder: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """The trainable parameters, under the names that `checkpoints.Adapted` reads."""
    tensors = {}
    for name, parameter in encoder.named_parameters():
        if parameter.requires_grad:
            for suffix, saved in _SAVED_AS.items():
                name = name.replace(suffix, saved)
            tensors[name] = parameter
    return tensors


def to_arrays(tensors: dict[str, torch.nn.Parameter]) -> dict[str, NDArray[Any]]:
    return {name: each.detach().cpu().numpy().astype(np.float16) for name, each in tensors.items()}
