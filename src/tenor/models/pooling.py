"""From a text's token states to its vector, as a model's sentence-transformers files lay down."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tenor.errors import InputError
from tenor.models.hub import HubModel, read_weights

Vectors = NDArray[np.float32]
Step = Callable[[Vectors], Vectors]

# A batch is never padded, so its last place holds each text's last token.
POOLINGS: dict[str, Step] = {
    "mean": lambda states: states.mean(1),
    "cls": lambda states: states[:, 0].copy(),
    "max": lambda states: states.max(1),
    "lasttoken": lambda states: states[:, -1].copy(),
}
_ACTIVATIONS: dict[str, Step] = {"Tanh": np.tanh, "Identity": np.asarray}


def pooling_of(model: HubModel) -> tuple[str, bool]:
    """Its name, and whether dense layers follow. Any other way is refused."""
    modules = model.settings("modules.json")
    kinds = [_last_word(each["type"]) for each in modules]
    kinds = kinds[:-1] if kinds[-1:] == ["Normalize"] else kinds
    settings = model.settings("1_Pooling/config.json")
    modes = [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, is_on in settings.items()
        if key.startswith("pooling_mode_") and is_on
    ]
    mode, *more = modes or [settings.get("pooling_mode", "mean")]
    dense = _dense_folders(model)
    if (
        more
        or str(mode) not in POOLINGS
        or kinds not in ([], ["Transformer", "Pooling", *["Dense"] * len(dense)])
        or not all(_activation(model, each) for each in dense)
    ):
        raise InputError(
            f"{model.name} makes its vectors in a way that tenor does not follow.\nChoose a model"
            " with mean, CLS, max or last-token pooling, and at most plain dense layers after it."
        )
    for folder in dense:
        model.file(f"{folder}/model.safetensors")
    return mode, bool(dense)


def through_dense_layers(model: HubModel, vectors: Vectors) -> Vectors:
    for weight, bias, activation in _dense_layers(model):
        # A stacked product multiplies row by row, so rounding ignores how many there are.
        vectors = activation((vectors[:, None] @ weight.T)[:, 0] + bias)
    return vectors


@lru_cache(maxsize=4)
def _dense_layers(model: HubModel) -> list[tuple[Vectors, Vectors, Step]]:
    layers = []
    for folder in _dense_folders(model):
        with model.readable():
            weights = read_weights(model.file(f"{folder}/model.safetensors"))
        weight, activation = weights["linear.weight"], _activation(model, folder)
        assert activation
        layers.append((weight, weights.get("linear.bias", np.zeros(len(weight), "f4")), activation))
    return layers


def _dense_folders(model: HubModel) -> list[str]:
    modules = model.settings("modules.json")
    return [each["path"] for each in modules if _last_word(each["type"]) == "Dense"]


def _activation(model: HubModel, folder: str) -> Step | None:
    settings = model.settings(f"{folder}/config.json")
    if settings.get("use_residual"):
        return None
    return _ACTIVATIONS.get(_last_word(settings.get("activation_function", "Tanh")))


def _last_word(path: str) -> str:
    return path.rpartition(".")[2]
