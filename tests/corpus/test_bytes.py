"""Encodings, damaged bytes and packed files."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from tenor.corpus import limits, read
from tenor.corpus.unpacking import zstd
from tenor.errors import InputError

REVIEWS = {
    "cp1251": ["Чайник протекает через неделю.", "Крышка хорошо закрывается, спасибо."],
    "cp932": ["ふたがすぐに壊れました。", "お湯が早く沸いて、とても便利です。"],
    "gb18030": ["水壶用了一个星期就漏水了。", "烧水很快，我们都很喜欢这个产品。"],
    "cp949": ["뚜껑이 금방 고장 났습니다.", "물이 빨리 끓어서 아주 좋습니다."],
    "cp1250": [
        "Czajnik przecieka już po tygodniu, żałuję.",
        "Świetny, szybko gotuje wodę i się nie grzeje.",
    ],
    "cp1252": ["It doesn’t pour well – and cost £30.", "Nice in a café."],
    "utf-16-le": ["The lid sticks.", "It boils fast."],
}
CSV = b"review,stars\nBoils fast,5\nLid sticks,2\n"
ROWS = [(0, "Boils fast", 5.0), (1, "Lid sticks", 2.0)]


def table(texts):
    return "review\tstars\n" + "".join(f"{text}\t3\n" for text in texts)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", REVIEWS)
def test_a_legacy_encoding_is_read_and_named(write, encoding):
    corpus = read(write(table(REVIEWS[encoding]).encode(encoding)))
    assert corpus.table["text"].to_list() == REVIEWS[encoding]
    assert corpus.notes[0].startswith("Read reviews.csv as ")


def test_an_encoding_is_found_however_late_it_shows(write):
    texts = ["Fine"] * 40_000 + REVIEWS["cp1251"]
    assert read(write(table(texts).encode("cp1251"))).table["text"].to_list() == texts


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_one_damaged_byte_changes_no_other_record(write, encoding):
    texts = REVIEWS["cp932"] * 3
    corpus = read(write(table(texts).encode(encoding) + b"Cut short \x81\t3\n"))
    assert corpus.table["text"].to_list() == [*texts, "Cut short \ufffd"]
    assert "1 damaged character, first on line 8" in corpus.notes[-1]


def test_a_named_encoding_is_used_or_refused(write):
    path = write(table(["Très bon café"]).encode("cp850"))
    assert read(path, encoding="IBM850").table["text"].to_list() == ["Très bon café"]
    with pytest.raises(InputError, match="is not in utf-8"):
        read(path, encoding="utf-8")
    for name in ("klingon", "base64"):
        with pytest.raises(InputError, match="There is no encoding"):
            read(path, encoding=name)


@pytest.mark.parametrize(
    ("ending", "pack"),
    [
        ("csv.gz", gzip.compress),
        ("csv.bz2", bz2.compress),
        ("csv.xz", lzma.compress),
        ("csv.zst", zstd.compress),
        ("zip", lambda data: zipped({"export/r.csv": data, "__MACOSX/export/._r.csv": b"\0"})),
    ],
)
def test_a_packed_file_is_read_within_the_limits(write, monkeypatch, ending, pack):
    path = write(pack(CSV), f"r.{ending}")
    assert read(path).table.rows() == read(path.parent).table.rows() == ROWS
    with pytest.raises(InputError, match="damaged or cut short"):
        read(write(pack(CSV)[:-12], path.name))
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1_000)
    with pytest.raises(InputError, match="unpacks to more than 100 times"):
        read(write(pack(b"a" * 1_000_000), path.name))


def test_an_archive_is_read_as_a_folder_is(write):
    tables = read(write(zipped({"b.csv": CSV, "a.csv": CSV, "notes.pdf": b"%PDF-"}), "r.zip"))
    assert len(tables) == 4 and "'notes.pdf'" in tables.notes[0]
    documents = read(write(zipped({"1.txt": "Good.\nVery.", "2.txt": "Bad."}), "r.zip"))
    assert documents.table["text"].to_list() == ["Good.\nVery.", "Bad."]


def test_an_archive_beside_what_it_unpacked_to_is_not_read_again(write):
    write(zipped({"r.csv": CSV}), "download.zip")
    assert read(write(CSV).parent).table.rows() == ROWS
