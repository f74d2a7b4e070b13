import numpy as np
import pytest

from tenor.opinions.decoding import find_spans, span_means

TAGS = {"O": [0.9, 0.1, 0], "B": [0.1, 0.9, 0], "I": [0.1, 0.1, 0.8]}


def spans(*sentences):
    tags = np.array([TAGS[tag] for tag in "".join(sentences)], np.float32)
    opens = np.array([at == 0 for each in sentences for at in range(len(each))])
    return find_spans(tags, opens, 0.5)


def test_neighbouring_spans_stay_apart():
    found, chances = spans("OBIBO")
    assert found.tolist() == [[1, 3], [3, 4]]
    assert chances == pytest.approx([0.9 * 0.8, 0.9])


def test_a_span_never_runs_into_the_next_sentence():
    assert spans("OB", "II")[0].tolist() == [[1, 2], [2, 4]]


def test_span_means_reach_the_last_word():
    values = np.arange(4, dtype=np.float32)[:, None]
    assert span_means(values, np.array([[0, 2], [2, 4]])).ravel().tolist() == [0.5, 2.5]
