"""Load a causal language model in torch, after checking that it can be loaded."""

import math
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_MASKED_LM_MAPPING,
)

from tenor.errors import InputError, needs_extra
from tenor.models.hub import HubModel, damaged
from tenor.models.torch_backend import architecture, precision, quietly

_HEADROOM = 1.15


def check_loadable(model: HubModel, device: str, bits: int | None = None, copies: int = 1) -> None:
    """From its configuration alone, before any weights are fetched."""
    config = architecture(model.name, model.config())
    kind = type(config)
    if (
        kind not in MODEL_FOR_CAUSAL_LM_MAPPING
        or config.is_encoder_decoder
        or (kind in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False))
    ):
        raise InputError(f"{model.name} is not a causal language model, such as GPT-2 or Llama.")
    if bits and device == "cpu":
        raise InputError("--bits 4 needs a GPU. On a CPU the models run in fp32.")
    if bits:
        with needs_extra("gpu", "--bits 4"):
            import bitsandbytes  # noqa: F401
    with torch.device("meta"), quietly():
        count = AutoModelForCausalLM.from_config(config).num_parameters()
    needed = count * (bits / 8 if bits else precision(device).itemsize) * _HEADROOM * copies
    if needed > (free := _free_bytes(device)):
        way_out = "Use a GPU" if device == "cpu" else "Use a larger GPU" if bits else "Use --bits 4"
        raise InputError(
            f"{model.name} has {count / 1e9:.1f} billion weights and needs about"
            f" {math.ceil(needed / 1e9)} GB on {device}, where {free / 1e9:.0f} GB are"
            f" free.\n{way_out}, or a smaller model."
        )


def _free_bytes(device: str) -> int:
    if device != "cpu":
        return torch.cuda.mem_get_info(torch.device(device).index)[0]
    import psutil

    return psutil.virtual_memory().available


def load_causal(model: HubModel, device: str, bits: int | None = None) -> Any:
    model.weight_files()
    options: dict[str, Any] = {} if device == "cpu" else {"device_map": device}
    if bits:
        from transformers import BitsAndBytesConfig

        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=precision(device)
        )
    try:
        with quietly():
            return AutoModelForCausalLM.from_pretrained(
                folder_of(model),
                dtype=precision(device),
                use_safetensors=True,
                trust_remote_code=False,
                **options,
            ).eval()
    except SafetensorError as error:
        raise damaged(model.name, error) from error


def folder_of(model: HubModel) -> Path:
    return model.file("config.json").parent
