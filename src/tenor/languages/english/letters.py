"""Find the parts of an e-mail or a chat that are form, or somebody else's words."""

import re
from collections.abc import Iterator

from tenor.languages.others.letters import FAREWELLS, GREETINGS

Span = tuple[int, int]

_NAME = r"[A-ZÀ-Þ][\w'’.-]*(?: (?:[A-ZÀ-Þ][\w'’.-]*|van|von|de|der|da|la)){0,3}"
_ADDRESSEE = (
    rf"(?:(?:(?i:there|all|everyone|folks|guys|again|sirs?|madam|or|and|the|team|support|"
    rf"help ?desk|customer|service|care)|{_NAME})[ /]?){{0,4}}"
)
_HELLO = f"hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day)|{GREETINGS}"
_GREETING = re.compile(
    rf"\s*(?:(?i:{_HELLO})\b ?"
    rf"(?:{_ADDRESSEE}(?:[,:]|[.!]? *\n)|(?i:there|all|team)?[.!])"
    r"|(?i:to whom it may concern)[,:]?)\s*"
)
_COURTESY = re.compile(
    r"(?:(?<=[.!\n] )|(?<=\n)|^)(?:(?:i |we )?(?:hope|trust) (?:that )?(?:you(?: are|'re)|all is|"
    r"this (?:\S+ )?finds you)(?: all)?(?: doing| keeping)? well"
    r"|(?:many )?thank(?:s| you) in advance"
    r"|(?:i |we )?(?:am |are )?look(?:ing)? forward to (?:hearing from you|your \w+)(?: soon)?"
    r"|have a (?:nice|good|great|lovely|wonderful) (?:day|weekend|evening)) *(?:[.!,]+|$)",
    re.IGNORECASE | re.MULTILINE,
)
_FORMAL = (
    r"(?:with )?(?:(?:best|kind|kindest|warm|warmest|thanks (?:and|&)) )?regards|best wishes|"
    rf"(?:yours )?sincerely(?: yours)?|yours (?:faithfully|truly)|respectfully|{FAREWELLS}"
)
_INFORMAL = (
    r"(?:many )?thanks?(?: you)?(?: again| so much| a lot| in advance)?"
    r"|(?:all the )?best|cheers|br|rgds|thx|v/r"
)
_SIGN_OFF = re.compile(
    # "Thanks" can be all that a line of a review says, so it needs a comma and a name.
    rf"^ *(?:(?i:{_FORMAL})(?:[,.!]? *$|, *{_NAME} *$)"
    rf"|(?:(?i:{_INFORMAL}),\s+|(?:--|__+) *\n\s*){_NAME}(?: ?[,|].*)? *$)"
    # An export may have put the whole e-mail on one line.
    rf"|(?<=[.!?] )(?i:{_FORMAL}),? {_NAME}",
    re.MULTILINE,
)
_SIGN_OFF_AFTER_GREETING = re.compile(
    rf"^ *(?i:{_INFORMAL})[,.!]*(?:\s+{_NAME} *$|\s*\Z)|(?<=[.!?] )(?i:{_INFORMAL}), {_NAME}",
    re.MULTILINE,
)
# Nothing but a name can follow a farewell on the last line.
_LAST_WORDS = re.compile(
    rf"(?<=\n)(?i:(?:many )?thanks|cheers|thx|{_FORMAL}),? *\n+[\w.]+(?: [A-Z][\w.]*)?\s*\Z"
)
# A signature ends where a postscript starts, or where the writer speaks again.
_WRITER_AGAIN = re.compile(
    r"(?:^|(?<=[.!?] )) *(?:P\.? ?S\b|(?i:edit|update)\b|[^.!?\n]{0,200}\b(?:I|[Mm]y|me)\b)",
    re.MULTILINE,
)
_FOOTER = re.compile(
    r"(?:^|(?<=[.!?] )) *(?:Sent (?:from|with) (?:my \w+(?: [A-Z\d]\w*| smartphone| device"
    r"| phone)*|(?:Yahoo |Proton )?Mail[\w ]{0,25}|Outlook[\w ]{0,15})"
    r"|Get Outlook for \w+(?: ?<url>)?)\.? *$",
    re.MULTILINE,
)
_BANNER = re.compile(
    r"\W*(?:(?i:caution|warning|external)\W.{0,40}(?:originated|was sent|came) from outside"
    r"|You don't often get email from).*"
)
_DISCLAIMER = re.compile(
    r"(?:^|(?<=[.!?] )) *(?:(?:confidentiality (?:notice|note)|disclaimer|notice|important)\W+)?"
    r"(?:(?:the (?:information|contents?) (?:\w+ ){1,3})?this (?:e-?mail|message|communication)\b"
    r"[^.]{0,100}\b(?:confidential|privileged|intended (?:solely|only))"
    r"|if you are not the intended recipient|please consider the environment before printing)"
    r".*(?:\n.+)*",
    re.IGNORECASE | re.MULTILINE,
)
_EARLIER_MESSAGE = re.compile(
    r"(?P<attribution>\b(?:On|Am|Le|El|Il|Op) (?=[^\n]{0,60}(?:\d:\d\d|\d{4}|\d/\d))"
    r"[^\n!?]{6,160}?\n?[^\n!?]{0,80}?"
    r"(?:wrote|a écrit|escribió|ha scritto|(?:schrieb|schreef)[^\n:]{0,80})"
    r"(?: ?: *(?=\n|$| >)|(?<=email> wrote):| ---)|^\d{4}-\d\d-\d\d \d\d?:\d\d .{0,80}email.:$)"
    r"|[#-]{2,} ?(?i:original message|(?:please )?(?:type your )?reply above this line)[ #-]*"
    r"|(?:^_+\s+)?\b(?:From|Von|De): (?=[^\n]{0,80}email|[\s\S]{0,250}\b(?:Sent|Subject|Gesendet))"
    r"[^\n]{1,120}\s+(?:Sent|Date|To|Gesendet|Envoyé) ?: "
    r"|\b(?:Response|Reply) from (?:the )?(?:owner|developer|manager|management|seller|host)\b",
    re.MULTILINE,
)
_QUOTED_LINE = re.compile(r"^ *>.*", re.MULTILINE)
_HEADER = re.compile(
    r"(?:\s*(?:-+ ?Forwarded message ?-+|Begin forwarded message:))?"
    r"(?:\s*(?:From|To|Cc|Sent|Date|Reply-To|Subject): .*\n){2,}"
    r"|\s*[#-]{2,} ?(?i:please (?:type your )?reply above this line)[ #-]*"
)
_STAFF = "agent|support|bot|assistant|operator|advisor|rep"
_TURN = re.compile(
    r"^ *(?:[\[(][\d:/ APM-]+[\])] *)?"
    rf"(?:(?P<staff>(?:{_STAFF})(?: \(?\w+\)?)?|\w+(?: \w+)? \((?:{_STAFF})\))"
    r"|(?:customer|visitor|client|user|caller)(?: \(?\w+\)?)?|(?<=[\])] )\w+(?: \w+)?) ?: ",
    re.IGNORECASE | re.MULTILINE,
)
# A name and then a few short lines, one of which says where the writer works or can be reached.
_BARE_SIGNATURE = re.compile(
    rf"(?<=\n\n)(?=[^\n]* ){_NAME} *(?=(?:\n[^\n!?]{{1,80}}){{1,6}}\s*\Z)"
    r"(?=[\s\S]*(?:www\.|\burl\b|\bemail\b|\d{3}\W?\d{3}|\b(?:Manager|Director|Ltd|Inc|LLC)\b))"
)
# Nearly every review lacks all of these, and is then spared the searches above.
_MAY_BE_A_LETTER = re.compile(
    rf"\n|^\W*(?:{_HELLO}|to whom)|regards|sincerely|wishes|wrote:|"
    r"sent from|sent:|original message|confidential|intended|(?:response|reply) from"
)


