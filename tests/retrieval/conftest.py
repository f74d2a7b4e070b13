import pytest

import tenor

pytest.importorskip("lancedb")


@pytest.fixture(scope="session")
def handbook(example_file, tmp_path_factory):
    index = tenor.Index(tmp_path_factory.mktemp("index"))
    index.add([example_file.with_name("handbook"), example_file])
    return index


@pytest.fixture(scope="session")
def pdf():
    """A page is a list of (x, y, text) or (x, y, text, size), or of raw drawing commands."""

    def drawn(piece):
        if isinstance(piece, str):
            return piece
        x, y, text, size = (*piece, 10)[:4]
        return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET"

    def make(*pages):
        kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        ]
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        for n, pieces in enumerate(pages):
            stream = "\n".join(map(drawn, pieces))
            objects += (
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {4 + 2 * n} 0 R{font}>>",
                f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
            )
        body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
        return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()

    return make
