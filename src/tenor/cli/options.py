"""Options that several verbs share, each group declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Options = dict[str, Any]
Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="Files, folders or globs; - is standard input.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Table = Annotated[
    Path | None,
    Option("-o", "--out", metavar="OUT", help="A .parquet, .csv, .jsonl or .xlsx file to write."),
]
Force = Annotated[bool, Option("--force", help="Replace OUT even if it is your own work.")]
Folder = Annotated[Path, Option("-o", "--out", metavar="DIR", help="The folder to save in.")]
SavedEndpoint = Annotated[
    str | None, Option(metavar="URL", help="Approve the endpoint that the index was built with.")
]
Pair = Annotated[tuple[str, str] | None, Option(metavar="A B", help="The two columns of a pair.")]
Where = Annotated[
    list[str] | None, Option(metavar="COL=VALUE", help="Only these records; repeats.")
]
Since = Annotated[str | None, Option(metavar="DATE", help="From this day on.")]
Until = Annotated[str | None, Option(metavar="DATE", help="Up to this day.")]


def _column(role: str) -> Any:
    return Option(metavar="COL", help=f"The {role} column, or 'none'.")


def _reading(
    text: Annotated[list[str] | None, Option(metavar="COL", help="A text column; repeats.")] = None,
    label: Annotated[str | None, _column("label")] = None,
    rating: Annotated[str | None, _column("rating")] = None,
    date: Annotated[str | None, _column("date")] = None,
    item: Annotated[str | None, _column("product")] = None,
    user: Annotated[str | None, _column("reviewer")] = None,
    id: Annotated[str | None, _column("id")] = None,
    date_format: Annotated[str | None, Option(metavar="FORMAT", help="Such as %d/%m/%Y.")] = None,
    rating_scale: Annotated[str | None, Option(metavar="LOW-HIGH", help="Such as 0-5.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as windows-1250.")] = None,
    where: Where = None,
    since: Since = None,
    until: Until = None,
) -> None: ...


def _hardware(
    workers: Annotated[
        int | None, Option(metavar="N", help="Cores to use; all by default.")
    ] = None,
    device: Annotated[
        str | None, Option(metavar="cpu|cuda", help="By default a GPU, if torch sees one.")
    ] = None,
) -> None: ...


def _cluster(
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, or 'local'.")
    ] = None,
) -> None: ...


def _ranking(
    where: Where = None,
    since: Since = None,
    until: Until = None,
    diversity: Annotated[
        float | None, Option(metavar="0..1", help="How much to avoid like passages.")
    ] = None,
    recency: Annotated[
        float | None, Option(metavar="DAYS", help="Favour new records, with this half-life.")
    ] = None,
    weight: Annotated[
        str | None, Option(metavar="COL", help="Favour high values of this column.")
    ] = None,
    expand: Annotated[
        bool | None, Option("--expand", help="Widen the query with its best results.")
    ] = None,
    feedback: Annotated[
        bool | None, Option("--feedback/--no-feedback", help="Count recorded votes; on by default.")
    ] = None,
) -> None: ...


def _chat(
    llm: Annotated[str | None, Option(metavar="MODEL", help="A language model to use.")] = None,
    llm_url: Annotated[
        str | None, Option(metavar="URL", help="Its OpenAI-compatible endpoint.")
    ] = None,
) -> None: ...


_GROUPS: dict[str, Callable[..., None]] = {
    "reading": _reading,
    "hardware": _hardware,
    "cluster": _cluster,
    "chat": _chat,
    "ranking": _ranking,
}


def shared_options(verb: Callable[..., None]) -> Callable[..., None]:
    """A parameter named for a group stands for its options, and gets those that were set."""
    own = inspect.signature(verb).parameters
    groups = {name: inspect.signature(_GROUPS[name]).parameters for name in own if name in _GROUPS}
    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in (groups[name].values() if name in groups else [parameter])
    ]

    @wraps(verb)
    def run(**values: Any) -> None:
        gathered = {
            group: {name: value for name in names if (value := values.pop(name)) is not None}
            for group, names in groups.items()
        }
        verb(**values, **gathered)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
