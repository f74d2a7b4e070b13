"""How well a statement would do as the quote under its point's name."""

import polars as pl

from tenor.models.embedder import Vectors

# Long enough to give the cause, and short enough to take in at a glance.
_IDEAL_LENGTH = 100
# A quote that is not so many characters longer than the name only repeats it.
_SAYS_MORE = 15
# Each is beside the cosine to the name. They were chosen on 2,016 model-labelled quotes.
_CLARITY_WEIGHT, _ODD_LENGTH_COST, _ECHO_COST, _CUT_COST = 0.3, 0.2, 0.3, 0.055
# A personal detail is shown masked, and bad language hardly at all.
_PRIVATE_COST, _OFFENSIVE_COST = 0.1, 1.0


def merit_as_quote(likeness_to_name: Vectors, name_lengths: pl.Series) -> pl.Expr:
    """Near the name, and not the centre: a quote is read as evidence for what stands above it."""
    quote = pl.col("quote")
    length = in_letters(quote)
    odd_length = (length / _IDEAL_LENGTH).log().abs()
    is_echo = length < name_lengths + _SAYS_MORE
    starts_in_mid_sentence = quote.str.contains(r"^\p{Lowercase}")
    ends_in_mid_sentence = ~quote.str.contains(r"\p{Sentence_Terminal}\W*$")
    merit = (
        pl.lit(pl.Series(likeness_to_name))
        + _CLARITY_WEIGHT * pl.col("clarity")
        - _ODD_LENGTH_COST * odd_length
        - _ECHO_COST * is_echo
        - _CUT_COST * (starts_in_mid_sentence + ends_in_mid_sentence)
        - _PRIVATE_COST * pl.col("private")
        - _OFFENSIVE_COST * pl.col("offensive")
    )
    return merit.cast(pl.Float32).round(3)


def in_letters(text: pl.Expr) -> pl.Expr:
    """Its length, where a Chinese, Japanese or Korean character says as much as three letters."""
    dense = text.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
    return text.str.len_chars() + 2 * dense
