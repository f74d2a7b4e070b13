"""Find the words that a site or a form put in a review, which are not the reviewer's."""

import re

_WHOLE = re.compile(
    r"(?:one|two|three|four|five) stars?|no (?:negative|positive)|n/a|nan|null|#n/a"
    r"|\[(?:deleted|removed)\]|there are no comments available for this review"
    r"|(?:the user|this guest) didn.t (?:write|leave) a (?:review|comment).*",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(?:\W{0,4}(?:(?:trip|not) verified\s*\||(?:un)?verified (?:review|purchase)\s*[|:\n]"
    r"|(?:\d\.\d) out of 5 stars\s*\n|the media could not be loaded\.|\[\[videoid:\w+\]\]"
    r"|translated by google\)|this review was collected as part of a promotion\.\]"
    r"|early access review\b))+",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:Read more|READ MORE|Review collected by and hosted on G2\.com\.)\s*\Z")
# What people type when a form asks what they liked or disliked and they have no answer.
_NO_ANSWER = re.compile(
    r"\W*(?:(?:absolutely|honestly|really|there (?:was|is)) )?"
    r"(?:nothing|none|nil|nada|no|nope|na|n a|not much|not applicable|no comments?|no complaints?"
    r"|no (?:cons|pros|negatives|issues|problems)|(?:i )?can.?(?:no)?t think of any(?:thing)?)"
    r"(?: (?:really|much|at all|so far|yet|in particular|comes to mind|(?:that )?i can think of"
    r"|to (?:say|add|report|mention|dislike|complain about)|(?:i|we) (?:didn.?t |dis)like?d?))*\W*",
    re.IGNORECASE,
)


def own_words(text: str, *, one_sided: bool = False) -> tuple[int, int]:
    """The span that the reviewer wrote. `one_sided` marks an answer to "what did you dislike?"."""
    if len(text) < 120 and (
        _WHOLE.fullmatch(text.strip()) or (one_sided and _NO_ANSWER.fullmatch(text))
    ):
        return 0, 0
    opening, closing = _OPENING.match(text), _CLOSING.search(text, max(len(text) - 60, 0))
    return opening.end() if opening else 0, closing.start() if closing else len(text)


def is_excerpt(title: str, body: str) -> bool:
    """Whether a title is the start of the body, which sites fill in when none was given."""
    excerpt = title.strip(" .…")
    return title.rstrip().endswith(("...", "…")) and len(excerpt) > 20 and excerpt in body
