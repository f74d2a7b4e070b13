"""Print the first screens of a large and a small sample of six files, for someone to judge.

python -m benchmarks.first_screens --data DIR --work DIR
"""

import polars as pl

import tenor
from benchmarks.runs import run_parts
from benchmarks.top_tens import FILES
from tenor.cli.findings import findings

LARGE, SMALL = 2000, 350
# Employees write at length, in four columns.
LARGE_OF_EMPLOYERS = 800


def first_screens(data, work):
    tables = {
        name: pl.read_ndjson(data / f"rated-{name}/all.jsonl.gz", infer_schema_length=None)
        for name in FILES
    }
    # The patients' comments come with people's codes, which tenor is not to see.
    tables["nhs"] = pl.read_ndjson(data / "nhs-phase1/all.jsonl.gz").select("text")
    for name, table in tables.items():
        shuffled = table.sample(fraction=1, shuffle=True, seed=1)
        large = shuffled.head(LARGE_OF_EMPLOYERS if name == "employers" else LARGE)
        for size, sample in ("large", large), ("small", shuffled.tail(SMALL)):
            sample.write_parquet(path := work / f"{name}-{size}.parquet")
            yield f"# {path.stem} {findings(tenor.analyze(path, path.with_suffix('')).summary)}"


if __name__ == "__main__":
    run_parts(__doc__, first_screens)
