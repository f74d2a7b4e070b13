"""A table written in any ordinary way is read back as the same table."""

import csv
import gzip
import io
import json
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from tenor.corpus import read
from tenor.errors import InputError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
HEADER = ["review_id", "review", "rating", "date"]
PIECES = ["good", "lid", "café", "£5", "it’s", " ", ", ", ",", ";", "\t", "|", '"', "\n", "\\"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "so " + "".join(pieces))
days = st.dates(date(2001, 1, 1), date(2030, 1, 1)).filter(lambda day: day.day > 12)
records = st.lists(st.tuples(texts, st.integers(1, 5), days), min_size=1, max_size=6)


def read_bytes(data: bytes, name: str):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        return read(path).table


def expected(rows):
    return [(i, text, f"00{i}", stars, day) for i, (text, stars, day) in enumerate(rows)]


@seeded
@given(
    rows=records,
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from([[], [[]], [["Reviews"], []], [["Shop export", "", "", ""]]]),
    case=st.sampled_from([str, str.upper, str.title]),
    rating=st.sampled_from(["{}", "{},0", "{}/5", "{}.0 out of 5 stars"]),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %H:%M", "%B %d, %Y"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_any_delimited_spelling_gives_the_same_table(
    rows, separator, line_end, quoting, encoding, above, case, rating, day, pack
):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*above, map(case, HEADER)])
    for i, (text, stars, when) in enumerate(rows):
        writer.writerow([f"00{i}", text, rating.format(stars), when.strftime(day)])
    assert read_bytes(pack(out.getvalue().encode(encoding)), "r.csv").rows() == expected(rows)


@settings(seeded, max_examples=16)
@given(rows=records, kind=st.sampled_from(["json", "ndjson", "parquet", "excel"]))
def test_any_format_gives_the_same_table_whatever_the_file_is_called(rows, kind):
    frame = pl.DataFrame([(f"00{i}", *row) for i, row in enumerate(rows)], HEADER, orient="row")
    out = io.BytesIO()
    getattr(frame, f"write_{kind}")(out)
    assert read_bytes(out.getvalue(), "export").rows() == expected(rows)


@seeded
@given(st.lists(st.sampled_from([*PIECES, *HEADER, "\r", "\0", "3", "[", "{", "1/2/03"])))
def test_any_text_is_read_or_refused_with_a_message(pieces):
    for name in ("r.csv", "r.txt"):
        with suppress(InputError):
            assert read_bytes("".join(pieces).encode(), name)["text"].null_count() == 0


keys = st.sampled_from([*HEADER, "Review", "reviews", "data", "0", "", "^a.*$", "*"])
leaves = st.none() | st.booleans() | st.integers() | st.floats() | texts


@seeded
@given(st.recursive(leaves, lambda v: st.lists(v) | st.dictionaries(keys, v), max_leaves=12))
def test_any_json_is_refused_or_can_be_written_to_parquet(document):
    with suppress(InputError):
        read_bytes(json.dumps(document).encode(), "r.json").write_parquet(io.BytesIO())
