import shutil
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenor
from tenor.retrieval.chunking import CHUNKERS, chunks_of
from tenor.retrieval.documents import read_document
from tenor.retrieval.documents.document import Document


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "warranty.md").write_text("Warranty: 1 year")
    (folder / "other.txt").write_text("The shop opens at nine.")
    return folder


@pytest.fixture
def index(tmp_path):
    return tenor.Index(tmp_path / "index")


def everything(index):
    return sorted(index.search("warranty", 100)["text"])


def test_only_the_present_text_is_ever_found(docs, index):
    index.add(["A text from elsewhere."])
    others = ["A text from elsewhere.", "The shop opens at nine."]
    index.add(docs)
    assert everything(index) == [*others, "Warranty: 1 year"]
    (docs / "warranty.md").write_text("Warranty: 3 years")
    assert index.add(docs)["embedded"] == 1
    assert everything(index) == [*others, "Warranty: 3 years"]
    (docs / "warranty.md").write_text("")
    assert "has no text" in index.add(docs)["problems"][0]
    assert everything(index) == others
    (docs / "warranty.md").unlink()
    assert index.add(docs / "warranty.md")["removed"] == 1
    shutil.rmtree(docs)
    index.add(docs)
    assert everything(index) == others[:1]


def test_a_moved_project_or_a_renamed_file_is_not_embedded_or_held_twice(docs, index, tmp_path):
    index.add(docs)
    (moved := tmp_path / "moved").mkdir()
    docs, index = docs.rename(moved / "docs"), tenor.Index(index.folder.rename(moved / "index"))
    (docs / "other.txt").rename(docs / "hours.txt")
    assert index.add(docs)["embedded"] == 0
    assert len(everything(index)) == 2


def test_two_processes_at_once_leave_each_chunk_once(docs, index):
    line = [sys.executable, "-m", "tenor", "index", docs, "-o", index.folder]
    assert [each.wait() for each in [subprocess.Popen(line) for _ in range(2)]] == [0, 0]
    assert len(everything(index)) == 2


def test_a_kill_before_the_manifest_leaves_the_last_good_index(docs, index):
    index.add(docs)
    (docs / "warranty.md").write_text("Warranty: 3 years")
    dying = (
        "import os, sys, tenor.storage as s; s.Output.save = lambda *_: os._exit(9); import tenor;"
        " tenor.Index(sys.argv[1]).add(sys.argv[2])"
    )
    assert subprocess.run([sys.executable, "-c", dying, index.folder, docs]).returncode == 9
    assert everything(tenor.Index(index.folder))[1:] == ["Warranty: 1 year"]
    (docs / "warranty.md").write_text("Warranty: 5 years")
    index.add(docs)
    assert everything(index)[1:] == ["Warranty: 5 years"]


