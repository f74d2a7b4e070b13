"""One analysis of the library: its record, its exports, and the analysis when it is opened."""

import json
import re
import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import RLock
from typing import IO, Any, TypeVar

from starlette.exceptions import HTTPException

from tenor import storage
from tenor.analysis.live import Live
from tenor.analysis.summary import Summary
from tenor.api.analysis import Analysis
from tenor.errors import TenorError
from tenor.server.library import record
from tenor.server.library.record import Plan, Record

Made = TypeVar("Made")
_INPUT, _LONGEST_NAME = "input", 200


@dataclass
class Progress:
    stage: str = "Waiting for another file to finish"
    done: int = 0
    total: int = 0


class Entry:
    def __init__(self, home: Path, given: Path | None = None) -> None:
        """`home` is its folder among the uploads. A `given` analysis lies elsewhere."""
        self.id, self.home, self.is_given = home.name, home, given is not None
        self.folder = given or home / "analysis"
        self.progress, self.turn = Progress(), RLock()
        self._live: Live[Analysis] | None = None
        self._opening = RLock()
        self._remembered: dict[str, tuple[object, Any]] = {}
        self.record = self._saved_record()

    def _saved_record(self) -> Record:
        """An analysis that was given, or was uploaded to an earlier release, has none."""
        try:
            return Record.model_validate_json((self.home / record.FILE).read_bytes())
        except (OSError, ValueError):
            title = summary["source"] if (summary := self.summary) else "A damaged analysis"
            made = self.folder.stat().st_mtime if self.folder.exists() else 0
            return Record(title=title, created=datetime.fromtimestamp(made, UTC))

    def begin(self, title: str, plan: Plan) -> None:
        self.change(title=title, created=datetime.now(UTC), status="choosing", next=plan)

    def change(self, **fields: Any) -> None:
        """Saves the record with these fields, and deletes the exports that it no longer names."""
        with self.turn:
            changed = self.record.model_copy(update=fields)
            try:
                changed.save(self.home)
            except OSError as error:
                raise TenorError(f"That could not be saved: {error.strerror or error}.") from error
            for file in _files_of(self.record) - _files_of(changed):
                shutil.rmtree((self.home / file).parent, ignore_errors=True)
            self.record = changed

    def keep_export(self, name: str, content: IO[bytes]) -> str:
        """In a folder of its own, so that it can keep its name. Returns its path in the home."""
        path = self.home / _INPUT / uuid.uuid4().hex[:8] / file_name(name)
        try:
            self.home.mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(parents=True)
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise TenorError(f"{name} could not be kept: {error.strerror or error}.") from error
        return path.relative_to(self.home).as_posix()

    @property
    def has_analysis(self) -> bool:
        """Even a damaged one."""
        return self.record.done is not None or self.record.next is None

    @property
    def summary(self) -> Summary | None:
        """Without opening the analysis. None if there is none, or it is damaged."""
        try:
            storage.read_manifest(self.folder, "analysis")
            summary: Summary = json.loads((self.folder / "summary.json").read_bytes())
            return summary if summary["source"] and summary["counts"] else None
        except (TenorError, OSError, ValueError, KeyError, TypeError):
            return None

    @property
    def live(self) -> Live[Analysis]:
        if not self.has_analysis:
            raise HTTPException(409, "This file has not been analysed yet.")
        with self._opening:
            self._live = self._live or Live(self.folder, Analysis)
            return self._live

    def remembered(self, name: str, source: object, make: Callable[[], Made]) -> Made:
        """What `make` gave when it was last asked for, if its `source` is still the same object."""
        known = self._remembered.get(name)
        if known is None or known[0] is not source:
            self._remembered[name] = known = source, make()
        return known[1]

    def finish_saving(self) -> None:
        if live := self._live:
            live.finish()

    def close(self) -> None:
        with self._opening:
            self.finish_saving()
            self._live, self._remembered = None, {}


def _files_of(kept: Record) -> set[str]:
    return {file for plan in (kept.done, kept.next) if plan for file in plan.files}


def file_name(name: str) -> str:
    """As near to the name as every file system allows. Its end tells the format, so that stays."""
    allowed = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    return allowed.encode(errors="ignore")[-_LONGEST_NAME:].decode(errors="ignore") or "upload"
