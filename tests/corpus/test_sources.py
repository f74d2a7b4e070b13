"""Formats, several files, folders, tables in memory, and input that is refused."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from tenor.corpus import limits, read, read_table
from tenor.errors import InputError

RECORDS = [{"review": "Boils fast", "stars": 5}, {"review": "Lid sticks", "stars": 2}]
ROWS = [(0, "Boils fast", 5.0), (1, "Lid sticks", 2.0)]
FRAME = pd.DataFrame(RECORDS)


def texts(source, **options):
    return read(source, **options).table["text"].to_list()


def workbook(sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps({"total": 2, "reviews": RECORDS, "links": [{"rel": "next"}]}),
        json.dumps({"data": {"kettles": RECORDS}}),
        json.dumps([["review", "stars"], ["Boils fast", 5], ["Lid sticks", 2]]),
        '["review", "stars"]\n["Boils fast", 5]\n["Lid sticks", 2]\n',
        json.dumps(FRAME.to_dict("list")),
        FRAME.to_json(),
        FRAME.to_json(orient="split"),
        FRAME.to_json(orient="table", index=False),
        "\n\n".join(json.dumps(record, indent=1) for record in RECORDS),
        "\n".join(json.dumps({"reviews": [record]}) for record in RECORDS),
    ],
)
def test_records_are_found_in_any_usual_json_shape(write, content):
    assert read(write(content, "r.json")).table.rows() == ROWS


def test_nested_objects_become_dotted_columns(write):
    record = {"author": {"steamid": 765}, "review": {"text": "Fun"}, "photos": [{"w": 1}]}
    corpus = read(write(json.dumps([record]), "r.json"))
    assert corpus.columns == {"text": ["review.text"], "user": "author.steamid"}
    assert corpus.table.row(0) == (0, "Fun", "765", '[{"w": 1}]')


def test_mixed_json_values_can_be_written_to_parquet(write):
    values = [1, "two", [3, "x"], True, None, 2**80, {}, "half \ud83d"]
    lines = (json.dumps({"text": "Good", "extra": value, "nothing": None}) for value in values)
    table = read(write("\n".join(lines), "r.jsonl")).table
    table.write_parquet(io.BytesIO())
    expected = ["1", "two", '[3, "x"]', "true", None, str(2**80), None, "half \ufffd"]
    assert table["extra"].to_list() == expected


def test_key_and_type_that_first_appear_late_are_kept(write):
    records = [{"text": "Good", "code": 1}] * 2_500 + [{"text": "Bad", "code": "x", "late": 2}]
    table = read_table(write(json.dumps(records), "r.json"))
    assert (table.row(0), table.row(-1)) == (("Good", "1", None), ("Bad", "x", 2))


def test_workbook_with_a_title_keeps_cell_types_readable(write):
    rows = [["Spring export"], [], ["id", "review", "date"], [7, "a\r\nb", date(2024, 4, 3)]]
    corpus = read(write(workbook({"Data": rows}), "r.xlsx"))
    assert corpus.table.rows() == [(0, "a\r\nb", "7", date(2024, 4, 3))]


def test_sheets_with_the_same_columns_are_read_and_others_reported(write):
    sheets = {
        "About": [["This workbook was exported from the shop's dashboard last night."]],
        "May": [["review", "stars"], ["Boils fast", 5]],
        "June": [["Stars", "Review"], [2, "Lid sticks"]],
    }
    corpus = read(write(workbook(sheets), "r.xlsx"))
    assert corpus.table.rows() == ROWS
    assert "'May' and 'June' of r.xlsx, and passed over 'About'" in corpus.notes[0]


def test_plain_text_has_a_record_on_each_line(write):
    lines = ['"Great", she said', "[bold red] no, thanks", "ok"]
    assert texts(write("\n\n".join(lines), "r.txt")) == lines


def test_standard_input_is_recognised_by_content(monkeypatch):
    data = gzip.compress(FRAME.to_csv(index=False).encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    corpus = read("-")
    assert (corpus.name, corpus.table.rows()) == ("standard input", ROWS)


def test_files_are_lined_up_by_column_name(write, tmp_path):
    first = write("review,stars\nBoils fast,5\n", "a.csv")
    second = write('{"STARS": 2, "Review": "Lid sticks"}', "b.jsonl")
    assert read([first, second]).name == "a.csv, b.jsonl"
    for source in ([first, second], tmp_path, str(tmp_path / "*")):
        assert read(source).table.rows() == ROWS


def test_file_without_the_text_column_is_named(write):
    paths = [write("review\nGood\n", "a.csv"), write("sku,price\nA,3\n", "b.csv")]
    with pytest.raises(InputError, match=r"b\.csv has no column 'review'"):
        read(paths)


def test_folder_passes_over_hidden_files_and_earlier_output(write, tmp_path):
    write("review\nGood\n", "2024/a.csv")
    for name in (".b.csv", ".cache/c.csv", "~$d.xlsx", "out/e.csv", "out/tenor.json", "README.md"):
        write("review\nWrong\n", name)
    assert texts(tmp_path) == texts(tmp_path / "**" / "*.csv") == ["Good"]
    assert "'README.md'" in read(tmp_path).notes[0]


def test_text_files_in_a_folder_are_one_record_each(write, tmp_path):
    write("Good.\nVery good.", "pos/1.txt")
    write("", "pos/2.txt")
    corpus = read(tmp_path)
    assert corpus.table.rows() == [(0, "Good.\nVery good.", "pos/1.txt"), (1, "", "pos/2.txt")]
    assert corpus.columns["id"] == "file"


@pytest.mark.parametrize(
    "source",
    [RECORDS, FRAME, pl.DataFrame(RECORDS), pl.LazyFrame(RECORDS), pa.Table.from_pylist(RECORDS)],
)
def test_tables_in_memory_are_read_alike(source):
    assert read(source).table.rows() == ROWS


def test_list_of_strings_is_texts_not_paths():
    assert texts(["a.csv", "", None, "5"]) == ["a.csv", "", "", "5"]
    assert texts(pd.Series(["Good", None])) == ["Good", ""]


def test_pandas_gaps_and_mixed_objects_survive():
    frame = pd.DataFrame({"text": ["Good", None], "user_id": [7, None], "extra": [1, "x"]})
    assert read(frame).table.rows() == [(0, "Good", "7", "1"), (1, "", None, "x")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", b"", "is empty"),
        ("r.csv", b" \n,,\n", "is empty"),
        ("r.json", b"[]", "is empty"),
        ("r.json", b'{"reviews": []}', "is empty"),
        ("r.csv", b"review,stars\n", "has a header .* but no records"),
        ("r.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not text"),
        ("r.csv", b"<!DOCTYPE html><p>Sign in</p>", "holds HTML"),
        ("r.csv", b"a,b\n1,2\n", "no column that looks like text"),
        ("r.csv.gz", gzip.compress(b"review\nGood\n")[:-6], "damaged"),
        ("r.xlsx", b"PK\x03\x04 cut short", "not a workbook"),
        ("r.parquet", b"PAR1 cut short", "damaged"),
        ("r.jsonl", b'{"text": "a"}\n{"text": oops}\n', "line 2: this is not valid JSON"),
        ("r.json", b'[{"text": "a"},', "ends before"),
        ("r.json", b"[" * 100_000, "levels deep"),
        ("r.json", b'{"a":' * 60 + b"1" + b"}" * 60, "levels deep"),
        ("r.csv", b"text," * 6_000 + b"\n", "5,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_file_is_refused_by_name(write, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(write(content, name))


def test_missing_input_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no file or folder .*gone\.csv"):
        read(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="No file matches"):
        read(tmp_path / "*.csv")
    with pytest.raises(InputError, match="pass texts as a list"):
        read("the soup was cold " * 50)
    with pytest.raises(InputError, match="holds no CSV"):
        read(tmp_path)


def test_archive_that_unpacks_too_far_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1_000)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b"a" * 1_000_000)
    for path in write(buffer.getvalue(), "r.xlsx"), write(gzip.compress(b"a" * 1_000_000)):
        with pytest.raises(InputError, match="unpacks to more than 100 times"):
            read(path)


def test_sheet_with_a_far_cell_is_refused(write):
    rows = [["review"], *[[]] * 20_000, [None] * 16_000 + ["stray"]]
    with pytest.raises(InputError, match="reaches cell WQK20002"):
        read(write(workbook({"Data": rows}), "r.xlsx"))


def test_huge_cell_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELL_CHARACTERS", 100)
    with pytest.raises(InputError, match="line 3, has a cell of more than 100"):
        read(write("id,text\n1,ok\n2," + "a" * 101))
    with pytest.raises(InputError, match="row 1, has a cell of more than 100"):
        read(["é" * 100, "a" * 101])


def test_reading_texts_imports_no_file_library():
    code = (
        "import sys, tenor.corpus; tenor.corpus.read(['Good'])\n"
        "assert not {'chardet', 'fastexcel', 'duckdb', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts mapped memory to this cap")
@pytest.mark.parametrize("layout", ['id,text\n1,"{}"\n', '{{"text": "{}"}}'])
def test_a_huge_cell_is_refused_under_a_memory_cap(write, layout):
    capped = "import resource, tenor.cli; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))"
    path = write(layout.format("word " * 60_000_000))
    two_threads = os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    line = [sys.executable, "-c", f"{capped}; tenor.cli.main()", "text", "terms", path]
    done = subprocess.run(line, capture_output=True, text=True, env=two_threads)
    path.unlink()
    assert (done.returncode, "has a cell of more than" in done.stderr) == (2, True)


def test_a_merged_cell_fills_its_range_and_makes_no_record(write):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "Spring export")
        sheet.write_row("B3", ["product", "review", "stars"])
        sheet.merge_range("B4:B6", "Kettle")
        sheet.write_row("C4", ["Boils fast", 5])
        sheet.merge_range("C5:C6", "Lid sticks")
        sheet.merge_range("D5:D6", 2)
        sheet.merge_range("B7:B8", "Mug")
        sheet.write_column("C7", ["Chipped", "Too small"])
    assert read(write(buffer.getvalue(), "r.xlsx")).table.drop("row").rows() == [
        ("Boils fast", "Kettle", 5),
        ("Lid sticks", "Kettle", 2),
        ("Chipped", "Mug", None),
        ("Too small", "Mug", None),
    ]
