"""The same reviews counted by point and by theme, with the table of each."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from tenor.analysis.catalogue import Catalogue
from tenor.analysis.findings.impact import point_table, theme_table
from tenor.analysis.findings.tally import Tally
from tenor.stats.threads import one_blas_thread


@dataclass(frozen=True)
class Levels:
    catalogue: Catalogue
    filed: pl.DataFrame
    """The mentions, as `Queries.filed` gives them."""
    by_point: Tally
    by_theme: Tally
    points: pl.DataFrame
    themes: pl.DataFrame

    @classmethod
    def of(cls, reviews: pl.DataFrame, filed: pl.DataFrame, catalogue: Catalogue) -> "Levels":
        def of_themes() -> tuple[Tally, pl.DataFrame]:
            return (tally := Tally.of_themes(reviews, filed, catalogue)), theme_table(tally)

        with one_blas_thread, ThreadPoolExecutor(1) as beside:
            coming = beside.submit(of_themes)
            by_point = Tally.of_points(reviews, filed, catalogue)
            points = point_table(by_point, filed, catalogue)
            by_theme, themes = coming.result()
        return cls(catalogue, filed, by_point, by_theme, points, themes)

    def where(self, condition: pl.Expr) -> "Levels":
        reviews = self.by_theme.reviews.filter(condition)
        if len(reviews) == len(self.by_theme.reviews):
            return self
        filed = self.filed.filter(pl.col("row").is_in(reviews["row"].implode()))
        return self.of(reviews, filed, self.catalogue)
