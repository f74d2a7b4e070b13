"""Read a short sentence that takes no side again, together with the one before it.

"They promised Tuesday. It came on Friday." is a complaint, though neither sentence is.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from tenor.opinions.decoding import Reading
from tenor.opinions.reader import SentenceReader
from tenor.segmentation.records import Sentence

# In bytes, so that a pair fits the encoder.
_SHORT = 70
# Scores: under the first a sentence takes no clear side, and from the second a pair does.
_UNCLEAR, _CLEAR = 0.5, 0.7


def start_reading(
    records: Sequence[list[Sentence]], reader: SentenceReader
) -> Callable[[list[Sentence]], Iterator[Reading]]:
    """Queue the records' sentences. The function returned waits for those of one record."""
    pairs = [pair for sentences in records for pair in pairwise(sentences) if _may_lean(*pair)]
    # These go first, so that the encoder is kept busy while they are waited for.
    promises = reader.start(each.text for pair in pairs for each in pair)
    promises |= reader.start(each.text for sentences in records for each in sentences)

    def read(text: str) -> Reading:
        future, place = promises[text]
        return future.result()[place]

    def leans(first: Sentence, second: Sentence) -> bool:
        # After a complaint, the two together would only repeat it.
        return (
            _may_lean(first, second)
            and abs(read(second.text).score) < _UNCLEAR
            and read(first.text).score > -_UNCLEAR
        )

    promises |= reader.start(_joined(*pair) for pair in pairs if leans(*pair))

    def readings(sentences: list[Sentence]) -> Iterator[Reading]:
        for at, sentence in enumerate(sentences):
            reading = read(sentence.text)
            if at and leans(before := sentences[at - 1], sentence):
                both = read(_joined(before, sentence))
                # What the first sentence says by itself is not said again by the second.
                is_news = read(before.text).score * both.score < _UNCLEAR * abs(both.score)
                if abs(both.score) >= _CLEAR and is_news:
                    reading = reading._replace(sentiment=both.sentiment, score=both.score)
            yield reading

    return readings


def _may_lean(first: Sentence, second: Sentence) -> bool:
    return first.field == second.field and len(second.text.encode()) <= _SHORT


def _joined(first: Sentence, second: Sentence) -> str:
    return f"{first.text} {second.text}"
