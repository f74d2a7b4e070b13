"""`tenor predict` and `tenor evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tenor.cli.options import Files, Force, Json, Options, Pair, Table, shared_options
from tenor.errors import InputError

if TYPE_CHECKING:
    from tenor.classifiers.summary import Figures

_LABELS_SHOWN = 12


@shared_options
def predict(
    paths: Annotated[
        list[Path], Argument(metavar="MODEL FILE...", help="With --classes, only FILE...")
    ],
    out: Table = None,
    force: Force = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column for each label.")
    ] = False,
    top: Annotated[
        int | None, Option(metavar="K", help="Each text's K likeliest labels, in a row each.")
    ] = None,
    pair: Pair = None,
    classes: Annotated[
        str | None, Option(metavar="A,B,C", help="Classify without training.")
    ] = None,
    hypothesis: Annotated[
        str | None, Option(metavar="TEXT", help="With --classes: 'This example is {}.'")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME|DIR", help="With --classes: an entailment model.")
    ] = None,
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="With --llm: labelled texts to show it.")
    ] = None,
    *,
    chat: Options,
    reading: Options,
    hardware: Options,
    cluster: Options,
    as_json: Json = False,
) -> None:
    """Label texts with a trained classifier, or with only the names of the classes."""
    from tenor.classifiers.prediction import predict as run
    from tenor.cli.terminal import deliver, note, note_reading, progress
    from tenor.report.tables import destination

    target = destination(out, force, [*paths, examples])
    if classes is None and examples is None and not chat:
        model, paths = str(paths[0]), paths[1:]
    if not paths:
        raise InputError("Name a model and a file, as in: tenor predict MODEL FILE -o OUT")
    options: Options = (
        chat
        | reading
        | hardware
        | cluster
        | {
            "classes": classes,
            "hypothesis": hypothesis,
            "examples": examples,
        }
    )
    options["work"] = out and out.with_name(f".{out.name}.tenor")
    with progress("records") as update:
        table = run(
            model,
            paths,
            probabilities=probabilities,
            top=top,
            pair=pair,
            progress=update,
            on_read=note_reading,
            **options,
        )
    blank = table["label"].null_count()
    failures = table["failure"].drop_nulls() if chat else table["label"].clear()
    for reason, count in failures.value_counts(sort=True).iter_rows():
        note(f"No label for {count:,} of the records: {reason}.")
    if others := blank - len(failures):
        note(f"No label for {others:,} of the records: they have no text, or no class fits.")
    if "unfamiliar" in table and (strange := table.filter("unfamiliar")["row"].n_unique()):
        note(f"Unlike the training texts, so marked as unfamiliar: {strange:,} of the records.")
    counts = (table.filter(rank=1) if top else table)["label"].drop_nulls().value_counts(sort=True)
    summary = {
        "records": table["row"].n_unique(),
        "no_label": blank,
        "labels": dict(counts.iter_rows()),
    }
    deliver(
        table if out else table.select("row", *table.columns[1 : table.columns.index("text") + 1]),
        target,
        as_json,
        summary,
    )


@shared_options
def evaluate(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder from tenor train.")],
    files: Files,
    pair: Pair = None,
    *,
    reading: Options,
    hardware: Options,
    cluster: Options,
    as_json: Json = False,
) -> None:
    """Score a classifier on labelled texts."""
    from tenor.classifiers.evaluation import evaluate as run
    from tenor.cli.terminal import note, note_reading, progress, safe
    from tenor.corpus.names import counted, listed

    with progress("records") as update:
        figures = run(
            model,
            files,
            pair=pair,
            progress=update,
            on_read=note_reading,
            **reading,
            **hardware,
            **cluster,
        )
    if figures["left_out"]:
        note(f"Left out {counted(figures['left_out'], 'record')} with no text or no label.")
    if figures["unknown_labels"]:
        note(f"The model never learned {listed(figures['unknown_labels'])}, so it misses those.")
    print(json.dumps(figures) if as_json else safe(figures_text(figures)))


def figures_text(figures: "Figures") -> str:
    from tenor.report import wording

    classes = [each for each in figures["classes"] if each["support"]]
    title = "label" if len(classes) <= _LABELS_SHOWN else "weakest labels"
    if len(classes) > _LABELS_SHOWN:
        classes = sorted(classes, key=lambda each: each["f1"] or 0)[:_LABELS_SHOWN]
    lines = [f"{wording.accuracy(figures)} Macro F1 {figures['macro_f1'] or 0:.1%}."]
    lines.append(f"  {'texts':>7} {'precision':>9} {'recall':>7} {'F1':>7}  {title}")
    for each in classes:
        precision = "" if each["precision"] is None else f"{each['precision']:.1%}"
        lines.append(
            f"  {each['support']:7,} {precision:>9} {each['recall']:7.1%} {each['f1']:7.1%} "
            f" {each['label']}"
        )
    return "\n".join(lines)
