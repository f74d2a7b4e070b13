"""CSV and its relatives: every record is read whole, or the error names its line."""

import csv

import pytest

from tenor.corpus import read, read_table
from tenor.errors import InputError

CLEAN = [("Boils fast", "5"), ("Lid sticks", "2")]


@pytest.mark.parametrize(
    "content",
    [
        "review,stars\rBoils fast,5\rLid sticks,2\r",
        "sep=;\nreview;stars\nBoils fast;5\nLid sticks;2",
        "review, stars\nBoils fast, 5\nLid sticks, 2\n",
        "\n\nreview,stars\n\nBoils fast,5\n,\nLid sticks,2\n \n",
        "review,stars,,\nBoils fast,5,,\nLid sticks,2,,\n",
        "review,stars\nBoils fast,5,\nLid sticks,2,\n",
        ",review,stars\n,Boils fast,5\n,Lid sticks,2\n",
        "Customer reviews\n\nreview,stars\nBoils fast,5\nLid sticks,2\n",
        "Reviews,\nExported,2024-05-01\n,\nreview,stars\nBoils fast,5\nLid sticks,2\n",
        "Kettles, March 2024\nreview;stars\nBoils fast;5\nLid sticks;2\n",
        "Kettles, March 2024\nreview,stars\nBoils fast,5\nLid sticks,2\n",
        "review,stars\nBoils fast,5\nreview,stars\nLid sticks,2\n",
        "review,stars\nBoils fast,5\nLid sticks,2\nTotal,7\n",
        "```csv\nreview,stars\nBoils fast,5\nLid sticks,2\n```\n",
    ],
)
def test_what_surrounds_a_table_does_not_change_it(write, content):
    table = read_table(write(content))
    assert table.columns == ["review", "stars"]
    assert table.rows() == CLEAN


def test_rows_passed_over_are_reported(write):
    corpus = read(write("Spring survey\nq1,q2,q3\n1,4,The lid sticks a lot\n"))
    assert corpus.notes == (
        "Passed over 1 row above the header of reviews.csv, from 'Spring survey'.",
    )
    assert corpus.columns == {"text": ["q3"]}


@pytest.mark.parametrize(
    "later",
    [
        "4,plain\n",
        '4,"quoted, later"\n',
        '4,my screen is 12"\n',
        '4,my 12" speaker\n',
        '4,""\n',
        '4,"\nstarts with a break"\n',
        '4,plain\n5,"two\nlines"\n',
    ],
)
def test_unclosed_quote_names_its_line_whatever_follows(write, later):
    path = write('id,review\n1,"two\nlines"\n2,fine\n3,"never, ever closed\n' + later)
    with pytest.raises(InputError, match=r"reviews\.csv, line 5: a quote opens"):
        read(path)


@pytest.mark.parametrize(
    "content",
    [
        'review,title,stars\n"open,"Nice",5\nfine,Fine,4\n',
        'review,stars\n"open,5\nmy screen is 12",4\n',
        'review\n"open\nfine\n"quoted, later"\n',
        'review,stars\n"open,5\n"quoted",4\n',
        'label,text\npos,"open\nneg,my screen is 12"\n',
        'id\ttext\n1\t"open\n2\tends with a quote"\n',
    ],
)
def test_unclosed_quote_in_the_first_record_names_line_two(write, content):
    with pytest.raises(InputError, match="line 2: a quote opens"):
        read(write(content))


@pytest.mark.parametrize("text", ["Pros:\n1, cheap\n2, small", "Good\n2, and it cost 12"])
def test_quoted_cell_may_hold_lines_that_look_like_records(write, text):
    assert read(write(f'stars,review\n5,"{text}"\n')).table["text"].to_list() == [text]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('my 12" speaker buzzes', 'my 12" speaker buzzes'),
        ('"Great" is too kind', '"Great" is too kind'),
        ('"Well, he said "no" twice"', 'Well, he said "no" twice'),
        (r'"a \"smart\" kettle"', 'a "smart" kettle'),
        ("NA", "NA"),
        ("  spaced  ", "  spaced  "),
    ],
)
def test_cell_is_read_whole(write, cell, text):
    corpus = read(write(f'id,review,stars\n1,{cell},3\n2,"the 8"" one",4\n'))
    assert corpus.table["text"].to_list() == [text, 'the 8" one']


