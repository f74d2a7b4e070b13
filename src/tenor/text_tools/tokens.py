"""Split texts into sentences, words, characters or subwords, with offsets."""

from collections.abc import Callable
from itertools import chain

import numpy as np
import polars as pl
import Stemmer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from tenor.languages.english.grammar import CONTRACTED_ENDINGS, CONTRACTION, IRREGULAR_CONTRACTIONS
from tenor.languages.english.words import STOP_WORDS
from tenor.segmentation.cleaning import clean
from tenor.segmentation.sentences import sentence_spans
from tenor.segmentation.words import WORD

_SPANS = pl.Schema({"row": pl.Int64, "start": pl.Int64, "end": pl.Int64, "token": pl.String})
_LINE_BREAK_TAGS = ["<br />", "<br/>", "<br>"]


def words(table: pl.DataFrame) -> pl.DataFrame:
    blanks = [" " * len(tag) for tag in _LINE_BREAK_TAGS]
    # Each piece brings the white space before it, so that lengths add up to offsets.
    return _tiled(
        table,
        pl.col("text")
        .str.replace_many(_LINE_BREAK_TAGS, blanks)
        .str.extract_all(rf"\s*(?:{WORD})"),
        strip=True,
    )


def characters(table: pl.DataFrame) -> pl.DataFrame:
    return _tiled(table, pl.col("text").str.extract_all("(?s)."), strip=False)


def _tiled(table: pl.DataFrame, pieces: pl.Expr, strip: bool) -> pl.DataFrame:
    token = pl.col("piece").str.strip_chars_start() if strip else pl.col("piece")
    found = (
        table.lazy()
        .select("row", piece=pieces)
        .explode("piece", empty_as_null=False)
        .select("row", token=token, length=pl.col("piece").str.len_chars().cast(pl.Int64))
        .collect(engine="streaming")
    )
    total, is_first = pl.col("length").cum_sum(), pl.col("row").ne_missing(pl.col("row").shift())
    found = found.with_columns(
        end=total - pl.when(is_first).then(total - pl.col("length")).forward_fill()
    )
    return found.select(
        "row", start=pl.col("end") - pl.col("token").str.len_chars(), end="end", token="token"
    )


def sentences(table: pl.DataFrame) -> pl.DataFrame:
    rows = []
    for row, text in table["row", "text"].iter_rows():
        cleaned = clean(text)
        spans = (cleaned.original_span(*span) for span in sentence_spans(cleaned.text))
        rows += [(row, start, end, text[start:end]) for start, end in spans]
    return pl.DataFrame(rows, _SPANS, orient="row")


def subwords(table: pl.DataFrame, tokenizer: Tokenizer) -> pl.DataFrame:
    parts = []
    for part in table.iter_slices(2_000):
        found = tokenizer.encode_batch(part["text"].to_list(), add_special_tokens=False)
        spans = np.fromiter(
            chain.from_iterable(chain.from_iterable(each.offsets for each in found)), np.int64
        )
        columns = {
            "row": np.repeat(part["row"].to_numpy(), list(map(len, found))),
            "start": spans[::2],
            "end": spans[1::2],
            "token": pl.Series([token for each in found for token in each.tokens], dtype=pl.String),
            "token_id": np.fromiter(chain.from_iterable(each.ids for each in found), np.int64),
        }
        parts.append(pl.DataFrame(columns))
    return pl.concat(parts)


def learn_bpe(texts: pl.Series, size: int) -> Tokenizer:
    """Over the characters that occur, with ▁ for a space."""
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
    )
    tokenizer.decoder = decoders.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=["[UNK]"], limit_alphabet=size - 1, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def expanded(tokens: pl.DataFrame) -> pl.DataFrame:
    """Both words of a contraction keep its offsets."""

    def parts(word: str) -> list[str]:
        plain = word.replace("’", "'")
        if plain.lower() in IRREGULAR_CONTRACTIONS:
            spelled = IRREGULAR_CONTRACTIONS[plain.lower()]
            return (spelled.capitalize() if word[0].isupper() else spelled).split()
        if found := CONTRACTION.fullmatch(plain):
            return [found[1] or found[3], CONTRACTED_ENDINGS[(found[2] or found[4]).lower()]]
        return [word]

    return tokens.with_columns(token=_mapped(tokens["token"], parts, pl.List(pl.String))).explode(
        "token", empty_as_null=False
    )


def without_stop_words(tokens: pl.DataFrame) -> pl.DataFrame:
    return tokens.filter(~_plain(tokens["token"]).is_in(list(STOP_WORDS)))


def stems(tokens: pl.Series) -> pl.Series:
    return _mapped(_plain(tokens), Stemmer.Stemmer("english").stemWord, pl.String())


def lemmas(tokens: pl.Series) -> pl.Series:
    """By dictionary, without the sentence around them."""
    from simplemma import lemmatize

    return _mapped(tokens, lambda word: lemmatize(word, "en"), pl.String())


def _plain(tokens: pl.Series) -> pl.Series:
    return tokens.str.to_lowercase().str.replace_all("’", "'", literal=True)


def _mapped(tokens: pl.Series, change: Callable[[str], object], dtype: pl.DataType) -> pl.Series:
    distinct = tokens.unique()
    table = pl.DataFrame(
        {"token": distinct, "new": pl.Series(list(map(change, distinct)), dtype=dtype)}
    )
    return tokens.to_frame("token").join(table, on="token", maintain_order="left")["new"]


UNITS = {"words": words, "sentences": sentences, "characters": characters}
