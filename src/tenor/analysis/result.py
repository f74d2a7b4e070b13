"""An analysis as its user holds it: tables to read, questions to ask, and edits to make."""

import os
from abc import abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from threading import RLock
from typing import Any, Self

import polars as pl

from tenor import storage
from tenor.analysis import editing, format
from tenor.analysis.asking.figures import Counter
from tenor.analysis.coding import workbook
from tenor.analysis.coding.sample import SIZE
from tenor.analysis.editor import Change, Editor
from tenor.analysis.edits import Edit, extended
from tenor.analysis.queries import Filters, among, run
from tenor.analysis.state import State, concluded
from tenor.analysis.summary import Summary
from tenor.analysis.themes.sheet import to_sheet
from tenor.errors import check_at_least, check_choice


class Result(Editor):
    """Tables that join to the input on `row`, and the findings in `summary`.

    One that was saved or opened belongs to its folder: each edit is saved there at once.
    """

    def __init__(self, state: State) -> None:
        self._state, self._collected = state, dict[str, pl.DataFrame]()
        self._folder: Path | None = None
        self._saved_as: dict[str, str] = {}
        self._reads_folder = False
        self._turn, self._counting = RLock(), Counter(state)

    @classmethod
    def open(cls, folder: Path) -> Self:
        saved_as = storage.read_manifest(folder, format.KIND)["files"]
        opened = cls(format.opened(folder))
        opened._folder, opened._saved_as = folder.absolute(), saved_as
        opened._reads_folder = format.is_large(folder)
        return opened

    @abstractmethod
    def report(self) -> str:
        """The report, as one HTML page that needs no other file."""

    @property
    def state(self) -> State:
        # Large tables are read on use, and so have to be those of the latest save.
        if self._reads_folder:
            self.refresh()
        return self._state

    @property
    def summary(self) -> Summary:
        return self._state.summary

    @property
    def about(self) -> dict[str, Any]:
        """The models and settings that were used."""
        return self._state.about

    @property
    def reviews(self) -> pl.DataFrame:
        return self._table("reviews")

    @property
    def sentences(self) -> pl.DataFrame:
        return self._table("sentences")

    @property
    def opinions(self) -> pl.DataFrame:
        return self._table("opinions")

    @property
    def mentions(self) -> pl.DataFrame:
        return self._table("mentions")

    @property
    def points(self) -> pl.DataFrame:
        return self._table("points")

    @property
    def themes(self) -> pl.DataFrame:
        return self._table("themes")

    @property
    def suspects(self) -> pl.DataFrame:
        return self._table("suspects")

    @property
    def trends(self) -> pl.DataFrame | None:
        return self._table_if_any("trends")

    @property
    def point_trends(self) -> pl.DataFrame | None:
        return self._table_if_any("point_trends")

    @property
    def comparison(self) -> pl.DataFrame | None:
        return self._table_if_any("comparison")

    @property
    def point_comparison(self) -> pl.DataFrame | None:
        return self._table_if_any("point_comparison")

    @property
    def theme_terms(self) -> pl.DataFrame:
        """What defines each theme. Pass it as `themes` to keep a later analysis comparable."""
        return to_sheet(self._state.catalogue)

    @property
    def edits(self) -> list[Edit]:
        """In the order in which they were made."""
        return list(self._state.edits)

    def role(self, name: str) -> pl.Series:
        """The column of `reviews` that played the role `name`, such as "item"."""
        column = str(self.summary["columns"][name])
        return self.reviews[f"input_{column}" if f"input_{column}" in self.reviews else column]

    def count(self, **filters: Any) -> int:
        """How many reviews pass the `filters`, which are the fields of `Filters`.

        A subject is given in words, as in `about="battery life"`.
        """
        return self.state.queries.count(self._checked(filters))

    def select(self, **filters: Any) -> pl.DataFrame:
        """The rows of `reviews` that `count` counts for the same `filters`."""
        chosen = self.state.queries.reviews(self._checked(filters))
        return run(among(self._state.tables["reviews"], chosen))

    def sample(self, size: int = SIZE) -> pl.DataFrame:
        """The first `size` reviews of the random sample, with a column `themes` to fill in."""
        check_at_least(1, size=size)
        return workbook.sample_table(self.state, size)

    def save(self, folder: str | os.PathLike[str], *, xlsx: bool = False) -> None:
        """Save in `folder`, whose own edits are kept; with `xlsx`, as a workbook too."""
        with self._turn, storage.claim(Path(folder), format.KIND) as output:
            made, saving = format.saved_edits(output.folder), self
            if self._folder not in (None, output.folder.absolute()):
                saving = type(self)(self.state)  # a copy, which leaves this one's edits as they are
            if not all(each in self.edits for each in made):
                saving._conclude(extended(made, [e for e in self.edits if e not in made]))
            saving.save_to(output, xlsx=xlsx)

    def save_to(self, output: storage.Output, *, xlsx: bool, keep: Collection[str] = ()) -> None:
        format.save(self._state, self.report(), output, xlsx=xlsx, keep=keep)
        self._folder = self._folder or output.folder.absolute()
        if self._folder == output.folder.absolute() and not self._reads_folder:
            self._saved_as = output.written

    def refresh(self) -> None:
        """Take up whatever has been saved in its folder since it was opened."""
        with self._turn:
            if self._folder and (
                storage.read_manifest(self._folder)["files"] != self._saved_as
                or format.saved_edits(self._folder) != self._state.edits
            ):
                latest = self.open(self._folder)
                self._state, self._collected, self._saved_as = latest._state, {}, latest._saved_as
                self._reads_folder = latest._reads_folder

    def _checked(self, filters: Mapping[str, Any]) -> Filters:
        """A theme that is misspelt, or has been renamed, would count as none."""
        if theme := filters.get("theme"):
            check_choice("theme", theme, list(self.state.catalogue.themes))
        if point := filters.get("point"):
            editing.point_of(self.state, point)
        return self.counter.filters(filters)

    @property
    def counter(self) -> Counter:
        """What answers questions. It learns the file's words once for each state."""
        if self._counting.state is not (state := self.state):
            self._counting = Counter(state)
        return self._counting

    def _change(self, change: Change) -> list[Edit]:
        with self._turn:
            if self._folder is None or not (self._folder / storage.MANIFEST).exists():
                self._conclude(change(self._state))
                return self.edits
            with storage.claim(self._folder, format.KIND, wait=True) as output:
                self.refresh()
                before = self._state
                self._conclude(change(before))
                try:
                    keep = format.users_sheets(output)
                    self.save_to(output, xlsx=format.WORKBOOK in output.written, keep=keep)
                except BaseException:
                    self._state, self._collected = before, {}
                    raise
            return self.edits

    def _conclude(self, edits: list[Edit]) -> None:
        state = self._state
        self._state = concluded(state.unedited, edits, state.summary, state.about)
        self._collected = {}

    def _table(self, name: str) -> pl.DataFrame:
        if name not in self._collected:
            self._collected[name] = run(self.state.tables[name])
        return self._collected[name]

    def _table_if_any(self, name: str) -> pl.DataFrame | None:
        return self._table(name) if name in self._state.tables else None

    def __repr__(self) -> str:
        counts = self.summary["counts"]
        return f"<Analysis of {counts['records']:,} records: {counts['opinions']:,} opinions>"
