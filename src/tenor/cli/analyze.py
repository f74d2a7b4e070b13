"""`tenor analyze`: parse the options, call the verb, print the findings."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from tenor.cli.options import Files, Folder, Json, Options, shared_options


@shared_options
def analyze(
    files: Files,
    out: Folder = Path("tenor-analysis"),
    by: Annotated[str | None, Option(metavar="COL", help="Compare this column's groups.")] = None,
    items: Annotated[
        Path | None, Option(metavar="FILE", help="A table of products' names and groups.")
    ] = None,
    themes: Annotated[Path | None, Option(metavar="FILE", help="Code to these themes.")] = None,
    coded: Annotated[
        str | None, Option(metavar="COL", help="Learn your themes from this column's codes.")
    ] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="An adapted opinion model.")] = None,
    languages: Annotated[
        str, Option(metavar="auto|all|english", help="auto skips a handful of foreign records.")
    ] = "auto",
    classifier: Annotated[
        Path | None, Option(metavar="DIR", help="Add this classifier's label.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Analyse N random records.")] = None,
    xlsx: Annotated[bool, Option("--xlsx", help="Write the tables as a workbook too.")] = False,
    *,
    reading: Options,
    chat: Options,
    hardware: Options,
    cluster: Options,
    as_json: Json = False,
) -> None:
    """Find what people praise and complain about, what it costs in stars, and what changed."""
    from tenor.api.analyze import analyze as run
    from tenor.api.analyze import read_coded
    from tenor.cli.findings import findings
    from tenor.cli.terminal import note, note_reading, progress, resumable, safe

    note_reading(corpus := read_coded(files, coded, **reading))
    with resumable(), progress("records") as update:
        analysis = run(
            corpus,
            out,
            by=by,
            items=items,
            themes=themes,
            coded=coded,
            model=model,
            languages=languages,
            classifier=classifier,
            sample=sample,
            xlsx=xlsx,
            progress=update,
            **chat,
            **hardware,
            **cluster,
        )
    for line in analysis.summary["notes"][len(corpus.notes) :]:
        note(line)
    print(
        json.dumps(analysis.summary)
        if as_json
        else safe(findings(analysis.summary, by_group=bool(by)))
    )
    note(f"\nOpen {out / 'report.html'} for the evidence. The tables are beside it.")
