"""Documents are read as a person reads them, and answers take the form that a question needs."""

import zipfile

import polars as pl
import pytest

import tenor
from tenor.retrieval.chunking import chunks_of
from tenor.retrieval.documents import read_document

FARES = [
    ["Route", "Single fare", "Minutes"],
    ["Alder", "£4", "12"],
    ["Bream", "£7", "35"],
    ["Cinder", "£9", "50"],
]


@pytest.fixture
def written(tmp_path):
    def write(name, content):
        (path := tmp_path / "docs" / name).parent.mkdir(exist_ok=True)
        if name.endswith(".docx"):
            space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
            with zipfile.ZipFile(path, "w") as archive:
                body = f'<w:document xmlns:w="{space}"><w:body>{content}</w:body></w:document>'
                archive.writestr("word/document.xml", body)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def seen(written):
    def read(name, content):
        document = read_document(written(name, content), name)
        texts = (document.text[each.start : each.end] for each in chunks_of(document, "paragraph"))
        return " ".join(" ".join(texts).split())

    return read


@pytest.fixture
def ask(tmp_path):
    def answer(question):
        (index := tenor.Index(tmp_path / "index")).add(tmp_path / "docs")
        return index.ask(question).row(0, named=True)

    return answer


def run(text, *marks):
    return f'<w:r><w:rPr>{"".join(marks)}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def tagged(rows, table, row, cell):
    return table.format("".join(row.format("".join(map(cell.format, each))) for each in rows))


def test_a_chunk_knows_its_title_and_headings(written, ask):
    for name, years in ("Moth", "two"), ("Wasp", "six"), ("Gnat", "nine"):
        written(
            f"{years}.md", f"# {name} drill\n\nA guide.\n\n## Battery\n\nIt lasts {years} hours."
        )
    found = ask("How long does the battery of the Wasp drill last?")
    assert (found["answer"], found["citations"][0]["heading"]) == ("six hours", "Battery")


@pytest.mark.parametrize("kind", ["md", "html", "docx", "pdf", "ruled.pdf"])
def test_a_tables_cell_is_found_in_every_format(written, ask, pdf, kind):
    places = [
        (100 + 90 * x, 600 - 20 * y, text)
        for y, row in enumerate(FARES)
        for x, text in enumerate(row)
    ]
    places = [(x, y, text.replace("£", r"\243")) for x, y, text in places]
    rules = [f"{x - 5} {y - 5} 90 20 re S" for x, y, _ in places]
    contents = {
        "md": tagged([FARES[0], ["---"] * 3, *FARES[1:]], "{}", "|{}\n", " {} |"),
        "html": tagged(FARES, "<table>{}</table>", "<tr>{}", "<td>{}"),
        "docx": tagged(
            FARES, "<w:tbl>{}</w:tbl>", "<w:tr>{}</w:tr>", f"<w:tc><w:p>{run('{}')}</w:p></w:tc>"
        ),
        "pdf": pdf(places),
        "ruled.pdf": pdf(places + rules),
    }
    written(f"fares.{kind}", contents[kind])
    found = ask("What is the single fare on the Bream route?")
    assert (found["answer"], found["kind"]) == ("£7", "cell")
    assert ask("What is the single fare on the Damson route?")["answer"] is None


def test_a_merged_cell_and_a_long_tables_header_reach_every_row(written, ask):
    rows = "".join(
        f"<tr><td rowspan=2>Depot{n}<td>Day<td>{n + 100}<tr><td>Night<td>{n + 500}"
        for n in range(90)
    )
    written("shifts.html", f"<table><tr><th>Site<th>Shift<th>Drivers{rows}</table>")
    assert ask("How many drivers work the night shift at Depot77?")["answer"] == "577"


def test_what_is_struck_or_hidden_and_a_footnotes_mark_are_left_out(seen):
    page = (
        "<p>Rent is <del>£5</del> £6<sup>1</sup> for 10<sup>3</sup> m<sup>2</sup>.<span hidden>a"
        '</span><span style="display: none">b</span>'
    )
    assert seen("a.html", page) == "Rent is £6 for 10³ m²."
    raised = '<w:vertAlign w:val="superscript"/>'
    runs = (
        run("Rent is "),
        run("£5 ", "<w:strike/>"),
        run("£6"),
        run("1", raised),
        run("x", "<w:vanish/>"),
    )
    assert seen("a.docx", f"<w:p>{''.join(runs)}{run(' a day.')}</w:p>") == "Rent is £6 a day."
    marked = "---\nid: 7\n---\nRent is ~~£5~~ £6[^1] <!-- or £7 -->\n\n```\n<!-- kept -->\n```"
    assert seen("a.md", marked) == "Rent is £6 ``` <!-- kept --> ```"


