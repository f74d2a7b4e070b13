"""Write BERT weights as an int8 CTranslate2 model, with NumPy alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import common_spec
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]


def merge_adapter(weights: Weights, adapter: Weights) -> Weights:
    """Add low-rank updates (`NAME.up @ NAME.down`) and whole replacements to the weights."""
    merged = dict(weights)
    for name, value in adapter.items():
        if name.endswith(".up"):
            layer = name.removesuffix(".up")
            # Double precision, so that the int8 weights do not depend on the machine's BLAS.
            update = value.astype(np.float64) @ adapter[f"{layer}.down"].astype(np.float64)
            merged[f"{layer}.weight"] = (merged[f"{layer}.weight"] + update).astype(np.float32)
        elif not name.endswith(".down"):
            merged[name] = value.astype(np.float32)
    return merged


def write_int8(weights: Weights, config: Mapping[str, Any], folder: Path) -> None:
    def copy_linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def copy_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    encoder: Any = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    copy_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        fused = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        copy_linear(layer.self_attention.linear[0], *fused)
        copy_linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        copy_norm(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        copy_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        copy_linear(layer.ffn.linear_1, f"{at}.output.dense")
        copy_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The encoder is fed ids, so the vocabulary only has to have the right size.
    model.register_vocabulary([str(token) for token in range(config["vocab_size"])])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
