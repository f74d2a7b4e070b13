"""Every verb that saves a folder meets the same faults with a clear message, and loses nothing."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import tenor
from tenor import storage
from tenor.models.embedder import MINILM
from tenor.report.tables import destination

# Each runs with a table `t` and a folder `out`.
VERBS = {
    "analysis": "tenor.analyze(t, out)",
    "classifier": "tenor.train(t, out, method='tfidf')",
    "audit": "tenor.audit(t, out, model='distilbert/distilgpt2')",
    "index": "tenor.Index(out).add(t, name='t')",
    "recommender": "tenor.Recommender.fit(t, out)",
}
NEEDS = {"audit": "transformers", "index": "lancedb"}
TABLE = pl.DataFrame(
    {
        "text": ["The lid is bad", "A bad cord", "The lid is good", "A good cord"] * 2,
        "label": list("aabb") * 2,
        "user": list("uvwxvwxu"),
        "item": list("iijjkkll"),
    }
)
OTHER = TABLE.with_columns(pl.col("text") + " now")[1:]


def run(kind, table, out):
    return eval(VERBS[kind], {"tenor": tenor, "t": table, "out": out})


def content(folder):
    found = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    opened = tenor.load(folder)
    return found, (
        opened.search("lid")["text"].to_list() if isinstance(opened, tenor.Index) else None
    )


@pytest.fixture(params=VERBS)
def kind(request):
    pytest.importorskip(NEEDS.get(request.param, "json"))
    return request.param


@pytest.fixture
def saved(kind, tmp_path):
    run(kind, TABLE, tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_keeps_the_last_save(kind, saved, monkeypatch, code):
    before, write = content(saved), Path.write_text

    def failing(path, *arguments, **options):
        if saved in path.parents:
            write(path, "cut")
            raise OSError(code, os.strerror(code))
        return write(path, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", failing)
    with pytest.raises(tenor.TenorError, match=os.strerror(code)):
        run(kind, OTHER, saved)
    assert content(saved) == before


def test_a_kill_while_writing_keeps_the_last_save_and_the_next_run_works(kind, saved, tmp_path):
    before = content(saved)
    OTHER.write_parquet(tmp_path / "t.parquet")
    dying = "import os, tenor, tenor.storage as s; t, out = 't.parquet', 'out'; w = s.write_whole; "
    dying += "s.write_whole = lambda p, f: os._exit(9) if p.name == 'tenor.json' else w(p, f); "
    assert subprocess.run([sys.executable, "-c", dying + VERBS[kind]], cwd=tmp_path).returncode == 9
    assert content(saved) == before
    run(kind, OTHER, saved)
    assert content(saved) != before


def test_a_second_run_on_one_folder_is_refused(kind, saved):
    if kind == "index":
        pytest.skip("a second run waits its turn")
    with storage.claim(saved, kind), pytest.raises(tenor.InputError, match="Another tenor"):
        run(kind, OTHER, saved)


def test_a_newer_format_is_neither_opened_nor_replaced(kind, saved):
    manifest = json.loads((path := saved / "tenor.json").read_bytes())
    path.write_text(newer := json.dumps(manifest | {"format_version": 99}))
    for attempt in (lambda: tenor.load(saved).check(), lambda: run(kind, OTHER, saved)):
        with pytest.raises(tenor.InputError, match="Upgrade tenor"):
            attempt()
    assert path.read_text() == newer


def test_a_table_that_cannot_be_written_leaves_the_old_one(tmp_path, monkeypatch):
    destination(path := tmp_path / "t.csv", force=False).write_table(TABLE)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(tenor.TenorError, match="No space left"):
        destination(path, force=False).write_table(OTHER)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        ("model.safetensors", "is damaged"),
        ("tokenizer.json", "is damaged"),
        (None, "needs huggingface.co once"),
    ],
)
def test_a_damaged_or_half_fetched_model_is_named(tmp_path, command, damaged, message):
    snapshot = MINILM.file("config.json").parent
    copy = tmp_path / "hub" / snapshot.relative_to(snapshot.parents[2])
    copy.mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", *["model.safetensors"] * bool(damaged)):
        shutil.copyfile(MINILM.file(name), copy / name)
    if damaged:
        os.truncate(copy / damaged, 5000)
    TABLE.write_csv(tmp_path / "t.csv")
    places = {
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "TENOR_CACHE": str(tmp_path / "built"),
        "HF_HUB_OFFLINE": "1",
    }
    done = command("train", "t.csv", "-o", "m", "--method", "encoder", env=os.environ | places)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (1, True, False)
