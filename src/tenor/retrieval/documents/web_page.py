"""An HTML page as Markdown, without what a reader does not see or passes over."""

import copy
import re
import warnings
from dataclasses import replace
from itertools import chain, count

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from tenor.errors import InputError
from tenor.retrieval.documents import superscripts
from tenor.retrieval.documents.document import Document
from tenor.retrieval.documents.markdown import outlined

_UNSEEN = "head, script, style, template, noscript, svg, del, s, strike, [hidden], a.headerlink"
_UNSEEN_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE
)
_FURNITURE = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=dialog], div[class*=cookie],"
    " :is(header, footer):not(:is(main, article, section) *)"
)
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_MOSTLY_LINKS, _LEAST_LINKS = 0.7, 3
_CONVERTER = MarkdownConverter(
    heading_style="atx",
    strip=["a", "b", "strong", "i", "em", "img", "hr"],
    bullets="-",
    escape_asterisks=False,
    escape_underscores=False,
    table_infer_header=True,
)


def from_html(markup: str, name: str) -> Document:
    # It warns of XHTML, and of a page that is only an address, and reads both well.
    with warnings.catch_warnings(action="ignore"):
        page = BeautifulSoup(markup, "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else None
    for each in [*page.select(_UNSEEN), *page.find_all(style=_UNSEEN_STYLE)]:
        each.extract()
    body = page.select_one("main, [role=main]") or page
    for each in _furniture(body):
        each.extract()
    for each in body.select("sup"):
        before = each.find_previous(string=True) or ""
        each.replace_with(superscripts.as_read(each.get_text(), "" if each.a else before))
    body.smooth()  # or the space after what was taken out would go with it
    for table in body.select("table"):
        _straighten(table)
    try:
        text = _CONVERTER.convert_soup(body).strip()
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be read as a page.") from None
    return replace(outlined(text), title=title)


def _furniture(body: Tag) -> list[Tag]:
    """A menu that was left open holds the page, and so does a header with the page's title."""
    half = len(body.get_text()) / 2
    marked = [
        each for each in body.select(_FURNITURE) if not each.h1 and len(each.get_text()) < half
    ]
    steps = body.select("a[rel=next], a[rel=prev], a[rel=up], a[accesskey]")
    around = [each.find_parent(["table", "p", "div"]) for each in steps]
    bars = [each for each in around if each and not each.find(_HEADINGS) and len(each.text) < 300]
    return [*marked, *bars, *filter(_is_menu, body.select("ul, ol, dl, p"))]


def _is_menu(listing: Tag) -> bool:
    own = [each for each in listing.select("a[href]") if "//" not in str(each["href"])]
    linked = sum(len(each.get_text(strip=True)) for each in own)
    return len(own) >= _LEAST_LINKS and linked > _MOSTLY_LINKS * len(listing.get_text(strip=True))


def _straighten(table: Tag) -> None:
    """Give every row all its cells. A table that only lays out a page becomes its content."""
    rows = [each for each in table.select("tr") if each.find_parent("table") is table]
    cells = [row.find_all(["td", "th"], recursive=False) for row in rows]
    if table.find(["table", "pre", *_HEADINGS]) or max(map(len, cells), default=0) < 2:
        for each in [table, *rows, *chain(*cells)]:
            each.name = "div"
        return
    places: dict[tuple[int, int], Tag] = {}
    for down, own in enumerate(cells):
        for cell in own:
            across = next(at for at in count() if (down, at) not in places)
            height, width = (_span(cell, each) for each in ("rowspan", "colspan"))
            places |= {(down + y, across + x): cell for y in range(height) for x in range(width)}
    for row in rows:
        row.clear()
    for (down, _), cell in sorted(places.items(), key=lambda each: each[0]):
        if down < len(rows):
            rows[down].append(copy.copy(cell))


def _span(cell: Tag, name: str) -> int:
    given = str(cell.attrs.pop(name, "1"))
    return min(max(int(given), 1), 100) if given.isdecimal() else 1
