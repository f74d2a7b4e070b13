"""Print the first screens of a large and a small sample of six files, for someone to judge.

python -m benchmarks.first_screens --data DIR --work DIR
"""

import argparse
from pathlib import Path

import polars as pl

import tenor
from tenor.cli.findings import findings

RATED = "walmart-app", "fanatics", "employers", "rentals", "lounges"
LARGE, SMALL = 2000, 350
# Employees write at length, in four columns.
LARGE_OF_EMPLOYERS = 800

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    tables = {
        name: pl.read_ndjson(options.data / f"rated-{name}/all.jsonl.gz", infer_schema_length=None)
        for name in RATED
    }
    # The patients' comments come with people's codes, which tenor is not to see.
    tables["nhs"] = pl.read_ndjson(options.data / "nhs-phase1/all.jsonl.gz").select("text")
    for name, table in tables.items():
        shuffled = table.sample(fraction=1, shuffle=True, seed=1)
        large = shuffled.head(LARGE_OF_EMPLOYERS if name == "employers" else LARGE)
        for size, sample in ("large", large), ("small", shuffled.tail(SMALL)):
            sample.write_parquet(path := options.work / f"{name}-{size}.parquet")
            print(f"# {path.stem}", findings(tenor.analyze(path, path.with_suffix("")).summary))
