"""The embedding model that an index was built with: a local encoder, or one at an endpoint."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl

from tenor import home
from tenor.errors import InputError, needs_extra
from tenor.models.embedder import Embedder, Vectors, prefixes_of
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel


@dataclass(frozen=True)
class Remote:
    model: str
    url: str
    query_prefix: str = ""
    document_prefix: str = ""

    def __call__(
        self, texts: Sequence[str], hardware: Hardware, *, documents: bool = False
    ) -> Vectors:
        with needs_extra("ask", "--embedder-url"):
            from tenor.models.endpoint import endpoint_vectors
        prefix = self.document_prefix if documents else self.query_prefix
        return endpoint_vectors(self.model, self.url, texts, prefix)


Embedding = Embedder | Remote


def chosen_embedding(name: str | None, url: str | None) -> Embedding:
    if url and not name:
        raise InputError("--embedder-url needs the name of a model there. Give it with --embedder.")
    return Remote(name, url, *prefixes_of(name)) if name and url else Embedder.named(name)


def is_same_model(chosen: Embedding, saved: Embedding) -> bool:
    """An index keeps the prefixes that it was built with, which once were none at an endpoint."""
    if isinstance(chosen, Remote) and isinstance(saved, Remote):
        return (chosen.model, chosen.url) == (saved.model, saved.url)
    return chosen == saved


def check_approved(embedding: Embedding, named_url: str | None) -> None:
    """An index can come from anybody, so the endpoint that it names is not thereby trusted."""
    if not isinstance(embedding, Remote):
        return
    url = embedding.url.rstrip("/")
    if named_url and named_url.rstrip("/") == url:
        home.remember("endpoints", url, "approved")
    elif named_url or not home.recall("endpoints", url):
        raise InputError(
            f"This index was built with an endpoint, which would get your text and your key.\n"
            f"If you trust it, give this once: --embedder-url {shlex.quote(embedding.url)}"
        )


def embedding_to_save(embedding: Embedding) -> dict[str, Any]:
    saved = asdict(embedding)
    if isinstance(embedding, Embedder):
        saved["model"]["name"] = home.without_home(Path(embedding.model.name))
    return saved


def saved_embedding(saved: dict[str, Any]) -> Embedding:
    if "url" in saved:
        return Remote(**saved)
    name = saved["model"]["name"]
    name = (
        str(Path(name).expanduser()) if name.startswith("~") or Path(name).is_absolute() else name
    )
    (model := HubModel(name, saved["model"]["revision"])).check_unchanged()
    return Embedder(model, **{key: each for key, each in saved.items() if key != "model"})


def embed_batch(embedding: Embedding, batch: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """The batch function."""
    return pl.DataFrame({"vector": embedding(batch["content"].to_list(), hardware, documents=True)})
