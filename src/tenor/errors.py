"""The errors that tenor raises on purpose."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

# What is in quotes is the user's own, and is passed over.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”)"""
_OPTION = re.compile(rf"{_QUOTED}|(?<![\w-])(?:--(?P<name>[a-z][a-z-]*)|(?P<letter>-[ok]\b))")
_SENTENCE = re.compile(rf"(?:{_QUOTED}|.)+?(?:\.(?: |$)|$)")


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


def without_options(message: str) -> str:
    """For someone who has no command line. The cause stays, and advice to give an option goes."""

    def in_words(found: re.Match[str]) -> str:
        if found["letter"]:
            return "the folder" if found["letter"] == "-o" else "“k”"
        return f"“{found['name'].replace('-', ' ')}”" if found["name"] else found[0]

    lines: list[str] = []
    for line in message.splitlines():
        kept = ""
        for sentence in _SENTENCE.findall(line):
            plain = _OPTION.sub(in_words, sentence)
            if plain == sentence or not (lines or kept):
                kept += plain
        lines += [kept.rstrip()] if kept else []
    return "\n".join(lines)
