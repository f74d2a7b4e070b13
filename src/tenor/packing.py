"""Save a tree of dataclasses as JSON and safetensors, so that opening one runs no code."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save
from scipy import sparse

from tenor.storage import Writer, text_writer

STRUCTURE, ARRAYS = "model.json", "model.safetensors"


@dataclass(frozen=True)
class Tagged:
    """How a dataclass is saved. Its own name and those of its fields are free to change."""

    tag: str
    kind: type
    keys: str
    """Parted by spaces. Each is the name of a field, or `key=field` if that has been renamed."""

    @property
    def fields(self) -> dict[str, str]:
        return {each.split("=")[0]: each.split("=")[-1] for each in self.keys.split()}


def packed(root: object, types: Iterable[Tagged]) -> dict[str, Writer]:
    arrays: dict[str, Any] = {}
    by_kind = {each.kind: each for each in types}

    def pack(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[key := str(len(arrays))] = np.ascontiguousarray(value)
            return {"array": key}
        if isinstance(value, sparse.csr_array):
            return {"sparse": pack([value.data, value.indices, value.indptr]), "shape": value.shape}
        if isinstance(value, pl.Series):
            return {"strings": value.to_list()}
        if is_dataclass(value):
            tagged = by_kind[type(value)]
            own = {key: pack(getattr(value, name)) for key, name in tagged.fields.items()}
            return {"type": tagged.tag, "fields": own}
        if isinstance(value, dict):
            return {"map": {key: pack(each) for key, each in value.items()}}
        return list(map(pack, value)) if isinstance(value, list | tuple) else value

    return {
        STRUCTURE: text_writer(json.dumps(pack(root))),
        ARRAYS: lambda path: path.write_bytes(save(arrays)),
    }


def models_in(value: Any) -> list[dict[str, str]]:
    """The name and revision of each model in a tree, for its manifest."""
    if hasattr(value, "revision"):
        return [{"name": value.name, "revision": value.revision}]
    parts = [getattr(value, each.name) for each in fields(value)] if is_dataclass(value) else value
    return [found for each in parts for found in models_in(each)] if isinstance(parts, list) else []


def unpacked(folder: Path, tree: Any, types: Iterable[Tagged]) -> Any:
    """`tree` is the content of the folder's STRUCTURE."""
    arrays, known = load_file(folder / ARRAYS), {each.tag: each for each in types}

    def unpack(value: Any) -> Any:
        match value:
            case {"array": key}:
                return arrays[key]
            case {"sparse": parts, "shape": shape}:
                return sparse.csr_array(tuple(unpack(parts)), shape=shape)
            case {"strings": strings}:
                return pl.Series(strings, dtype=pl.String)
            case {"type": name, "fields": own}:
                return known[name].kind(
                    **{known[name].fields[key]: unpack(v) for key, v in own.items()}
                )
            case {"map": entries}:
                return {key: unpack(each) for key, each in entries.items()}
            case list():
                return list(map(unpack, value))
        return value

    return unpack(tree)
