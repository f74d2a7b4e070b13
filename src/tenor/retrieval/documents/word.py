"""A Word file, by way of HTML."""

import io
import zipfile

import mammoth
from lxml import etree

from tenor.corpus import limits
from tenor.errors import InputError
from tenor.retrieval.documents.document import Document
from tenor.retrieval.documents.web_page import from_html

_NAMES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
# mammoth shows these runs as any others.
_UNSEEN = "//w:r[w:rPr/*[self::w:vanish or self::w:dstrike][not(@w:val='0' or @w:val='false')]]"
_STYLES = "p.Title => h1:fresh"


def from_word(content: bytes, name: str) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(each.file_size for each in archive.infolist())
            limits.check_unpacked_size(name, len(content), unpacked)
            seen = _without_unseen_runs(archive)
        page = mammoth.convert_to_html(seen, style_map=_STYLES, convert_image=lambda _: []).value
    except InputError:
        raise
    except Exception as error:  # mammoth lets through whatever its parsers raise.
        raise InputError(f"{name} is a Word file that is damaged or needs a password.") from error
    return from_html(page, name)


def _without_unseen_runs(archive: zipfile.ZipFile) -> io.BytesIO:
    with zipfile.ZipFile(rewritten := io.BytesIO(), "w") as copy:
        for part in archive.namelist():
            content = archive.read(part)
            if part.endswith(".xml") and (b"vanish" in content or b"dstrike" in content):
                tree = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
                for run in tree.xpath(_UNSEEN, namespaces=_NAMES):
                    run.getparent().remove(run)
                content = etree.tostring(tree)
            copy.writestr(part, content)
    return rewritten
