"""`tenor audit`: parse the options, call the verb, print the verdict."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated

from typer import Option

from tenor.cli.options import Files, Folder, Json, Options, shared_options


@shared_options
def audit(
    files: Files,
    out: Folder = Path("tenor-audit"),
    model: Annotated[
        str | None, Option(metavar="NAME|DIR", help="The language model to audit.")
    ] = None,
    reference: Annotated[
        str | None, Option(metavar="NAME|DIR", help="One that never saw the texts.")
    ] = None,
    control: Annotated[
        Path | None, Option(metavar="FILE", help="Texts of the same kind that it cannot have seen.")
    ] = None,
    fpr: Annotated[float, Option(metavar="RATE", help="The share of unseen texts to flag.")] = 0.01,
    threshold: Annotated[
        list[float] | None, Option(metavar="X", help="Show the share with delta_diff this high.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Stop once the verdict is settled.")] = False,
    self_test: Annotated[
        bool, Option("--self-test", help="Plant texts in a small model, and look for them.")
    ] = False,
    bits: Annotated[
        int | None, Option(metavar="4", help="On a GPU, load the models in 4 bits.")
    ] = None,
    *,
    reading: Options,
    hardware: Options,
    cluster: Options,
    as_json: Json = False,
) -> None:
    """Find out whether a language model was trained on these texts."""
    from tenor.api.audit import audit as run
    from tenor.cli.terminal import note, progress, resumable, safe
    from tenor.report import verdicts, wording

    with resumable(), progress("texts") as update:
        summary = run(
            files,
            out,
            model=model,
            reference=reference,
            control=control,
            fpr=fpr,
            threshold=threshold or (),
            quick=quick,
            self_test=self_test,
            bits=bits,
            progress=update,
            **reading,
            **hardware,
            **cluster,
        ).summary
    note("\n".join([f"Columns: {wording.columns(summary['columns'])}.", *summary["notes"]]))
    lines = [verdicts.verdict(summary), *verdicts.findings(summary), verdicts.limits(summary)]
    print(json.dumps(summary) if as_json else safe("\n".join(fill(line, 100) for line in lines)))
    note(f"\nOpen {out / 'report.html'} for the evidence.")
