"""Threads of messages, as help desks and chat programs export them."""

import polars as pl
import pytest

import tenor

FIRST, STAFF, LATER = (
    "The parcel is late.",
    "Glad to help, we love our customers!",
    "Now the box is torn.",
)
THREADS = {
    "typed authors": {
        "source": {"body": FIRST, "author": {"type": "lead"}},
        "parts": {
            "parts": [
                {"body": STAFF, "author": {"type": "bot"}},
                {"body": None, "author": {"type": "admin"}},
                {"body": LATER, "author": {"type": "lead"}},
            ]
        },
    },
    "a requester's id": {
        "description": FIRST,
        "requester_id": 7,
        "comments": [{"author_id": n, "body": t} for n, t in ((7, FIRST), (1, STAFF), (7, LATER))],
    },
    "roles": {
        "messages": [
            {"role": role, "content": text}
            for role, text in (("system", STAFF), ("user", FIRST), ("user", LATER))
        ]
    },
    "only the staff marked": {
        "messages": [
            {"author": a, "text": t}
            for a, t in (("Kim", FIRST), ("Support", STAFF), ("Kim", LATER))
        ]
    },
    "blocks of content": {
        "messages": [
            {"role": role, "content": [{"type": "text", "text": text}]}
            for role, text in (("user", FIRST), ("assistant", STAFF), ("user", LATER))
        ]
    },
    "flags": {
        "description": FIRST,
        "replies": [{"body": STAFF, "incoming": False}, {"body": LATER, "incoming": True}],
    },
    "opened by the business": {
        "source": {"body": STAFF, "author": {"type": "admin"}},
        "parts": [{"body": text, "author": {"type": "user"}} for text in (FIRST, LATER)],
    },
}


@pytest.mark.parametrize("shape", THREADS)
def test_the_text_is_all_the_customers_words_and_none_of_the_staffs(shape):
    corpus = tenor.read([THREADS[shape]])
    assert corpus.table["text"][0].splitlines() == [FIRST, "", LATER]
    assert "1 conversation" in corpus.notes[0]


def test_other_peoples_comments_on_a_post_are_not_its_text():
    post = {"text": FIRST, "comments": [{"author": "kim", "text": LATER}]}
    assert tenor.read([post]).table["text"][0] == FIRST


@pytest.mark.parametrize(
    ("column", "values", "rows"),
    [
        ("author_type", ["customer", "Agent", "customer"], [0, 2]),
        ("inbound", ["True", "False", "True"], [0, 2]),
        ("role", ["user", "admin", "user"], [0, 1, 2]),
    ],
)
def test_the_staffs_rows_are_not_analysed(column, values, rows):
    analysis = tenor.analyze(pl.DataFrame({"body": [FIRST, STAFF, LATER], column: values}))
    assert analysis.reviews["row"].to_list() == rows
    assert len(analysis.summary["notes"]) == 3 - len(rows)


def test_a_signature_ends_with_its_message():
    texts = f"{FIRST}\n\nKind regards,\nKim Park", LATER
    analysis = tenor.analyze([{"messages": [{"role": "user", "content": t} for t in texts]}])
    text = analysis.reviews["text"][0]
    assert [text[a:b] for a, b in analysis.sentences["start", "end"].rows()] == [FIRST, LATER]
