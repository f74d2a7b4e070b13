"""The user's own folders: what tenor keeps there, and how to name a path without naming them."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path


def cache_folder() -> Path:
    """Where tenor keeps the models that it has built, and what it remembers."""
    if chosen := os.environ.get("TENOR_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenor"


def remember(topic: str, subject: str, fact: str) -> None:
    """If it cannot be kept, the user is only asked again."""
    with suppress(OSError):
        (path := _note(topic, subject)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(fact, "utf-8")


def recall(topic: str, subject: str) -> str | None:
    with suppress(OSError):
        return _note(topic, subject).read_text("utf-8")
    return None


def _note(topic: str, subject: str) -> Path:
    # Several people may share one cache, and each has to answer for themselves.
    key = os.fsencode(f"{Path.home()}\n{subject}")
    return cache_folder() / topic / hashlib.sha256(key).hexdigest()[:32]


def without_home(path: Path) -> str:
    """The path with ~ for the home folder, which holds the user's name."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 - links stay as they were named
    for home in Path.home(), Path.home().resolve():
        spells_it = path.is_absolute() or home.name in path.parts
        if home.name and spells_it and whole.is_relative_to(home):
            return ("~" / whole.relative_to(home)).as_posix()
    return path.as_posix()
