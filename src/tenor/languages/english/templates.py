"""Find the words that a site or a form put in a review, which are not the reviewer's."""

import re

_WHOLE = re.compile(
    r"(?:one|two|three|four|five) stars?|no (?:negative|positive)|n/a|nan|null|#n/a|\(blank\)"
    r"|#(?:name\?|value!|ref!|div/0!|error!)"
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
# What people type when a form asks a question and they have no answer.
_NO_ANSWER = re.compile(
    r"\W*(?:(?:absolutely|honestly|really|there (?:was|is|are|were)|i have) )?"
    r"(?:nothing|none|nil|nada|no|nope|nah|n\W?a|x+|idk|dunno|not (?:much|really|sure|applicable)"
    r"|(?:i )?(?:don.?t|do not) (?:know|have any)|(?:i )?can.?(?:no)?t think of any(?:thing)?"
    r"|(?:see|as|same as) above|no,? thanks?(?: you)?|no (?:(?:other|further|more|real) )?"
    r"(?:comments?|cons|pros|negatives|suggestions?|feedback|opinion|idea|answer|remarks?"
    r"|(?P<faults>complaints?|issues?|problems?)))"
    r"(?: (?:really|much|else|more|further|at all|so far|yet|for now|at (?:this time|the moment)"
    r"|in particular|comes to mind|(?:that )?i can think of|to (?:say|add|report|mention|note)"
    r"|(?P<sided>to (?:dislike|improve|complain about)|(?:i|we) (?:didn.?t |dis)like?d?)))*\W*",
    re.IGNORECASE,
)
_ONLY_MARKS = re.compile(r"[\s.,_?/*–—-]+")


def own_words(text: str) -> tuple[int, int]:
    """The span that the reviewer wrote."""
    if len(text) < 120 and _WHOLE.fullmatch(text.strip()):
        return 0, 0
    opening, closing = _OPENING.match(text), _CLOSING.search(text, max(len(text) - 60, 0))
    return opening.end() if opening else 0, closing.start() if closing else len(text)


def is_no_answer(text: str, *, one_sided: bool) -> bool:
    """ "No complaints" is praise in a review, and no answer only to "What did you dislike?"."""
    if len(text) >= 120 or text.isspace():
        return False
    match = _NO_ANSWER.fullmatch(text)
    is_praise = match and (match["faults"] or match["sided"]) and not one_sided
    return bool(_ONLY_MARKS.fullmatch(text) or (match and not is_praise))


def is_excerpt(title: str, body: str) -> bool:
    """Whether a title is the start of the body, which sites fill in when none was given."""
    excerpt = title.strip(" .…")
    return title.rstrip().endswith(("...", "…")) and len(excerpt) > 20 and excerpt in body
