"""Parts of speech, lemmas, entities and dependency trees from spaCy, as a table, CoNLL-U or SVG."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl
import spacy
from spacy import displacy
from spacy.tokens import Doc

from tenor.errors import InputError

_LABELS = ("token", "lemma", "upos", "xpos", "morph")
_SCHEMA = (
    dict.fromkeys(("row", "sentence", "id", "start", "end"), pl.Int64)
    | dict.fromkeys(_LABELS, pl.String)
    | {"head": pl.Int64, "dep": pl.String, "entity": pl.String}
)
# The parser needs a gigabyte for each 100,000 characters, so a longer text goes in parts.
_PARTS = re.compile(r"(?s).{1,50000}\Z|.{1,50000}(?:[.!?]\s|\n)|.{1,50000}\s|.{1,50000}")


def parsed(table: pl.DataFrame, pipeline: str) -> pl.DataFrame:
    try:
        language = spacy.load(pipeline)
    except OSError as error:
        raise InputError(
            f"There is no spaCy pipeline or folder {pipeline!r}.\nInstall one with: python -m spacy"
            f" download {pipeline if pipeline.isidentifier() else 'NAME'}"
        ) from error

    def parts() -> Iterator[tuple[Doc, tuple[int, list[int]]]]:
        for row, text in table["row", "text"].iter_rows():
            for part in _PARTS.finditer(text):
                # spaCy makes tokens of white space, which a treebank has no place for.
                tokens = [each for each in language.make_doc(part[0]) if not each.is_space]
                gaps = [
                    part[0][each.idx + len(each) :][:1].isspace() if not each.whitespace_ else True
                    for each in tokens
                ]
                yield (
                    Doc(language.vocab, [each.text for each in tokens], gaps),
                    (row, [part.start() + each.idx for each in tokens]),
                )

    rows, counts = [], dict[int, int]()
    for document, (row, starts) in language.pipe(parts(), as_tuples=True, batch_size=64):
        for sentence in document.sents if document.has_annotation("SENT_START") else [document[:]]:
            counts[row] = number = counts.get(row, -1) + 1
            rows += [
                (row, number, *_described(each, sentence.start - 1, starts[each.i]))
                for each in sentence
            ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(
        pl.col(pl.String).replace("", None)
    )


def _described(token: Any, before: int, start: int) -> tuple[Any, ...]:
    is_root = token.head.i == token.i
    return (
        *(token.i - before, start, start + len(token)),
        *(token.text, token.lemma_, token.pos_, token.tag_, str(token.morph)),
        (0 if is_root else token.head.i - before) if token.dep_ else None,
        "root" if is_root and token.dep_ else token.dep_,
        token.ent_type_ and f"{token.ent_iob_}-{token.ent_type_}",
    )


def _sentences(table: pl.DataFrame) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    joined = pl.col("end") == pl.col("start").shift(-1).over("row", "sentence")
    for (row, number), tokens in table.with_columns(joined=joined).group_by(
        "row", "sentence", maintain_order=True
    ):
        yield f"{row}-{number}", tokens.to_dicts()


def conllu(table: pl.DataFrame) -> str:
    lines = []
    for name, tokens in _sentences(table):
        text = "".join(each["token"] + " " * (not each["joined"]) for each in tokens)
        lines += [f"# sent_id = {name}", f"# text = {text.strip()}"]
        for each in tokens:
            notes = [f"NER={each['entity']}"] * bool(each["entity"]) + ["SpaceAfter=No"] * bool(
                each["joined"]
            )
            cells = [
                *(each[key] for key in ("id", *_LABELS, "head", "dep")),
                None,
                "|".join(notes) or None,
            ]
            lines.append("\t".join("_" if cell is None else str(cell) for cell in cells))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def trees(table: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Each sentence's name and drawing, in which spaCy has escaped the words."""
    for name, tokens in _sentences(table):
        words = [{"text": each["token"], "tag": each["upos"] or ""} for each in tokens]
        arcs = [
            {
                "start": min(ends) - 1,
                "end": max(ends) - 1,
                "label": each["dep"],
                "dir": "left" if ends[0] < ends[1] else "right",
            }
            for each in tokens
            if (ends := (each["id"], each["head"]))[1]
        ]
        options = {"distance": 140, "word_spacing": 25, "bg": "transparent", "color": "inherit"}
        yield (
            name,
            displacy.render(
                {"words": words, "arcs": arcs}, manual=True, jupyter=False, options=options
            ),
        )
