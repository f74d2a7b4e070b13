"""Bring an index up to date with files or a table."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import polars as pl

from tenor import storage
from tenor.corpus import read
from tenor.corpus.sources import paths_in
from tenor.corpus.unpacking import STANDARD_INPUT
from tenor.errors import InputError, check_choice, needs_extra
from tenor.execution.mapping import map_rows
from tenor.execution.resume import Progress, SavedBatches
from tenor.models.hardware import Hardware
from tenor.models.language_choice import embedder_for
from tenor.parts import Parts
from tenor.retrieval.chunking import CHUNKERS
from tenor.retrieval.embedding import (
    Remote,
    check_approved,
    chosen_embedding,
    embed_batch,
    is_same_model,
)
from tenor.retrieval.format import ANALYSES, KIND, SOURCES, State
from tenor.retrieval.planning import Plan, plan_files, plan_table

if TYPE_CHECKING:
    from tenor.retrieval.store import Change

# There while the table may hold old versions, and so text that has been deleted.
_UNFINISHED = "unfinished"
_BATCH_CHARACTERS, _SAMPLE = 500_000, 1_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """As `Index.add` documents them."""

    name: str | None
    chunking: str | None
    embedder: str | None
    embedder_url: str | None
    hardware: Hardware
    progress: Progress | None
    reading: dict[str, Any]


class Updated(TypedDict):
    sources: int
    chunks: int
    read: int
    unchanged: int
    removed: int
    embedded: int
    notes: list[str]
    problems: list[str]
    passed_over: list[str]


def update(folder: Path, source: Any, settings: Settings) -> Updated:
    check_choice("chunking", settings.chunking or "paragraph", CHUNKERS)
    with storage.claim(folder, KIND, wait=True) as output:
        output.check([SOURCES])
        state = _state(folder, settings.chunking, settings.embedder, settings.embedder_url)
        check_approved(state.embedding, settings.embedder_url)
        paths = [Path(os.path.expanduser(each)) for each in paths_in(source)]  # noqa: PTH111
        if paths and paths != [STANDARD_INPUT]:
            plan = plan_files(paths, folder, state, storage.as_json(settings.reading))
        else:
            plan = plan_table(read(source, **settings.reading), settings.name, state)
        if not (plan.unchanged or plan.dropped or any(each.chunks for each in plan.added)):
            raise InputError("\n".join(plan.problems) or "Found no text to index there.")
        if state.version is None and not settings.embedder:
            state = replace(state, embedding=embedder_for(_sample_of(plan)))
        has_leftovers = state.is_first_version or (output.work / _UNFINISHED).exists()
        has_work = plan.added or plan.dropped or has_leftovers
        embedded = _apply(plan, state, output, settings) if has_work else 0
    sources = plan.kept + plan.added
    return Updated(
        sources=len(sources),
        chunks=sum(each.chunks for each in sources),
        read=len(plan.added),
        unchanged=plan.unchanged,
        removed=plan.removed,
        embedded=embedded,
        notes=plan.notes,
        problems=plan.problems,
        passed_over=plan.passed_over,
    )


def _state(folder: Path, chunking: str | None, embedder: str | None, url: str | None) -> State:
    if not (folder / storage.MANIFEST).exists():
        return State(chosen_embedding(embedder, url), chunking or "paragraph")
    state = State.load(folder)
    if chunking not in (None, state.chunking) or (
        not is_same_model(chosen_embedding(embedder, url), state.embedding)
        if embedder
        else url and not isinstance(state.embedding, Remote)
    ):
        raise InputError(
            f"{folder} was built with another --chunking or --embedder, as its tenor.json says.\n"
            "Leave those out to keep them, or choose another folder with -o."
        )
    return state


def _sample_of(plan: Plan) -> pl.Series:
    chunks = plan.chunks.finish().select("content")
    return pl.concat(part["content"].gather_every(len(chunks) // _SAMPLE + 1) for part in chunks)


def _apply(plan: Plan, state: State, output: storage.Output, settings: Settings) -> int:
    """A part at a time. Returns how many chunks had to be embedded."""
    with needs_extra("ask", "An index"):
        from tenor.retrieval.store import Change
    (unfinished := output.work / _UNFINISHED).touch()
    # It holds the tables' text, so it goes before any of that does.
    shutil.rmtree(output.work / ANALYSES, ignore_errors=True)
    change = Change(output.folder, state.version, output.work)
    if plan.dropped or state.is_first_version:
        change.remove({each.key for each in plan.dropped})
    chunks = plan.chunks.finish()

    def lacking(part: pl.DataFrame) -> pl.DataFrame:
        """Like lengths together make full batches."""
        contents = part.select(pl.col("content").unique(maintain_order=True))
        contents = contents.filter(~change.had(contents["content"]))
        return contents.sort(pl.col("content").str.len_chars(), maintain_order=True)

    missing = Parts.of_each(map(lacking, chunks.select("content")))
    saved = SavedBatches(output.work / "batches", repr(state.embedding))
    batches = map_rows(
        embed_batch,
        state.embedding,
        missing,
        settings.hardware,
        _BATCH_CHARACTERS,
        settings.progress,
        saved,
    )
    with closing(batches):
        for part, own in zip(chunks, missing, strict=True):
            change.add(_with_vectors(part, own, batches, change))
        next(batches, None)  # which reports the last one's progress
    replace(state, version=change.finish(), sources=plan.kept + plan.added).save_to(output)
    change.drop_old_versions()
    unfinished.unlink()
    saved.discard()
    return len(missing)


def _with_vectors(
    chunks: pl.DataFrame, missing: pl.DataFrame, batches: Iterator[pl.DataFrame], change: "Change"
) -> pl.DataFrame:
    """The next batches hold the vectors of `missing`, and the index had the others."""
    taken: list[pl.DataFrame] = []
    while sum(map(len, taken)) < len(missing):
        taken.append(next(batches))
    vectors = [missing.hstack(pl.concat(taken))] if taken else []
    vectors += change.old_vectors(chunks["content"])
    return (
        chunks.join(pl.concat(vectors), on="content", maintain_order="left") if vectors else chunks
    )
