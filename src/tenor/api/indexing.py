"""Bring an index up to date with files or a table."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from tenor import storage
from tenor.corpus import Corpus, files, read
from tenor.corpus.frames import as_strings
from tenor.corpus.sources import paths_in
from tenor.corpus.unpacking import STANDARD_INPUT
from tenor.errors import InputError, check_choice, needs_extra
from tenor.execution.mapping import map_rows
from tenor.execution.resume import Progress, SavedBatches
from tenor.home import without_home
from tenor.models.hardware import Hardware
from tenor.retrieval import rows
from tenor.retrieval.chunking import CHUNKERS
from tenor.retrieval.documents import EXTENSIONS, read_document
from tenor.retrieval.embedding import (
    Embedding,
    Remote,
    check_approved,
    chosen_embedding,
    embed_batch,
    embedding_to_save,
    saved_embedding,
)
from tenor.retrieval.sources import Indexed, files_under

KIND, SOURCES = "index", "sources.json"
# There while the table may hold old versions, and so text that has been deleted.
_UNFINISHED = "unfinished"
_BATCH_CHARACTERS = 500_000


@dataclass(frozen=True)
class State:
    """What an index's manifest says."""

    embedding: Embedding
    chunking: str
    version: int | None = None
    sources: list[Indexed] = field(default_factory=list)
    is_first_version: bool = False
    """Version 1 held full paths, and left deleted text in its files."""

    @classmethod
    def load(cls, folder: Path) -> "State":
        with storage.opened(folder, KIND) as manifest:
            is_first_version = manifest["format_version"] == 1
            sources = [
                Indexed.from_version_1(each, folder) if is_first_version else Indexed(**each)
                for each in json.loads((folder / SOURCES).read_bytes())
            ]
            embedding = saved_embedding(manifest["models"]["embedding"])
            return cls(
                embedding,
                manifest["settings"]["chunking"],
                manifest["table_version"],
                sources,
                is_first_version,
            )

    def save_to(self, output: storage.Output) -> None:
        about = {
            "models": {"embedding": embedding_to_save(self.embedding)},
            "settings": {"chunking": self.chunking},
        }
        listed = storage.json_writer([asdict(each) for each in self.sources])
        output.save({SOURCES: listed}, about | {"table_version": self.version})


