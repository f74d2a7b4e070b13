"""Work out which sources an index keeps, drops and reads anew, and cut those into chunks."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from tenor import storage
from tenor.corpus import Corpus, files, read
from tenor.corpus.frames import as_strings
from tenor.errors import InputError
from tenor.parts import PartsWriter
from tenor.retrieval import rows
from tenor.retrieval.documents import EXTENSIONS, read_document
from tenor.retrieval.format import State
from tenor.retrieval.sources import Indexed, files_under

_RECORDS_AT_ONCE = 20_000


@dataclass
class Plan:
    kept: list[Indexed] = field(default_factory=list)
    dropped: list[Indexed] = field(default_factory=list)
    added: list[Indexed] = field(default_factory=list)
    chunks: PartsWriter = field(default_factory=PartsWriter)
    """Those of the sources that are added."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    unchanged: int = 0
    removed: int = 0

    def add_table(self, corpus: Corpus, source: Indexed, chunking: str) -> None:
        count = 0
        for part in corpus.in_parts(_RECORDS_AT_ONCE):
            self.chunks.add(found := rows.record_rows(part, source.key, source.name, chunking))
            count += len(found)
        columns = list(rows.filter_columns(part))
        self.added.append(replace(source, chunks=count, columns=columns, roles=corpus.columns))
        self.notes += corpus.notes


def plan_table(corpus: Corpus, name: str | None, state: State) -> Plan:
    """A table replaces the one of the same name. Without a name, it is added beside the rest."""
    digest = _digest_of(corpus)
    new = Indexed.table(name or f"{corpus.name}-{digest[:8]}", digest)
    same = [each for each in state.sources if each.relative is None and each.name == new.name]
    if same and same[0].digest == digest and not same[0].is_outdated:
        return Plan(state.sources, unchanged=1)
    kept = [each for each in state.sources if each not in same]
    (plan := Plan(kept, same)).add_table(corpus, new, state.chunking)
    return plan


def _digest_of(corpus: Corpus) -> str:
    """Of its rows as one JSON array."""
    digest = hashlib.sha256()
    for number, part in enumerate(corpus.in_parts()):
        array = pl.DataFrame([as_strings(column) for column in part.table]).write_json()
        digest.update(f"{',' if number else '['}{array[1:-1]}".encode())
    digest.update(b"]")
    return digest.hexdigest()


def plan_files(paths: list[Path], folder: Path, state: State, reading: dict[str, Any]) -> Plan:
    plan, found, closed = Plan(), dict[Path, Path](), list[Path]()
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
    plan: Plan,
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
            plan.added.append(replace(new, chunks=len(found), problem=problem))
            plan.chunks.add(found)
            plan.problems += [problem] if problem else []
        else:
            plan.add_table(read(path, **options), new, chunking)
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
    is_same = (old.digest, old.reading, old.relative) == (new.digest, new.reading, new.relative)
    return is_same and old.was_read_at(place) and not old.is_outdated
