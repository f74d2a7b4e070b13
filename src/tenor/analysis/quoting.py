"""An analysis's praise and complaints, for another job to quote."""

import polars as pl

from tenor.analysis.applying import applied
from tenor.analysis.queries import KIND_OF, POLARITY, run
from tenor.analysis.state import State
from tenor.privacy import blanked, masked
from tenor.segmentation.cleaning import readable


def quoted_opinions(state: State) -> pl.DataFrame:
    """`row, theme, polarity, quote`, best quote first. One that is unfit to quote is null."""
    queries = applied(state.unedited, state.edits)[0].queries
    said = (
        queries.mentions().drop_nulls("theme").filter(pl.col("kind").is_in(list(KIND_OF.values())))
    )
    texts = run(queries.texts)
    said_in = run(said).join(texts.with_columns(blanked(texts["text"])), on="row")
    length = pl.col("end") - pl.col("start")
    is_fit = ~pl.col("offensive") & length.is_between(15, 200)
    quote = pl.when(is_fit).then(pl.col("text").str.slice("start", length))
    return said_in.sort("merit", "row", "start", descending=True).select(
        "row",
        "theme",
        polarity=POLARITY,
        quote=quote.map_elements(lambda text: masked(readable(text)), pl.String),
    )
