"""`tenor text` and its tools."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from tenor.cli.options import Files, Force, Json, Options, Table, shared_options
from tenor.errors import InputError

app = Typer(
    name="text", help="Look inside a corpus, and score generated text.", no_args_is_help=True
)


def _flag(name: str, help: str) -> Any:
    return Option(f"--{name}", help=help)


def _read(files: list[Path], reading: Options) -> Any:
    from tenor.cli.terminal import note
    from tenor.corpus import read

    corpus = read(files, **reading)
    for line in corpus.notes:
        note(line)
    return corpus


StopWords = Annotated[bool, _flag("drop-stop-words", "Leave out words like 'the'; negations stay.")]


@app.command()
@shared_options
def tokens(
    files: Files,
    out: Table = None,
    force: Force = False,
    unit: Annotated[
        str | None, Option(metavar="NAME", help="words, sentences, characters or subwords.")
    ] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME|FILE", help="A hub model, or a tokenizer.json.")
    ] = None,
    train_bpe: Annotated[
        int | None, Option(metavar="SIZE", help="Learn a byte-pair vocabulary, and use it.")
    ] = None,
    save_tokenizer: Annotated[
        Path | None, Option(metavar="FILE", help="Keep it in this .json file.")
    ] = None,
    lower: Annotated[bool, _flag("lower", "In lower case.")] = False,
    contractions: Annotated[bool, _flag("contractions", "Spell out don't as do, not.")] = False,
    drop_stop_words: StopWords = False,
    stems: Annotated[bool, _flag("stems", "Add a column of stems.")] = False,
    lemmas: Annotated[bool, _flag("lemmas", "Add a column of lemmas.")] = False,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Split texts into tokens, with offsets."""
    from tenor import storage, text
    from tenor.cli.terminal import deliver
    from tenor.report.tables import destination

    target = destination(out, force, files)
    tokenizer_file = destination(save_tokenizer, force, files, (".json",))
    if (tokenizer and train_bpe is not None) or (save_tokenizer and train_bpe is None):
        raise InputError(
            "--train-bpe stands in place of --tokenizer, and --save-tokenizer needs it."
        )
    corpus = _read(files, reading)
    chosen: Any = tokenizer if train_bpe is None else text.train_bpe(corpus, train_bpe)
    if tokenizer_file:
        tokenizer_file.write(storage.text_writer(chosen.to_str()))
    forms: Options = {
        "lower": lower,
        "contractions": contractions,
        "stems": stems,
        "lemmas": lemmas,
    }
    deliver(
        text.tokens(corpus, unit, tokenizer=chosen, drop_stop_words=drop_stop_words, **forms),
        target,
        as_json,
    )


