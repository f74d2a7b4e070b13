"""List what is flagged as a harm or as ironic, in the held-out half of the rated files.

python -m benchmarks.flags --data DIR

Someone has to read them for their precision. For recall, `data/harms-and-irony.tsv` has the
checksums of those that a model found among 7,500 random sentences of the low-rated reviews.
"""

from pathlib import Path

import polars as pl

import tenor
from benchmarks.runs import run_parts
from training.rated import RATED, rated_half
from training.splits import checksum, key


def flagged(data, _):
    raised = {"harm": set(), "ironic": set()}
    for name in RATED:
        analysis = tenor.analyze([row["text"] for row in rated_half(data, name, held_out=True)])
        quote = pl.col("text").str.slice("start", pl.col("end") - pl.col("start"))
        sentences = analysis.sentences.join(analysis.reviews["row", "text"], on="row")
        yield f"{name}: {len(sentences):,} sentences"
        for flag, checksums in raised.items():
            for text in sentences.filter(flag).select(quote).to_series():
                checksums.add(checksum(key(text)))
                yield f"{name}, {flag}: {' '.join(text.split())}"
    path = Path(__file__).with_name("data") / "harms-and-irony.tsv"
    known = pl.read_csv(path, separator="\t", infer_schema=False)
    for flag, checksums in raised.items():
        own = set(known.filter(flag=flag)["checksum"])
        yield f"{flag}: {len(own & checksums)} of the {len(own)} known ones are flagged"


if __name__ == "__main__":
    run_parts(__doc__, flagged)
