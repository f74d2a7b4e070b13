"""Print the ten points to fix first in five rated files, with random members, for someone to judge.

python -m benchmarks.top_tens --data DIR --work DIR
"""

import argparse
from pathlib import Path

import tenor
from tenor.report.findings import complaints

FILES = "walmart-app", "fanatics", "employers", "rentals", "lounges"
MEMBERS = 6

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    for name in FILES:
        analysis = tenor.analyze(options.data / f"rated-{name}/all.jsonl.gz", options.work / name)
        print(f"# {name}")
        for point in complaints(analysis.summary)[:10]:
            print(f"## {point['name']} ({point['reviews']} reviews)")
            for quote in analysis.mentions.filter(point=point["point"])["quote"].sample(
                MEMBERS, seed=0
            ):
                print("-", " ".join(quote.split()))
