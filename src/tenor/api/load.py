"""Open whatever tenor saved."""

import os
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from tenor import storage
from tenor.errors import InputError

# Each is imported only when it is needed, since some need an extra.
_LOADERS = {
    "analysis": ("analysis", "Analysis.open"),
    "audit": ("audit", "Audit.open"),
    "index": ("index", "Index"),
    "recommender": ("recommender", "Recommender.open"),
    "classifier": ("classifier", "Classifier.open"),
}


def load(folder: str | os.PathLike[str]) -> Any:
    """Open the analysis, classifier, audit, index or recommender that is saved in `folder`."""
    kind = storage.read_manifest(Path(folder))["kind"]
    if kind not in _LOADERS:
        raise InputError(f"{folder} holds a saved {kind}. Give it to analyze, as its model.")
    module, name = _LOADERS[kind]
    return attrgetter(name)(import_module(f"tenor.api.{module}"))(Path(folder))
