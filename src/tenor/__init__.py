"""tenor tells you what a pile of text says."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tenor.api.analysis import Analysis, load
    from tenor.api.analyze import analyze
    from tenor.api.train import train
    from tenor.corpus import Corpus, read
    from tenor.errors import InputError, TenorError

__version__ = "0.1.0"
__all__ = ["Analysis", "Corpus", "InputError", "TenorError", "analyze", "load", "read", "train"]

_HOMES = {
    "Analysis": "api.analysis",
    "Corpus": "corpus",
    "InputError": "errors",
    "TenorError": "errors",
    "analyze": "api.analyze",
    "load": "api.analysis",
    "read": "corpus",
    "train": "api.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tenor' has no attribute {name!r}")
    return getattr(import_module(f"tenor.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
