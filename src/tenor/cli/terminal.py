"""Notes and progress on standard error, with users' text kept as plain text."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LINES = 15


def safe(text: str) -> str:
    """Without the characters that would command a terminal."""
    return _CONTROL.sub(" ", text)


def note(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int, bool], None]]:
    """A bar on a terminal, and a line now and then in a log. Saved work does not set the pace."""
    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Starting", total=None)
    started, last_line, reused, previous = time.monotonic(), 0.0, 0, 0

    def update(done: int, total: int, was_saved: bool) -> None:
        nonlocal last_line, reused, previous
        reused, previous = reused + was_saved * (done - previous), done
        text, now = f"{done:,} of {total:,} {unit}", time.monotonic()
        if reused < done < total:
            left = (now - started) * (total - done) / (done - reused)
            text += f", about {timedelta(seconds=round(left))} left"
        bar.update(task, completed=done, total=total, description=text)
        if done == total and reused:
            note(f"Reused the saved results of {reused:,} {unit}.")
        if bar.disable and not was_saved and now - last_line > _SECONDS_BETWEEN_LINES:
            note(text)
            last_line = now

    if bar.disable:
        yield update
    else:
        with bar:
            yield update
