"""What -o may replace, and what reaches a file or a pipe."""

import json
import os

import polars as pl
import pytest
from typer.testing import CliRunner

import tenor
from tenor.cli import app
from tenor.errors import InputError
from tenor.report.tables import destination


@pytest.fixture
def run(tmp_path, monkeypatch, tickets):
    monkeypatch.chdir(tmp_path)
    tenor.train(tickets, "model", method="lexicon")
    pl.DataFrame({"text": ["=1+1 is awful", "Très bien ☺"], "id": [2**62 + 1, 7]}).write_parquet(
        "r.pq"
    )
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("verb", ["predict model r.pq", "text terms r.pq", "text markov r.pq"])
def test_only_an_empty_file_or_tenors_unedited_one_is_replaced(run, tmp_path, verb):
    (out := tmp_path / "mine.csv").write_text("my,work\n")
    with pytest.raises(InputError, match=r"(?s)not known as tenor's own.*--force"):
        run(f"{verb} -o mine.csv")
    assert out.read_text() == "my,work\n"
    out.write_text("")
    for _ in range(2):
        assert run(f"{verb} -o mine.csv").exit_code == 0
    written = out.read_bytes()
    out.write_bytes(written + b"my note\n")
    with pytest.raises(InputError, match="has changed since tenor wrote it"):
        run(f"{verb} -o mine.csv")
    run(f"{verb} -o mine.csv --force")
    assert out.read_bytes() == written


def test_the_refusal_comes_before_any_work_and_force_spares_the_input(run, tmp_path):
    (tmp_path / "mine.csv").write_text("text\nFine\n")
    with pytest.raises(InputError, match="--force"):
        run("predict no-such-model no-such-file -o mine.csv")
    with pytest.raises(InputError, match="part of the input"):
        run("predict model mine.csv -o mine.csv --force")


def test_a_file_saved_while_the_work_goes_on_is_kept(tmp_path):
    checked = destination(tmp_path / "t.csv", force=False)
    checked.path.write_text("my,work\n")
    with pytest.raises(InputError):
        checked.write_table(pl.DataFrame({"a": [1]}))
    assert checked.path.read_text() == "my,work\n"


def test_a_workbook_keeps_every_digit_of_a_long_id(run):
    run("predict model r.pq -o out.xlsx")
    assert pl.read_excel("out.xlsx", infer_schema_length=0)["id"][0] == str(2**62 + 1)


def test_printed_lines_hold_no_live_formula(run):
    assert "\t =1+1 is awful" in run("predict model r.pq").stdout


def test_redirected_json_is_utf8_whatever_the_code_page(run, command):
    done = command(
        "predict", "model", "r.pq", "--json", env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert json.loads(done.stdout)[1]["text"] == "Très bien ☺"


def test_the_columns_line_shows_the_scale_and_the_dates(command, example_file):
    said = command("analyze", example_file, "--sample", "3").stderr
    assert "rating: rating (1 to 5); date: date (2026-01-01 to 2026-08-31)" in said
