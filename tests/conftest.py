import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import tenor

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_file():
    return Path(__file__).parents[1] / "examples" / "reviews.csv"


@pytest.fixture(scope="session")
def example(example_file):
    return tenor.analyze(example_file)


@pytest.fixture(scope="session")
def embed():
    from tenor.models.embedder import Embedder

    return Embedder(2)


@pytest.fixture
def command(tmp_path):
    """Runs `tenor` in its own process, in the test's folder."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "tenor", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", **options)

    return run
