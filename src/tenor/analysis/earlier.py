"""What an update keeps of the analysis that it replaces: its points, and their members."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from tenor.analysis.catalogue import Catalogue
from tenor.analysis.queries import run
from tenor.parts import Parts

RECORD = pl.col("text").hash(0).alias("record")
# Two exports are of the same data if this share of the smaller one's longer texts is in both.
_SHARED, _LONG = 0.2, 30
_KEPT = pl.Schema({"point": pl.UInt16, "theme": pl.UInt16})


@dataclass(frozen=True)
class Earlier:
    """By default, nothing."""

    catalogue: Catalogue = field(default_factory=Catalogue)
    records: pl.Series = field(default_factory=pl.Series)
    """The digests of its texts, in rising order."""
    members: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Each filed mention's `place` and `end`, and the numbers of its `point` and `theme`."""
    edited_themes: frozenset[str] = frozenset()
    """Those that someone has renamed or merged."""
    lasting_themes: frozenset[str] = frozenset()
    """Those that keep their names and members."""

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        texts: pl.LazyFrame,
        mentions: pl.LazyFrame,
        edited_themes: frozenset[str],
        *,
        keeps_themes: bool,
    ) -> "Earlier":
        """Of an analysis from before there were points, only the edited themes last."""
        lasting = frozenset(catalogue.themes) if catalogue.series else edited_themes
        records = run(texts.select("row", RECORD))
        known = records["record"].unique().sort()
        numbered = mentions.select(
            *("row", "start", "end"),
            pl.col("point").cast(pl.Enum(catalogue.ids)).to_physical(),
            pl.col("theme").cast(pl.Enum(list(catalogue.themes))).to_physical(),
        ).cast(_KEPT)
        members = run(numbered.filter(pl.coalesce("point", "theme").is_not_null()))
        record = records["record"].gather(records["row"].search_sorted(members["row"]))
        place = known.search_sorted(record).cast(pl.Int64) * 2**32 + members["start"]
        members = members.select("end", *_KEPT, place=place).sort("place", "end", "theme")
        return cls(
            catalogue, known, members, edited_themes, lasting if keeps_themes else frozenset()
        )

    def filed(self, statements: pl.DataFrame) -> pl.DataFrame:
        """With `is_known`, and the `point` and `theme` of the mention that held each core.

        So a release that cuts a text a little differently still keeps its points.
        """
        if self.records.is_empty():
            nothing = (pl.lit(None, dtype).alias(name) for name, dtype in _KEPT.items())
            return statements.with_columns(*nothing, is_known=False)
        number = self.records.search_sorted(statements["record"]).clip(0, len(self.records) - 1)
        is_known = self.records.gather(number) == statements["record"]
        middle = (statements["core_start"] + statements["core_end"]) // 2
        first = number.cast(pl.Int64) * 2**32
        at = self.members["place"].search_sorted(first + middle, "right").cast(pl.Int64) - 1
        held = self.members.select(pl.all().gather(at.replace(-1, None)))
        holds = pl.lit(is_known & (held["place"] >= first) & (held["end"] > middle))
        own = held.select(pl.when(holds).then(name) for name in _KEPT)
        return statements.with_columns(*own, is_known=is_known)


def is_same_data(before: pl.LazyFrame, now: Parts) -> bool:
    """Anyone may write "Great", so short texts count only where there are no others."""
    is_long = (pl.col("text").str.len_bytes() >= _LONG).alias("is_long")
    sides = [run(each.select(RECORD, is_long)) for each in (before, now.scan())]
    if all(each["is_long"].any() for each in sides):
        sides = [each.filter("is_long") for each in sides]
    old, new = (each["record"].unique().to_numpy() for each in sides)
    return len(np.intersect1d(old, new, assume_unique=True)) >= _SHARED * min(len(old), len(new))
