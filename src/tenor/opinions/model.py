"""A saved opinion model: an adapter for a hub encoder, the heads, and their thresholds."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, load_file, save

from tenor import storage
from tenor.models.checkpoints import Adapted
from tenor.models.hub import HubModel
from tenor.opinions.decoding import Thresholds

KIND = "opinion model"
SHIPPED = Path(__file__).parent / "weights"
ADAPTER, HEADS = "adapter.safetensors", "heads.safetensors"

UPGRADES: storage.Upgrades = {}

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class OpinionModel:
    encoder: Adapted
    heads: Arrays
    thresholds: Thresholds
    fingerprint: str

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "OpinionModel":
        with storage.opened(folder, KIND) as manifest:
            manifest = storage.upgraded(manifest, manifest, UPGRADES)
            content = [storage.digest(folder / name) for name in (storage.MANIFEST, ADAPTER, HEADS)]
            heads, adapter = load_file(folder / HEADS), (folder / ADAPTER).read_bytes()
        return cls(
            Adapted(HubModel(**manifest["encoder"]), adapter),
            {name: array.astype(np.float32) for name, array in heads.items()},
            Thresholds(**manifest["thresholds"]),
            hashlib.sha256("".join(content).encode()).hexdigest()[:16],
        )

    @property
    def base(self) -> HubModel:
        return self.encoder.base

    def arrays(self) -> Arrays:
        return {**load(self.encoder.adapter), **self.heads}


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
