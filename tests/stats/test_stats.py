import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

from tenor.parts import Parts
from tenor.stats.corrected import corrected_share
from tenor.stats.matrices import pruned, top_columns
from tenor.stats.minhash import earliest_copy, signatures
from tenor.stats.rates import at_least, excess_chance, q_values, wilson_interval
from tenor.stats.regression import within_groups


def test_rates_agree_with_scipy():
    p = np.random.default_rng(0).random(50) ** 3
    assert q_values(p) == pytest.approx(stats.false_discovery_control(p))
    test = stats.binomtest(7, 40, 0.1, alternative="greater")
    assert at_least(np.array(7), np.array(40), np.array(0.1)) == pytest.approx(test.pvalue)
    interval = stats.binomtest(7, 40).proportion_ci(method="wilson")
    assert wilson_interval(np.array(7), np.array(40)) == pytest.approx(tuple(interval))


@pytest.mark.parametrize("table", [(13, 30, 15, 80), (75, 500, 350, 6000), (5, 20, 5, 900)])
def test_the_bound_on_fishers_test_is_safe_and_tight(table):
    hits, drawn, marked, population = table
    exact = stats.hypergeom.sf(hits - 1, population, marked, drawn)
    assert 0.999 < excess_chance(*np.array(table, float)) / exact < 1.05


def test_intervals_cover_the_truth_despite_groups_and_overlap():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        group = random.integers(3, size=400)
        first = random.random(400) < 0.05 + 0.1 * group
        second = random.random(400) < np.where(first, 0.7, 0.05)
        outcome = 5 - group - 1.0 * first + random.normal(size=400) * (0.5 + first)
        effects = within_groups(sparse.csr_array(np.stack([first, second], 1)), outcome, group)
        covered.append((effects.low < [-1, 0]) & (effects.high > [-1, 0]))
    assert np.mean(covered, 0) == pytest.approx(0.95, abs=0.04)


def test_flags_that_always_come_together_get_no_estimate():
    random = np.random.default_rng(0)
    flags = (random.random((100, 2)) < 0.3)[:, [0, 0, 1]]
    effects = within_groups(sparse.csr_array(flags), random.random(100), np.zeros(100, int))
    assert np.isnan(effects.estimate).tolist() == [True, True, False]


def test_near_copies_point_to_the_first_and_short_texts_never_do():
    original = (
        "the strap came loose on the first day and the seller would not answer any of my mails"
    )
    other = "a fine kettle that boils fast and pours well although the cord could be longer"
    texts = [
        "Love it",
        original,
        other,
        original.replace("loose", "off"),
        "Love it",
        original.upper(),
    ]
    signed = (
        pl.DataFrame({"signature": signatures(pl.Series(texts), 12)}).with_row_index().drop_nulls()
    )
    source = earliest_copy(Parts.held(signed), np.arange(len(signed)))
    copies = {
        row: signed["index"][int(at)]
        for row, at in zip(signed["index"], source, strict=True)
        if at >= 0
    }
    assert copies == {3: 1, 5: 1}


@pytest.mark.parametrize("seed", range(20))
def test_top_columns_equal_a_full_sort_at_any_width_with_ties(seed):
    random = np.random.default_rng(seed)
    width, count = int(10 ** random.uniform(0, 4.5)), random.integers(1, 40)
    values = random.integers(10 ** random.integers(1, 6), size=(5, width)).astype("f4")
    values[random.random(values.shape) < 0.3] = -np.inf
    found = top_columns(values, count)
    assert (np.sort(np.take_along_axis(values, found, 1)) == np.sort(values)[:, -count:]).all()
    assert all(len(set(row)) == min(count, width) for row in found)


def test_pruning_keeps_each_rows_highest_values_in_place():
    whole = sparse.random_array((60, 50), density=0.1, format="csr", rng=0)
    dense, kept = whole.toarray(), pruned(whole, 4).toarray()
    assert (kept == np.where(dense >= np.sort(dense)[:, [-4]], dense, 0)).all()


@pytest.mark.parametrize(("share", "noise"), [(0.03, 0.3), (0.3, 0.3), (0.3, 30)])
def test_a_corrected_share_covers_the_truth_however_biased_the_model(share, noise):
    random = np.random.default_rng(0)
    truths = random.random(5_000) < share
    chances = (0.2 + truths + random.normal(0, noise, len(truths))).clip(0, 1)
    samples = (random.choice(len(truths), 300, replace=False) for _ in range(400))
    found = [
        corrected_share(truths[at], chances[at], chances.mean(), len(truths)) for at in samples
    ]
    _, low, high = np.array(found).T
    assert ((low <= truths.mean()) & (truths.mean() <= high)).mean() >= 0.92
    alone = np.ptp(wilson_interval(np.array(300 * share), np.array(300)))
    assert (high - low).mean() < alone * (0.7 if share > 0.1 and noise < 1 else 1)


@pytest.mark.parametrize("rows", [4000, 10_001, 32_000])
@pytest.mark.parametrize("seed", range(3))
def test_the_sparse_regression_is_the_dense_one_with_hc3_errors(seed, rows):
    random = np.random.default_rng(seed)
    flags, groups = random.random((rows, 6)) < 0.4, random.integers(9, size=rows)
    flags[10_000:20_000] = False
    outcome = flags @ random.normal(size=6) + groups + random.normal(size=rows) * (1 + flags[:, 0])
    design = np.hstack([flags, np.eye(9)[groups]])
    weights = np.linalg.pinv(design)
    residual = (outcome - design @ weights @ outcome) / (1 - (design * weights.T).sum(1))
    errors = np.sqrt(weights[:6] ** 2 @ residual**2)
    effects = within_groups(sparse.csr_array(flags), outcome, groups)
    assert effects.estimate == pytest.approx(weights[:6] @ outcome)
    assert effects.high - effects.estimate == pytest.approx(1.96 * errors, rel=0.002)
