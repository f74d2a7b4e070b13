"""The corpus's table, its fields, and the selection of rows."""

from datetime import date

import pytest

from tenor.corpus import Field, read
from tenor.errors import InputError

CSV = """id,text,title,Score,row,brand,date,user
007,Boils fast 😍,Love it,5,a,O'Neil,2024-01-31, u1
008,,Meh,3,b,Acme,2024-02-29,u2
009,<b>Lid</b> sticks,,1,c,acme ,2024-03-01,
010,,,5,d,Bolt,,u1
"""


@pytest.fixture
def path(write):
    return write(CSV)


def test_table_has_row_and_text_then_the_other_columns(path):
    corpus = read(path, reserved=["score"])
    assert corpus.table.row(0, named=True) == {
        "row": 0,
        "text": "Love it\nBoils fast 😍",
        "id": "007",
        "input_Score": 5.0,
        "input_row": "a",
        "brand": "O'Neil",
        "date": date(2024, 1, 31),
        "user": "u1",
    }
    assert corpus.columns["rating"] == "Score"
    assert corpus.role("rating").to_list() == [5, 3, 1, 5]
    assert corpus.role("label") is None


def test_field_lengths_count_code_points_and_skip_empty_fields(path):
    corpus = read(path)
    assert corpus.fields == (Field("title", None), Field("text", None))
    assert corpus.table["text"].to_list()[1:] == ["Meh", "<b>Lid</b> sticks", ""]
    assert corpus.field_lengths.tolist() == [[7, 12], [3, 0], [0, 17], [0, 0]]


def test_column_is_found_by_its_name_in_the_input(path):
    corpus = read(path)
    assert corpus.column("ROW").to_list() == ["a", "b", "c", "d"]
    assert corpus.column("Text").to_list() == ["Boils fast 😍", "", "<b>Lid</b> sticks", ""]
    with pytest.raises(InputError, match=r"no column 'shop'\.\nIts columns are .*'brand'"):
        corpus.column("shop")


def test_corpus_is_returned_as_it_is_and_takes_no_options(path):
    corpus = read(path)
    assert read(corpus) is corpus
    assert read(corpus, reserved=["score"]).role("rating").name == "input_Score"
    with pytest.raises(InputError, match="read already"):
        read(corpus, text="title")


def test_notebook_view_escapes_the_text(path):
    html = read(path)._repr_html_()
    assert "4 records" in html
    assert "<b>Lid" not in html


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"where": ["brand=O'Neil"]}, [0]),
        ({"where": {"BRAND": "acme"}}, [1, 2]),
        ({"where": ["brand=Bolt", "Brand=O'Neil"]}, [0, 3]),
        ({"where": ["brand=Acme", "score=1.0"]}, [2]),
        ({"where": {"rating": 5}}, [0, 3]),
        ({"where": ["user="]}, [2]),
        ({"since": "2024-02-29"}, [1, 2]),
        ({"until": "2024-02"}, [0, 1]),
        ({"since": date(2024, 2, 1), "until": "2024"}, [1, 2]),
    ],
)
def test_selected_records_keep_their_row_numbers(path, options, rows):
    corpus = read(path, **options)
    assert corpus.table["row"].to_list() == rows
    assert corpus.field_lengths.tolist() == read(path).field_lengths[rows].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": ["brand"]}, "COL=VALUE"),
        ({"where": ["id=7"]}, "such as '007'"),
        ({"where": ["brand=Bolt", "score=1"]}, "all the conditions"),
        ({"since": "2025"}, "run from 2024-01-31 to 2024-03-01"),
        ({"since": "03/04/2024"}, "not a clear date"),
        ({"since": "2024", "date": "none"}, "need dates"),
    ],
)
def test_selection_that_cannot_work_says_why(path, options, message):
    with pytest.raises(InputError, match=message):
        read(path, **options)
