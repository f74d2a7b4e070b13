import errno
import json
import os
from pathlib import Path

import polars as pl
import pytest

from tenor import storage
from tenor.errors import InputError, TenorError


def save(folder, **files):
    with storage.claim(folder, "analysis") as output:
        output.save({name: storage.text_writer(text) for name, text in files.items()}, {})


def contents(folder):
    return {p.name: p.read_text() for p in folder.iterdir() if p.is_file() and p.suffix != ".json"}


def test_a_save_replaces_the_last_and_leaves_other_files(tmp_path):
    save(tmp_path, a="1", b="1")
    (tmp_path / "notes").write_text("mine")
    save(tmp_path, a="2")
    assert contents(tmp_path) == {"a": "2", "notes": "mine"}


def test_a_file_that_tenor_did_not_write_is_never_replaced(tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(InputError, match="not written by tenor"):
        save(tmp_path, a="1", b="1")
    assert contents(tmp_path) == {"a": "mine"}


def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path):
    save(tmp_path, a="1", b="1")
    (tmp_path / "b").write_text("edited")
    with pytest.raises(InputError, match="has changed since"):
        save(tmp_path, a="2", b="2")
    save(tmp_path, a="3")
    assert contents(tmp_path) == {"a": "3", "b": "edited"}


def test_a_full_disk_leaves_the_last_save_whole(tmp_path):
    def full(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    save(tmp_path, a="1", b="1")
    with (
        pytest.raises(TenorError, match="No space left"),
        storage.claim(tmp_path, "analysis") as out,
    ):
        out.save({"a": storage.text_writer("2"), "b": full}, {})
    assert contents(tmp_path) == {"a": "1", "b": "1"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("rows", [1, 3_000, 100_000])
def test_a_table_on_a_full_disk_names_the_cause_wherever_it_is_cut(rows):
    with pytest.raises(OSError, match="No space left"):
        storage.parquet_writer(pl.DataFrame({"row": range(rows)}))(Path("/dev/full"))


def test_a_save_killed_while_moving_files_is_finished_by_the_next_reader(tmp_path):
    save(old := tmp_path / "old", a="1", b="1")
    save(new := tmp_path / "new", a="2", b="2")
    (new / "a").replace(old / "a")
    new.rename(old / storage.WORK / "ready")
    (old / storage.WORK / "ready" / storage.WORK / "lock").unlink(missing_ok=True)
    (old / storage.WORK / "ready" / storage.WORK).rmdir()
    manifest = storage.read_manifest(old, "analysis")
    assert contents(old) == {"a": "2", "b": "2"}
    assert manifest["files"]["b"] == storage.digest(old / "b")


def test_a_file_that_windows_holds_open_leaves_the_last_save_whole(tmp_path, monkeypatch):
    def replace(path, target):
        if tmp_path / "b" in (path, target):
            raise PermissionError(errno.EACCES, "It is being used by another process")
        return os.replace(path, target)  # noqa: PTH105

    save(tmp_path, a="1", b="1", c="1")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match="b cannot be replaced: another program has it open"):
        save(tmp_path, a="2", b="2", c="2")
    assert storage.read_manifest(tmp_path)["files"]["a"] == storage.digest(tmp_path / "a")
    assert contents(tmp_path) == {"a": "1", "b": "1", "c": "1"}


def test_two_writers_cannot_share_a_folder(tmp_path):
    with storage.claim(tmp_path, "analysis"), pytest.raises(InputError, match="Another tenor"):
        save(tmp_path, a="1")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "newer format"), ({"kind": "index"}, "holds a saved index")],
)
def test_a_folder_of_another_kind_or_a_newer_format_is_refused(tmp_path, change, message):
    save(tmp_path, a="1")
    manifest = tmp_path / storage.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=message):
        save(tmp_path, a="2")
    assert contents(tmp_path) == {"a": "1"}
