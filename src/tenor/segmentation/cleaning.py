"""Rewrite markup and emoji for the model, and keep the way back to the text as read."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

import emoji

from tenor.privacy.addresses import EMAIL_ADDRESS

# An emoji reaches the model as its name between these marks, which its vocabulary has.
EMOJI_OPEN, EMOJI_CLOSE = "«", "»"
EMOJI = re.compile(f"{EMOJI_OPEN}[^{EMOJI_OPEN}{EMOJI_CLOSE}]*{EMOJI_CLOSE}")

HANDLE = r"\B@[A-Za-z_]\w+"

_SAME_LENGTH = str.maketrans("‘’´`“”«»\xa0\u2028\u2029", "''''\"\"\"\" \n\n")
_ATTRIBUTES = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_NOISE = re.compile(
    rf"(?P<block></?(?i:br|p|div|li|ul|ol|tr|hr|h[1-6]|blockquote){_ATTRIBUTES})"
    rf"|(?P<inline></?(?i:a|b|i|u|em|strong|span|font|img|td|table|input){_ATTRIBUTES}"
    r"|\x1b\[[\d;]*m)"
    r"|(?P<entity>&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});)"
    r"|(?P<link>https?://[^\s<>]*[^\s<>.,!?)])"
    rf"|(?P<address>{EMAIL_ADDRESS})|(?P<handle>{HANDLE} ?)"
    r"|(?P<emoji>[\u231a-\u23ff\u2600-\u2604\u2607-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
    r"[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\u200d\ufe0f ]*(?<! ))"
    r"|(?P<invisible>[\u00ad\u200b-\u200f\u2060\ufe0f\ufeff\r]+|[ ](?=n't\b))"
    r"|(?P<styled>[\uff01-\uff5e\U0001d400-\U0001d7ff])"
    r"|(?P<stretched>(?P<letter>[^\W\d_])(?P=letter){2,})"
    r"|(?P<repeated>(?P<mark>[^\w])(?P=mark){3,})"
)
# Most texts hold nothing to rewrite, and this is several times quicker than finding that out.
_MAY_HOLD_NOISE = re.compile(r"[^ -%'-;=-~\n]|@|://| n't|(.)\1\1")


@dataclass
class Cleaned:
    """The model's text, with the places where it differs in length from the original."""

    text: str
    starts: list[int] = field(default_factory=list)
    edits: list[tuple[int, int, int]] = field(default_factory=list)  # end, original start, end

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the original that `text[start:end]` came from."""
        if (at := bisect_right(self.starts, start)) > 0:
            edit_end, was_start, was_end = self.edits[at - 1]
            start = was_start if start < edit_end else was_end + start - edit_end
        if (at := bisect_left(self.starts, end)) > 0:
            edit_end, _, was_end = self.edits[at - 1]
            end = was_end + max(end - edit_end, 0)
        return start, end


def clean(text: str) -> Cleaned:
    if not _MAY_HOLD_NOISE.search(text):
        return Cleaned(text)
    text = text.translate(_SAME_LENGTH)
    cleaned = Cleaned("")
    pieces: list[str] = []
    done = length = 0
    for match in _NOISE.finditer(text):
        replacement = _rewrite(match)
        pieces += text[done : match.start()], replacement
        length += match.start() - done
        cleaned.starts.append(length)
        length += len(replacement)
        cleaned.edits.append((length, *match.span()))
        done = match.end()
    cleaned.text = "".join(pieces) + text[done:]
    return cleaned


def _rewrite(match: re.Match[str]) -> str:
    found = match[0]
    match match.lastgroup:
        case "block":
            return "\n\n"
        case "entity":
            return html.unescape(found).translate(_SAME_LENGTH)
        case "link":
            return "url"
        case "address":
            return "email"
        case "emoji":
            names = [name for symbol in dict.fromkeys(found) if (name := _emoji_name(symbol))]
            return f"{EMOJI_OPEN}{', '.join(names)}{EMOJI_CLOSE}" if names else " "
        case "styled":
            return unicodedata.normalize("NFKC", found)
        case "stretched":
            return found[:2]
        case "repeated":
            return found[:3]
    return ""


def _emoji_name(symbol: str) -> str | None:
    entry = emoji.EMOJI_DATA.get(symbol)
    if entry is None or entry["status"] == emoji.STATUS["component"]:
        return None
    return entry["en"].strip(":").replace("_", " ").lower()


def readable(text: str) -> str:
    """The text as a site would show it: markup resolved, and everything else as written."""

    def shown(match: re.Match[str]) -> str:
        return _rewrite(match) if match.lastgroup in ("block", "inline", "entity") else match[0]

    return re.sub(r"\s+", " ", _NOISE.sub(shown, text))
