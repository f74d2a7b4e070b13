"""What an encoder is built from: a hub model as it is, with an adapter, or tuned whole."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from tenor.models.hub import HubModel

Weights = dict[str, NDArray[Any]]


class Checkpoint(Hashable, Protocol):
    @property
    def name(self) -> str: ...
    @property
    def revision(self) -> str:
        """Differs whenever the weights do."""

    def config(self) -> dict[str, Any]: ...
    def tokenizer(self) -> str: ...
    def weights(self, wanted: Callable[[str], bool] = bool) -> Weights: ...


@dataclass(frozen=True, repr=False)
class Adapted:
    """A hub model plus low-rank updates (`NAME.up @ NAME.down`) and whole replacements.

    A replacement in int8 has the step of each of its rows in `NAME.step`. `NAME.like` holds pairs
    of rows, of which the first is replaced by the second.
    """

    base: HubModel
    adapter: bytes  # in the safetensors format
    resized: tuple[tuple[str, int], ...] = ()  # settings that the replacements change

    @property
    def name(self) -> str:
        return self.base.name

    @cached_property
    def revision(self) -> str:
        return f"{self.base.revision} {hashlib.sha256(self.adapter).hexdigest()}"

    def config(self) -> dict[str, Any]:
        return self.base.config() | dict(self.resized)

    def tokenizer(self) -> str:
        return self.base.tokenizer()

    def weights(self, wanted: Callable[[str], bool] = bool) -> Weights:
        merged, adapter = self.base.weights(), load(self.adapter)
        for name, value in adapter.items():
            if name.endswith(".up"):
                layer = name.removesuffix(".up")
                # Double precision, so that the int8 weights do not depend on the machine's BLAS.
                update = value.astype(np.float64) @ adapter[f"{layer}.down"].astype(np.float64)
                merged[f"{layer}.weight"] = (merged[f"{layer}.weight"] + update).astype(np.float32)
            elif name.endswith(".like"):
                rows = merged[name.removesuffix(".like")]
                rows[value[:, 0]] = rows[value[:, 1]]
            elif not name.endswith((".down", ".step")):
                merged[name] = value.astype(np.float32) * adapter.get(f"{name}.step", 1)
        return {name: each for name, each in merged.items() if wanted(name)}


@dataclass(frozen=True, eq=False, repr=False)
class Tuned:
    """An encoder whose every weight is its own, so that it needs nothing from the hub."""

    name: str
    revision: str
    settings: dict[str, Any]
    tokenizer_bytes: NDArray[np.uint8]
    arrays: Weights

    def config(self) -> dict[str, Any]:
        return self.settings

    def tokenizer(self) -> str:
        return self.tokenizer_bytes.tobytes().decode()

    def weights(self, wanted: Callable[[str], bool] = bool) -> Weights:
        return {name: each.astype(np.float32) for name, each in self.arrays.items() if wanted(name)}


def longest_input(config: dict[str, Any]) -> int:
    config = config.get("text_config") or config
    named = (config[key] for key in ("max_position_embeddings", "n_positions") if key in config)
    return next(named, 512) - position_offset(config)


def position_offset(config: dict[str, Any]) -> int:
    """RoBERTa and its kin count positions from after their padding id."""
    kin = ("roberta", "xlm-roberta", "camembert", "mpnet")
    return config["pad_token_id"] + 1 if config.get("model_type") in kin else 0
