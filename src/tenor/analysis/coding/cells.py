"""Read cells in which people have typed the names of themes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tenor.classifiers.labels import read_labels
from tenor.corpus.frames import as_strings
from tenor.corpus.names import listed
from tenor.errors import InputError

NO_THEME = "none"
_MEAN_NO_THEME = {NO_THEME, "no theme", "no code", "-"}
LISTS = pl.List(pl.String)


def themes_in(cells: pl.Series, frame: Sequence[str] | None, source: str) -> pl.Series:
    """A list for each cell: null where it is blank, and empty where it says "none".

    With a `frame`, names are spelled as there, and no others are allowed.
    """
    known = list(frame or ())
    # Without a frame a comma may be part of a name, which `read_labels` then judges.
    marks = [m for m in (";|," if known else ";|") if not any(m in name for name in known)]
    typed = as_strings(cells).str.strip_chars()
    parted = typed.str.replace_all(rf"[\r\n{''.join(marks)}]+", "\n")
    typed = typed.zip_with(typed.str.starts_with("["), parted)
    unused = _MEAN_NO_THEME - {name.lower() for name in known}
    typed = pl.select(
        pl.when(typed.str.to_lowercase().is_in(unused)).then(pl.lit("[]")).otherwise(typed)
    ).to_series()
    distinct = typed.drop_nulls().alias(cells.name)
    if distinct.is_empty():
        return pl.Series(cells.name, [None] * len(cells), LISTS)
    is_parted = bool(known) or distinct.str.contains("\n").any()
    labels = read_labels(distinct, "\n" if is_parted else None, known)
    if frame is not None and (unknown := labels.names[len(known) :]):
        raise InputError(
            f"{source} names {listed(unknown)}, which the frame does not have.\n"
            f"Mend the spelling, or add the theme. The themes are {listed(known)}."
        )
    names = np.array(labels.names, object)
    lists = [
        names[own].tolist() if is_coded else None
        for own, is_coded in zip(labels.targets, labels.labelled, strict=True)
    ]
    place = pl.select(pl.when(typed.is_not_null()).then(typed.is_not_null().cum_sum() - 1))
    return pl.Series(cells.name, lists, LISTS).gather(place.to_series())
