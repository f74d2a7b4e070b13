"""A hub encoder in torch with trainable low-rank adapters, and the export of what it learned."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from transformers import AutoModel
from transformers.utils import logging

from tenor.models.hub import HubModel

_SAVED_AS = {".lora_A.default.weight": ".down", ".lora_B.default.weight": ".up"}


def adaptable_encoder(base: HubModel, rank: int) -> Any:
    """The encoder with its matrices frozen; adapters and layer norms learn."""
    base.file("model.safetensors")
    encoder = _quietly(
        AutoModel.from_pretrained,
        base.file("config.json").parent,
        add_pooling_layer=False,
        # The fused kernel's bfloat16 backward pass takes half of a step on a CPU.
        attn_implementation="eager",
        # Drawing dropout masks takes a large share of a step on a CPU.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    config = LoraConfig(r=rank, lora_alpha=rank, target_modules=["query", "key", "value", "dense"])
    inject_adapter_in_model(config, encoder)
    for name, module in encoder.named_modules():
        if isinstance(module, LoraLayer):
            module.cast_input_dtype_enabled = False
        elif isinstance(module, torch.nn.LayerNorm) and name.startswith("encoder."):
            module.requires_grad_(True)
    return encoder


def learned_tensors(encoder: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """The trainable parameters, under the names that `convert.merge_adapter` reads."""
    tensors = {}
    for name, parameter in encoder.named_parameters():
        if parameter.requires_grad:
            for suffix, saved in _SAVED_AS.items():
                name = name.replace(suffix, saved)
            tensors[name] = parameter
    return tensors


def to_arrays(tensors: dict[str, torch.nn.Parameter]) -> dict[str, NDArray[Any]]:
    return {name: each.detach().cpu().numpy().astype(np.float16) for name, each in tensors.items()}


def _quietly(load: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Without the report on the pooler and other weights that are left out on purpose."""
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        return load(*args, **options)
    finally:
        logging.set_verbosity(level)