def test_documents_keep_pages_and_headings_and_a_bad_one_stops_nothing(docs, index, pdf):
    (docs / "scan.pdf").write_bytes(pdf([], [(20, 600, "Parking costs two pounds.")]))
    (docs / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    (docs / "page.html").write_text(
        "<title>x</title><script>var hidden</script><h2>Pets</h2><p>Dogs &amp; <b>cats</b> are"
        " welcome."
    )
    with zipfile.ZipFile(docs / "memo.docx", "w") as archive:
        archive.writestr(
            "word/document.xml",
            "<w:document"
            ' xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:pPr><w:pStyle'
            ' w:val="Heading1"/></w:pPr><w:r><w:t>Lunch</w:t></w:r></w:p><w:p><w:r><w:t>Soup is'
            " served at noon.</w:t></w:r></w:p></w:body></w:document>",
        )
    broken, scan = index.add(docs)["problems"]
    assert "broken.pdf is a PDF that is damaged" in broken and "no text on page 1" in scan
    assert index.search(["parking", "dogs", "soup"], 1)["text", "page", "heading"].rows() == [
        ("Parking costs two pounds.", 2, None),
        ("Dogs & cats are welcome.", None, "Pets"),
        ("Soup is served at noon.", None, "Lunch"),
    ]


def test_a_table_is_read_as_before_and_a_wrong_option_loses_nothing(index, tmp_path):
    (path := tmp_path / "t.csv").write_text("q7,q9\nThe lid leaks badly,The box was quite fine\n")
    index.add(path, text="q7")
    with pytest.raises(tenor.InputError, match="no column 'q8'"):
        index.add(path, text="q8")
    path.write_text(path.read_text() + "The cord is too short,It came a day early\n")
    assert index.add(path)["embedded"] == 1
    assert everything(index) == ["The cord is too short", "The lid leaks badly"]


@pytest.mark.parametrize("method", CHUNKERS)
@settings(max_examples=10)
@given(
    st.lists(st.text(max_size=30) | st.sampled_from(["\n\n", "It works well. " * 90]), max_size=8)
)
def test_chunks_hold_every_word(method, parts):
    text = " ".join(["start", *parts, "end"])
    covered = np.zeros(len(text), bool)
    for chunk in chunks_of(Document(text), method):
        covered[chunk.start : chunk.end] = True
        assert chunk.end - chunk.start < 3000
    assert all(covered[at] for at, each in enumerate(text) if each.isascii() and each.isalnum())


def test_the_index_remembers_its_embedder_and_that_ones_prefixes(docs, index):
    index.add(docs, embedder="intfloat/e5-small-v2")
    assert '"document_prefix": "passage: "' in (index.folder / "tenor.json").read_text()
    assert tenor.load(index.folder).search("guarantee")["text"][0] == "Warranty: 1 year"
    with pytest.raises(tenor.InputError, match="another --chunking or --embedder"):
        index.add(docs, chunking="sentence")


def test_an_endpoint_embeds_and_its_key_is_not_stored(docs, index, endpoint, monkeypatch):
    def vectors(request):
        data = [
            {"index": at, "embedding": [1.0, 9.0 * ("shop" in t or "zz" in t)]}
            for at, t in enumerate(request["input"])
        ]
        return 200, {"data": data[::-1]}

    monkeypatch.setenv("TENOR_API_KEY", "sk-made-up")
    endpoint.replies = [vectors]
    index.add(docs, embedder="m", embedder_url=endpoint.url)
    assert tenor.load(index.folder).search("zz")["text"][0] == "The shop opens at nine."
    assert endpoint.requests[0]["key"] == "Bearer sk-made-up"
    assert not any(b"sk-made" in p.read_bytes() for p in index.folder.rglob("*") if p.is_file())


def test_a_large_index_is_approximate_and_still_follows_edits(index, tickets, monkeypatch):
    monkeypatch.setattr("tenor.retrieval.store.APPROXIMATE_FROM", 100)
    table = pl.concat(tickets.with_columns(pl.col("text") + f" {n}") for n in range(4))
    index.add(table, name="tickets")
    index.add(
        table[1:].vstack(pl.DataFrame({"text": "A zebra ate it", "label": "odd"})), name="tickets"
    )
    assert len(list((index.folder / "chunks.lance" / "_indices").iterdir())) >= 2
    assert index.search("striped horse")["text"][0] == "A zebra ate it"
    assert index.search("login", where="label=odd")["text"].to_list() == ["A zebra ate it"]
    assert table["text"][0] not in index.search(table["text"][0])["text"]


def test_a_heading_without_text_is_kept_and_a_glob_forgets_deleted_files(docs, index):
    (docs / "halo.md").write_text("# Halo\n## Cover\nTwo years.\n## Closed in May")
    index.add(docs / "**" / "*.md")
    assert index.search(["halo", "closed"], 1)["heading", "text"].rows() == [
        ("Halo > Cover", "Two years."),
        (None, "## Closed in May"),
    ]
    (docs / "halo.md").unlink()
    assert index.add(docs / "**" / "*.md")["removed"] == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_headings_are_found_whatever_ends_a_line(tmp_path, end):
    (path := tmp_path / "a.md").write_bytes(end.join(["# A", "one", "## B", "two"]).encode())
    assert [each.heading for each in chunks_of(read_document(path, "a"), "paragraph")] == ["A", "B"]
