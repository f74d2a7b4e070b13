"""Results, notes and progress for a terminal, with users' text kept as plain text."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import polars as pl

from tenor.corpus import Corpus
from tenor.errors import TenorError
from tenor.report import wording
from tenor.report.tables import Destination
from tenor.spreadsheets import as_text_cells

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LINES = 15


def safe(text: str) -> str:
    """Without the characters that would command a terminal."""
    return _CONTROL.sub(" ", text)


def note(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def note_reading(corpus: Corpus) -> None:
    note(f"Read {wording.count(len(corpus), 'record')} from {corpus.name}.")
    columns = wording.columns(corpus.columns, corpus.rating_scale, corpus.date_range)
    note("\n".join([f"Columns: {columns}.", *corpus.notes]))


def deliver(
    table: pl.DataFrame,
    out: Destination | None,
    as_json: bool,
    summary: dict[str, Any] | None = None,
) -> None:
    """Write a table to its file; or without one, print it as JSON or as tab-separated lines."""
    if out:
        out.write_table(table)
        note(f"Wrote {wording.count(len(table), 'row')} to {out.path}.")
        if as_json:
            print(json.dumps({"rows": len(table)} | (summary or {}), default=str))
    elif as_json:
        print(table.write_json())
    else:
        table = as_text_cells(table)
        print("\t".join(map(one_line, table.columns)))
        for row in table.iter_rows():
            cells = (
                "" if v is None else f"{v:.4g}" if isinstance(v, float) else str(v) for v in row
            )
            print("\t".join(map(one_line, cells)))


def typed_lines(greeting: str) -> Iterator[str]:
    """What the user types, up to an empty line or the end of the input."""
    note(greeting)
    with suppress(EOFError, KeyboardInterrupt):
        while line := input("> " if sys.stdin.isatty() else "").strip():
            yield line


def one_line(text: str) -> str:
    return safe(text).replace("\n", " ")


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise TenorError("Stopped. Run the same command again to go on from here.") from None


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int, bool], None]]:
    """A bar on a terminal, and a line now and then in a log. Saved work does not set the pace."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Starting", total=None)
    started, last_line, reused, previous = time.monotonic(), 0.0, 0, 0

    def update(done: int, total: int, was_saved: bool) -> None:
        nonlocal started, last_line, reused, previous
        if done <= previous:
            # The work has gone on to another stage.
            started, reused, previous = time.monotonic(), 0, 0
        reused, previous = reused + was_saved * (done - previous), done
        text, now = f"{done:,} of {total:,} {unit}", time.monotonic()
        if max(reused, 1) < done < total:
            left = (now - started) * (total - done) / (done - reused)
            text += f", about {timedelta(seconds=round(left))} left"
        bar.update(task, completed=done, total=total, description=text)
        if done == total and reused:
            note(f"Reused the saved results of {reused:,} {unit}.")
        if (
            bar.disable
            and not was_saved
            and done < total
            and now - last_line > _SECONDS_BETWEEN_LINES
        ):
            note(text)
            last_line = now

    if bar.disable:
        yield update
    else:
        with bar:
            yield update
