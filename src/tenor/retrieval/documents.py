"""Read a document's text, with where its pages and headings begin."""

import io
import re
import threading
import zipfile
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from pathlib import Path

from tenor.corpus import files, limits
from tenor.corpus.unpacking import opened, whole
from tenor.errors import InputError, needs_extra

_MARKDOWN, _HTML = {".md", ".markdown"}, {".html", ".htm"}
EXTENSIONS = files.PROSE | _MARKDOWN | _HTML | {".rst", ".pdf", ".docx"}

# A fenced block is matched only so that a comment in it is not taken for a heading.
_HEADING = re.compile(
    r"^```(?s:.*?)^```|^#{1,6}["
    r" \t]+(?P<marked>[^\r\n]+)|^(?P<underlined>\w[^\r\n]*)\r?\n(?:={3,}|-{3,})\r?$",
    re.MULTILINE,
)
_pdfium_turn = threading.Lock()


@dataclass(frozen=True)
class Document:
    text: str
    headings: list[tuple[int, int, str]] = field(default_factory=list)  # start, end, words
    pages: list[int] = field(default_factory=list)  # where each starts
    problem: str | None = None
    notes: list[str] = field(default_factory=list)


def read_document(path: Path, name: str, encoding: str | None = None) -> Document:
    suffix = files.extension(path)
    if suffix in (".pdf", ".docx"):
        with needs_extra("ask", f"Reading {name}"), opened(path, name) as file:
            return (_pdf if suffix == ".pdf" else _docx)(whole(name, file), name)
    text, notes = files.read_document(path, name, encoding)
    return replace(_from_text(re.sub(r"\r(?!\n)", "\n", text), suffix), notes=notes)


def _from_text(text: str, suffix: str) -> Document:
    if suffix in _HTML:
        return _from_html(text)
    found = _HEADING.finditer(text) if suffix in _MARKDOWN | {".rst"} else ()
    return Document(text, [(*m.span(), m[m.lastgroup].strip("# \t")) for m in found if m.lastgroup])


def _pdf(content: bytes, name: str) -> Document:
    import pypdfium2

    try:
        # pdfium is not thread-safe.
        with _pdfium_turn, pypdfium2.PdfDocument(content) as pdf:
            pages = [page.get_textpage().get_text_bounded() for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} is a PDF that is damaged or needs a password.") from error
    text, starts = "", []
    for page in pages:
        starts.append(len(text))
        # pdfium marks a hyphen at a line's end with a control character.
        text += re.sub("[\x02\ufffe]\\s*", "", page).replace("\r\n", "\n") + "\n\n"
    blank = ", ".join(str(number) for number, page in enumerate(pages, 1) if not page.strip())
    problem = f"{name} has no text on page {blank}. If that is a scan, run OCR on it first."
    return Document(text, pages=starts, problem=problem if blank else None)


def _docx(content: bytes, name: str) -> Document:
    import mammoth

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(each.file_size for each in archive.infolist())
        limits.check_unpacked_size(name, len(content), unpacked)
        return _from_html(
            mammoth.convert_to_html(io.BytesIO(content), convert_image=lambda _: []).value
        )
    except InputError:
        raise
    except Exception as error:  # mammoth lets through whatever its parsers raise.
        raise InputError(f"{name} is a Word file that is damaged or needs a password.") from error


def _from_html(markup: str) -> Document:
    parser = _Page()
    parser.feed(markup)
    parser.close()
    text = "".join(parser.parts)
    return Document(
        text, [(a, b, text[a:b].strip()) for a, b in parser.headings if text[a:b].strip()]
    )


class _Page(HTMLParser):
    _UNSEEN = frozenset({"script", "style", "title", "template", "noscript", "nav", "svg"})
    _BREAKS = (
        dict.fromkeys(
            "p div ul ol table blockquote pre section article h1 h2 h3 h4 h5 h6".split(), "\n\n"
        )
        | dict.fromkeys(("br", "li", "tr", "dt", "dd"), "\n")
        | dict.fromkeys(("td", "th"), " ")
    )

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.headings: list[tuple[int, int]] = []
        self._length = self._unseen = self._opened = 0
        self._pending = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unseen += tag in self._UNSEEN
        self._pending = max(
            self._pending, self._BREAKS.get(tag, ""), key=lambda b: (b.count("\n"), len(b))
        )
        if re.fullmatch(r"h\d", tag):
            self._opened = self._length

    def handle_endtag(self, tag: str) -> None:
        self._unseen = max(self._unseen - (tag in self._UNSEEN), 0)
        if re.fullmatch(r"h\d", tag):
            self.headings.append((self._opened, self._length))
        if self._BREAKS.get(tag) == "\n\n":
            self._pending = "\n\n"

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if words := " ".join(data.split()):
            gap = self._pending or " " * data[0].isspace()
            self.parts.append(gap * bool(self.parts) + words)
            self._length, self._pending = self._length + len(self.parts[-1]), ""
        self._pending = self._pending or " " * data[-1:].isspace()
