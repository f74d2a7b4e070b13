"""Plant known events in real reviews, and count how often the findings get them right.

python -m benchmarks.simulations --data DIR --work DIR [--runs 60]

The reviews are Musical Instruments. The model reads the planted sentences like any others, and
points are found afresh in every run, so its misses count.
"""

import argparse
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

import tenor
from benchmarks.plants import COMPLAINTS
from tenor.analysis.context import MIN_COPY_WORDS
from tenor.analysis.findings.change import study_change
from tenor.analysis.findings.levels import Levels
from tenor.analysis.findings.quotes import Quoter
from tenor.parts import PartsWriter
from tenor.report import findings
from tenor.stats.minhash import earliest_copy, signatures

A_MONTH, MONTHS, PLANTED_SHARE, PLANTED_IMPACT = 500, 12, 0.1, -1.0


class World:
    """The reviews, from which each run draws a year."""

    def __init__(self, data, work):
        corpus = tenor.read(data / "amazon" / "reviews_Musical_Instruments_5.json.gz")
        roles = {role: corpus.name_of(role) for role in ("rating", "item", "user", "date")}
        self._work, given = work, corpus.table.select("text", **roles)
        self.whole = self.analysed(given)
        self.reviews = given.filter(self.whole.reviews["skipped"].is_null())

    def analysed(self, reviews):
        # A run on a selection keeps what the folder knows of other reviews, for the next run.
        # Without the last run's results it is no update, and so keeps none of its points.
        for path in self._work.glob("[!.]*"):
            path.unlink()
        return tenor.analyze(reviews, self._work, since="1990")

    def year(self, seed):
        return with_dates(self.reviews.sample(A_MONTH * MONTHS, shuffle=True, seed=seed))


def plant(reviews, rows, topic, random):
    """The reviews, with a complaint added as a last line to those at `rows`."""
    texts = reviews["text"].to_list()
    for row in rows:
        texts[row] += "\n" + random.choice(COMPLAINTS[topic])
    return reviews.with_columns(text=pl.Series(texts))


def counted(analysis):
    """The reviews, mentions and catalogue that an analysis's findings are computed from."""
    queries, catalogue = analysis.state.queries, analysis.state.catalogue
    reviews = queries.reviews().with_columns(read=True).collect()
    mentions = analysis.state.unedited.queries.filed(catalogue)
    return reviews, mentions, catalogue


