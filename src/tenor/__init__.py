"""tenor tells you what a pile of text says."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tenor.api.analysis import Analysis as Analysis
    from tenor.api.analyze import analyze as analyze
    from tenor.api.audit import Audit as Audit
    from tenor.api.audit import audit as audit
    from tenor.api.classifier import Classifier as Classifier
    from tenor.api.index import Index as Index
    from tenor.api.load import load as load
    from tenor.api.recommender import Recommender as Recommender
    from tenor.api.train import train as train
    from tenor.classifiers.evaluation import evaluate as evaluate
    from tenor.classifiers.prediction import predict as predict
    from tenor.corpus import Corpus as Corpus
    from tenor.corpus import read as read
    from tenor.errors import InputError as InputError
    from tenor.errors import TenorError as TenorError

__version__ = "0.7.2"

_HOMES = {
    "Analysis": "api.analysis",
    "Audit": "api.audit",
    "audit": "api.audit",
    "Classifier": "api.classifier",
    "Corpus": "corpus",
    "Index": "api.index",
    "InputError": "errors",
    "Recommender": "api.recommender",
    "TenorError": "errors",
    "analyze": "api.analyze",
    "evaluate": "classifiers.evaluation",
    "load": "api.load",
    "predict": "classifiers.prediction",
    "read": "corpus",
    "train": "api.train",
}
__all__ = [*_HOMES, "text"]


def __getattr__(name: str) -> Any:
    if name == "text":
        return import_module("tenor.text")
    if name not in _HOMES:
        raise AttributeError(f"module 'tenor' has no attribute {name!r}")
    return getattr(import_module(f"tenor.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