@pytest.mark.parametrize("header", ["review\n", "q7\n", "Overall, what did you think?\n", ""])
@pytest.mark.parametrize(
    "texts",
    [
        ["Good, cheap", "Slow, loud", "Fine, thanks"],
        ["Great tea", "Good, cheap, small", "Cost 1,200; too much", "ok"],
        ["Good, cheap", "Bad", "Meh"],
    ],
)
def test_one_column_keeps_its_commas(write, header, texts):
    assert read(write(header + "\n".join(texts))).table["text"].to_list() == texts


def test_quoted_empty_line_is_a_record_and_a_blank_line_is_not(write):
    corpus = read(write('text\nGreat tea\n""\n\nok\n'))
    assert corpus.table.rows() == [(0, "Great tea"), (1, ""), (2, "ok")]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("labels", [("1", "0", "1"), ("ham", "spam", "ham"), ("a", "b", "c")])
def test_first_row_of_a_headerless_file_is_a_record(write, separator, labels):
    texts = ["Boils fast and looks good on the counter", "The lid sticks", "Not too loud"]
    corpus = read(write("\n".join(map(separator.join, zip(labels, texts, strict=True)))))
    assert corpus.table["text"].to_list() == texts
    assert "no header" in corpus.notes[0]


def test_typed_name_settles_a_doubtful_header(write):
    assert read(write("Thoughts\nGood\n"), text="thoughts").table["text"].to_list() == ["Good"]


def test_blank_and_repeated_headers_get_names(write):
    table = read_table(write(",tag,Tag,review\n0,a,b,Good\n"))
    assert table.columns == ["column_1", "tag", "Tag_2", "review"]


def test_short_row_is_kept_and_reported(write):
    corpus = read(write("review,stars\nGood,5\nBad\n"))
    assert corpus.table.rows() == [(0, "Good", 5.0), (1, "Bad", None)]
    assert "first on line 3" in corpus.notes[0]


@pytest.mark.parametrize("header", ["id,review", "a,b"])
def test_long_row_is_an_error_that_names_its_line(write, header):
    with pytest.raises(InputError, match="line 3: this record has 4 cells, but the table has 2"):
        read(write(f"{header}\n1,Good\n2,Bad, very bad, awful\n3,Fine\n"))


def test_long_cell_is_read_and_the_csv_modules_limit_is_put_back(write):
    before = csv.field_size_limit()
    text = "word\n" * 80_000
    assert read(write(f'id,text\n1,"{text}"\n')).table["text"][0] == text
    assert csv.field_size_limit() == before


def test_qualtrics_export_is_headed_by_its_questions(write):
    ids = '"{""ImportId"":""id""}","{""ImportId"":""QID1""}"'
    path = write(f"ResponseId,Q1\nResponse ID,What could be better?\n{ids}\nR_1,The lid sticks\n")
    corpus = read(path)
    assert corpus.columns == {"text": ["What could be better?"], "id": "Response ID"}
    assert corpus.table.rows() == [(0, "The lid sticks", "R_1")]


@pytest.mark.parametrize(
    ("last", "records"), [("Average,3", 4), ("Average,4", 4), ("Average,3.67", 3), ("Total,11", 3)]
)
def test_a_last_row_called_average_is_a_review_unless_it_holds_the_mean(write, last, records):
    assert len(read(write(f"review,stars\nGood,5\nFine,4\nBad,2\n{last}\n"))) == records


def test_subtotals_and_a_footer_are_not_records_and_a_total_waste_is(write):
    rows = [
        "N,Good,5",
        "N,Bad,2",
        "North average,,3.5",
        "S,Total waste,1",
        ",Total waste,1",
        "S,Fine,4",
    ]
    rows += ["Total,,13", "Made by a spreadsheet,,"]
    corpus = read(write("\n".join(["region,review,stars", *rows])))
    assert corpus.role("rating").to_list() == [5, 2, 1, 1, 4]
