"""Reduce a help desk's or a chat's thread of messages to what the customer wrote."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tenor.corpus.names import rank, words

# Unicode's paragraph separator, so that one message's signature does not swallow the next message.
BETWEEN_MESSAGES = "\n\u2029"

_TEXT_KEYS = (
    r"(.* )?(plain body|body text|body plain)",
    r"(.* )?(description text)",
    r"(source |message |first message )?(body|text|content|message|description|value|utterance)",
)
_WHO = r"author|sender|speaker|from|actor|created by|participant"
_SPEAKER_KEY = re.compile(rf"(.* )?(({_WHO}|user) (type|role)|{_WHO})|role|type|direction")
_CUSTOMERS = re.compile(
    r"(end.?)?user|customer|client|contact|lead|visitor|requester|human|guest|in(bound|coming)"
)
_STAFF = re.compile(
    r"agent|admin|assistant|bot|gpt|team(mate)?|staff|support|operator|system|owner|note|"
    r"out(bound|going)"
)
_IS_CUSTOMER_KEY = re.compile(r"(is )?(incoming|inbound|(from )?customer)")
_IS_STAFF_KEY = re.compile(r"(is )?(outgoing|outbound|private|(from )?(agent|staff))")

Flat = dict[str, Any]


def with_customers_words(record: Flat, threads: Sequence[list[Flat]]) -> Flat | None:
    """The record with its text extended by the customer's messages. None if it has no thread.

    A list is a thread only if it says who wrote its messages: a post's comments are others' words.
    """
    requester = next((v for k, v in record.items() if words(str(k)) == "requester id"), None)
    for messages in threads:
        said = [
            (_is_from_customer(message, requester), message[key])
            for message in messages
            if (key := _text_key(message))
        ]
        if any(is_customers is not None for is_customers, _ in said):
            key = _text_key(record) or "text"
            opening = record.get(key) if _opens_with_customer(record, key) else None
            own = [opening, *(text for is_customers, text in said if is_customers)]
            return record | {key: BETWEEN_MESSAGES.join(dict.fromkeys(filter(None, own)))}
    return None


def _opens_with_customer(record: Flat, key: str) -> bool:
    """A thread can be started by the business, as with a campaign that somebody answers."""
    parent = key.rpartition(".")[0]
    beside = {k: v for k, v in record.items() if parent and k.startswith(f"{parent}.")}
    return _is_from_customer(beside, None) is not False


def _text_key(record: Flat) -> str | None:
    ranked = [(_text_rank(key), key) for key, value in record.items() if isinstance(value, str)]
    return min(((r, key) for r, key in ranked if r is not None), default=(0, None))[1]


@lru_cache(maxsize=4096)
def _text_rank(key: str) -> int | None:
    return rank(str(key), _TEXT_KEYS)


def _is_from_customer(message: Flat, requester: object) -> bool | None:
    signs = []
    for key, value in message.items():
        name = words(str(key))
        if isinstance(value, bool):
            if _IS_CUSTOMER_KEY.fullmatch(name):
                signs.append(value)
            elif _IS_STAFF_KEY.fullmatch(name):
                signs.append(not value)
        elif isinstance(value, str) and _SPEAKER_KEY.fullmatch(name):
            if _CUSTOMERS.fullmatch(value.lower()):
                signs.append(True)
            elif _STAFF.fullmatch(value.lower()):
                signs.append(False)
        elif requester is not None and name == "author id":
            signs.append(value == requester)
    return all(signs) if signs else None
