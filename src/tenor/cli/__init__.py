"""The `tenor` command. Each verb imports its heavy libraries only when it runs."""

import io
import logging
import sys
from typing import Annotated

import typer

from tenor import __version__
from tenor.cli import recommend, text
from tenor.cli.analyze import analyze
from tenor.cli.ask import ask
from tenor.cli.audit import audit
from tenor.cli.index import index, search
from tenor.cli.predict import evaluate, predict
from tenor.cli.serve import serve
from tenor.cli.train import train
from tenor.errors import InputError, TenorError
from tenor.garbage import collect_rarely

_NO_MEMORY = "tenor ran out of memory, and what it saved before is kept. Pass the input in parts."

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for verb in (analyze, train, predict, evaluate, index, search, ask, audit, serve):
    app.command()(verb)
app.add_typer(recommend.app)
app.add_typer(text.app)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """tenor tells you what a pile of text says."""
    if version:
        print(f"tenor {__version__}")
        raise typer.Exit


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8, where Windows would use its code page and lose characters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace")
    logging.getLogger("tenor").addHandler(logging.StreamHandler())
    logging.getLogger("tenor").setLevel(logging.INFO)
    try:
        app(prog_name="tenor")
    except (TenorError, MemoryError) as error:
        from tenor.cli.terminal import note

        note(_NO_MEMORY if isinstance(error, MemoryError) else str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
