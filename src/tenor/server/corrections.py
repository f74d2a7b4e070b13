"""People's corrections to an analysis, kept in a file beside it. They change no model."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from tenor import storage
from tenor.errors import TenorError

FILE = "corrections.json"


def text_id(text: str) -> str:
    """Corrections go by a review's text, since its row changes when a longer file is analysed."""
    return hashlib.sha256(text.encode()).hexdigest()[:24]


class Corrections:
    """`themes` maps a theme to its new name. `reviews` maps a text's id to its training record."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE

    def read(self) -> dict[str, Any]:
        try:
            return json.loads(self._path.read_bytes())
        except FileNotFoundError:
            return {"themes": {}, "reviews": {}}
        except ValueError as error:
            raise TenorError(
                f"{FILE} of this analysis is damaged ({error}). Mend it or move it."
            ) from error

    @contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        try:
            with FileLock(self._path.with_name(f".{FILE}.lock")):
                yield (content := self.read())
                storage.write_whole(self._path, storage.json_writer(content))
        except OSError as error:
            raise TenorError(f"Could not save the correction: {error.strerror}.") from error
