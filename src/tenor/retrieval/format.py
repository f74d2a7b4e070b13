"""An index's manifest and its list of sources. The chunks are in `store`."""

import json
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tenor import storage
from tenor.retrieval.embedding import Embedding, embedding_to_save, saved_embedding
from tenor.retrieval.sources import Indexed, from_version_1

KIND, SOURCES = "index", "sources.json"
# In the folder for work, and no part of the format: the analysis of its tables of feedback.
ANALYSES = "analyses"


@dataclass(frozen=True)
class State:
    """What an index's manifest says."""

    embedding: Embedding
    chunking: str
    version: int | None = None
    sources: list[Indexed] = field(default_factory=list)
    is_first_version: bool = False
    """Version 1 held full paths, and left deleted text in its files."""

    @classmethod
    def load(cls, folder: Path) -> "State":
        with storage.opened(folder, KIND) as manifest:
            upgrades: storage.Upgrades = {1: partial(_from_version_1, folder), 2: _from_version_2}
            saved = storage.upgraded(
                json.loads((folder / SOURCES).read_bytes()), manifest, upgrades
            )
            return cls(
                saved_embedding(manifest["models"]["embedding"]),
                manifest["settings"]["chunking"],
                manifest["table_version"],
                [Indexed(**each) for each in saved],
                is_first_version=manifest["format_version"] == 1,
            )

    def save_to(self, output: storage.Output) -> None:
        about = {
            "models": {"embedding": embedding_to_save(self.embedding)},
            "settings": {"chunking": self.chunking},
        }
        listed = storage.json_writer([asdict(each) for each in self.sources])
        output.save({SOURCES: listed}, about | {"table_version": self.version})


def _from_version_2(sources: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [each | {"is_outdated": True} for each in sources]


def _from_version_1(folder: Path, sources: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [from_version_1(each, folder) for each in sources]
