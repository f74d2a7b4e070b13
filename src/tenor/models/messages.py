"""What every language-model client takes, gives and raises."""

from collections.abc import Sequence
from typing import Protocol

from tenor.errors import InputError

Message = dict[str, str]


class TooLongError(InputError):
    """The prompt does not fit the model's context."""


class Chat(Protocol):
    def answers(self, prompts: Sequence[list[Message]], most_tokens: int) -> list[str]:
        """The reply to each conversation, without sampling."""
