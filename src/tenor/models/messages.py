"""What every language-model client takes, gives and raises."""

import re
from collections.abc import Sequence
from typing import Protocol

from tenor.errors import InputError

Message = dict[str, str]

# What a reasoning model may spend before it answers.
THINKING_TOKENS = 4096


class NoReplyError(InputError):
    """The model gave no usable reply to one prompt, and may well answer the next."""

    reason = "the model gave an empty reply"


class TooLongError(NoReplyError):
    reason = "the text is too long for the model"


class RefusedError(NoReplyError):
    reason = "the model or its server refused the text"


class CutOffError(NoReplyError):
    reason = "the model ran out of tokens before it had answered"


Reply = str | NoReplyError


class Chat(Protocol):
    def replies(self, prompts: Sequence[list[Message]], most_tokens: int) -> list[Reply]:
        """For each conversation, without sampling: the answer, or why there is none."""


def answer_to(chat: Chat, prompt: list[Message], most_tokens: int) -> str:
    [reply] = chat.replies([prompt], most_tokens)
    if isinstance(reply, NoReplyError):
        raise reply
    return reply


def without_thoughts(text: str, model: str) -> Reply:
    """Some templates open the thought themselves, so that the reply only closes it."""
    answer = re.split(r"</think(?:ing)?>", text)[-1].strip()
    if re.match(r"<think(?:ing)?>", answer):
        return CutOffError(f"{model} stopped while it was still thinking.")
    return answer or NoReplyError(f"{model} gave an empty reply.")
