"""A saved opinion model: an adapter for a hub encoder, the heads, and their thresholds."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, load_file, save

from tenor import storage
from tenor.models.checkpoints import Adapted
from tenor.models.embedder import MULTILINGUAL
from tenor.models.hub import HubModel
from tenor.opinions.decoding import Thresholds

KIND = "opinion model"
SHIPPED = Path(__file__).parent / "weights" / "english"
SHIPPED_MULTILINGUAL = SHIPPED.with_name("multilingual")
ADAPTER, HEADS = "adapter.safetensors", "heads.safetensors"

_NEVER = -5

Arrays = Mapping[str, NDArray[Any]]


def _without_asides(saved: tuple[Arrays, dict[str, Any]]) -> tuple[Arrays, dict[str, Any]]:
    """Version 1 had no flag for asides. It gets one that is never raised."""
    heads, limits = saved
    last = {"heads.weight": [(0, 1), (0, 0)], "heads.bias": [(0, 1)]}
    longer = {name: np.pad(heads[name], widths) for name, widths in last.items()}
    longer["heads.bias"][-1] = _NEVER
    return {**heads, **longer}, limits | {"flags": [*limits["flags"], 0.5]}


UPGRADES: storage.Upgrades = {1: _without_asides}


@dataclass(frozen=True)
class OpinionModel:
    encoder: Adapted
    heads: Arrays
    thresholds: Thresholds
    fingerprint: str

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "OpinionModel":
        with storage.opened(folder, KIND) as manifest:
            content = [storage.digest(folder / name) for name in (storage.MANIFEST, ADAPTER, HEADS)]
            heads, adapter = load_file(folder / HEADS), (folder / ADAPTER).read_bytes()
            heads, limits = storage.upgraded((heads, manifest["thresholds"]), manifest, UPGRADES)
        return cls(
            Adapted(HubModel(**manifest["encoder"]), adapter),
            {name: array.astype(np.float32) for name, array in heads.items()},
            Thresholds(**limits),
            hashlib.sha256("".join(content).encode()).hexdigest()[:16],
        )

    @property
    def base(self) -> HubModel:
        return self.encoder.base

    @property
    def is_multilingual(self) -> bool:
        return self.base == MULTILINGUAL

    def arrays(self) -> Arrays:
        return {**load(self.encoder.adapter), **self.heads}


@dataclass(frozen=True)
class OpinionModels:
    """The one for English and the one for other languages, each loaded when it is first needed."""

    adapted: OpinionModel | None = None
    """The user's own, which takes the place of the one that it was adapted from."""

    @cached_property
    def english(self) -> OpinionModel:
        if self.adapted and not self.adapted.is_multilingual:
            return self.adapted
        return OpinionModel.load()

    @cached_property
    def multilingual(self) -> OpinionModel:
        if self.adapted and self.adapted.is_multilingual:
            return self.adapted
        return OpinionModel.load(SHIPPED_MULTILINGUAL)


def save_model(
    output: storage.Output, base: HubModel, arrays: Arrays, thresholds: Thresholds, **about: Any
) -> None:
    heads = {name: each for name, each in arrays.items() if name.startswith(("heads.", "review."))}
    adapter = {name: each for name, each in arrays.items() if name not in heads}
    output.save(
        {
            ADAPTER: lambda path: path.write_bytes(save(adapter)),
            HEADS: lambda path: path.write_bytes(save(heads)),
        },
        {"encoder": asdict(base), "thresholds": asdict(thresholds), **about},
    )
