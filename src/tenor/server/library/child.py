"""Analyse an upload in a process of its own, which can be stopped even in a download that hangs."""

import logging
import multiprocessing
import os
import signal
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

from tenor.api.analyze import analyze
from tenor.corpus.exports import read_exports
from tenor.errors import TenorError
from tenor.garbage import collect_rarely
from tenor.server.library.record import Choices

# The process sends its stage with the records done and in all, and last one of these with a text.
DONE, FAILED = "done", "failed"


@dataclass(frozen=True)
class Task:
    files: list[Path]
    choices: Choices
    out: Path
    options: dict[str, Any]
    """The server's own for `analyze`, such as its model."""


def work(task: Task, pipe: Connection) -> None:
    # Ctrl-C reaches every process of the terminal, and it is for the server to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    Thread(target=_end_with_the_server, daemon=True).start()

    def progress(done: int, total: int, _were_saved: bool) -> None:
        stage = "Reading the reviews" if done < total else "Finding the points and what changed"
        pipe.send((stage, done, total))

    try:
        pipe.send(("Opening the file", 0, 0))
        corpus, choices = read_exports(task.files, **task.choices.reading), task.choices
        pipe.send(("Getting the models ready. The first time, that downloads 225 MB", 0, 0))
        framing: dict[str, Any] = {"themes": {name: [] for name in choices.themes} or None}
        framing |= {"coded": choices.coded, "by": choices.by}
        analyze(corpus, task.out, progress=progress, **framing, **task.options)
        pipe.send((DONE, None))
    except TenorError as error:
        pipe.send((FAILED, str(error)))
    except BaseException:  # A panic in Polars is no Exception.
        logging.getLogger("tenor").exception("An upload failed")
        pipe.send((FAILED, "Something went wrong. The server's log has the details."))


def _end_with_the_server() -> None:
    """Left alone, it would hold the folder that the next server wants to go on with."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
