"""The outline of Markdown and reStructuredText. Offsets stay those of the file."""

import re
from dataclasses import replace
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tenor.retrieval.documents.document import Document, Heading, Span

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"\A---\r?\n(\w+:.*?)\n---\r?$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?\s*$", re.MULTILINE)
# Inline code is matched only so that what is in it is left alone.
_UNSEEN = re.compile(
    r"(`+)[^`\n]+\1|(?P<unseen><!--(?s:.*?)-->|~~[^~\s][^~\n]*~~|<(del|s)>.*?</\3>|\[\^\w+\](?!:))"
)
# An entry in a table of contents, or the address behind a link.
_NO_TEXT = re.compile(r"\s*(?:[-*+]|\d+\.)\s+\[.+\]\(#[^)]*\)\s*|\[[^^].*\]: +\S+\s*")
_CODE = ("fence", "code_block")
_LED_UP_TO = (*_CODE, "table", "bullet_list", "ordered_list")
# A title with its underline, and maybe a line above it too.
_RST_TITLE = re.compile(
    r"^(?P<over>(?:[^\w\s]){3,}\r?\n)?(?P<words> *[\w`:\"].*?)\r?\n"
    r"(?P<mark>[^\w\s])(?P=mark){2,}\r?$",
    re.MULTILINE,
)


def from_markdown(text: str) -> Document:
    title = None
    if front := _FRONT_MATTER.match(text):
        title = (found := _TITLE.search(front[1])) and found[1]
        text = _blanked(front[0]) + text[front.end() :]
    return replace(outlined(_without_unseen(text)), title=title)


def from_restructured_text(text: str) -> Document:
    """Its code is indented and its lists are marked as Markdown's are, but titles differ."""
    styles: list[tuple[str, bool]] = []
    headings = []
    for found in _RST_TITLE.finditer(text):
        if (style := (found["mark"], bool(found["over"]))) not in styles:
            styles.append(style)
        headings.append(Heading(*found.span(), found["words"].strip(), styles.index(style) + 1))
    body = outlined(_RST_TITLE.sub(lambda found: _blanked(found[0]), text))
    return Document(text, headings=headings, unbroken=body.unbroken)


def outlined(text: str) -> Document:
    headings, tables, unbroken = [], [], []
    previous: Span | None = None
    for node, (start, end) in _blocks(text):
        if node.type == "heading":
            marked = (each.content or " " for each in node.walk() if not each.children)
            headings.append(
                Heading(start, end, " ".join("".join(marked).split()), int(node.tag[1]))
            )
        elif node.type in _LED_UP_TO:
            unbroken.append((previous[0] if previous else start, end))
        if node.type == "table":
            tables.append((start, end))
        previous = None if node.type == "heading" else (start, end)
    return Document(text, None, [each for each in headings if each.words], [], tables, unbroken)


def _blocks(text: str, *, nested: bool = False) -> list[tuple[SyntaxTreeNode, Span]]:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    tree = SyntaxTreeNode(_PARSER.parse(text))
    nodes = tree.walk(include_self=False) if nested else tree.children
    return [(each, (starts[each.map[0]], starts[each.map[1]] - 1)) for each in nodes if each.map]


def _without_unseen(text: str) -> str:
    """Comments, struck words, marks of footnotes and tables of contents become spaces."""

    def prose(part: str) -> str:
        seen = _UNSEEN.sub(lambda found: _blanked(found[0]) if found["unseen"] else found[0], part)
        lines = seen.split("\n")
        return "\n".join(_blanked(each) if _NO_TEXT.fullmatch(each) else each for each in lines)

    parts, done = list[str](), 0
    for node, (start, end) in _blocks(text, nested=True):
        if node.type in _CODE:
            parts += prose(text[done:start]), text[start:end]
            done = end
    return "".join([*parts, prose(text[done:])])


def _blanked(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)
