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


def record(folder: Path, query: str, votes: Iterable[tuple[str, int]]) -> None:
    # The leading line break closes any line that a full disk cut short.
    lines = "".join(
        "\n" + json.dumps({"query": query, "doc": doc, "vote": vote}) for doc, vote in votes
    )
    try:
        with (folder / FILE).open("a", encoding="utf-8") as file:
            file.write(lines)
    except OSError as error:
        raise TenorError(f"Could not write to {folder / FILE}: {error.strerror}.") from error


def votes_for(folder: Path, queries: Vectors, embed: Embed) -> Iterator[dict[str, float]]:
    """For each query, the sum of the votes on each `doc`."""
    recorded = []
    for line in (folder / FILE).read_bytes().splitlines() if (folder / FILE).exists() else ():
        with suppress(ValueError):
            recorded.append(json.loads(line))
    known = embed([each["query"] for each in recorded]) if recorded else queries[:0]
    for query in queries:
        votes: dict[str, float] = defaultdict(float)
        for each, likeness in zip(recorded, known @ query, strict=True):
            if likeness >= _ALIKE:
                votes[each["doc"]] += each["vote"]
        yield votes
