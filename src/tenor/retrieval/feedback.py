"""Users' votes on search results. They reorder the results of like queries, and train nothing."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tenor.errors import TenorError
from tenor.models.embedder import Embed, Vectors

FILE = "feedback.jsonl"
_ALIKE = 0.9


class Feedback:
    def __init__(self, folder: Path) -> None:
        self._path, self._vectors = folder / FILE, dict[str, Vectors]()

    def record(self, query: str, votes: Iterable[tuple[str, int]]) -> None:
        # The leading line break closes any line that a full disk cut short.
        lines = ("\n" + json.dumps({"query": query, "doc": doc, "vote": n}) for doc, n in votes)
        try:
            with self._path.open("a", encoding="utf-8") as file:
                file.writelines(lines)
        except OSError as error:
            raise TenorError(f"Could not write to {self._path}: {error.strerror}.") from error

    def votes_for(self, queries: Vectors, embed: Embed) -> Iterator[dict[str, float]]:
        """For each query, the sum of the votes on each `doc`."""
        recorded = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError):
                recorded.append(json.loads(line))
        if new := sorted({each["query"] for each in recorded} - self._vectors.keys()):
            self._vectors |= zip(new, embed(new), strict=True)
        for query in queries:
            votes: dict[str, float] = defaultdict(float)
            for each in recorded:
                if self._vectors[each["query"]] @ query >= _ALIKE:
                    votes[each["doc"]] += each["vote"]
            yield votes
