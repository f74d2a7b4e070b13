"""`tenor ask`: one question, a file of them, or a chat."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tenor.cli.index import QueryFile, deliver_graded
from tenor.cli.options import Force, Json, Options, SavedEndpoint, Table, shared_options
from tenor.errors import InputError


@shared_options
def ask(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="From tenor analyze, or from tenor index.")
    ],
    question: Annotated[
        str | None, Argument(metavar="[QUESTION]", help="Without one, a chat opens.")
    ] = None,
    queries: QueryFile = None,
    out: Table = None,
    force: Force = False,
    answers: Annotated[
        Path | None, Option(metavar="FILE", help="Score against these answers.")
    ] = None,
    *,
    embedder_url: SavedEndpoint = None,
    chat: Options,
    ranking: Options,
    hardware: Options,
    as_json: Json = False,
) -> None:
    """Answer a question from an analysis or an index, with citations or not at all."""
    from tenor.cli.terminal import deliver, progress, typed_lines
    from tenor.report.tables import destination

    target = destination(out, force, [queries, answers])
    asked = queries or question
    if (queries and question) or (asked is None and (out or answers)):
        raise InputError(
            "Give either a QUESTION or --queries FILE. A chat takes no -o or --answers."
        )
    options = chat | ranking
    opened = _opened(folder, [*options, *["answers"] * bool(answers)], embedder_url, hardware)
    if asked is None:
        history: list[tuple[str, str | None]] = []
        for line in typed_lines("Ask a question. An empty line ends the chat."):
            table = opened.ask(line, history=history, **options)
            found = table.row(0, named=True)
            print(
                table.write_json() if as_json else _shown(found, found["question"] != line) + "\n",
                flush=True,
            )
            history.append((line, table["answer"][0]))
        return
    with progress("questions") as update:
        if answers:
            results, figures = opened.grade_answers(asked, answers, progress=update, **options)
            deliver_graded(results, figures, target, as_json)
            return
        table = opened.ask(asked, progress=update, **options)
    if out or as_json:
        deliver(table, target, as_json, {"answered": table["answer"].count()})
    else:
        print("\n\n".join(_shown(each, bool(queries)) for each in table.to_dicts()))


def _opened(folder: Path, given: list[str], embedder_url: str | None, hardware: Options) -> Any:
    from tenor import storage

    if not (folder / storage.MANIFEST).exists() and not (folder / storage.WORK).exists():
        raise InputError(
            f"{folder} is not a saved analysis or index.\n"
            "Make one with tenor analyze FILE -o FOLDER, or with tenor index PATH -o FOLDER."
        )
    if storage.read_manifest(folder)["kind"] != "analysis":
        from tenor.api.index import Index

        (index := Index(folder, embedder_url=embedder_url, **hardware)).check()
        return index
    from tenor.api.analysis import Analysis

    if others := [name for name in given if name not in ("where", "since", "until")]:
        raise InputError(
            f"--{others[0].replace('_', '-')} is for an index, and {folder} is an analysis, whose"
            " answers are counted.\nLeave it out."
        )
    return Analysis.open(folder)


def _shown(found: dict[str, Any], with_question: bool = False) -> str:
    from textwrap import shorten

    from tenor.cli.terminal import safe
    from tenor.report.wording import answer, count, place

    lines = [found["question"]] if with_question else []
    lines += [f"Read as: {found['reading']}.", ""] if found["reading"] else []
    lines.append(answer(found))
    if found["kind"] == "opinions":
        numbered = (f"[{n}] {place(each)}" for n, each in enumerate(found["citations"], 1))
        lines += ["", "; ".join(numbered)] if found["citations"] else []
    elif found["kind"] in ("passage", "list", "parts"):
        lines += ["", *dict.fromkeys(f"  From {place(each)}" for each in found["citations"])]
    else:
        lines += [
            f"  [{number}] {place(each)}: “{' '.join(each['text'].split())}”"
            for number, each in enumerate(found["citations"], 1)
        ]
    lines += ["No answer, but these come closest:"] if found["closest"] else []
    lines += [f"  {place(each)}: “{shorten(each['text'], 240)}”" for each in found["closest"]]
    if found["withheld"]:
        lines.append(
            f"  Withheld {count(found['withheld'], 'sentence')} of the model's: unsupported, or"
            " offensive."
        )
    return safe("\n".join(lines))