@app.command()
@shared_options
def terms(
    files: Files,
    out: Table = None,
    force: Force = False,
    by: Annotated[
        str | None, Option(metavar="COL", help="The terms that set each group apart.")
    ] = None,
    per_row: Annotated[bool, _flag("per-row", "Counts and TF-IDF in each record.")] = False,
    ngrams: Annotated[int, Option(metavar="N", help="Terms of up to N words.")] = 1,
    drop_stop_words: StopWords = False,
    min_count: Annotated[int, Option(metavar="N", help="Leave out rarer terms.")] = 1,
    top: Annotated[
        int | None, Option(metavar="N", help="Only the first N, of each group or row.")
    ] = None,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Count words and n-grams."""
    from tenor import text
    from tenor.cli.terminal import deliver
    from tenor.report.tables import destination

    target = destination(out, force, files)
    options: Options = {
        "ngrams": ngrams,
        "drop_stop_words": drop_stop_words,
        "min_count": min_count,
        "top": top,
    }
    deliver(text.terms(_read(files, reading), by=by, per_row=per_row, **options), target, as_json)


@app.command()
@shared_options
def find(
    pattern: Annotated[str, Argument(metavar="PATTERN", help="A regular expression.")],
    files: Files,
    out: Table = None,
    force: Force = False,
    width: Annotated[int, Option(metavar="N", help="Characters of context on each side.")] = 40,
    ignore_case: Annotated[bool, Option("-i", "--ignore-case", help="Match in any case.")] = False,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Find a regular expression, as keyword in context."""
    from tenor import text
    from tenor.cli.terminal import deliver
    from tenor.report.tables import destination

    target = destination(out, force, files)
    deliver(
        text.find(_read(files, reading), pattern, width=width, ignore_case=ignore_case),
        target,
        as_json,
    )


@app.command()
@shared_options
def parse(
    files: Files,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="OUT", help="A table, a .conllu or an .html file."),
    ] = None,
    force: Force = False,
    pipeline: Annotated[
        str, Option("--pipeline", "--model", metavar="NAME|DIR", help="A spaCy pipeline.")
    ] = "en_core_web_sm",
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Parts of speech, lemmas, morphology, entities and dependency trees."""
    from tenor import storage, text
    from tenor.cli.terminal import deliver
    from tenor.report.tables import FORMATS, destination

    pages = {".conllu": text.conllu, ".html": text.trees}
    target = destination(out, force, files, (*FORMATS, *pages))
    table = text.parse(_read(files, reading), pipeline)
    if target and (page := pages.get(target.path.suffix.lower())):
        target.write(storage.text_writer(page(table)))
    else:
        deliver(table, target, as_json)


@app.command()
def score(
    outputs: Annotated[Path, Argument(metavar="FILE", help="Generated text, one output a line.")],
    reference: Annotated[
        list[Path] | None, Option(metavar="FILE", help="What each line should be; repeats.")
    ] = None,
    lm: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Give perplexity under this model.")
    ] = None,
    device: Annotated[str | None, Option(metavar="cpu|cuda", help="For --lm.")] = None,
    as_json: Json = False,
) -> None:
    """BLEU, chrF, ROUGE and perplexity, with intervals."""
    from tenor import text

    found = text.score(outputs, *reference or (), lm=lm, device=device)
    names = [name.removesuffix("_low") for name in found if name.endswith("_low")]
    lines = [
        f"{n:10} {found[n]:.4g} ({found[f'{n}_low']:.4g} to {found[f'{n}_high']:.4g})"
        for n in names
    ]
    lines += [f"{name} signature: {each}" for name, each in found["signature"].items()]
    print(json.dumps(found) if as_json else "\n".join(lines))


@app.command()
@shared_options
def markov(
    files: Files,
    out: Table = None,
    force: Force = False,
    order: Annotated[int, Option(metavar="N", help="Words of context.")] = 2,
    generate: Annotated[int, Option(metavar="N", help="Write this many texts.")] = 0,
    start: Annotated[str, Option(metavar="WORDS", help="Begin them so.")] = "",
    seed: Annotated[int, Option(metavar="N", min=0, help="For --generate.")] = 0,
    held_out: Annotated[
        Path | None, Option(metavar="FILE", help="Give the perplexity of these texts.")
    ] = None,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """An n-gram model: its transition table, generated text, or perplexity."""
    from tenor import read, text
    from tenor.cli.terminal import deliver, safe
    from tenor.report.tables import destination

    target = destination(out, force, [*files, held_out])
    corpus = _read(files, reading)
    model, found = text.markov(corpus, order), dict[str, Any]()
    if generate:
        found["generated"] = model.generate(generate, seed=seed, start=start)
    if held_out:
        found["perplexity"] = model.perplexity(
            read(held_out, usual_text=[corpus.columns["text"]]).table["text"]
        )
    if out or not found:
        deliver(model.transitions(), target, as_json and not found)
    lines = found.get("generated", []) + [f"Perplexity: {found.get('perplexity', 0):.2f}"] * bool(
        held_out
    )
    if found:
        print(json.dumps(found) if as_json else safe("\n".join(lines)))
