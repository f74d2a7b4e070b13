"""`tenor analyze`: parse the options, call the verb, print the findings."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tenor.errors import TenorError


def _column(role: str) -> Any:
    return Option(metavar="COL", help=f"The {role} column, or 'none'.")


def analyze(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Files, folders or globs; - is standard input."),
    ],
    out: Annotated[
        Path, Option("-o", "--out", metavar="DIR", help="The folder to save in.")
    ] = Path("tenor-analysis"),
    by: Annotated[str | None, Option(metavar="COL", help="Compare this column's groups.")] = None,
    items: Annotated[
        Path | None, Option(metavar="FILE", help="A table of products' names and groups.")
    ] = None,
    themes: Annotated[Path | None, Option(metavar="FILE", help="Use these themes.")] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="A model from tenor train.")] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Analyse N random records.")] = None,
    xlsx: Annotated[bool, Option("--xlsx", help="Write the tables as a workbook too.")] = False,
    text: Annotated[list[str] | None, Option(metavar="COL", help="A text column; repeats.")] = None,
    rating: Annotated[str | None, _column("rating")] = None,
    date: Annotated[str | None, _column("date")] = None,
    item: Annotated[str | None, _column("product")] = None,
    user: Annotated[str | None, _column("reviewer")] = None,
    id: Annotated[str | None, _column("id")] = None,
    label: Annotated[str | None, _column("label")] = None,
    date_format: Annotated[str | None, Option(metavar="FORMAT", help="Such as %d/%m/%Y.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COL=VALUE", help="Only these records; repeats.")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="From this day on.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Up to this day.")] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Cores to use; all by default.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Find what people praise and complain about, what it costs in stars, and what changed."""
    from tenor.api.analyze import analyze as run
    from tenor.cli.findings import findings
    from tenor.cli.terminal import note, progress, safe
    from tenor.corpus import read
    from tenor.report import wording

    roles: dict[str, Any] = {"rating": rating, "date": date, "item": item, "user": user, "id": id}
    selection: dict[str, Any] = {"where": where, "since": since, "until": until}
    corpus = read(files, text=text, label=label, date_format=date_format, **roles, **selection)
    note(f"Read {wording.count(len(corpus), 'record')} from {corpus.name}.")
    note("\n".join([f"Columns: {wording.columns(corpus.columns)}.", *corpus.notes]))
    try:
        with progress("records") as update:
            analysis = run(
                corpus,
                out,
                by=by,
                items=items,
                themes=themes,
                model=model,
                sample=sample,
                xlsx=xlsx,
                workers=workers,
                progress=update,
            )
    except KeyboardInterrupt:
        raise TenorError("Stopped. Run the same command again to go on from here.") from None
    print(json.dumps(analysis.summary) if as_json else safe(findings(analysis.summary)))
    note(f"\nOpen {out / 'report.html'} for the evidence. The tables are beside it.")