def test_a_pages_furniture_is_left_out_and_an_open_menu_loses_nothing(seen):
    links = "".join(f"<li><a href={each}.html>{each}</a>" for each in ("One", "Two", "Three"))
    page = f"<header>Shop</header><ul>{links}</ul><p>Boats sail at dawn from the pier.<footer>©"
    assert seen("a.html", page) == "Boats sail at dawn from the pier."
    assert "Boats sail" in seen("b.html", "<nav><a href=x>Home</a><p>Boats sail at dawn.")


def test_a_pdfs_sentence_runs_over_its_headers_and_line_ends(seen, pdf):
    def page(number, *lines):
        body = [(50, 600 - 12 * at, line) for at, line in enumerate(lines)]
        return [(50, 770, "Harbour rules"), *body, (50, 30, f"Page {number} of 2")]

    first = page(1, "The lock on berth BT-", "77 needs mainte-", "nance at least once")
    assert seen("a.pdf", pdf(first, page(2, "every spring."))) == (
        "The lock on berth BT-77 needs maintenance at least once every spring."
    )


def test_columns_that_were_drawn_row_by_row_are_read_one_by_one(seen, pdf):
    left = [
        "The ferry leaves from the north",
        "pier on every full hour of the",
        "day, except in a storm.",
    ]
    right = [
        "The bus leaves from the market",
        "square on every half hour of the",
        "day, even in the snow.",
    ]
    rows = enumerate(zip(left, right, strict=True))
    drawn = [
        (x, 600 - 12 * at, text)
        for at, pair in rows
        for x, text in zip((50, 320), pair, strict=True)
    ]
    assert seen("a.pdf", pdf(drawn)) == " ".join(left + right)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.md",
            "# Set-up\n\n## Proxy\n\n{}\n\n~~~\n# as root\n\nrelay --via HOST\n~~~",
        ),
        (
            "a.rst",
            "Set-up\n======\n\nProxy\n~~~~~\n\n{}:\n\n    # as root\n\n    relay --via HOST\n",
        ),
        ("a.html", "<h1>Set-up</h1><h2>Proxy</h2><p>{}<pre># as root\n\nrelay --via HOST</pre>"),
    ],
)
def test_how_is_answered_by_a_passage_with_its_code(written, ask, name, text):
    written(name, text.format("Some offices block direct traffic. " * 9 + "To use a proxy, run:"))
    found = ask("How do I use a proxy?")
    assert found["kind"] == "passage" and "relay --via HOST" in found["answer"]
    assert {each["heading"] for each in found["citations"]} == {"Set-up > Proxy"}
    assert ask("How do I use a proxy with Kerberos?")["answer"] is None


def test_a_list_is_given_whole(written, ask):
    written("a.md", "# Export\n\nIt can write these formats:\n\n- CSV\n\n- Parquet\n\n- Excel\n")
    found = ask("Which formats can it write?")
    assert found["kind"] == "list" and all(each in found["answer"] for each in ("CSV", "Excel"))


def test_an_identifier_matches_whole_or_not_at_all(written, tmp_path):
    names = ["4.5.6", "6.5.4", "5.4.6", "E_DISK_FULL", "E_FULL_DISK"]
    written(
        "a.md", "".join(f"## {each}\n\n{each} added a fix for the printer.\n\n" for each in names)
    )
    (index := tenor.Index(tmp_path / "index")).add(tmp_path / "docs")
    index.add(
        pl.DataFrame({"id": ["JOB-11", "JOB-12"], "text": ["Paint the door.", "Oil the gate."]})
    )
    assert index.search(names, 1)["heading"].to_list() == names
    assert index.search("job-12", 1)["doc"][0] == "JOB-12"
    answers = index.ask(["What did 5.6.4 add?", "What is JOB-12 about?"])["answer"]
    assert answers.to_list() == [None, "Oil the gate."]
