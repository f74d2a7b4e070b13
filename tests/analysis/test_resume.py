import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tenor
from tenor.analysis import extraction


@pytest.fixture
def table(example_file, monkeypatch):
    monkeypatch.setattr("tenor.analysis.extraction.BATCH_CHARACTERS", 2000)
    return pl.read_csv(example_file).head(60)


def run(table, out, **options):
    """The analysis, and whether each batch was found saved."""
    reused = []
    analysis = tenor.analyze(table, out, progress=lambda _, __, was: reused.append(was), **options)
    return analysis, reused


def sizes_of_batches_read(monkeypatch):
    """A list that gains the number of records in each batch that the model is given."""
    sizes, cut_batch = [], extraction.cut_batch

    def counted(corpus, first, last, fixed):
        sizes.append(last - first)
        return cut_batch(corpus, first, last, fixed)

    monkeypatch.setattr(extraction, "cut_batch", counted)
    return sizes


def test_an_interrupted_run_goes_on_and_ends_the_same(table, tmp_path):
    def interrupt(done, total, was_saved):
        if done > total / 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tenor.analyze(table, tmp_path, progress=interrupt)
    resumed, reused = run(table, tmp_path)
    assert reused[0] and not reused[-1]
    whole = tenor.analyze(table)
    assert_frame_equal(resumed.opinions, whole.opinions, check_exact=True)
    assert resumed.summary == whole.summary


def test_changed_text_is_read_again(table, tmp_path):
    run(table, tmp_path)
    table[59, "review"] = "The zip is awful."
    analysis, reused = run(table, tmp_path)
    assert reused[0] and not reused[-1]
    assert "zip" in analysis.opinions.filter(pl.col("row") == 59)["aspect"]


def test_other_text_columns_are_not_mixed_with_saved_results(table, tmp_path):
    run(table, tmp_path)
    analysis, reused = run(table, tmp_path, text="review")
    assert not any(reused)
    assert set(analysis.opinions["field"]) == {"review"}


@pytest.mark.parametrize("choose", [min, max], ids=["smallest", "largest"])
def test_only_the_records_of_a_damaged_batch_are_read_again(table, tmp_path, monkeypatch, choose):
    first, _ = run(table, tmp_path)
    batches = (tmp_path / ".tenor" / "batches").iterdir()
    records, damaged = choose((pl.read_parquet(path).height, path) for path in batches)
    damaged.write_bytes(b"PAR1 cut short")
    read = sizes_of_batches_read(monkeypatch)
    again, _ = run(table, tmp_path)
    assert sum(read) == records < len(table)
    assert_frame_equal(again.opinions, first.opinions)


def test_edited_themes_are_used_and_kept_without_reading_the_corpus_again(table, tmp_path):
    run(table, tmp_path)
    (sheet := tmp_path / "themes.csv").write_text("theme,terms\nPower,battery\npower,charging\n")
    with pytest.raises(tenor.InputError, match=r"themes\.csv has changed"):
        run(table, tmp_path)
    analysis, reused = run(table, tmp_path, themes=sheet, by="rating")
    assert all(reused)
    assert analysis.themes["theme"].to_list() == ["Power", "overall"]
    assert sheet.read_text() == "theme,terms\nPower,battery\npower,charging\n"


def test_only_new_records_are_read_whatever_their_order_or_a_sample_between(
    table, tmp_path, monkeypatch
):
    run(table[2:], tmp_path)
    run(table[2:], tmp_path, sample=5)
    read = sizes_of_batches_read(monkeypatch)
    run(table.reverse(), tmp_path)
    assert read == [2]


def test_the_words_of_a_removed_record_leave_the_folder(table, tmp_path):
    table[7, "review"] = "The xyzzy is awful."
    run(table, tmp_path)
    run(table[8:], tmp_path)
    stored = [str(pl.read_parquet(path).rows()) for path in tmp_path.rglob("*.parquet")]
    assert not any("xyzzy" in each for each in stored)
