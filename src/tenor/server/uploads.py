"""The analyses that the workbench knows: those it was given, and files that people dropped in."""

import logging
import re
import shutil
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from starlette.exceptions import HTTPException

from tenor import storage
from tenor.api.analysis import Analysis
from tenor.api.analyze import analyze
from tenor.corpus import Corpus, read
from tenor.errors import TenorError
from tenor.server.served import Served

_MOST_WAITING = 4


@dataclass
class Entry:
    title: str
    folder: Path
    stage: str | None = None  # what is being done, until it is ready
    done: int = 0
    total: int = 1
    failure: str | None = None

    @property
    def is_ready(self) -> bool:
        return not (self.stage or self.failure)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis.open(self.folder)


class Library:
    def __init__(self, served: Served, workspace: Path) -> None:
        self._served, self._workspace, self._jobs = served, workspace, ThreadPoolExecutor(1)
        self._is_closed = False
        self._entries = {str(at): Entry("", each) for at, each in enumerate(served.analyses, 1)}
        for manifest in sorted(
            workspace.glob(f"*/analysis/{storage.MANIFEST}"), key=lambda path: path.stat().st_mtime
        ):
            self._entries[manifest.parents[1].name] = Entry("", manifest.parent)
        for entry in self.entries.values():
            entry.title = entry.analysis.summary["source"]

    @property
    def entries(self) -> dict[str, Entry]:
        """Without those whose folders have been deleted."""
        return {
            key: each
            for key, each in list(self._entries.items())
            if not each.is_ready or (each.folder / storage.MANIFEST).exists()
        }

    def __getitem__(self, key: str) -> Entry:
        if key not in self.entries:
            raise HTTPException(404, "There is no such analysis.")
        return self.entries[key]

    def analysis(self, key: str) -> Analysis:
        if not self[key].is_ready:
            raise HTTPException(404, "This analysis is not ready.")
        (analysis := self[key].analysis).refresh()
        return analysis

    def upload(self, name: str, content: IO[bytes], **reading: Any) -> str:
        """Reads the file at once, so that its faults are told to whoever sent it."""
        if sum(bool(each.stage) for each in self.entries.values()) >= _MOST_WAITING:
            raise HTTPException(
                503, "Several files are waiting already. Try again when one is done."
            )
        plain = (
            re.sub(r"[^\w. ()-]", "_", re.split(r"[/\\]", name)[-1])[-60:].strip(". ") or "upload"
        )
        with tempfile.TemporaryDirectory() as scratch:
            with (path := Path(scratch, plain)).open("wb") as file:
                shutil.copyfileobj(content, file)
            corpus = read(path, **reading)
        key = uuid.uuid4().hex[:12]
        self._entries[key] = entry = Entry(
            corpus.name, self._workspace / key / "analysis", stage="Waiting", total=len(corpus)
        )
        self._jobs.submit(self._work, entry, corpus)
        return key

    def close(self) -> None:
        self._is_closed = True
        self._jobs.shutdown(cancel_futures=True)

    def _work(self, entry: Entry, corpus: Corpus) -> None:
        def progress(done: int, total: int, _: bool) -> None:
            if self._is_closed:
                raise TenorError("The server was stopped.")
            entry.done, entry.total = done, total

        hardware = self._served.hardware
        try:
            entry.stage = "Reading the reviews"
            # Whoever drops a file in has not chosen a folder that others may read.
            entry.folder.parent.mkdir(0o700, parents=True)
            options = {
                "model": self._served.opinion_folder,
                "workers": hardware.asked_workers,
                "device": hardware.asked_device,
            }
            analyze(corpus, entry.folder, progress=progress, **options)  # type: ignore[arg-type]
        except BaseException as error:  # A panic in Polars is no Exception.
            logging.getLogger("tenor").exception("An upload failed")
            entry.failure = (
                str(error)
                if isinstance(error, TenorError)
                else "Something went wrong. The server's log has the details."
            )
        entry.stage = None
