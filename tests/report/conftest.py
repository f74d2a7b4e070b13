import io
import re

import pytest


@pytest.fixture
def check_print(example):
    """Asserts that a PDF of the example's report has what its folds hold."""
    pdfplumber = pytest.importorskip("pdfplumber")

    def letters(text):
        return re.sub(r"[^a-z]", "", text.lower().replace("ﬁ", "fi").replace("ﬂ", "fl"))

    def check(content):
        with pdfplumber.open(io.BytesIO(content)) as pdf:
            pages = [page.extract_text() for page in pdf.pages]
        assert all(len(page) > 500 for page in pages[:-1]) and len(pages) < 15
        summary = example.summary
        complaints = [each for each in summary["points"] if each["kind"] == "complaint"]
        for each in *complaints[:5], *summary["alerts"]:
            said = "".join(text for text, _ in each["quotes"][0]["parts"])
            assert letters(said) in letters("".join(pages))

    return check
