"""`tenor ask`: one question, a file of them, or a chat."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tenor.cli.index import IndexFolder, QueryFile, deliver_graded
from tenor.cli.options import Force, Json, Options, SavedEndpoint, Table, shared_options
from tenor.errors import InputError


@shared_options
def ask(
    folder: IndexFolder,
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
    """Answer a question from an index, with citations or not at all."""
    from tenor.api.index import Index
    from tenor.cli.terminal import deliver, progress, typed_lines
    from tenor.report.tables import destination

    target = destination(out, force, [queries, answers])
    asked = queries or question
    if (queries and question) or (asked is None and (out or answers)):
        raise InputError(
            "Give either a QUESTION or --queries FILE. A chat takes no -o or --answers."
        )
    opened, options = Index(folder, embedder_url=embedder_url, **hardware), chat | ranking
    if asked is None:
        history: list[tuple[str, str | None]] = []
        opened.check()
        for line in typed_lines("Ask a question. An empty line ends the chat."):
            table = opened.ask(line, history=history, **options)
            print(
                table.write_json() if as_json else _shown(table.row(0, named=True)) + "\n",
                flush=True,
            )
            history.append((line, table["answer"][0]))
        return
    with progress("questions") as update:
        if answers:
            deliver_graded(
                *opened.grade_answers(asked, answers, progress=update, **options), target, as_json
            )
            return
        table = opened.ask(asked, progress=update, **options)
    if out or as_json:
        deliver(table, target, as_json, {"answered": table["answer"].count()})
    else:
        print("\n\n".join(_shown(each, bool(queries)) for each in table.to_dicts()))


def _shown(found: dict[str, Any], with_question: bool = False) -> str:
    from tenor.cli.terminal import safe
    from tenor.report.wording import answer, count, place

    lines = [found["question"]] * with_question + [answer(found)]
    for number, each in enumerate(found["citations"], 1):
        words = "" if found["kind"] == "opinions" else f": “{' '.join(each['text'].split())}”"
        lines.append(f"  [{number}] {place(each)}{words}")
    if found["withheld"]:
        lines.append(
            f"  Withheld {count(found['withheld'], 'sentence')} of the model's: unsupported, or"
            " offensive."
        )
    return safe("\n".join(lines))
