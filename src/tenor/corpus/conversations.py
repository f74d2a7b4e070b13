"""Reduce a help desk's or a chat's thread of messages to what the customer wrote."""

import re
from collections.abc import Collection, Sequence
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
    r"(end.?)?user|customer|client|contact|lead|visitor|caller|requester|human|guest|in(bound|coming)"
)
_STAFF = re.compile(
    r"agent|rep|admin|assistant|bot|gpt|team(mate)?|staff|support|operator|system|owner|note|"
    r"out(bound|going)"
)
_HELPERS = re.compile(r"agent|assistant|bot")
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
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
            (_is_from_customer(each, requester), text) for each in messages if (text := _text(each))
        ]
        sides = {is_customers for is_customers, _ in said}
        if sides - {None}:
            key = _text_key(record) or "text"
            opening = record.get(key) if _opens_with_customer(record, key) else None
            # Where only the staff are marked, the customer goes by their own name.
            customer = True if True in sides else None
            own = [text for side, text in said if side is customer]
            if any(side is False and text == opening for side, text in said):
                opening = None
            return record | {
                key: BETWEEN_MESSAGES.join(dict.fromkeys(filter(None, [opening, *own])))
            }
    return None


def names_a_speaker(column: str) -> bool:
    return any(
        key.fullmatch(words(column)) for key in (_SPEAKER_KEY, _IS_CUSTOMER_KEY, _IS_STAFF_KEY)
    )


def staff_values(name: str, values: Collection[str]) -> list[str]:
    """In a table with a row for each message, the values of a column that mark the staff's."""
    sides = {v: _is_from_customer({name: _FLAGS.get(v.lower(), v.strip())}, None) for v in values}
    if set(sides.values()) != {True, False}:
        return []
    staff = [value for value, is_customers in sides.items() if not is_customers]
    # An "admin" or "owner" who answers a survey is a customer too.
    is_of_a_person = re.fullmatch(r"(user )?(role|type)", words(name))
    return [] if is_of_a_person and not any(_HELPERS.fullmatch(v.lower()) for v in staff) else staff


def _text(message: Flat) -> str | None:
    if key := _text_key(message):
        return message[key]
    parts = message.get("content")
    blocks = [each for each in parts if isinstance(each, dict)] if isinstance(parts, list) else []
    return "\n".join(each["text"] for each in blocks if isinstance(each.get("text"), str))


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
    # Some help desks call their own people users, and then say outright who is a customer.
    if message.get("type") in ("message", "reply") and message.get("createdBy.type") == "user":
        return False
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
