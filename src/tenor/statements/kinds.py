"""Settle each statement's kind from both models, and join on the sentences that only add to it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tenor.corpus import Field
from tenor.statements.heads import COMPLAINT, KINDS, PRAISE, REQUEST, STATEMENT
from tenor.statements.vectors import with_context

KIND = pl.Enum(KINDS)
# What the opinion model's score and its flag for requests add to the meaning model's log-odds.
SCORE_WEIGHT, REQUEST_WEIGHT = 2.0, 1.0
_STANCE_WEIGHT, _BACKGROUND_WEIGHT = 10.0, 1.6
_OWN_VERDICT = 0.3
SALIENT = 0.5


def settled(
    cut: pl.DataFrame, sentences: pl.DataFrame, opinions: pl.DataFrame, fields: Sequence[Field]
) -> pl.DataFrame:
    """`row, start, end, core_start, core_end, kind, is_verdict, offensive, clarity, vector`.

    A statement that is background, or a step in a story, has no vector. `clarity` is how surely
    it makes a point of its kind.
    """
    own = sentences.select("sentiment", "score", "request", "offensive", "harm", "aside")[
        cut["sentence"]
    ]
    stance = pl.Series([each.stance for each in fields], dtype=pl.String).gather(cut["field"])
    # The opinion model has already weighed a column's side against the words of the answer.
    answers = own["sentiment"].eq_missing(stance).to_numpy()
    score = np.where(answers, own["score"], _scores(cut, own["score"], opinions))
    # The meaning model learned kinds from cores alone, so for background it gives way.
    trust = (2 * cut["salience"].to_numpy()).clip(max=1)
    logits = cut.select(KINDS).to_numpy() * trust[:, None]
    logits[:, STATEMENT] += _BACKGROUND_WEIGHT * (1 - trust)
    logits[:, COMPLAINT] -= SCORE_WEIGHT * score
    logits[:, PRAISE] += SCORE_WEIGHT * score
    logits[:, REQUEST] += REQUEST_WEIGHT * own["request"].to_numpy()
    logits[np.ix_(answers & (score < 0), [COMPLAINT, REQUEST])] += _STANCE_WEIGHT
    logits[answers & (score > 0), PRAISE] += _STANCE_WEIGHT
    # The meaning model cannot tell whose an opinion is, so beside an aside it needs a second.
    is_aside = own["aside"].to_numpy() & ~answers
    logits[is_aside & (score > -_OWN_VERDICT), COMPLAINT] = -np.inf
    logits[is_aside & (score < _OWN_VERDICT), PRAISE] = -np.inf

    kind = logits.argmax(1)
    side = np.select([kind == COMPLAINT, kind == PRAISE], [-score, score], 0.5)
    salience = pl.col("salience")
    # Whoever writes at all has something to say, and so has whoever fills in a column.
    is_best = salience == salience.max().over("row", "field")
    statements = cut.with_columns(
        own["offensive"],
        kind=pl.Series(KINDS, dtype=KIND).gather(kind),
        clarity=((salience + side) / 2).cast(pl.Float32),
        is_salient=(salience >= SALIENT) | is_best | own["harm"],
        is_verdict=pl.col("verdict") > 0.5,
    )
    whole = _with_followers(statements).select(
        *("row", "start", "end", "core_start", "core_end", "kind"),
        *("is_verdict", "offensive", "clarity"),
        vector=pl.when("is_salient").then("vector"),
    )
    return with_context(whole)


def statement_of(statements: pl.DataFrame, opinions: pl.DataFrame) -> pl.Series:
    """For each opinion, the position of the last statement to start by its words."""
    at = pl.coalesce("phrase_start", "start")
    starts = statements["row"] * 2**32 + statements["start"]
    places = opinions.select(pl.col("row") * 2**32 + at).to_series()
    return starts.search_sorted(places, "right").cast(pl.Int64) - 1


def _scores(cut: pl.DataFrame, of_sentence: pl.Series, opinions: pl.DataFrame) -> pl.Series:
    """Its sentence's score, or where a sentence has several statements that of its own opinions."""
    sign = opinions["polarity"].replace_strict(
        {"negative": -1, "neutral": 0, "positive": 1}, return_dtype=pl.Int8
    )
    place = statement_of(cut, opinions).clip(0).to_numpy()
    total = np.bincount(place, (sign * opinions["confidence"]).to_numpy(), len(cut))
    own = pl.Series(total[: len(cut)].clip(-1, 1)) + 0.25 * of_sentence
    return own.zip_with(cut["sentence"].is_duplicated(), of_sentence)


def _with_followers(statements: pl.DataFrame) -> pl.DataFrame:
    place = pl.struct("row", "field")
    follows = (place == place.shift()) & (pl.col("follows") > pl.col("salience").clip(0.3))
    follows = (follows & (pl.col("sentence") != pl.col("sentence").shift())).fill_null(False)
    whole = statements.with_columns(follows=follows).with_columns(
        head=(~pl.col("follows")).cum_sum()
    )
    return whole.with_columns(pl.col("end", "offensive").max().over("head")).filter(
        ~pl.col("follows")
    )
