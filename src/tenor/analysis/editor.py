"""The edits that people can make to an analysis, however it is kept."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tenor.analysis import corrections, editing
from tenor.analysis.coding import workbook
from tenor.analysis.edits import Edit, extended
from tenor.analysis.state import View
from tenor.corpus import Source

Change = Callable[[View], list[Edit]]


class Editor(ABC):
    @property
    @abstractmethod
    def state(self) -> View:
        """The analysis as it now stands."""

    @abstractmethod
    def _change(self, change: Change) -> list[Edit]:
        """Keep the edits that `change` makes of the latest state, and return them."""

    def rename(self, theme: str, name: str | None) -> Edit:
        """Call a `theme` by a new `name`. Another theme's merges the two, and None undoes both."""
        return self.merge([theme], name)

    def merge(self, themes: Sequence[str], name: str | None) -> Edit:
        """Make one theme of several `themes`, and call it `name`."""
        listed = [themes] if isinstance(themes, str) else themes
        return self._add(lambda state: editing.rename(state, listed, name))

    def rename_point(self, point: str, name: str | None) -> Edit:
        """Call the `point` with this id by a new `name`. None gives it its own name back."""
        return self._add(lambda state: editing.point_rename(state, point, name))

    def merge_points(self, points: Sequence[str], name: str | None = None) -> Edit:
        """Make one of several `points`. It has the first one's id and theme, and any new `name`."""
        return self._add(lambda state: editing.point_merge(state, points, name))

    def move(self, points: str | Sequence[str], theme: str) -> Edit:
        """Put some `points` under a `theme`. A new name splits them off as a theme of their own."""
        listed = [points] if isinstance(points, str) else points
        return self._add(lambda state: editing.point_move(state, listed, theme))

    def split(self, point: str, saying: str, name: str) -> Edit:
        """Make a new point called `name` of the statements of a `point` that hold some words.

        `saying` has those, or several phrases parted by commas. The edit's `new` is the new id.
        """
        return self._add(lambda state: editing.point_split(state, point, saying, name))

    def refile(self, row: int, start: int, point: str | None, *, name: str | None = None) -> Edit:
        """File the statement at `start` of a `row` under another `point`, or under none.

        It takes that point's kind and theme. With a `name` in place of a point, it starts one.
        """
        refiling = editing.refiling(self.state, row, start, point, name)
        return self._add(lambda _: refiling)

    def correct(
        self,
        row: int,
        sentiment: str | None = None,
        polarities: Mapping[tuple[int, int], str] | None = None,
    ) -> Edit:
        """Correct a review, and every other with the same text.

        Args:
            row: The review, as `reviews` numbers it now.
            sentiment: "positive", "negative", "neutral" or "mixed".
            polarities: For an opinion's `start` and `end`, its polarity, or "none" if it is none.
        """
        # The row is the one that the caller sees, even if the folder has since been updated.
        correction = editing.correction(self.state, row, sentiment, polarities or {})
        return self._add(lambda _: correction)

    def code(self, codes: Mapping[int, Sequence[str]]) -> Edit:
        """Give some rows their themes of your frame: `codes` has all of each row's, maybe none.

        They teach the model, which codes the other reviews again.
        """
        coding = workbook.coding_of(self.state, codes)
        return self._add(lambda _: coding)

    def check(self, sample: Source) -> Edit:
        """Take up a `sample` that is filled in, as a table or a file, and correct the shares."""
        name = str(sample) if isinstance(sample, str | os.PathLike) else "The table"
        return self._add(lambda state: workbook.check_of(sample, state, name))

    def undo(self, edit: Edit | int | None = None) -> None:
        """Take back one `edit`, given as itself or by its `id`; by default the last."""
        self._change(lambda state: editing.without(state.edits, edit))

    def corrections(self) -> list[dict[str, Any]]:
        """Each corrected review's `text, label, aspects` and `implicit`, for `tenor.train`."""
        return corrections.examples(self.state)

    def _add(self, make: Callable[[View], Edit]) -> Edit:
        return self._change(lambda state: extended(state.edits, [make(state)]))[-1]
