"""An analysis's opinions with their sentences, for another job to quote."""

import polars as pl

from tenor.analysis.queries import run
from tenor.analysis.state import State
from tenor.privacy import blanked, masked
from tenor.segmentation.cleaning import readable


def quoted_opinions(state: State) -> pl.DataFrame:
    """`row, theme, polarity, quote`, surest first. A sentence that is unfit to quote is null."""
    opinions = run(
        state.queries.opinions().select("row", "start", "theme", "polarity", "confidence")
    )
    opinions = opinions.drop_nulls("theme").filter(pl.col("polarity") != "neutral")
    sentences = run(state.tables["sentences"]).select(
        "row", "start", "offensive", first="start", last="end"
    )
    texts = run(state.queries.texts)
    said = (
        opinions.sort("start")
        .join_asof(sentences.sort("start"), on="start", by="row", check_sortedness=False)
        .join(texts.with_columns(blanked(texts["text"])), on="row")
        .sort("confidence", "row", "start", descending=True)
    )
    length = pl.col("last") - pl.col("first")
    is_fit = ~pl.col("offensive") & length.is_between(15, 200)
    quote = pl.when(is_fit).then(pl.col("text").str.slice("first", length))
    shown = quote.map_elements(lambda text: masked(readable(text)), pl.String)
    return said.select("row", "theme", "polarity", quote=shown)
