"""Count words and n-grams, and find those that set groups apart."""

import numpy as np
import polars as pl
from scipy import sparse

from tenor.languages.english.words import LETTERS, STOP_WORDS
from tenor.segmentation.counts import count_matrix, rarity, tf_idf
from tenor.segmentation.words import WordIds, split_words
from tenor.stats import Numbers

_PRIOR_WORDS = 1000


def term_counts(
    texts: pl.Series, longest: int, drop_stop_words: bool, least: int
) -> tuple[sparse.csr_array, pl.Series]:
    """Texts by terms, and the terms. Dropped are the terms that begin or end with a stop word."""
    words = WordIds.of(split_words(texts, LETTERS))
    size, owners = len(words.vocabulary), words.owners
    is_kept = ~words.vocabulary.is_in(list(STOP_WORDS) if drop_stop_words else []).to_numpy()
    ids: Numbers = words.ids
    names, starts, blocks, found = words.vocabulary, np.arange(len(owners)), [], []
    opens = closes = is_kept
    for length in range(1, longest + 1):
        if length > 1:
            within = np.append(owners, -1)[starts + length - 1] == owners[starts]
            starts = starts[within]
            keys, ids = np.unique(
                ids[within].astype(np.int64) * size + words.ids[starts + length - 1],
                return_inverse=True,
            )
            before, last = np.divmod(keys, max(size, 1))
            names, opens, closes = (
                names.gather(before) + " " + words.vocabulary.gather(last),
                opens[before],
                is_kept[last],
            )
        counts = count_matrix(owners[starts], ids, (len(texts), len(names)))
        wanted = opens & closes & (np.bincount(ids, minlength=len(names)) >= least)
        blocks.append(counts if wanted.all() else counts[:, wanted])
        found.append(names.filter(wanted))
    return sparse.hstack(blocks, format="csr"), pl.concat(found).alias("term")


def overall(counts: sparse.csr_array, terms: pl.Series) -> pl.DataFrame:
    def totals(values: Numbers | None) -> Numbers:
        return np.bincount(counts.indices, values, len(terms))

    table = {
        "term": terms,
        "count": totals(counts.data),
        "documents": totals(None),
        "tfidf": totals(tf_idf(counts, rarity(counts)).data),
    }
    found = pl.DataFrame(table).with_columns(
        pl.col("count").cast(pl.Int64), pl.col("tfidf") / counts.shape[0]
    )
    return found.sort("count", descending=True, maintain_order=True)


def by_row(counts: sparse.csr_array, terms: pl.Series, rows: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "row": np.repeat(rows.to_numpy(), np.diff(counts.indptr)),
            "term": terms.gather(counts.indices),
            "count": counts.data.astype(np.int64),
            "tfidf": tf_idf(counts, rarity(counts)).data,
        }
    )


def by_group(counts: sparse.csr_array, terms: pl.Series, groups: pl.Series) -> pl.DataFrame:
    """Z-scores of log-odds against the other groups, with the corpus as prior (Monroe 2008)."""
    names, rows = groups.drop_nulls().unique().sort(), groups.is_not_null().arg_true().to_numpy()
    places = groups.drop_nulls().rank("dense").to_numpy() - 1
    sums = (
        sparse.csr_array((np.ones(len(rows)), (places, rows)), (len(names), len(groups))) @ counts
    )
    cells, everywhere, sizes = sums.tocoo(), sums.sum(0), sums.sum(1)
    prior = _PRIOR_WORDS * everywhere[cells.col] / max(everywhere.sum(), 1)
    own, other = cells.data + prior, everywhere[cells.col] - cells.data + prior
    rests = (
        sizes[cells.row] + _PRIOR_WORDS - own,
        sizes.sum() - sizes[cells.row] + _PRIOR_WORDS - other,
    )
    odds = np.log(own / rests[0].clip(1e-9)) - np.log(other / rests[1].clip(1e-9))
    table = {
        "group": names.gather(cells.row),
        "term": terms.gather(cells.col),
        "count": cells.data.astype(np.int64),
    }
    return pl.DataFrame(table | {"score": odds / np.sqrt(1 / own + 1 / other)}).sort(
        "group", "score", "term", descending=[False, True, False]
    )