def with_dates(reviews):
    days = [date(2024, 1 + at // A_MONTH, 1 + at % 28) for at in range(len(reviews))]
    return reviews.with_columns(date=pl.Series(days))


def planted_month(world, runs):
    first, covered, widths = [], [], []
    for seed in range(runs):
        random, topic = np.random.default_rng(seed), list(COMPLAINTS)[seed % len(COMPLAINTS)]
        reviews, month = world.year(seed), int(random.integers(1, MONTHS + 1))
        in_month = (reviews["date"].dt.month() == month).arg_true()
        rows = random.choice(in_month, int(PLANTED_SHARE * A_MONTH), replace=False).tolist()
        found = world.analysed(plant(reviews, rows, topic, random))
        lengths = reviews["text"].str.len_chars().gather(found.mentions["row"])
        planted = found.mentions.filter(pl.col("start") > lengths, pl.col("theme") != "overall")
        point, theme = (commonest(planted, level) for level in ("point", "theme"))
        first.append(
            any(
                (top["point"] == point if top["point"] else top["theme"] == theme)
                and top["start"][:7] <= f"2024-{month:02}" <= top["end"][:7]
                for top in found.summary["alerts"][:1]
            )
        )
        low, high = planted_impact(found, point, rows, seed)
        name, held = found.points.filter(point=point)["name"][0], len(planted.filter(point=point))
        covered.append(low <= PLANTED_IMPACT <= high)
        widths.append(high - low)
        print(
            f"  {topic}, {held} of {len(rows)} as {name!r}: first {first[-1]}, "
            f"impact {low:.2f} to {high:.2f}",
            flush=True,
        )
    print(f"The planted complaint is the first alert in {sum(first)} of {runs} runs.")
    print(f"Its interval (mean width {np.mean(widths):.2f}) covers the impact in {sum(covered)}.")


def commonest(mentions, level):
    return mentions[level].drop_nulls().value_counts().sort("count", level)[level][-1]


def planted_impact(found, point, planted, seed):
    """The interval found when the point's complaints, and nothing else, cost a known amount.

    Ratings are shuffled within each product, which keeps their skew and the products' differences.
    Every planted complaint costs, whether or not the model saw it.
    """
    reviews, mentions, catalogue = counted(found)
    complaining = [*planted, *mentions.filter(point=point)["row"]]
    rating = pl.col("rating").shuffle(seed).over("item")
    reviews = reviews.with_columns(rating + PLANTED_IMPACT * pl.col("row").is_in(complaining))
    table = Levels.of(reviews, mentions, catalogue).points
    return table.filter(point=point)["impact_low", "impact_high"].row(0)


def shuffled_dates(world, runs=200):
    (reviews, mentions, catalogue), raised = counted(world.whole), 0
    levels, quoter = Levels.of(reviews, mentions, catalogue), Quoter(world.whole.state.queries)
    for seed in range(runs):
        dated = reviews.with_columns(pl.col("date").shuffle(seed))
        tallies = {
            name: replace(getattr(levels, name), reviews=dated) for name in ("by_point", "by_theme")
        }
        raised += bool(study_change(replace(levels, **tallies), quoter)[0])
    print(f"With dates shuffled, {raised} of {runs} runs raise an alert.")


def product_mix(world, runs):
    """The worse-rated half of the products goes from a fifth of the reviews to four fifths."""
    mean = pl.col("rating").mean().over("item")
    sides = world.reviews.with_columns(worse=mean < mean.median()).partition_by(
        "worse", as_dict=True
    )
    half, shares, alerts = A_MONTH * MONTHS // 2, [], 0
    for seed in range(runs):
        worse, better = (
            sides[side,].sample(half, shuffle=True, seed=seed) for side in (True, False)
        )
        cut = half // 5
        halves = pl.concat([worse[:cut], better[cut:]]), pl.concat([worse[cut:], better[:cut]])
        reviews = with_dates(
            pl.concat(each.sample(half, shuffle=True, seed=seed) for each in halves)
        )
        summary = world.analysed(reviews.drop("worse")).summary
        shift = next(each for each in summary["change"]["shifts"] if each["item"] is None)
        shares.append((shift["mix"] / shift["change"], "which products" in findings.cause(shift)))
        alerts += bool(summary["alerts"])
    share, said = np.array(shares).T
    print(f"A pure shift in mix is reported as that in {said.sum():.0f} of {runs} runs,", end=" ")
    print(f"with {share.mean():.0%} of the change put down to it; {alerts} runs raise an alert.")


def copies(world, count=500):
    """Two to four words are replaced in reviews of any length above the minimum."""
    random, texts = np.random.default_rng(0), world.reviews["text"].to_list()
    words, planted = " ".join(texts[:200]).split(), []
    for text in random.choice([t for t in texts if len(t.split()) >= MIN_COPY_WORDS], count, False):
        copy = text.split()
        for at in random.choice(len(copy), random.integers(2, 5), replace=False):
            copy[at] = words[random.integers(len(words))]
        planted.append(" ".join(copy))
    signed = pl.DataFrame({"signature": signatures(pl.Series(texts + planted), MIN_COPY_WORDS)})
    signed = signed.with_row_index().drop_nulls()
    (writer := PartsWriter()).add(signed)
    earlier = earliest_copy(writer.finish(), np.arange(len(signed)))
    places = signed["index"].to_numpy()
    source = np.full(len(texts) + count, -1)
    source[places[earlier >= 0]] = places[earlier[earlier >= 0]]
    flagged = source >= 0
    right = flagged[len(texts) :].sum()
    print(f"Copies: precision {right / flagged.sum():.3f}, recall {right / count:.3f}.")
    [unplanted], users = np.nonzero(flagged[: len(texts)]), world.reviews["user"].to_numpy()
    own = (users[unplanted] == users[source[unplanted]]).sum()
    print(f"  {own} of the {len(unplanted)} unplanted finds repeat the same reviewer's own text.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the analysis")
    parser.add_argument("--runs", type=int, default=60)
    options = parser.parse_args()
    world = World(options.data, options.work)
    copies(world)
    shuffled_dates(world)
    product_mix(world, max(options.runs // 6, 1))
    planted_month(world, options.runs)
