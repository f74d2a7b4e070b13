"""What an index keeps, and where it sends."""

import json
import shutil
from pathlib import Path

import pytest

import tenor
from tenor.errors import InputError

pytest.importorskip("lancedb")
SAMPLES = Path(__file__).parents[1] / "formats" / "samples"


def holding(folder, text):
    return [p.name for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def vectors(request):
    return 200, {
        "data": [{"index": at, "embedding": [1.0, 0.5]} for at in range(len(request["input"]))]
    }


@pytest.fixture
def home(tmp_path, monkeypatch):
    (docs := tmp_path / "quincey" / "docs").mkdir(parents=True)
    for n in range(30):
        (docs / f"{n}.md").write_text(f"Page {n} is about kettles.")
    (docs / "secret.md").write_text("The password is xyzzyplugh.")
    # Only tenor's idea of the home folder moves: the hub's cache stays where it is.
    monkeypatch.setattr(Path, "home", lambda: docs.parent)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(docs.parent))
    return docs.parent


@pytest.mark.parametrize("remove", [Path.unlink, lambda path: path.write_text("Gone.")])
def test_deleted_text_leaves_the_disk(home, remove):
    (index := tenor.Index(home / "idx")).add(home / "docs")
    assert holding(index.folder, "xyzzyplugh")
    remove(home / "docs" / "secret.md")
    index.add(home / "docs")
    assert not holding(index.folder, "xyzzy")
    assert len(index.search("kettles", 40)) >= 30


def test_the_next_run_erases_what_a_stopped_one_left(home, monkeypatch):
    (index := tenor.Index(home / "idx")).add(home / "docs")
    (home / "docs" / "secret.md").unlink()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("tenor.retrieval.store.Change.drop_old_versions", lambda _: 1 / 0)
        index.add(home / "docs")
    index.add(home / "docs")
    assert not holding(index.folder, "xyzzy")


@pytest.mark.parametrize("place", ["quincey/idx", "shared/idx"])
@pytest.mark.parametrize("typed", ["docs", "{home}/docs", "../quincey/docs"])
def test_an_index_does_not_name_its_makers_home(home, monkeypatch, place, typed):
    monkeypatch.chdir(home)
    (index := tenor.Index(home.parent / place)).add(Path(typed.format(home=home)))
    assert not holding(index.folder, "quincey")
    assert index.add(home / "docs")["unchanged"] == 31


def test_an_index_moved_alone_still_knows_its_files(home):
    tenor.Index(home / "idx").add(home / "docs")
    (home / "far" / "away").mkdir(parents=True)
    moved = tenor.Index(shutil.move(home / "idx", home / "far" / "away"))
    (home / "docs" / "secret.md").unlink()
    done = moved.add(home / "docs")
    assert (done["sources"], done["removed"], done["embedded"]) == (30, 1, 0)


def test_a_version_1_index_of_files_is_upgraded_whole(tmp_path):
    project = shutil.copytree(SAMPLES / "index-1-files", tmp_path / "index")
    (docs := tmp_path / "docs").mkdir()
    (docs / "hours.md").write_text("The shop opens at nine.")
    index = tenor.load(project)
    assert index.search("warranty")["doc"][0] == "docs/cover.md"
    done = index.add(docs)
    assert (done["sources"], done["removed"], done["embedded"]) == (1, 1, 0)
    assert json.loads((project / "tenor.json").read_bytes())["format_version"] == 3
    assert not holding(project, "/srv/") and not holding(project, "two years")


def test_someone_elses_endpoint_gets_nothing_until_it_is_approved(tmp_path, endpoint, monkeypatch):
    endpoint.replies = [vectors]
    tenor.Index(tmp_path / "idx").add(["Tea"], embedder="m", embedder_url=endpoint.url)
    endpoint.requests.clear()
    monkeypatch.setenv("TENOR_CACHE", str(tmp_path / "another user's cache"))
    index = tenor.Index(tmp_path / "idx")
    for use in (index.search, index.ask, lambda text: index.add([text])):
        with pytest.raises(InputError, match=f"--embedder-url {endpoint.url}"):
            use("my secret plan")
    with pytest.raises(InputError):
        tenor.Index(index.folder, embedder_url="http://127.0.0.1:1/v1").search("my secret plan")
    assert not endpoint.requests
    assert len(tenor.Index(index.folder, embedder_url=endpoint.url).search("tea")) == 1
    assert len(index.search("tea")) == 1


def test_openais_key_goes_to_openai_alone(tmp_path, endpoint, monkeypatch):
    from tenor.models.endpoint import _client

    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer sk-made-up")
    endpoint.replies = [vectors]
    tenor.Index(tmp_path).add(["Tea"], embedder="m", embedder_url=endpoint.url)
    assert {request["key"] for request in endpoint.requests} == {"Bearer none"}
    # Making a client sends nothing.
    assert _client("https://api.openai.com/v1").api_key == "sk-made-up"
    for lookalike in (
        "http://api.openai.com",
        "https://api.openai.com.example",
        "https://xapi.openai.com",
    ):
        assert _client(lookalike).api_key == "none"
