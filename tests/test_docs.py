import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tenor.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEEDS = {"ask.md": "lancedb", "audit.md": "transformers", "text.md": "en_core_web_sm"}


def examples(page):
    """Python blocks, and the commands in shell blocks. Blocks with placeholders are marked text."""
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.S):
        yield from (
            [code]
            if language == "python"
            else map(shlex.split, re.findall(r"(?m)(?:^|&& )tenor (.*)", code))
        )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    pytest.importorskip(NEEDS.get(page.name, "json"))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for example in examples(page):
        if isinstance(example, str):
            exec(example, {})
        else:
            done = CliRunner().invoke(app, example, catch_exceptions=False)
            assert done.exit_code == 0, done.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
