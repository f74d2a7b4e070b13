"""A saved analysis that is being worked on: an edit shows at once, and the tables catch up."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Condition
from typing import Generic, TypeVar

from tenor import storage
from tenor.analysis import format
from tenor.analysis.applying import applied
from tenor.analysis.coding import workbook
from tenor.analysis.drafting import drafted
from tenor.analysis.editor import Change, Editor
from tenor.analysis.edits import Edit, extended
from tenor.analysis.held import held, held_unedited
from tenor.analysis.queries import run
from tenor.analysis.result import Result
from tenor.analysis.state import State, View, concluded
from tenor.errors import InputError, TenorError

Whole = TypeVar("Whole", bound=Result)
# With fewer records, the whole findings come about as fast as a draft would.
DRAFTS_FROM = 4_000
# Edits come in runs, so the slow work waits for a pause of so many seconds. It would slow the
# next edit down, so the pause is a second longer for every so many records.
PAUSE, _RECORDS_A_SECOND = 4.0, 50_000


class Live(Editor, Generic[Whole]):
    """Each edit is on disk before it shows. The folder is claimed until the tables have it too."""

    _view: View
    _whole: Whole | None

    def __init__(self, folder: Path, kind: type[Whole]) -> None:
        self._folder, self._kind = folder, kind
        self._turn, self._saver, self._claim = Condition(), ThreadPoolExecutor(1), ExitStack()
        self._is_saving = self._is_awaited = False
        self.failure: str | None = None
        """Why the tables could not be saved after the last edit."""
        self._open()
        if format.is_behind(folder):
            self._catch_up_after_a_stop()

    @property
    def state(self) -> View:
        """With every edit. Until a large analysis is concluded again, its summary is a draft."""
        with self._turn:
            self._refresh()
            while self._view.edits is not self._edits:
                if self._can_draft or not self._is_saving:
                    self._view = self._drafted()
                else:
                    self._hurry()
            return self._view

    @property
    def latest(self) -> View:
        """At once: every edit is listed, though the tables may not show the last ones yet."""
        with self._turn:
            self._refresh()
            return replace(self._view, edits=self._edits)

    @property
    def is_draft(self) -> bool:
        return self._view.edits is not self._edits or bool(self._view.summary.get("is_draft"))

    def saved(self) -> Whole:
        """The whole analysis, once its tables are saved with every edit."""
        with self._turn:
            self.finish()
            self._refresh()
            self._whole = self._whole or self._kind.open(self._folder)
            return self._whole

    def finish(self) -> None:
        with self._turn:
            while self._is_saving:
                self._hurry()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other edit comes between what is read here and what is changed."""
        with self._turn:
            self.state  # noqa: B018 - any waiting, during which others may edit, comes first
            yield

    def check_one(self, row: int, themes: Sequence[str]) -> Edit:
        """Code one review of the random sample, without waiting for the model to learn from it."""
        with self._turn:
            self._claim_folder()
            coding = replace(workbook.coding_of(self.latest, {row: themes}), is_check=True)
            return self._keep(extended(self._edits, [coding]))[-1]

    def _change(self, change: Change) -> list[Edit]:
        with self.alone():
            self._claim_folder()
            return self._keep(change(self._view))

    def _keep(self, edits: list[Edit]) -> list[Edit]:
        try:
            format.save_edits(self._folder, edits)
        except OSError as error:
            raise TenorError(f"The edit could not be saved: {error.strerror or error}.") from error
        self._edits, self._whole, self._is_awaited = edits, None, False
        self._turn.notify_all()
        return edits

    def _open(self) -> None:
        stamp, state = self._stamp(), format.opened(self._folder)
        with storage.opened(self._folder, format.KIND):
            self._held = held_unedited(state.unedited)
        self._saved, self._edits, self._opened_as = state, state.edits, stamp
        self._whole, self._is_behind = None, False
        self._view = self._viewed(state)

    def _stamp(self) -> object:
        return storage.read_manifest(self._folder)["files"], format.saved_edits(self._folder)

    def _refresh(self) -> None:
        """Take up what another program has saved. None can while the folder is claimed."""
        if not self._is_saving and self._stamp() != self._opened_as:
            self._open()

    @property
    def _can_draft(self) -> bool:
        is_large = self._view.summary["counts"]["records"] >= DRAFTS_FROM
        return is_large and self._held.cues is None

    def _viewed(self, state: State) -> View:
        """Coding to a frame needs columns that are not held, so its result is held instead."""
        edited = state.queries if self._held.cues else applied(self._held, state.edits)[0].queries
        queries = held(replace(edited, rating_scale=state.queries.rating_scale))
        trends = {name: run(each).lazy() for name, each in state.tables.items() if "trends" in name}
        return View(state.catalogue, state.summary, queries, state.edits, self._held, trends)

    def _drafted(self) -> View:
        edited, _ = applied(self._saved.unedited if self._held.cues else self._held, self._edits)
        queries = held(replace(edited.queries, rating_scale=self._view.queries.rating_scale))
        summary = drafted(self._view, self._edits, queries, edited.catalogue)
        return View(edited.catalogue, summary, queries, self._edits, self._held, {})

    def _hurry(self) -> None:
        if not self._is_awaited:
            self._is_awaited = True
            self._turn.notify_all()
        self._turn.wait()

    def _claim_folder(self) -> None:
        if self._is_saving:
            return
        claim = storage.claim(self._folder, format.KIND)
        try:
            # A file lock belongs to the thread that took it.
            output = self._saver.submit(self._claim.enter_context, claim).result()
        except InputError as error:
            raise InputError(
                "The analysis is being updated. Make this edit again when that is done."
            ) from error
        try:
            self._refresh()
        finally:
            self._is_saving = True
            self._saver.submit(self._save, output)

    def _catch_up_after_a_stop(self) -> None:
        with self._turn:
            try:
                self._claim_folder()
                self._is_behind = True
            except TenorError as error:
                logging.getLogger("tenor").warning("The tables lack some edits. %s", error)

    def _save(self, output: storage.Output) -> None:
        with self._claim:
            try:
                while (edits := self._next_to_save()) is not None:
                    self._save_with(edits, output)
            except BaseException as error:  # A panic in Polars is no Exception.
                logging.getLogger("tenor").exception("The tables could not be saved")
                with self._turn:
                    self.failure = getattr(error, "strerror", None) or str(error)
                    self._stop_saving()

    def _next_to_save(self) -> list[Edit] | None:
        with self._turn:
            if self._edits is self._saved.edits and not self._is_behind:
                self._stop_saving()
                return None
            pause = PAUSE + self._saved.summary["counts"]["records"] / _RECORDS_A_SECOND
            while not self._is_awaited and self._turn.wait(pause):
                pass
            return self._edits

    def _stop_saving(self) -> None:
        self._is_saving = False
        self._turn.notify_all()
        self._opened_as = self._stamp()

    def _save_with(self, edits: list[Edit], output: storage.Output) -> None:
        before = self._saved
        state = replace(
            concluded(before.unedited, edits, before.summary, before.about), edits=edits
        )
        view = self._viewed(state)
        with self._turn:
            if edits is not self._edits:
                return
            self._view = view
            self._turn.notify_all()
        # The file of edits may be ahead again by the time that this is saved.
        keep = [*format.users_sheets(output), format.EDITS_FILE]
        self._kind(state).save_to(output, xlsx=format.WORKBOOK in output.written, keep=keep)
        self._saved, self._is_behind = format.opened(self._folder, edits), False
        self.failure = None
