"""Ratings and dates, in the spellings that people use."""

from datetime import date, timedelta

import polars as pl
import pytest

from tenor.corpus import read
from tenor.errors import InputError


def corpus_of(column, values, **options):
    return read(pl.DataFrame({"text": ["Good"] * len(values), column: values}), **options)


@pytest.mark.parametrize(
    ("spellings", "ratings", "scale"),
    [
        (["4", "4,5", " 2.0 ", "3e0"], [4, 4.5, 2, 3], (1, 5)),
        (["4/5", "5.0 out of 5 stars", "Rated 3 of 5 bubbles"], [4, 5, 3], (1, 5)),
        (["2/10", "3 / 10"], [2, 3], (1, 10)),
        (["4/5", "3/5", "6/10"], [4, 3, 3], (1, 5)),
        (["★★★☆☆", "⭐⭐", "1 star", "FIVE"], [3, 2, 1, 5], (1, 5)),
        (["5 - Very satisfied", "Poor (1)"], [5, 1], (1, 5)),
        (["0", "7", "10"], [0, 7, 10], (0, 10)),
        (["80%", "15%"], [80, 15], (0, 100)),
        (["-2", "0", "2"], [-2, 0, 2], (-2, 2)),
        (["Recommended", "Not Recommended"], [1, 0], (0, 1)),
        (["1", "1"], [1, 1], (1, 5)),
        (["4", "2", "#DIV/0!", "n/a", None], [4, 2, None, None, None], (1, 5)),
        (["4"] * 60 + ["55", "-1"], [4] * 60 + [None, None], (1, 5)),
    ],
)
def test_ratings_and_their_scale_are_read(spellings, ratings, scale):
    corpus = corpus_of("rating", spellings)
    assert corpus.role("rating").dtype == pl.Float64
    assert (corpus.role("rating").to_list(), corpus.rating_scale) == (ratings, scale)


def test_date_column_that_cannot_be_used_is_reported():
    corpus = corpus_of("date", ["2 weeks ago"])
    assert corpus.role("date") is None
    assert corpus.notes == (
        "Column 'date' is not used as the date: it has values like '2 weeks ago'.",
    )


def test_nps_is_out_of_ten_however_low_the_answers():
    assert corpus_of("NPS", [3, 5]).rating_scale == (0, 10)


def test_unread_ratings_are_counted_in_a_note():
    assert corpus_of("stars", ["4", "n/a", None, "5", "?"]).notes == (
        "2 ratings in 'stars' could not be read, first 'n/a' in row 1.",
    )


@pytest.mark.parametrize("role", ["rating", "date"])
def test_named_column_with_nothing_readable_is_an_error(role):
    with pytest.raises(InputError, match=f"No {role} in column 'x' .* first 'soon' in row 0"):
        corpus_of("x", ["soon"], **{role: "x"})


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-14",
        "2024/3/14",
        "2024-03-14T23:30:00.123-08:00",
        "2024-03-14 01:10:36 UTC",
        "14/03/2024",
        "3/14/24 9:05 PM",
        "14.03.2024",
        "03 14, 2024",
        "14-Mar-24",
        "March 14th, 2024",
        "Reviewed in the United States on March 14, 2024",
        "Thu Mar 14 12:00:00 +0000 2024",
        "Thu, 14 Mar 2024 12:00:00 GMT",
        "14. März 2024",
        "2024年3月14日",
        "20240314",
        "45365",
        20240314,
        1710417600,
        1710417600000,
        1710417600.5,
        date(2024, 3, 14),
    ],
)
def test_date_is_read_as_written(spelling):
    assert corpus_of("date", [spelling, None]).role("date").to_list() == [date(2024, 3, 14), None]


def test_one_clear_date_settles_the_order_for_the_column():
    dates = corpus_of("date", ["03/04/2024"] * 500 + ["25/04/2024"]).role("date")
    assert dates[0] == date(2024, 4, 3)


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        (["03/04/2024", "05/06/2024"], "'03/04/2024' could have the day or the month first"),
        (["25/04/2024", "04/25/2024"], "first in '25/04/2024' but not in '04/25/2024'"),
    ],
)
def test_open_order_is_an_error_that_names_the_option(values, problem):
    with pytest.raises(InputError, match=f"(?s)column 'date'.*{problem}.*--date-format"):
        corpus_of("date", values)


@pytest.mark.parametrize(
    ("date_format", "expected"),
    [
        ("%d/%m/%Y", date(2005, 4, 3)),
        ("%m/%d/%y", date(2005, 3, 4)),
        ("DD/MM/YYYY", date(2005, 4, 3)),
        ("ymd", date(2003, 4, 5)),
    ],
)
def test_date_format_settles_the_order(date_format, expected):
    corpus = corpus_of("date", ["03/04/05 10:00"], date_format=date_format)
    assert corpus.role("date").to_list() == [expected]


def test_date_format_reads_a_spelling_that_is_not_usual():
    corpus = corpus_of("date", ["14032024", "01122023"], date_format="%d%m%Y")
    assert corpus.role("date").to_list() == [date(2024, 3, 14), date(2023, 12, 1)]


@pytest.mark.parametrize("date_format", ["european", "%Q"])
def test_bad_date_format_is_an_error(date_format):
    with pytest.raises(InputError, match="is not a date format"):
        corpus_of("date", ["03/04/2024"], date_format=date_format)


