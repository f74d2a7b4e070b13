"""Kills and the timing of edits leave no trace: only the exports and the edits count."""

import os
import random
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import tenor
from tenor.analysis.state import concluded

TABLES = """reviews sentences opinions mentions points themes suspects trends point_trends
comparison point_comparison""".split()


class Killed(BaseException):
    pass


def killed_at(moment, step, folder):
    """Stop a step at one of its writes, and leave the folder as no cleaning up had followed."""
    calls, frozen = count(), folder.with_name("frozen")

    def dying(real):
        def call(*arguments, **options):
            if next(calls) == moment:
                shutil.copytree(folder, frozen)
                raise Killed
            return real(*arguments, **options)

        return call

    with (
        patch.multiple(os, **{n: dying(getattr(os, n)) for n in ("fsync", "rename", "replace")}),
        suppress(Killed),
    ):
        step()
    if frozen.exists():
        shutil.rmtree(folder)
        frozen.rename(folder)


def export(table, draw):
    """Some of the rows in any order, one of them edited and a few repeated."""
    rows = draw.sample(range(len(table)), draw.randint(62, len(table)))
    some = table[rows + rows[: draw.randint(0, 3)]]
    some[draw.randrange(60), "review"] = f"The hinge snapped on day {draw.randint(1, 3)}."
    return some


def edit(analysis, draw):
    themes = analysis.themes["theme"].to_list()
    opinion = analysis.opinions.row(draw.randrange(len(analysis.opinions)), named=True)
    polarities = {(opinion["start"], opinion["end"]): draw.choice(["positive", "negative", "none"])}
    match draw.randrange(7):
        case 0:
            analysis.merge(draw.sample(themes, 2), draw.choice([*themes, "New", None]))
        case 1 if analysis.edits:
            analysis.undo(draw.choice(analysis.edits))
        case 2 if len(analysis.points):
            analysis.rename_point(draw.choice(analysis.points["point"].to_list()), "Ours")
        case 3 if len(analysis.points):
            analysis.move(
                draw.choice(analysis.points["point"].to_list()), draw.choice([*themes, "X"])
            )
        case 4 if len(analysis.points):
            said = analysis.mentions.row(draw.randrange(len(analysis.mentions)), named=True)
            analysis.refile(
                said["row"], said["start"], draw.choice(analysis.points["point"].to_list())
            )
        case _:
            analysis.correct(opinion["row"], draw.choice(["mixed", "neutral", None]), polarities)


def assert_same(found, expected):
    assert found.summary == expected.summary
    for name in TABLES:
        if getattr(expected, name) is not None:
            assert_frame_equal(getattr(found, name), getattr(expected, name), check_exact=True)


steps = st.tuples(st.sampled_from(["update", "edit", "edit"]), st.none() | st.integers(0, 40))


@settings(max_examples=12)
@given(history=st.lists(steps, min_size=3, max_size=6), seed=st.integers(0, 999))
def test_any_history_of_updates_edits_and_kills_gives_the_tables_of_an_undisturbed_one(
    example_file, history, seed
):
    table, draw = pl.read_csv(example_file).gather_every(4), random.Random(seed)
    with tempfile.TemporaryDirectory() as scratch:
        out, current = Path(scratch, "out"), export(table, draw)
        tenor.analyze(current, out)
        undisturbed = Path(scratch, "undisturbed")
        tenor.analyze(current, undisturbed)
        for kind, moment in history:
            before = tenor.load(out)
            if kind == "update":
                new = export(table, draw)
                killed_at(moment, lambda: tenor.analyze(new, out), out)  # noqa: B023
                current = current if tenor.load(out).summary == before.summary else new
                tenor.analyze(current, undisturbed)
                assert tenor.load(out).edits == before.edits
            else:
                killed_at(moment, lambda: edit(tenor.load(out), draw), out)
                assert abs(len(tenor.load(out).edits) - len(before.edits)) <= 1
        found, fresh = tenor.load(out), tenor.load(undisturbed).state
        expected = tenor.Analysis(
            concluded(fresh.unedited, found.edits, fresh.summary, fresh.about)
        )
        assert_same(found, expected)
        assert_same(tenor.analyze(current, out), expected)
        assert_frame_equal(found.sentences, tenor.analyze(current).sentences, check_exact=True)


@pytest.mark.parametrize("ending", ["csv", "ndjson", "parquet"])
def test_a_table_that_is_too_large_to_hold_gives_the_same(
    example, example_file, tmp_path, monkeypatch, ending
):
    getattr(pl.read_csv(example_file, infer_schema=False), f"write_{ending}")(
        file := tmp_path / "r"
    )
    for name, small in {
        "parts.PART_ROWS": 50,
        "parts.HELD_BYTES": 0,
        "analysis.store.HELD_BYTES": 0,
        "analysis.format.HELD_BYTES": 0,
        "analysis.extraction.BATCH_CHARACTERS": 9_000,
        "corpus.decoding._BLOCK_BYTES": 2_000,
        "corpus.delimited._LEAST_BATCH_ROWS": 25,
        "corpus.delimited._BATCH_CELLS": 1,
        "corpus.json_records._BATCH_RECORDS": 25,
    }.items():
        monkeypatch.setattr(f"tenor.{name}", small)
    assert len(tenor.read(file).parts.heights) > 3
    shuffled = tenor.read(file).table.sample(fraction=1, shuffle=True, seed=0)
    tenor.analyze(pl.read_csv(example_file)[shuffled["row"]], tmp_path / "out")
    tenor.analyze(file, tmp_path / "out")
    (analysis := tenor.load(tmp_path / "out")).correct(5, "mixed")
    analysis.undo()
    assert analysis.summary["themes"] == example.summary["themes"]
    for name in TABLES:
        assert_frame_equal(getattr(analysis, name), getattr(example, name))
