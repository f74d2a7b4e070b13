"""Reviews without labels, for the teacher to judge and for fitting the review score."""

import random
import re
from pathlib import Path

import polars as pl

import tenor
from tenor.models.tokens import WordPieces
from tenor.opinions.training.examples import Example, unlabelled
from training.mix import MAX_TOKENS, presume_ordinary
from training.rated import RATED, rated_half, tested_sentences
from training.splits import held_out, key, read_lines, sentences, split

# The benchmarks time and inspect the rows before this one, so training leaves them alone.
FIRST_INSTRUMENT_ROW = 5000
TOKENS = {
    "instruments": 220_000,
    "beauty": 90_000,
    "sarcasm-reviews": 150_000,
    "imdb": 130_000,
    "deceptive-opinion": 60_000,
    "banking77": 15_000,
    **dict.fromkeys(RATED, 40_000),
}
_UNPUNCTUATED = 0.07


def rated_reviews(data: Path, name: str) -> pl.DataFrame:
    """`text`, and `stars` from 1 to 5, without any text that is in a test split."""
    if name in ("instruments", "beauty"):
        file = (
            "reviews_Musical_Instruments_5.json"
            if name == "instruments"
            else "Sample_Luxury_Beauty.csv"
        )
        table = tenor.read(data / "amazon" / f"{file}.gz").table.select("text", stars="overall")
        rows = table[FIRST_INSTRUMENT_ROW if name == "instruments" else 0 :].rows()
    elif name == "imdb":
        rows = [(r["text"], 5.0 if r["rating"] > 5 else 1.0) for r in split(data, name, "train")]
    elif name in RATED:
        rows = [(r["text"], float(r["rating"])) for r in rated_half(data, name)]
    elif name == "sarcasm-reviews":
        rows = [(r["text"], float(r["stars"])) for r in split(data, name, "train")]
    elif name == "deceptive-opinion":
        found = read_lines(data / name / "all.jsonl.gz")
        rows = [(r["text"], 5.0 if r["polarity"] == "positive" else 1.0) for r in found]
    else:
        rows = [(r["text"], None) for r in split(data, name, "train")]
    rows = [row for row in dict.fromkeys(rows) if key(row[0]) not in held_out(data)]
    random.Random(0).shuffle(rows)
    return pl.DataFrame(rows, {"text": pl.String, "stars": pl.Float64}, orient="row")


def pool(data: Path, pieces: WordPieces) -> list[Example]:
    choose, seen, examples = random.Random(0), {*held_out(data), *tested_sentences(data)}, []
    for name, budget in TOKENS.items():
        # Complaints are scarce, so each star rating takes its turn while it lasts.
        reviews = rated_reviews(data, name).sort(pl.int_range(pl.len()).over("stars"), "stars")
        for sentence, stars in (
            (s, stars) for text, stars in reviews.rows() for s in sentences(text)
        ):
            if budget <= 0:
                break
            if key(sentence) not in seen:
                seen.add(key(sentence))
                bare = choose.random() < _UNPUNCTUATED
                example = unlabelled(
                    re.sub(r"[^\w«»]", " ", sentence) if bare else sentence, pieces
                )
                if 2 < len(example.ids) <= MAX_TOKENS:
                    # A review with few stars may well be ironic or offensive.
                    presume_ordinary(example, is_review=stars is None or stars >= 3)
                    examples.append(example)
                    budget -= len(example.ids)
    return examples
