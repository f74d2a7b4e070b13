import polars as pl
import pytest

from tenor.corpus.exports import read_exports


@pytest.fixture
def read(tmp_path):
    def texts(*exports, columns=("id", "date", "review")):
        paths = [tmp_path / f"{at}.csv" for at in range(len(exports))]
        for path, rows in zip(paths, exports, strict=True):
            pl.DataFrame(rows, columns, orient="row").write_csv(path)
        return read_exports(paths, text=["review"]).table["text"].to_list()

    return texts


def test_equal_short_texts_count_as_often_as_the_fullest_export_has_them(read):
    great, poor = ("2026-05-13", "Great"), ("2026-06-14", "Poor")
    texts = read([great, great], [poor, great, great, great], columns=("date", "review"))
    assert texts == ["Great", "Great", "Poor", "Great"]


def test_a_rewritten_review_replaces_its_older_self(read):
    first, second = (1, "2026-05-13", "It works"), (2, "2026-05-14", "Too loud")
    assert read([first, second], [(1, "2026-05-13", "It broke"), second]) == [
        "Too loud",
        "It broke",
    ]


def test_exports_that_each_number_their_rows_afresh_lose_nothing(read):
    assert len(read([(1, "2026-05-13", "It works")], [(1, "2026-06-13", "It broke")])) == 2
    assert len(read([(1, "It works")], [(1, "It broke")], columns=("id", "review"))) == 2
