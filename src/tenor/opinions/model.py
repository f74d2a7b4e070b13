"""A saved opinion model: an adapter for a hub encoder, the heads, and their thresholds."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from tenor import storage
from tenor.errors import InputError
from tenor.models.hub import HubModel
from tenor.opinions.decoding import Thresholds

KIND = "opinion model"
SHIPPED = Path(__file__).parent / "weights"
ADAPTER, HEADS = "adapter.safetensors", "heads.safetensors"

Arrays = Mapping[str, NDArray[Any]]
Encoder = Callable[[list[list[int]]], NDArray[np.float32]]


@dataclass(frozen=True)
class OpinionModel:
    folder: Path
    base: HubModel
    heads: Arrays
    thresholds: Thresholds
    fingerprint: str

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "OpinionModel":
        manifest = storage.read_manifest(folder, KIND)
        try:
            content = [storage.digest(folder / name) for name in (storage.MANIFEST, ADAPTER, HEADS)]
            heads = load_file(folder / HEADS)
        except (OSError, SafetensorError) as error:
            raise InputError(f"The model in {folder} is damaged: {error}") from error
        return cls(
            folder,
            HubModel(**manifest["encoder"]),
            {name: array.astype(np.float32) for name, array in heads.items()},
            Thresholds(**manifest["thresholds"]),
            hashlib.sha256("".join(content).encode()).hexdigest()[:16],
        )

    @property
    def adapter(self) -> Path:
        return self.folder / ADAPTER

    def arrays(self) -> Arrays:
        return {**load_file(self.adapter), **self.heads}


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
