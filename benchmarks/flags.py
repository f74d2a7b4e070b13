"""List what is flagged as a harm or as ironic, in the held-out half of the rated files.

python -m benchmarks.flags --data DIR

Someone has to read them: these files have no labels.
"""

import polars as pl

import tenor
from benchmarks.runs import run_parts
from training.rated import RATED, rated_half


def flagged(data, _):
    for name in RATED:
        analysis = tenor.analyze([row["text"] for row in rated_half(data, name, held_out=True)])
        quote = pl.col("text").str.slice("start", pl.col("end") - pl.col("start"))
        sentences = analysis.sentences.join(analysis.reviews["row", "text"], on="row")
        yield f"{name}: {len(sentences):,} sentences"
        for flag in "harm", "ironic":
            for text in sentences.filter(flag).select(quote).to_series():
                yield f"{name}, {flag}: {' '.join(text.split())}"


if __name__ == "__main__":
    run_parts(__doc__, flagged)
