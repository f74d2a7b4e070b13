"""Find a model's files: in the local cache if they are there, else on the hub."""

import os
from dataclasses import dataclass
from pathlib import Path

from tenor.errors import TenorError


@dataclass(frozen=True)
class HubModel:
    """A model on the Hugging Face hub, at one commit."""

    name: str
    revision: str

    def file(self, filename: str) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            # Given a commit hash, the hub client answers from its cache without a request.
            return Path(hf_hub_download(self.name, filename, revision=self.revision))
        except OSError as error:
            raise TenorError(
                f"Could not download {filename} of {self.name}: {error}\n"
                "tenor needs huggingface.co once for each model, and works offline after that."
            ) from error


def cache_folder() -> Path:
    """Where tenor keeps the models that it has built."""
    if chosen := os.environ.get("TENOR_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenor"
