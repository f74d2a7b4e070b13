"""`tenor index` and `tenor search`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tenor.cli.options import Folder, Force, Json, Options, SavedEndpoint, Table, shared_options
from tenor.errors import InputError

if TYPE_CHECKING:
    from tenor.report.tables import Destination

IndexFolder = Annotated[Path, Argument(metavar="INDEX", help="A folder from tenor index.")]
QueryFile = Annotated[
    Path | None, Option(metavar="FILE", help="A file of them, one a line or a row.")
]


@shared_options
def index(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Documents, tables or folders.")],
    out: Folder,
    chunking: Annotated[
        str | None,
        Option(metavar="NAME", help="paragraph (default), sentence, window or semantic."),
    ] = None,
    embedder: Annotated[
        str | None, Option("--embedder", "--model", metavar="NAME|DIR", help="The embedding model.")
    ] = None,
    embedder_url: Annotated[
        str | None, Option(metavar="URL", help="Its OpenAI-compatible endpoint.")
    ] = None,
    *,
    reading: Options,
    hardware: Options,
    cluster: Options,
    as_json: Json = False,
) -> None:
    """Index documents and tables, or bring an index up to date."""
    from tenor.api.index import Index
    from tenor.cli.terminal import note, progress, resumable
    from tenor.corpus.names import counted, listed

    with resumable(), progress("chunks") as update:
        options = reading | cluster | {"embedder": embedder, "embedder_url": embedder_url}
        done = Index(out, **hardware).add(paths, chunking=chunking, progress=update, **options)
    for line in (*done["notes"], *done["problems"]):
        note(line)
    if others := done["passed_over"]:
        note(f"Passed over {counted(len(others), 'file')} of other kinds: {listed(others, 3)}.")
    said = (
        f"{out} holds {counted(done['chunks'], 'chunk')} from {counted(done['sources'], 'source')}:"
        f" {done['read']:,} read, {done['unchanged']:,} unchanged, {done['removed']:,} removed."
        f" Embedded {counted(done['embedded'], 'chunk')}."
    )
    print(json.dumps(done) if as_json else said)


@shared_options
def search(
    folder: IndexFolder,
    query: Annotated[str | None, Argument(metavar="[QUERY]")] = None,
    queries: QueryFile = None,
    k: Annotated[int, Option("-k", metavar="N", help="Results for each query.")] = 10,
    out: Table = None,
    force: Force = False,
    rerank: Annotated[bool, Option("--rerank", help="Reorder with a cross-encoder.")] = False,
    qrels: Annotated[
        Path | None, Option(metavar="FILE", help="Score against these relevance labels.")
    ] = None,
    helpful: Annotated[
        list[str] | None, Option(metavar="DOC", help="Record a vote for a result.")
    ] = None,
    unhelpful: Annotated[
        list[str] | None, Option(metavar="DOC", help="Record one against.")
    ] = None,
    *,
    embedder_url: SavedEndpoint = None,
    ranking: Options,
    hardware: Options,
    as_json: Json = False,
) -> None:
    """Find the passages that best match a query."""
    from tenor.api.index import Index
    from tenor.cli.terminal import deliver, one_line, progress
    from tenor.report.tables import destination
    from tenor.report.wording import place

    target = destination(out, force, [queries, qrels])
    if (query is None) == (queries is None) or (queries and (helpful or unhelpful)):
        raise InputError("Give either a QUERY or --queries FILE. A vote needs a QUERY.")
    opened, asked = Index(folder, embedder_url=embedder_url, **hardware), queries or query
    if query and (helpful or unhelpful):
        opened.record_feedback(query, helpful=helpful or (), unhelpful=unhelpful or ())
    with progress("queries") as update:
        options: Options = ranking | {"rerank": rerank, "progress": update}
        if qrels:
            return deliver_graded(*opened.grade_search(asked, qrels, k, **options), target, as_json)
        results = opened.search(asked, k, **options)
    if out or as_json or queries:
        return deliver(results, target, as_json)
    lines = (
        f"{hit['rank']}. {place(hit)} ({hit['score']:.2f})\n  "
        f" {' '.join(hit['text'].split())[:300]}"
        for hit in results.to_dicts()
    )
    print(
        "\n".join(one_line(line) for each in lines for line in each.split("\n"))
        or "Nothing matches."
    )
    return None


def deliver_graded(
    results: Any, figures: dict[str, Any], out: "Destination | None", as_json: bool
) -> None:
    from tenor.cli.terminal import deliver

    if out:
        deliver(results, out, False)
    shown = (
        f"{name} {value:.3f}" if isinstance(value, float) else f"{name} {value}"
        for name, value in figures.items()
        if value is not None
    )
    print(json.dumps(figures) if as_json else ", ".join(shown))
