"""A PDF's pages as one text, without their headers and footers."""

import io
import logging
import re
from collections import Counter
from dataclasses import replace

import pdfplumber

from tenor.errors import InputError
from tenor.languages.english.words import is_in_a_dictionary
from tenor.retrieval.documents.document import Document, Heading
from tenor.retrieval.documents.pdf_page import Block, blocks_of

# pdfminer logs every oddity of a file, which Python would print if it had no handler.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_LARGER, _LONGEST_HEADING = 1.15, 120
_ON_MANY_PAGES = 3
_SENTENCE_END = re.compile(r"[.!?:][\"”')]*(?=\s|$)")


def from_pdf(content: bytes, name: str) -> Document:
    pages = []
    try:
        with pdfplumber.open(io.BytesIO(content), laparams={"all_texts": True}) as pdf:
            for page in pdf.pages:
                pages.append(blocks_of(page))
                page.close()
    except Exception as error:  # pdfminer lets through whatever its parsers raise.
        raise InputError(f"{name} is a PDF that is damaged or needs a password.") from error
    blank = ", ".join(str(number) for number, blocks in enumerate(pages, 1) if not blocks)
    problem = f"{name} has no text on page {blank}. If that is a scan, run OCR on it first."
    return replace(_joined(_without_furniture(pages)), problem=problem if blank else None)


def _without_furniture(pages: list[list[Block]]) -> list[list[Block]]:
    """What stands in the margin of many pages, whatever its numbers."""

    def shape(block: Block) -> str | None:
        return re.sub(r"\d+", "0", " ".join(block.lines)) if block.is_in_margin else None

    counts = Counter(each for blocks in pages for each in set(map(shape, blocks)) if each)
    least = max(min(len(pages), _ON_MANY_PAGES), 2)
    # A page that has nothing else is not framed by it.
    return [[b for b in blocks if counts[shape(b) or ""] < least] or blocks for blocks in pages]


def _joined(pages: list[list[Block]]) -> Document:
    sizes = Counter[float]()
    for block in (each for blocks in pages for each in blocks if not each.is_table):
        sizes[block.size] += sum(map(len, block.lines))
    usual = max(sizes, key=sizes.__getitem__, default=0)
    levels = sorted((size for size in sizes if size >= _LARGER * usual), reverse=True)
    parts, length, is_open, start = list[str](), 0, False, 0
    found = Document("")
    for blocks in pages:
        found.pages.append(length)
        for at, block in enumerate(blocks):
            is_prose = not (block.is_table or block.is_code)
            words = _unwrapped(block.lines) if is_prose else "\n".join(block.lines)
            goes_on = is_open and is_prose and words[:1].islower()
            gap = " " if goes_on else "\n\n"
            parts += gap, words
            before, start, length = start, length + len(gap), length + len(gap) + len(words)
            is_heading = is_prose and block.size in levels and len(words) <= _LONGEST_HEADING
            if goes_on and at == 0:
                # A sentence that runs over belongs to the page on which it starts.
                end = _SENTENCE_END.search(words)
                found.pages[-1] = start + (end.end() if end else len(words))
            elif is_heading:
                found.headings.append(Heading(start, length, words, levels.index(block.size) + 1))
            elif not is_prose:
                found.unbroken.append((before, length))
            if block.is_table:
                found.tables.append((start, length))
            is_open = is_prose and not is_heading and not _SENTENCE_END.search(words[-3:])
    return replace(found, text="".join(parts))


def _unwrapped(lines: list[str]) -> str:
    return re.sub(r"(\w+)-\n(\w+)", _rejoined, "\n".join(lines)).replace("\n", " ")


def _rejoined(parts: re.Match[str]) -> str:
    """A hyphen at a line's end is the word's own in a code, a name, or a pair of words."""
    first, second = parts.groups()
    is_broken = first.isalpha() and second.isalpha() and second.islower()
    is_pair = (
        is_in_a_dictionary(first)
        and is_in_a_dictionary(second)
        and not is_in_a_dictionary(first + second)
    )
    if is_broken and not (is_pair or is_in_a_dictionary(f"{first}-{second}")):
        return first + second
    return f"{first}-{second}"
