"""Join a text's sentences into passages, so that each is read beside its neighbours."""

from collections.abc import Iterator, Sequence

from tenor.segmentation.sentences import MAX_BYTES


def passage_bounds(sentences: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The first sentence of each passage, and the one after its last."""
    first, size = 0, 0
    for at, sentence in enumerate(sentences):
        length = len(sentence.encode())
        if at > first and size + length > MAX_BYTES:
            yield first, at
            first, size = at, 0
        size += length + 1
    if sentences:
        yield first, len(sentences)