@dataclass
class _Plan:
    kept: list[Indexed] = field(default_factory=list)
    dropped: list[Indexed] = field(default_factory=list)
    added: list[tuple[Indexed, pl.DataFrame]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    unchanged: int = 0
    removed: int = 0


def update(
    folder: Path,
    source: Any,
    name: str | None,
    chunking: str | None,
    embedder: str | None,
    embedder_url: str | None,
    hardware: Hardware,
    progress: Progress | None,
    reading: dict[str, Any],
) -> dict[str, Any]:
    check_choice("chunking", chunking or "paragraph", CHUNKERS)
    with storage.claim(folder, KIND, wait=True) as output:
        output.check([SOURCES])
        state = _state(folder, chunking, embedder, embedder_url)
        check_approved(state.embedding, embedder_url)
        paths = [Path(os.path.expanduser(each)) for each in paths_in(source)]  # noqa: PTH111
        if paths and paths != [STANDARD_INPUT]:
            plan = _plan_files(paths, folder, state, storage.as_json(reading))
        else:
            plan = _plan_table(read(source, **reading), name, state)
        if not (plan.unchanged or plan.dropped or any(each.chunks for each, _ in plan.added)):
            raise InputError("\n".join(plan.problems) or "Found no text to index there.")
        has_work = plan.added or plan.dropped or state.is_first_version
        has_work = has_work or (output.work / _UNFINISHED).exists()
        embedded = _apply(plan, state, output, hardware, progress) if has_work else 0
    sources = plan.kept + [each for each, _ in plan.added]
    return {
        "sources": len(sources),
        "chunks": sum(each.chunks for each in sources),
        "read": len(plan.added),
        "unchanged": plan.unchanged,
        "removed": plan.removed,
        "embedded": embedded,
        "notes": plan.notes,
        "problems": plan.problems,
        "passed_over": plan.passed_over,
    }


def _state(folder: Path, chunking: str | None, embedder: str | None, url: str | None) -> State:
    if not (folder / storage.MANIFEST).exists():
        return State(chosen_embedding(embedder, url), chunking or "paragraph")
    state = State.load(folder)
    if chunking not in (None, state.chunking) or (
        chosen_embedding(embedder, url) != state.embedding
        if embedder
        else url and not isinstance(state.embedding, Remote)
    ):
        raise InputError(
            f"{folder} was built with another --chunking or --embedder, as its tenor.json says.\n"
            "Leave those out to keep them, or choose another folder with -o."
        )
    return state


def _plan_table(corpus: Corpus, name: str | None, state: State) -> _Plan:
    """A table replaces the one of the same name. Without a name, it is added beside the rest."""
    cells = pl.DataFrame([as_strings(column) for column in corpus.table])
    digest = hashlib.sha256(cells.write_json().encode()).hexdigest()
    new = Indexed.table(name or f"{corpus.name}-{digest[:8]}", digest)
    same = [each for each in state.sources if each.relative is None and each.name == new.name]
    if same and same[0].digest == digest:
        return _Plan(state.sources, unchanged=1)
    kept = [each for each in state.sources if each not in same]
    return _Plan(kept, same, [_from_corpus(corpus, new, state.chunking)], notes=list(corpus.notes))


def _plan_files(paths: list[Path], folder: Path, state: State, reading: dict[str, Any]) -> _Plan:
    plan, found, closed = _Plan(), dict[Path, Path](), list[Path]()
    for given in paths:
        under = list(files_under(given, folder, plan.passed_over, closed))
        # A link counts as the file that it is in its folder, wherever it leads.
        found |= {each.parent.resolve() / each.name: each for each in under}
        if not (
            under
            or given.exists()
            or any(s.place_under([given.resolve()], folder) for s in state.sources)
        ):
            raise InputError(f"There is no file or folder {str(given)!r}.\nCheck the path.")
    roots = [
        each.resolve() if each.is_dir() else each.parent.resolve() / each.name for each in paths
    ]
    before: dict[Path, Indexed] = {}
    for each in state.sources:
        place = each.place_beside(folder)
        if place := place if place in found else each.place_under(roots, folder):
            before[place] = each
        else:
            plan.kept.append(each)
    for place, path in found.items():
        _plan_file(plan, path, place, before.pop(place, None), folder, state.chunking, reading)
    plan.problems += [f"The folder {each} could not be opened." for each in closed]
    for place, each in before.items():
        is_gone = not any(place.is_relative_to(hidden.resolve()) for hidden in closed)
        (plan.dropped if is_gone else plan.kept).append(each)
        plan.removed += is_gone
    return plan


def _plan_file(
    plan: _Plan,
    path: Path,
    place: Path,
    old: Indexed | None,
    folder: Path,
    chunking: str,
    reading: dict[str, Any],
) -> None:
    is_document, digest = files.extension(path) in EXTENSIONS, None
    # A table is read as it was last time, unless this run says otherwise.
    options = reading or (old.reading if old else {})
    options = {k: v for k, v in options.items() if k == "encoding" or not is_document}
    try:
        digest = storage.digest(path)
        new = replace(Indexed.file(path, place, folder, digest), reading=options)
        if old and _is_unchanged(old, new, place):
            plan.kept.append(old)
            plan.unchanged += 1
            plan.problems += [old.problem] if old.problem else []
            return
        if is_document:
            document = read_document(path, new.name, options.get("encoding"))
            plan.notes += document.notes
            found = rows.document_rows(document, new.key, new.name, chunking)
            problem = document.problem or (None if len(found) else f"{new.name} has no text.")
            plan.added.append((replace(new, chunks=len(found), problem=problem), found))
            plan.problems += [problem] if problem else []
        else:
            corpus = read(path, **options)
            plan.added.append(_from_corpus(corpus, new, chunking))
            plan.notes += corpus.notes
    except (InputError, OSError) as error:
        plan.problems.append(
            f"{path}: {error.strerror}." if isinstance(error, OSError) else str(error)
        )
        if old and digest in (None, old.digest):
            # Nothing says that the text has changed, so a mistyped option loses nothing.
            plan.kept.append(old)
            return
    plan.dropped += [old] if old else []


def _is_unchanged(old: Indexed, new: Indexed, place: Path) -> bool:
    """One that version 1 named by its full path is read again, to be named without it."""
    is_same = (old.digest, old.reading, old.relative) == (new.digest, new.reading, new.relative)
    return is_same and old.was_read_at(place) and old.name == without_home(Path(old.name))


def _from_corpus(corpus: Corpus, source: Indexed, chunking: str) -> tuple[Indexed, pl.DataFrame]:
    found = rows.record_rows(corpus, source.key, source.name, chunking)
    return replace(source, chunks=len(found), columns=list(rows.filter_columns(corpus))), found


def _apply(
    plan: _Plan, state: State, output: storage.Output, hardware: Hardware, progress: Progress | None
) -> int:
    """Returns how many chunks had to be embedded."""
    with needs_extra("ask", "An index"):
        from tenor.retrieval.store import Change
    change = Change(output.folder, state.version, output.work)
    table = pl.concat([each for _, each in plan.added] or [rows.SCHEMA.to_frame()], rechunk=True)
    keys = {each.key for each in plan.dropped}
    known = change.vectors_of(keys)
    missing = table.select(pl.col("content").unique(maintain_order=True))
    if known is not None:
        missing = missing.join(known, on="content", how="anti", maintain_order="left")
    # Like lengths together make full batches.
    missing = missing.sort(pl.col("content").str.len_chars(), maintain_order=True)
    saved = SavedBatches(output.work / "batches", repr(state.embedding))
    batches = list(
        map_rows(
            embed_batch, state.embedding, missing, hardware, _BATCH_CHARACTERS, progress, saved
        )
    )
    parts = [missing.hstack(pl.concat(batches))] if batches else []
    if len(table):
        vectors = pl.concat(parts if known is None else [known, *parts])
        table = table.join(vectors, on="content", maintain_order="left")
    (unfinished := output.work / _UNFINISHED).touch()
    version = change.replace(keys, table, rewrite=state.is_first_version)
    replace(state, version=version, sources=plan.kept + [each for each, _ in plan.added]).save_to(
        output
    )
    change.drop_old_versions()
    unfinished.unlink()
    saved.discard()
    return len(missing)
