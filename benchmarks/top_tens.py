"""Print the ten points to fix first in five rated files, with random members, for someone to judge.

python -m benchmarks.top_tens --data DIR --work DIR
"""

import tenor
from benchmarks.runs import run_parts
from tenor.report.findings import complaints

FILES = "walmart-app", "fanatics", "employers", "rentals", "lounges"
MEMBERS = 6


def top_tens(data, work):
    for name in FILES:
        analysis = tenor.analyze(data / f"rated-{name}/all.jsonl.gz", work / name)
        yield f"# {name}"
        for point in complaints(analysis.summary)[:10]:
            yield f"## {point['name']} ({point['reviews']} reviews)"
            quotes = analysis.mentions.filter(point=point["point"])["quote"]
            for quote in quotes.sample(MEMBERS, seed=0):
                yield f"- {' '.join(quote.split())}"


if __name__ == "__main__":
    run_parts(__doc__, top_tens)
