"""Which reviews praise and complain of which themes: what every finding is computed from."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.insights.themes.labelling import OVERALL


@dataclass(frozen=True)
class Mentions:
    reviews: pl.DataFrame
    """`row, rating, date, item, segment, length`, and whether the text was `read`."""
    themes: list[str]
    """Without the overall verdicts, which restate a rating and do not explain it."""
    complaints: NDArray[np.bool_]
    """Reviews by themes."""
    praise: NDArray[np.bool_]

    @classmethod
    def count(cls, reviews: pl.DataFrame, opinions: pl.DataFrame, themes: list[str]) -> "Mentions":
        themes = [theme for theme in themes if theme != OVERALL]
        places = (
            opinions.select("row", "polarity", "theme")
            .join(reviews.select("row").with_row_index("review"), on="row")
            .join(pl.Series("theme", themes, pl.String).to_frame().with_row_index("at"), on="theme")
        )

        def matrix(polarity: str) -> NDArray[np.bool_]:
            side = places.filter(pl.col("polarity") == polarity)
            flags = np.zeros((len(reviews), len(themes)), bool)
            flags[side["review"].to_numpy(), side["at"].to_numpy()] = True
            return flags

        return cls(reviews, themes, matrix("negative"), matrix("positive"))

    def where(self, condition: pl.Expr) -> "Mentions":
        kept = self.reviews.select(condition.fill_null(False)).to_series()
        if kept.all():
            return self
        mask = kept.to_numpy()
        return Mentions(
            self.reviews.filter(kept), self.themes, self.complaints[mask], self.praise[mask]
        )

    def groups(self, *columns: str, least: int) -> NDArray[np.intp]:
        """A number for each combination of values, from 1. Those too rare to stand alone get 0."""
        key = pl.struct(columns)
        number = pl.when(pl.len().over(key) >= least).then(key).rank("dense").fill_null(0)
        return self.reviews.select(number).to_series().to_numpy().astype(np.intp)

    def products(self, least: int) -> dict[str | None, NDArray[np.intp]]:
        """The positions of each product's reviews. Products with too few are pooled under None."""
        item = pl.when(pl.len().over("item") >= least).then("item")
        found = self.reviews.with_row_index().group_by(item, maintain_order=True).agg("index")
        return {name: rows.to_numpy() for name, rows in zip(*found, strict=True)}
