"""`tenor train`: parse the options, call the verb, print how the model did."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

from typer import Option

from tenor.cli.options import Files, Folder, Json, Options, Pair, shared_options


def _option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


@shared_options
def train(
    files: Files,
    out: Folder,
    method: Annotated[
        str | None,
        _option(
            "NAME", "auto (default), lexicon, tfidf, bayes, knn, vectors, encoder or finetune."
        ),
    ] = None,
    task: Annotated[
        str, _option("classify|aspects", "Labels for texts, or for spans in them.")
    ] = "classify",
    dev: Annotated[
        Path | None, _option("FILE", "Texts to validate on; by default part of FILE.")
    ] = None,
    group: Annotated[
        str | None, _option("COL", "Keep each of its values on one side of a split.")
    ] = None,
    pair: Pair = None,
    separator: Annotated[
        str | None, _option("MARK", "What parts several labels, or 'none'.")
    ] = None,
    budget: Annotated[float | None, _option("SECONDS", "auto: the time to spend; 120.")] = None,
    model: Annotated[
        str | None,
        Option("--model", "--encoder", metavar="NAME|DIR", help="The hub encoder to use."),
    ] = None,
    lexicon: Annotated[Path | None, _option("FILE", "lexicon: your own words and scores.")] = None,
    neighbours: Annotated[int | None, _option("N", "knn: how many vote; 10.")] = None,
    vectors: Annotated[
        str | None, _option("FILE|random", "vectors: GloVe, word2vec or fastText.")
    ] = None,
    hidden: Annotated[int | None, _option("N", "vectors: the size of a hidden layer.")] = None,
    freeze: Annotated[
        bool | None, Option("--freeze/--no-freeze", help="vectors: keep them as given.")
    ] = None,
    compare_freezing: Annotated[
        bool | None, Option("--compare-freezing", help="vectors: try both ways.")
    ] = None,
    decay: Annotated[
        float | None, _option("SHARE", "vectors: of the rate, kept each epoch.")
    ] = None,
    patience: Annotated[
        int | None, _option("N", "vectors: epochs without gain before a stop.")
    ] = None,
    epochs: Annotated[int | None, _option("N", "Passes over the texts.")] = None,
    learning_rate: Annotated[float | None, _option("RATE", "vectors, finetune.")] = None,
    weight_decay: Annotated[float | None, _option("RATE", "vectors, finetune.")] = None,
    dropout: Annotated[float | None, _option("SHARE", "vectors, finetune.")] = None,
    batch_size: Annotated[int | None, _option("N", "vectors, finetune.")] = None,
    adapt: Annotated[
        Path | None, _option("FILE", "finetune: unlabelled text to adapt to first.")
    ] = None,
    seed: Annotated[int, _option("N", "For splits and training.")] = 0,
    *,
    reading: Options,
    hardware: Options,
    as_json: Json = False,
) -> None:
    """Train a classifier on labelled texts, or adapt the opinion model to labelled spans."""
    options = {
        k: v for k, v in locals().items() if k not in ("files", "reading", "hardware", "as_json")
    }
    from tenor.api.train import train as run
    from tenor.cli.predict import figures_text
    from tenor.cli.terminal import note, progress, safe

    with progress("steps") as update:
        result = run(
            files[0] if len(files) == 1 else files,
            **options,
            **reading,
            **hardware,
            progress=update,
            say=note,
        )
    if task == "aspects":
        print(json.dumps(result) if as_json else _adapted(result))
        note(_advice(result, out))
        return
    summary = result.summary
    for warning in summary["warnings"]:
        note(warning)
    chosen = " + ".join(each["name"] for each in summary["tried"] if each["chosen"])
    lines = [f"Chose {chosen}."] * (len(summary["tried"]) > 1) + [
        figures_text(summary["validation"])
    ]
    lines += [fill(each["text"], 100) for each in summary["diagnosis"]]
    print(json.dumps(summary) if as_json else safe("\n".join(lines)))
    note(f"\nOpen {out / 'report.html'} for more. Use it with: tenor predict {out} FILE -o OUT")


def _advice(summary: dict[str, Any], out: object) -> str:
    if summary["f1_after"] > summary["f1_before"]:
        return f"Use it with: tenor analyze FILE --model {out}"
    return (
        "It did no better than the model that comes with tenor, so keep to that one. Label a few "
        "hundred texts in full: corrections alone mostly repeat what that model said."
    )


def _adapted(summary: dict[str, Any]) -> str:
    return (
        f"Trained on {summary['trained_on']:,} texts. On {summary['held_out']:,} others, exact "
        f"span and polarity F1 went from {summary['f1_before']:.1f} to {summary['f1_after']:.1f}."
    )
