"""The embedding model that an index was built with: a local encoder, or one at an endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tenor.errors import InputError, needs_extra
from tenor.models.embedder import Embedder, Vectors
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel


@dataclass(frozen=True)
class Remote:
    model: str
    url: str

    def __call__(
        self, texts: Sequence[str], hardware: Hardware, *, documents: bool = False
    ) -> Vectors:
        with needs_extra("ask", "--embedder-url"):
            from tenor.models.endpoint import endpoint_vectors
        return endpoint_vectors(self.model, self.url, texts)


Embedding = Embedder | Remote


def chosen_embedding(name: str | None, url: str | None) -> Embedding:
    if url and not name:
        raise InputError("--embedder-url needs the name of a model there. Give it with --embedder.")
    return Remote(name, url) if name and url else Embedder.named(name)


def saved_embedding(saved: dict[str, Any]) -> Embedding:
    if "url" in saved:
        return Remote(**saved)
    (model := HubModel(**saved["model"])).check_unchanged()
    return Embedder(model, **{key: each for key, each in saved.items() if key != "model"})


def embed_batch(embedding: Embedding, batch: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """The batch function."""
    return pl.DataFrame({"vector": embedding(batch["content"].to_list(), hardware, documents=True)})
