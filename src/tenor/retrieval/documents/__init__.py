"""Read a document as a person does: its words in order, under their headings."""

import re
from dataclasses import replace
from pathlib import Path

from tenor.corpus import files
from tenor.corpus.unpacking import opened, whole
from tenor.errors import needs_extra
from tenor.retrieval.documents.document import Document
from tenor.retrieval.documents.markdown import from_markdown, from_restructured_text

_MARKDOWN, _HTML = {".md", ".markdown"}, {".html", ".htm"}
EXTENSIONS = files.PROSE | _MARKDOWN | _HTML | {".rst", ".pdf", ".docx"}


def read_document(path: Path, name: str, encoding: str | None = None) -> Document:
    suffix = files.extension(path)
    with needs_extra("ask", f"Reading {name}"):
        if suffix in (".pdf", ".docx"):
            with opened(path, name) as file:
                return _from_bytes(whole(name, file), suffix, name)
        text, notes = files.read_document(path, name, encoding)
        return replace(_from_text(re.sub(r"\r(?!\n)", "\n", text), suffix, name), notes=notes)


def _from_bytes(content: bytes, suffix: str, name: str) -> Document:
    if suffix == ".pdf":
        from tenor.retrieval.documents.pdf import from_pdf

        return from_pdf(content, name)
    from tenor.retrieval.documents.word import from_word

    return from_word(content, name)


def _from_text(text: str, suffix: str, name: str) -> Document:
    if suffix in _HTML:
        from tenor.retrieval.documents.web_page import from_html

        return from_html(text, name)
    if suffix == ".rst":
        return from_restructured_text(text)
    return from_markdown(text) if suffix in _MARKDOWN else Document(text)
