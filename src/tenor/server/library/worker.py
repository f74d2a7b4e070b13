"""Work through the uploads one at a time, and record how each ends."""

import logging
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any

from tenor import storage
from tenor.errors import InputError, TenorError
from tenor.server.library import child
from tenor.server.library.entry import Entry, Progress

_KILLED = "The work stopped by itself. The computer may have run out of memory."


class Worker:
    def __init__(self, options: dict[str, Any]) -> None:
        """The `options` go to `analyze`."""
        self._options, self._queue = options, ThreadPoolExecutor(1)
        self._running: dict[str, BaseProcess] = {}
        self._saved_before = ""
        self._is_closed = False

    def add(self, entry: Entry) -> None:
        entry.progress = Progress()
        self._queue.submit(self._run, entry, entry.progress)

    def stop(self, entry: Entry) -> None:
        """What has been read so far is kept, so that a new start goes on from there."""
        with entry.turn:
            if entry.record.status != "working":
                return
            if process := self._running.get(entry.id):
                process.kill()
                process.join()
            entry.progress = Progress()
            if process and _saved_as(entry) != self._saved_before:
                _record_end(entry, None)
            else:
                entry.change(status="stopped")

    def close(self) -> None:
        """The records still say "working", so the next server goes on with them."""
        self._is_closed = True
        for process in list(self._running.values()):
            process.kill()
        self._queue.shutdown(cancel_futures=True)

    def _run(self, entry: Entry, progress: Progress) -> None:
        """`progress` is no longer the entry's if the work has been stopped."""
        try:
            failure = self._in_a_process(entry, progress)
        except Exception as error:
            logging.getLogger("tenor").exception("An upload could not be started")
            failure = f"The work could not be started: {error}"
        with entry.turn:
            if entry.progress is progress and not self._is_closed:
                _record_end(entry, failure)

    def _in_a_process(self, entry: Entry, progress: Progress) -> str | None:
        """Why it failed, if it did."""
        entry.finish_saving()
        context = multiprocessing.get_context("spawn")
        with entry.turn:
            if entry.progress is not progress or (plan := entry.record.next) is None:
                return None
            files = [entry.home / each for each in plan.files]
            task = child.Task(files, plan.choices, entry.folder, self._options)
            messages, theirs = context.Pipe(duplex=False)
            process = context.Process(target=child.work, args=(task, theirs))
            progress.stage, self._saved_before = "Starting", _saved_as(entry)
            with theirs:
                process.start()
            self._running[entry.id] = process
        try:
            with messages, suppress(EOFError):
                while not self._is_closed:
                    match messages.recv():
                        case (child.DONE | child.FAILED, failure):
                            return failure
                        case (stage, done, total):
                            progress.stage, progress.done, progress.total = stage, done, total
            return _KILLED
        finally:
            process.join(2)
            process.kill()
            del self._running[entry.id]


def _saved_as(entry: Entry) -> str:
    """It changes when an analysis is saved, which tells a stop that came too late."""
    try:
        return str(storage.read_manifest(entry.folder)["files"])
    except InputError:
        return "nothing"


def _record_end(entry: Entry, failure: str | None) -> None:
    ended: dict[str, Any] = {"status": "failed", "failure": failure}
    if failure is None:
        ended |= {"status": "ready", "done": entry.record.next, "next": None}
    try:
        entry.change(**ended)
    except TenorError:
        # The disk is full, and the page should still say so.
        entry.record = entry.record.model_copy(update=ended)
