"""Chat and embeddings from an OpenAI-compatible endpoint that the user names."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import openai
from numpy.typing import NDArray

from tenor.errors import InputError, TenorError
from tenor.models.messages import (
    THINKING_TOKENS,
    CutOffError,
    Message,
    NoReplyError,
    RefusedError,
    Reply,
    TooLongError,
    without_thoughts,
)
from tenor.stats.vectors import unit

# OpenAI's key is in many people's environment, and was not put there for anyone else.
_OPENAI_KEY, _OTHER_KEY = "OPENAI_API_KEY", "TENOR_API_KEY"
TIMEOUT_SECONDS, RETRIES = 120, 3
_AT_ONCE, _TEXTS_A_REQUEST, _SHORTEST_HALVED = 4, 32, 100
_TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum context|too many tokens|batch size"
    r"|input.* too (large|long)|less than \d+ tokens|tokens per request",
    re.IGNORECASE,
)
_REFUSED = re.compile(r"content.(filter|policy|management)|invalid_prompt", re.IGNORECASE)

Floats = NDArray[np.float32]


def _key_name(url: str) -> str:
    parts = urlsplit(url)
    is_openai = parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")
    return _OPENAI_KEY if is_openai else _OTHER_KEY


def _client(url: str) -> openai.OpenAI:
    parts = urlsplit(url)
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or "@" in parts.netloc
        or parts.query
    ):
        raise InputError(
            "An endpoint's address looks like http://localhost:8000/v1, with no key in it.\n"
            f"Put the key, if it needs one, in {_key_name(url)}."
        )
    # The library retries time-outs, 429 and 5xx with back-off, and honours Retry-After.
    client = openai.OpenAI(
        api_key=(key := os.environ.get(_key_name(url)) or "none"),
        # Otherwise a key in OPENAI_CUSTOM_HEADERS would take its place.
        default_headers={"Authorization": f"Bearer {key}"},
        base_url=url if parts.path.strip("/") else url.rstrip("/") + "/v1",
        timeout=TIMEOUT_SECONDS,
        max_retries=RETRIES,
    )
    if _key_name(url) != _OPENAI_KEY:
        # The library also takes these from OpenAI's environment variables.
        client.organization = client.project = client.admin_api_key = None
    return client


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        # Some servers repeat the key that they refused.
        said = error.message.replace(os.environ.get(_key_name(url)) or "\0", "[key]")[:400]
        if error.status_code in (401, 403):
            raise InputError(
                f"{url} refused the key ({error.status_code}). Set it in {_key_name(url)}."
            ) from None
        if error.status_code == 413 or _TOO_LONG.search(f"{error.code} {said}"):
            raise TooLongError(f"The text is too long for the model at {url}: {said}") from None
        if error.status_code == 400 and _REFUSED.search(f"{error.code} {said}"):
            raise RefusedError(f"{url} refused the text: {said}") from None
        mendable = error.status_code in (400, 404, 422)
        raise (InputError if mendable else TenorError)(f"{url} answered: {said}") from None
    except openai.APIConnectionError as error:
        raise TenorError(
            f"No answer from {url} after {RETRIES + 1} tries: {error.message}"
        ) from None
    except (openai.APIError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise TenorError(f"{url} did not answer as an OpenAI-compatible API does.") from error


class EndpointChat:
    def __init__(self, model: str, url: str) -> None:
        self._client, self._model, self._url = _client(url), model, url
        self._room_to_think = 0

    def replies(self, prompts: Sequence[list[Message]], most_tokens: int) -> list[Reply]:
        threads = ThreadPoolExecutor(_AT_ONCE)
        try:
            return list(threads.map(lambda each: self._reply(each, most_tokens), prompts))
        finally:
            threads.shutdown(cancel_futures=True)

    def _reply(self, messages: list[Message], most_tokens: int) -> Reply:
        room = self._room_to_think
        try:
            with _explained(self._url):
                choice = self._completion(messages, most_tokens + room).choices[0]
                ending, text = choice.finish_reason, choice.message.content or ""
        except NoReplyError as error:
            return error
        if ending == "content_filter" or choice.message.refusal:
            return RefusedError(f"{self._model} at {self._url} refused the text.")
        if ending != "length":
            return without_thoughts(text, self._model)
        if room:
            return CutOffError(f"{self._model} had not answered after {room:,} tokens.")
        # What was cut off may be a thought with no mark on it, so none of it is used.
        self._room_to_think = THINKING_TOKENS
        return self._reply(messages, most_tokens)

    def _completion(self, messages: Any, most_tokens: int) -> Any:
        create = partial(self._client.chat.completions.create, model=self._model, messages=messages)
        try:
            return create(max_tokens=most_tokens, temperature=0)
        except openai.BadRequestError as error:
            # OpenAI's reasoning models take neither, and vLLM no limit beyond its context.
            if error.param not in ("max_tokens", "temperature") and not (
                most_tokens > THINKING_TOKENS and _TOO_LONG.search(error.message)
            ):
                raise
            return create()


def endpoint_vectors(model: str, url: str, texts: Sequence[str], prefix: str) -> Floats:
    """Servers differ in how much a request may hold, and say so only by refusing one."""

    def embedded(part: Sequence[str]) -> Floats:
        try:
            with _explained(url):
                reply = client.embeddings.create(
                    model=model, input=[prefix + each for each in part], encoding_format="float"
                )
                ordered = sorted(reply.data, key=lambda each: each.index)
                vectors = [each.embedding for each, _ in zip(ordered, part, strict=True)]
                return unit(np.array(vectors, np.float32))
        except TooLongError:
            if len(part) > 1:
                middle = len(part) // 2
                return np.concatenate([embedded(part[:middle]), embedded(part[middle:])])
            if len(part[0]) < _SHORTEST_HALVED:
                raise
            return unit(embedded(_halves(part[0])).mean(0, keepdims=True))

    with _client(url) as client:
        starts = range(0, len(texts), _TEXTS_A_REQUEST)
        return np.concatenate([embedded(texts[at : at + _TEXTS_A_REQUEST]) for at in starts])


def _halves(text: str) -> list[str]:
    middle = len(text) // 2
    cut = text.rfind(" ", middle // 2, middle) + 1 or middle
    return [text[:cut], text[cut:]]
