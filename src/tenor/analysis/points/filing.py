"""File each statement under its point and its theme."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.earlier import Earlier
from tenor.analysis.points.codes import code_of
from tenor.analysis.points.grouping import Group, is_sure, nearest
from tenor.analysis.points.merit import in_letters, merit_as_quote
from tenor.analysis.points.partition import NONE, Labels
from tenor.analysis.points.space import Space
from tenor.analysis.themes.matching import Matcher
from tenor.models.embedder import Vectors
from tenor.statements.heads import DIMENSIONS
from tenor.statements.model import Read
from tenor.statements.vectors import vectors_or_zeros

Flags = NDArray[np.bool_]


class Filer:
    """`groups` go with the catalogue's points, which the earlier ones are among.

    Points and themes are numbers here. Each lookup ends in `NONE`, which `NONE` as an index picks.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        groups: Sequence[Group],
        spaces: Mapping[int, Space],
        earlier: Earlier,
        read: Read,
    ) -> None:
        points, themes, old = catalogue.points, list(catalogue.themes), earlier.catalogue
        self._groups, self._spaces = groups, spaces
        self._centres = np.array(
            [*(each.centre for each in groups), np.zeros(DIMENSIONS)], np.float32
        )
        names = [each.name for each in points]
        self._name_lengths = pl.select(in_letters(pl.lit(pl.Series([*names, ""])))).to_series()
        self._name_vectors = np.vstack([read(names).vectors, np.zeros(DIMENSIONS, np.float32)])
        self._is_old = np.append(np.isin(catalogue.ids, old.ids), False)
        self._by_code = {each.code: at for at, each in enumerate(points) if each.code}
        self._by_key = {
            key: at
            for at, group in enumerate(groups)
            if not (self._is_old[at] or group.code)
            for key in group.members["key"]
        }
        heirs = _heirs(old, catalogue)
        lasting = [
            each if each in earlier.lasting_themes else heirs.get(each) for each in old.themes
        ]
        self._point_now, self._theme_now = _lookup(old.ids, catalogue.ids), _lookup(lasting, themes)
        self._theme_of = _lookup([each.theme for each in points], themes)
        is_regrouping = bool(heirs) and all(each.theme in heirs for each in old.points)
        self._keeps_themes = bool(old.series and (earlier.lasting_themes or is_regrouping))
        self._overall, self._match = themes.index(OVERALL), Matcher(catalogue.themes, read)

    def __call__(self, statements: pl.DataFrame) -> pl.DataFrame:
        """Each one's `point`, `theme` and `merit` as a quote."""
        vectors = vectors_or_zeros(statements)
        is_known = statements["is_known"].to_numpy()
        near, is_guess = self._points(statements, vectors, is_known)
        to_near = (vectors * self._centres[near]).sum(1)
        # A complaint that is not surely its nearest point's is still on that subject.
        is_doubtful = ~is_sure(statements, to_near).to_numpy()
        point = np.where(is_guess & is_doubtful, NONE, near)
        if is_known.any() and not self._keeps_themes:
            # Themes are given afresh, so the earlier points count as near too.
            near, _ = self._points(statements, vectors, np.zeros_like(is_known))
        to_name = (vectors * self._name_vectors[point]).sum(1)
        return statements.select(
            point=pl.Series(point, dtype=pl.Int16),
            theme=pl.Series(self._themes(statements, vectors, point, near), dtype=pl.Int16),
            merit=merit_as_quote(to_name, self._name_lengths.gather(point)),
        )

    def _points(
        self, statements: pl.DataFrame, vectors: Vectors, is_known: Flags
    ) -> tuple[Labels, Flags]:
        """The one that it had, or else its code's, its group's in the sample, or the nearest.

        The flags mark those that were given the nearest.
        """
        point = self._point_now[_numbers(statements["point"])]
        codes = statements.select(code_of(list(self._by_code))).to_series()
        for values, table in (codes, self._by_code), (statements["key"], self._by_key):
            found = _numbers(values.replace_strict(table, default=None, return_dtype=pl.Int64))
            # An earlier point gains no statement that it was offered before.
            point = np.where((point == NONE) & ~(is_known & self._is_old[found]), found, point)
        is_open, pools = (point == NONE) & vectors.any(1), statements["pool"].to_numpy()
        for (pool, space), known in product(self._spaces.items(), (False, True)):
            rows = np.flatnonzero(is_open & (pools == pool) & (is_known == known))
            offered = [
                at
                for at, group in enumerate(self._groups)
                if group.pool == pool and not group.code and not (known and self._is_old[at])
            ]
            if offered:
                means = np.array([self._groups[at].mean for at in offered])
                point[rows] = np.append(offered, NONE)[nearest(vectors[rows], means, space)]
        return point, is_open

    def _themes(
        self, statements: pl.DataFrame, vectors: Vectors, point: Labels, near: Labels
    ) -> Labels:
        """Its point's, or the one that it had, or a near point's, or one whose terms it is like."""
        had = self._theme_now[_numbers(statements["theme"])]
        theme = np.where(point == NONE, had, self._theme_of[point])
        is_open = (point == NONE) & (theme == NONE) & vectors.any(1)
        theme[is_open & statements["is_verdict"].to_numpy()] = self._overall
        was_offered = statements["is_known"].to_numpy() & self._keeps_themes
        theme = np.where(is_open & (theme == NONE) & ~was_offered, self._theme_of[near], theme)
        rows = np.flatnonzero(is_open & (theme == NONE) & ~was_offered)
        theme[rows] = self._match(statements["quote"].gather(rows), vectors[rows])
        return theme


def _heirs(old: Catalogue, new: Catalogue) -> dict[str, str]:
    """For an old theme whose points are now all under one theme, that one."""
    now = {point.id: point.theme for point in new.points}
    homes: dict[str, set[str | None]] = {}
    for point in old.points:
        if point.theme and point.id in now:
            homes.setdefault(point.theme, set()).add(now[point.id])
    return {theme: heir for theme, (heir, *others) in homes.items() if heir and not others}


def _lookup(names: Sequence[str | None], among: list[str]) -> Labels:
    number: dict[str | None, int] = {name: at for at, name in enumerate(among)}
    return np.array([*(number.get(name, NONE) for name in names), NONE])


def _numbers(numbers: pl.Series) -> Labels:
    return numbers.cast(pl.Int64).fill_null(NONE).to_numpy()
