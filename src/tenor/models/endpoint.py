"""Chat and embeddings from an OpenAI-compatible endpoint that the user names."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import openai
from numpy.typing import NDArray

from tenor.errors import InputError, TenorError
from tenor.models.messages import Message, TooLongError
from tenor.stats.vectors import unit

# OpenAI's key is in many people's environment, and was not put there for anyone else.
_OPENAI_KEY, _OTHER_KEY = "OPENAI_API_KEY", "TENOR_API_KEY"
TIMEOUT_SECONDS, RETRIES = 120, 3
_AT_ONCE, _TEXTS_A_REQUEST = 4, 64
_TOO_LONG = re.compile(r"context.(length|size|window)|maximum context|too many tokens", re.I)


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

    def answers(self, prompts: Sequence[list[Message]], most_tokens: int) -> list[str]:
        threads = ThreadPoolExecutor(_AT_ONCE)
        try:
            with _explained(self._url):
                return list(threads.map(lambda each: self._answer(each, most_tokens), prompts))
        finally:
            threads.shutdown(cancel_futures=True)

    def _answer(self, messages: Any, most_tokens: int) -> str:
        create = self._client.chat.completions.create
        try:
            reply = create(
                model=self._model, messages=messages, max_tokens=most_tokens, temperature=0
            )
        except openai.BadRequestError as error:
            # Reasoning models take neither, and would spend a short limit on thinking.
            if error.param not in ("max_tokens", "temperature"):
                raise
            reply = create(model=self._model, messages=messages)
        return reply.choices[0].message.content or ""


def endpoint_vectors(model: str, url: str, texts: Sequence[str]) -> NDArray[np.float32]:
    found = []
    with _client(url) as client, _explained(url):
        for first in range(0, len(texts), _TEXTS_A_REQUEST):
            part = list(texts[first : first + _TEXTS_A_REQUEST])
            reply = client.embeddings.create(model=model, input=part, encoding_format="float")
            ordered = sorted(reply.data, key=lambda each: each.index)
            found += [each.embedding for each, _ in zip(ordered, part, strict=True)]
        vectors = np.array(found, np.float32)
        return unit(vectors)
