"""`tenor recommend` and its steps."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from tenor.cli.options import Files, Folder, Force, Json, Options, Table, shared_options
from tenor.errors import InputError

if TYPE_CHECKING:
    from tenor.recommenders.summary import Reading

app = Typer(name="recommend", help="Recommend items, with reasons.", no_args_is_help=True)

Model = Annotated[Path, Argument(metavar="MODEL", help="A folder from tenor recommend fit.")]
Count = Annotated[int, Option("-k", metavar="N", help="Items in each list.")]
Method = Annotated[
    str,
    Option(metavar="NAME", help="blend, als, linear, items, users, sequence, content or popular."),
]
Items = Annotated[
    Path | None, Option(metavar="FILE", help="The items' titles, descriptions and attributes.")
]
Context = Annotated[
    list[str] | None, Option(metavar="COL", help="A column such as time or place; repeats.")
]
Analysis = Annotated[Path | None, Option(metavar="DIR", help="An analysis of the same reviews.")]
Amounts = Annotated[str | None, Option(metavar="COL", help="Quantities or counts, or none.")]
Types = Annotated[str | None, Option(metavar="COL", help="Event types such as view, or none.")]
Repeats = Annotated[
    bool | None, Option("--repeats/--no-repeats", help="List what a user has chosen before.")
]
Workers = Annotated[int | None, Option(metavar="N", help="Cores to use; all by default.")]


@app.command()
@shared_options
def fit(
    files: Files,
    out: Folder,
    method: Method = "blend",
    items: Items = None,
    context: Context = None,
    analysis: Analysis = None,
    count: Amounts = None,
    event: Types = None,
    repeats: Repeats = None,
    workers: Workers = None,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Learn from a table of users and items, with or without ratings and reviews."""
    from tenor.api.recommender import Recommender
    from tenor.cli.terminal import note

    options: Options = {
        "method": method,
        "items": items,
        "context": context or (),
        "analysis": analysis,
        "count": count,
        "event": event,
        "repeats": repeats,
    }
    summary = Recommender.fit(files, out, workers=workers, **options, **reading).summary
    _note_reading(summary)
    weights = ", ".join(
        f"{name} {weight:.2g}" for name, weight in summary["weights"].items() if weight
    )
    print(json.dumps(summary) if as_json else f"Weights: {weights}.")
    note(f"Use it with: tenor recommend for {out} USER")


@app.command("for")
@shared_options
def lists(
    model: Model,
    users: Annotated[list[str] | None, Argument(metavar="USER...")] = None,
    everyone: Annotated[bool, Option("--all", help="A list for every user.")] = False,
    k: Count = 10,
    out: Table = None,
    force: Force = False,
    liked: Annotated[str | None, Option(metavar="A,B", help="Items that a visitor likes.")] = None,
    want: Annotated[str | None, Option(metavar="WORDS", help="Needs, parted by commas.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COL=VALUE", help="Also !=, < and >; repeats.")
    ] = None,
    context: Annotated[
        list[str] | None, Option(metavar="COL=VALUE", help="The occasion; repeats.")
    ] = None,
    diversity: Annotated[
        float | None, Option(metavar="X", help="How much to avoid near copies; 0.3.")
    ] = None,
    then: Annotated[
        list[str] | None, Option(metavar="WORDS", help="With --llm: a follow-up; repeats.")
    ] = None,
    workers: Workers = None,
    *,
    chat: Options,
    as_json: Json = False,
) -> None:
    """Ranked lists for users, or for a visitor."""
    from tenor.api.recommender import Recommender
    from tenor.cli.terminal import deliver, note, progress
    from tenor.report.tables import destination

    target = destination(out, force)
    if everyone == bool(users or liked) and not (want and not users and not liked):
        raise InputError("Name users, or give --all; or for a visitor, --liked or --want.")
    opened = Recommender.open(model)
    options: Options = {
        "want": want,
        "where": where or (),
        "context": context,
        "diversity": diversity,
        "then": then or (),
    }
    with progress("users") as update:
        names = opened.model.users.to_list() if everyone else users or None
        table = opened.recommend(
            names,
            k,
            liked=liked.split(",") if liked else (),
            workers=workers,
            progress=update,
            **options,
            **chat,
        )
    if "phrasing" in table and not table["phrasing"].count():
        note(
            "The language model gave no usable phrasing, so its follow-ups may not have been"
            " applied."
        )
    deliver(table, target, as_json)


@app.command()
def similar(
    model: Model,
    items: Annotated[list[str], Argument(metavar="ITEM...", help="Ids or names.")],
    k: Count = 10,
    out: Table = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """The items most like an item."""
    from tenor.api.recommender import Recommender
    from tenor.cli.terminal import deliver
    from tenor.report.tables import destination

    target = destination(out, force)
    deliver(Recommender.open(model).similar(items, k), target, as_json)


@app.command()
@shared_options
def rate(
    model: Model,
    files: Files,
    out: Table = None,
    force: Force = False,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Predict the rating for each user and item in a table."""
    from tenor.api.recommender import Recommender
    from tenor.cli.terminal import deliver
    from tenor.report.tables import destination

    target = destination(out, force, files)
    deliver(Recommender.open(model).rate(files, **reading), target, as_json)


@app.command()
@shared_options
def evaluate(
    files: Files,
    k: Count = 10,
    method: Method = "blend",
    items: Items = None,
    context: Context = None,
    analysis: Analysis = None,
    count: Amounts = None,
    event: Types = None,
    repeats: Repeats = None,
    split: Annotated[
        str | None,
        Option(metavar="DATE", help="Fit on what came before, and score what came next."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="For breaking ties in time.")] = 0,
    workers: Workers = None,
    *,
    reading: Options,
    as_json: Json = False,
) -> None:
    """Hold out each user's last item, and see how high a model fitted on the rest ranks it."""
    from tenor.api.recommender import Recommender

    options: Options = {
        "method": method,
        "items": items,
        "context": context or (),
        "analysis": analysis,
        "count": count,
        "event": event,
        "repeats": repeats,
    }
    summary = Recommender.evaluate(
        files, k=k, split=split, seed=seed, workers=workers, **options, **reading
    )
    _note_reading(summary)
    scored = f"with a like from {split} on" if split else "whose last item was a like"
    lines = [f"On {summary['scored_users']:,} users {scored}:"]
    for name, each in summary["methods"].items():
        lines.append(
            f"  {name:8} nDCG@{k} {each['ndcg']:.3f} ({each['ndcg_low']:.3f} to"
            f" {each['ndcg_high']:.3f}), recall {each['recall']:.3f}, coverage"
            f" {each['coverage']:.0%}, diversity {each['diversity'] or 0:.2f}"
        )
    if "rmse" in summary:
        lines.append(
            f"Ratings: RMSE {summary['rmse']:.3f}, against {summary['rmse_of_the_mean']:.3f} for"
            " the mean."
        )
    print(json.dumps(summary) if as_json else "\n".join(lines))


def _note_reading(summary: "Reading") -> None:
    from tenor.cli.terminal import note
    from tenor.report.wording import columns, count

    counts = summary["counts"]
    note(
        f"Read {count(counts['events'], 'event')} of {count(counts['users'], 'user')} and"
        f" {count(counts['items'], 'item')}."
    )
    used = columns(summary["columns"], summary.get("rating_scale"), summary.get("date_range"))
    note("\n".join([f"Columns: {used}.", *summary["notes"]]))
    if counts["left_out"]:
        note(f"Left out {count(counts['left_out'], 'record')} with no user or no item.")
