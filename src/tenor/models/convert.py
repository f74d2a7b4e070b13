"""Write BERT-family weights as an int8 CTranslate2 model, with NumPy alone."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import common_spec

from tenor.models.checkpoints import Weights, position_offset

# From other layouts' names to BERT's.
_RENAMED = {
    r"^\w+\.(?=embeddings\.|encoder\.|transformer\.)": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"attention\.q_lin": "attention.self.query",
    r"attention\.k_lin": "attention.self.key",
    r"attention\.v_lin": "attention.self.value",
    r"attention\.out_lin": "attention.output.dense",
    r"sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
}


def _bert_name(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name


def write_int8(given: Weights, config: Mapping[str, Any], folder: Path) -> None:
    weights = {_bert_name(name): each.astype(np.float32) for name, each in given.items()}

    def copy_linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def copy_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    encoder: Any = specs.TransformerEncoderSpec(
        config.get("num_hidden_layers") or config["n_layers"],
        config.get("num_attention_heads") or config["n_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = weights["embeddings.word_embeddings.weight"]
    no_types = np.zeros_like(words[:2])
    encoder.embeddings[1].weight = weights.get("embeddings.token_type_embeddings.weight", no_types)
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[position_offset(dict(config)) :]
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
    model.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    # The encoder is fed ids, so the vocabulary only has to have the right size.
    model.register_vocabulary([str(token) for token in range(len(words))])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