@pytest.mark.parametrize(
    ("real", "code", "scale"),
    [
        ([1, 2, 3, 4, 5], 0, (1, 5)),
        ([4, 5], 0, (1, 5)),
        ([0.5, 3, 4.5, 5], 0, (0.5, 5)),
        ([1, 2, 3, 4, 5], 9, (1, 5)),
        ([0, 4, 9, 10], 11, (0, 10)),
        ([1, 3, 5], -1, (1, 5)),
        ([1, 3, 5], -99, (1, 5)),
        ([0, 4, 9, 10], 99, (0, 10)),
        ([20, 55, 99], 999, (0, 100)),
    ],
)
def test_a_code_for_no_rating_is_null_and_counted(real, code, scale):
    corpus = corpus_of("rating", [str(value) for value in [*real, code] * 6])
    assert (corpus.role("rating").to_list(), corpus.rating_scale) == ([*real, None] * 6, scale)
    assert f"'{code}' in 'rating' to mean no rating, in 6 records" in corpus.notes[0]


@pytest.mark.parametrize(
    ("header", "values", "options"),
    [
        ("rating", [0, 0, 0, 2, 6, 8, 10], {}),
        ("rating", [0, 1, 2, 3, 4], {}),
        ("rating", ["0/5", "3/5", "5/5"], {}),
        ("Rating (0-5)", [0, 3, 5], {}),
        ("rating", [0, 3, 5], {"rating_scale": "0-5"}),
        ("rating", [-5, -1, 0, 2, 5], {}),
    ],
)
def test_a_true_zero_is_kept(header, values, options):
    corpus = corpus_of(header, values * 6, **options)
    assert 0.0 in corpus.role("rating") and not corpus.role("rating").has_nulls()


def test_a_scale_that_the_ratings_contradict_is_refused():
    with pytest.raises(InputError, match="1-5 does not fit 3 ratings"):
        corpus_of("rating", [2, 7, 8, 10], rating_scale=(1, 5))


@pytest.mark.parametrize("header", ["rating", "zq7", "How was your stay?"])
@pytest.mark.parametrize(
    ("spellings", "ratings"),
    [
        (["Terrible", "Poor", "Average", "Very good", "Excellent"], [1, 2, 3, 4, 5]),
        (["Poor", "Fair", "Good", "Very Good", "Excellent"], [1, 2, 3, 4, 5]),
        (["Very dissatisfied", "Neutral", "Somewhat satisfied", "Very satisfied"], [1, 3, 4, 5]),
        (["good", "bad", "unoffered"], [1, 0, None]),
        (["Not recommended", "Recommended"], [0, 1]),
        (["2 of 5 paws", "4.5 of 5 paws"], [2, 4.5]),
    ],
)
def test_ratings_in_words_are_read_under_any_header(header, spellings, ratings):
    assert corpus_of(header, spellings).role("rating").to_list() == ratings


def test_a_scale_whose_one_is_the_best_is_turned_round():
    corpus = corpus_of(
        "rating", ["1 - Very satisfied", "4 - Dissatisfied", "5 - Very dissatisfied"]
    )
    assert corpus.role("rating").to_list() == [5, 2, 1]
    assert corpus_of("Rating (1 = best)", [1, 4]).role("rating").to_list() == [5, 2]


def test_a_count_of_helpful_votes_or_a_yes_is_no_rating():
    assert corpus_of("zq7", ["2 of 5 people found this helpful", "1 of 3"]).role("rating") is None
    assert corpus_of("zq7", ["yes", "no"]).role("rating") is None


@pytest.mark.parametrize("code", ["1970-01-01", "1900-01-01", "2000-01-01", "1969-12-31 19:00"])
def test_a_placeholder_date_is_null_and_counted(code):
    corpus = corpus_of("date", [code, "2024-03-14", code])
    assert corpus.role("date").to_list() == [None, date(2024, 3, 14), None]
    assert "to mean no date, in 2 records" in corpus.notes[0]


def test_a_typed_placeholder_goes_and_a_real_new_years_day_stays():
    days = [date(1, 1, 1), date(9999, 12, 31), date(2000, 1, 1), date(2000, 2, 9)]
    assert corpus_of("date", days).role("date").to_list() == [None, None, *days[2:]]


def test_a_number_near_a_month_is_not_its_day():
    dates = corpus_of("date", ["Jun 2024 · 17 photos", "9 reviews, June 2024"]).role("date")
    assert dates.to_list() == [date(2024, 6, 1)] * 2


@pytest.mark.parametrize("spelling", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%d-%m-%y", "%d.%m.%y"])
def test_the_year_of_a_short_date_is_the_end_that_varies_less(spelling):
    days = [date(2023, 12, 20) + timedelta(n) for n in range(40)]
    assert (
        corpus_of("date", [day.strftime(spelling) for day in days]).role("date").to_list() == days
    )


def test_a_year_that_could_be_at_either_end_is_asked_about():
    with pytest.raises(InputError, match="'24-05-13' could have the year first or last"):
        corpus_of("date", ["24-05-13", "24-05-14", "24-05-16"])


@pytest.mark.parametrize(
    ("written", "given"), [("%m/%d/%Y", "%d/%m/%Y"), ("%d/%m/%Y", "MM/DD/YYYY"), ("%F", "%Y-%d-%m")]
)
def test_a_date_format_that_many_values_contradict_is_refused(written, given):
    days = [date(2024, 3, day).strftime(written) for day in range(1, 21)]
    with pytest.raises(InputError, match="does not fit 8 dates"):
        corpus_of("date", days, date_format=given)
