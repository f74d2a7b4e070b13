"""`tenor train`: parse the options, call the verb, print how the model did."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def train(
    file: Annotated[Path, Argument(metavar="FILE", help="Texts with labelled spans.")],
    out: Annotated[Path, Option("-o", "--out", metavar="DIR", help="The folder to save in.")],
    task: Annotated[str, Option(metavar="aspects", help="What to learn.")],
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Texts to score on; by default a tenth of FILE.")
    ] = None,
    epochs: Annotated[int, Option(metavar="N", help="Passes over the texts.")] = 4,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Adapt the opinion model to your own labelled aspects."""
    from tenor.api.train import train as run
    from tenor.cli.terminal import note, progress

    with progress("steps") as update:
        summary = run(file, out, task=task, dev=dev, epochs=epochs, progress=update)
    if as_json:
        print(json.dumps(summary))
    else:
        print(
            f"Trained on {summary['trained_on']:,} texts. On {summary['held_out']:,} others, exact "
            f"span and polarity F1 went from {summary['f1_before']:.1f} "
            f"to {summary['f1_after']:.1f}."
        )
    note(f"Use it with: tenor analyze FILE --model {out}")
