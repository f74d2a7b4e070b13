import json
import os
import signal
import subprocess
import sys
import time

import polars as pl
import pytest


def test_analyze_prints_findings_and_writes_the_files(command, example_file, tmp_path):
    done = command("analyze", example_file, "-o", "out")
    assert done.returncode == 0
    assert "Top complaints\n  Battery" in done.stdout
    assert "text: title + review" in done.stderr
    written = {path.name for path in (tmp_path / "out").iterdir()}
    tables = {f"{name}.parquet" for name in ("reviews", "sentences", "opinions", "themes")}
    assert written >= tables | {"summary.json", "report.html", "tenor.json", "themes.csv"}


def test_json_is_all_that_standard_output_holds(command):
    done = command("analyze", "-", "--json", input="review,stars\nLovely room,5\nRude staff,1\n")
    assert json.loads(done.stdout)["columns"] == {"text": ["review"], "rating": "stars"}


def test_bad_input_exits_with_2_and_no_traceback(command, tmp_path):
    (tmp_path / "r.csv").write_text("review\nFine\n")
    done = command("analyze", "r.csv", "--by", "brand")
    assert done.returncode == 2
    assert "brand" in done.stderr and "Traceback" not in done.stderr


def test_reviews_cannot_command_the_terminal(command, tmp_path):
    rows = [f"[bold red] The lid is awful \x1b[2J {n}" for n in range(3)]
    (tmp_path / "r.txt").write_text("\n".join(rows))
    printed = command("analyze", "r.txt").stdout
    assert "[bold red]" in printed and "\x1b" not in printed


def test_help_loads_no_heavy_library():
    code = "import sys, tenor.cli; print({'numpy', 'polars', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_missing_model_without_a_network_is_explained(command, tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path), "TENOR_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = command("analyze", "-", input="review\nFine\n", env=os.environ | empty)
    assert done.returncode == 1
    assert "needs huggingface.co once" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes(command, example, example_file, tmp_path, stop):
    small_batches = (
        "import tenor.analysis.extraction as b, tenor.cli as c; b.BATCH_CHARACTERS = 999; c.main()"
    )
    line = [sys.executable, "-c", small_batches, "analyze", example_file, "-o", tmp_path / "out"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(tmp_path.glob("out/.tenor/batches/[!p]*")):
            time.sleep(0.005)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert not (tmp_path / "out" / "reviews.parquet").exists()
    assert "Reused the saved results" in subprocess.run(line, capture_output=True, text=True).stderr
    assert pl.read_parquet(tmp_path / "out" / "opinions.parquet").equals(example.opinions)
