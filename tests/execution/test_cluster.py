import shutil

import polars as pl
import pytest

import tenor

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as started:
        yield started


def test_results_are_identical_even_when_a_worker_is_killed(
    cluster, example, example_file, monkeypatch
):
    psutil, killed = pytest.importorskip("psutil"), []
    monkeypatch.setattr("tenor.analysis.extraction.BATCH_CHARACTERS", 1500)

    def kill_one(done, total, _):
        if not killed and done > total / 5:
            killed.append(cluster.workers[0].pid)
            psutil.Process(killed[0]).kill()

    found = tenor.analyze(example_file, cluster=cluster.scheduler_address, progress=kill_one)
    assert killed and found.summary == example.summary
    assert all(
        getattr(found, n).equals(getattr(example, n)) for n in ("reviews", "sentences", "opinions")
    )


def test_a_classifier_and_its_encoders_folder_reach_the_workers(
    cluster, tickets, tmp_path, monkeypatch
):
    from tenor.models.embedder import MINILM

    (folder := tmp_path / "encoder").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        shutil.copy(MINILM.file(name), folder)
    model = tenor.train(tickets, method="encoder", model=folder)
    here = tenor.predict(model, tickets)
    for path in folder.iterdir():
        path.rename(tmp_path / path.name)
    # The sender alone can now find the files.
    moved = {path.name: path for path in tmp_path.iterdir() if path.is_file()}
    monkeypatch.setattr("tenor.models.hub.model_files", lambda _: moved)
    assert tenor.predict(model, tickets, cluster=cluster.scheduler_address).equals(here)


def test_index_and_audit_batches_run_there_too(cluster, tickets, tmp_path, monkeypatch):
    pytest.importorskip("lancedb")
    pytest.importorskip("transformers")
    results = []
    for name, address in (("here", None), ("there", cluster.scheduler_address)):
        (index := tenor.Index(tmp_path / name)).add(tickets, cluster=address)
        with monkeypatch.context() as patch:
            patch.setattr("tenor.execution.token_scoring.cached_tokens", lambda *_: {})
            scores = tenor.audit(tickets[:4], model="distilbert/distilgpt2", cluster=address).scores
        results.append((index.search("crash"), scores["sum_logp_tgt"].to_list()))
    assert results[0][0].equals(results[1][0])
    assert results[0][1] == pytest.approx(results[1][1], abs=1e-3)


def test_the_command_starts_a_local_cluster_on_loopback(example, example_file, command, tmp_path):
    done = command("analyze", example_file, "-o", "out", "--cluster", "local")
    assert "dashboard is at http://127.0.0.1:" in done.stderr
    assert pl.read_parquet(tmp_path / "out" / "opinions.parquet").equals(example.opinions)


def test_a_stopped_prediction_goes_on(tickets, tmp_path, monkeypatch):
    monkeypatch.setattr("tenor.classifiers.labelling._BATCH_CHARACTERS", 1000)
    tenor.train(tickets, tmp_path / "m", method="tfidf")
    reused = []

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tenor.predict(tmp_path / "m", tickets, work=tmp_path / "w", progress=stop)
    table = tenor.predict(
        tmp_path / "m", tickets, work=tmp_path / "w", progress=lambda *told: reused.append(told[2])
    )
    assert reused[:2] == [True, False] and table.equals(tenor.predict(tmp_path / "m", tickets))
    assert not (tmp_path / "w").exists()
