"""The errors that tenor raises on purpose."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class TenorError(Exception):
    """A failure whose message is fit to show as it stands. The command exits with status 1."""


class InputError(TenorError):
    """Input that the user can mend. The command exits with status 2."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn the failed import of an optional library into its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs {error.name}. In a clone of tenor, run: pip install '.[{extra}]'"
        ) from error


def check_at_least(least: float, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value >= least:
            option = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
            raise InputError(f"{option} must be {least:g} or more, not {value:g}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")
