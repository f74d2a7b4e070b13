"""The analyses that the server was given, and those of the files that people dropped in."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import RLock
from typing import IO

from starlette.exceptions import HTTPException

from tenor import storage
from tenor.analysis import format
from tenor.analysis.live import Live
from tenor.api.analysis import Analysis
from tenor.corpus.preview import Preview, preview_of
from tenor.errors import InputError, TenorError
from tenor.server.library.entry import Entry, file_name
from tenor.server.library.record import Choices, Plan
from tenor.server.library.worker import Worker
from tenor.server.served import Served

_MOST_WAITING, _MOST_OPEN = 4, 4
_ID = re.compile(r"[0-9a-f]{12}")


class Library:
    def __init__(self, served: Served, uploads: Path) -> None:
        hardware = served.hardware
        options = {"workers": hardware.asked_workers, "device": hardware.asked_device}
        self._worker = Worker({"model": served.opinion_folder, **options})
        self._uploads, self._turn = uploads.absolute(), RLock()
        self._recent: list[Entry] = []
        homes = filter(_holds_an_upload, self._uploads.glob("*"))
        entries = [Entry(home) for home in homes]
        own = {each.folder.resolve() for each in entries}
        for folder in (each.resolve() for each in served.analyses if each.resolve() not in own):
            # An id that goes by the folder outlasts a restart, whatever else is served.
            home = self._uploads / hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
            entries.append(Entry(home, folder))
        self._entries = {each.id: each for each in entries}

    def resume(self) -> None:
        """Go on with the work that the last server left."""
        for entry in reversed(self.entries):
            if entry.record.status == "working":
                self._worker.add(entry)

    def open_given(self) -> None:
        """A large analysis takes seconds to open, which its first page need not wait for."""
        for entry in [each for each in self.entries if each.is_given][:_MOST_OPEN]:
            with suppress(TenorError):
                self.live(entry.id)

    def close(self) -> None:
        self._worker.close()
        for entry in self.entries:
            entry.close()

    @property
    def entries(self) -> list[Entry]:
        """The newest first, and without those whose folders have been deleted."""
        every = list(self._entries.values())
        present = (e for e in every if (e.folder if e.is_given else e.home).exists())
        return sorted(present, key=lambda each: each.record.created, reverse=True)

    def __getitem__(self, key: str) -> Entry:
        for entry in self.entries:
            if entry.id == key:
                return entry
        raise HTTPException(404, "There is no such analysis. It may have been removed.")

    def live(self, key: str) -> Live[Analysis]:
        """An open analysis holds its texts in memory, so only the latest few stay open."""
        entry = self[key]
        with self._turn:
            self._recent = [entry, *(each for each in self._recent if each is not entry)]
            unused, self._recent = self._recent[_MOST_OPEN:], self._recent[:_MOST_OPEN]
        for each in unused:
            each.close()
        return entry.live

    def editable(self, key: str) -> Live[Analysis]:
        if self[key].record.status == "working":
            raise HTTPException(409, "The analysis is being updated. Edit it when that is done.")
        return self.live(key)

    def upload(self, name: str, content: IO[bytes]) -> Entry:
        """A new entry, whose columns are still to be chosen."""
        with self._turn:
            for each in self.entries:
                if not each.has_analysis and _ends_with(each, name, content):
                    return each  # as after a double click
            with self._new_entry() as entry:
                plan = Plan(files=[entry.keep_export(name, content)])
                entry.begin(self._unused(re.split(r"[/\\]", name)[-1] or "upload"), plan)
            return entry

    @contextmanager
    def _new_entry(self) -> Iterator[Entry]:
        """One that cannot be filled, as on a full disk, leaves no folder behind."""
        entry = Entry(self._uploads / uuid.uuid4().hex[:12])
        try:
            yield entry
        except BaseException:
            shutil.rmtree(entry.home, ignore_errors=True)
            raise
        self._entries[entry.id] = entry

    def add_export(self, key: str, name: str, content: IO[bytes]) -> None:
        with (entry := self[key]).turn:
            done = _made_from(entry)
            if not _ends_with(entry, name, content):
                _check_is_idle(entry)
                files = [*done.files, entry.keep_export(name, content)]
                entry.change(status="choosing", next=Plan(files=files, choices=done.choices))

    def choose_again(self, key: str) -> None:
        with (entry := self[key]).turn:
            _check_is_idle(entry)
            entry.change(status="choosing", next=entry.record.next or _made_from(entry))

    def preview(self, key: str, choices: Choices) -> Preview:
        entry = self[key]
        return preview_of([entry.home / each for each in _next(entry).files], **choices.reading)

    def start(self, key: str, choices: Choices | None = None) -> str:
        """The id of the analysis that is worked on. Asked twice, it starts once."""
        with (entry := self[key]).turn:
            if entry.record.status in ("working", "ready"):
                return key
            if sum(each.record.status == "working" for each in self.entries) >= _MOST_WAITING:
                raise HTTPException(503, "Several files are waiting. Try again when one is done.")
            plan = _next(entry)
            plan = Plan(files=plan.files, choices=choices or plan.choices)
            if _would_lose_edits(entry, plan.choices):
                return self.start(self._beside(entry, plan).id)
            entry.change(status="working", failure=None, next=plan)
            self._worker.add(entry)
            return key

    def _beside(self, entry: Entry, plan: Plan) -> Entry:
        """A new entry takes over the plan, and this one stays as it was."""
        with self._turn, self._new_entry() as other:
            files = []
            for path in (entry.home / each for each in plan.files):
                with path.open("rb") as content:
                    files.append(other.keep_export(path.name, content))
            other.begin(self._unused(entry.record.title), Plan(files=files, choices=plan.choices))
        entry.change(status="ready", failure=None, next=None)
        return other

    def stop(self, key: str) -> None:
        self._worker.stop(self[key])

    def discard(self, key: str) -> None:
        """Give up the work that is planned. An analysis from before it stays as it is."""
        with (entry := self[key]).turn:
            self._worker.stop(entry)
            if entry.has_analysis:
                entry.change(status="ready", failure=None, next=None)
            else:
                self.remove(key)

    def rename(self, key: str, title: str) -> None:
        if not (title := " ".join(title.split())):
            raise InputError("Give the analysis a name.")
        self[key].change(title=title)

    def remove(self, key: str) -> None:
        if (entry := self[key]).is_given:
            raise InputError("This analysis is in a folder of yours, which is not deleted here.")
        self._worker.stop(entry)
        entry.close()
        try:
            shutil.rmtree(entry.home)
        except OSError as error:
            raise TenorError(f"It could not be removed: {error.strerror or error}.") from error
        self._entries.pop(key, None)

    def _unused(self, name: str) -> str:
        taken = [each.record.title for each in self.entries]
        return next(t for n in count(1) if (t := f"{name} ({n})" if n > 1 else name) not in taken)


def _holds_an_upload(home: Path) -> bool:
    """A given analysis that was renamed has a home too, with nothing but its record."""
    has_content = (home / "input").exists() or (home / "analysis").exists()
    return bool(_ID.fullmatch(home.name)) and has_content


def _ends_with(entry: Entry, name: str, content: IO[bytes]) -> bool:
    """Whether this very file is the last of those that wait to be analysed."""
    if entry.record.next is None:
        return False
    last = entry.home / entry.record.next.files[-1]
    if last.name != file_name(name) or not last.is_file():
        return False
    digest = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    content.seek(0)
    return digest == storage.digest(last)


def _would_lose_edits(entry: Entry, choices: Choices) -> bool:
    """Other columns of text are other data, to which the edits of points do not apply."""
    summary = entry.summary
    is_other = summary and choices.text and choices.text != summary["columns"]["text"]
    return bool(is_other and format.saved_edits(entry.folder))


def _made_from(entry: Entry) -> Plan:
    if entry.record.done is None:
        raise InputError("The workbench has no copy of the file that this analysis was made from.")
    return entry.record.done


def _next(entry: Entry) -> Plan:
    if entry.record.next is None:
        raise HTTPException(409, "No file of this analysis is waiting.")
    return entry.record.next


def _check_is_idle(entry: Entry) -> None:
    if entry.record.status == "working":
        raise HTTPException(409, "The analysis is being updated. Wait for that, or cancel it.")