def body_spans(text: str) -> list[Span]:
    """The stretches that are left when the form and others' words are taken out."""
    if not _MAY_BE_A_LETTER.search(text.lower()):
        return [(0, len(text))]
    kept, done = [], 0
    for start, end in [*sorted(_not_the_writers(text)), (len(text), len(text))]:
        if text[done:start].strip():
            kept.append((done, start))
        done = max(done, end)
    return kept


def _not_the_writers(text: str) -> Iterator[Span]:
    start = header.end() if (header := _HEADER.match(text)) else 0
    if banner := _BANNER.match(text, start):
        start = banner.end()
    yield 0, start
    if greeting := _GREETING.match(text, start):
        yield start, (start := greeting.end())
    end = len(text)
    if earlier := _EARLIER_MESSAGE.search(text, start):
        end = earlier.start()
        quoted = [line.span() for line in _QUOTED_LINE.finditer(text, earlier.end())]
        # Where the earlier message is marked line by line, a reply may lie between or below.
        yield from (
            [earlier.span(), *quoted] if earlier["attribution"] and quoted else [(end, len(text))]
        )
    signed = _SIGN_OFF.search(text, start, end)
    signed = signed or ((greeting or earlier) and _SIGN_OFF_AFTER_GREETING.search(text, start, end))
    signed = (
        signed or _LAST_WORDS.search(text, start, end) or _BARE_SIGNATURE.search(text, start, end)
    )
    if signed:
        again = _WRITER_AGAIN.search(text, signed.end(), end)
        yield signed.start(), again.start() if again else end
    if greeting or signed or earlier:
        yield from ((start + m.start(), start + m.end()) for m in _COURTESY.finditer(text[start:]))
    if greeting or signed:
        yield from (line.span() for line in _QUOTED_LINE.finditer(text))
    for pattern in _FOOTER, _DISCLAIMER:
        yield from (match.span() for match in pattern.finditer(text))
    yield from _staff_turns(text)


def _staff_turns(text: str) -> Iterator[Span]:
    """In a transcript, what the other side said, and the names of both sides."""
    turns = list(_TURN.finditer(text))
    # A reviewer who retells a chat, or lists "Support: slow", has written something before it.
    if not turns or text[: turns[0].start()].strip() or len({bool(t["staff"]) for t in turns}) < 2:
        return
    ends = [*(turn.start() for turn in turns[1:]), len(text)]
    for turn, end in zip(turns, ends, strict=True):
        yield turn.start(), end if turn["staff"] else turn.end()
