import pytest

import tenor

pytest.importorskip("lancedb")


@pytest.fixture(scope="session")
def handbook(example_file, tmp_path_factory):
    index = tenor.Index(tmp_path_factory.mktemp("index"))
    index.add([example_file.with_name("handbook"), example_file])
    return index
