"""Each step of the main job through the command, Python and HTTP, on a small and a large file.

python -m benchmarks.features --data DIR [--only PART...]

The command is timed whole, each step in Python in a new process after `import tenor`, and HTTP
once the server is up, until the findings can be read.
"""

import contextlib
import time

import httpx
import polars as pl

import tenor
from benchmarks.runs import alone, clocked, emptied, rows_of, run_parts, timed
from benchmarks.serving import TOKEN, server

THEMES = ["Smell", "Price", "Packaging", "Skin reactions", "How long it lasts"]
QUESTION = "How many complain about the smell?"
# The arguments of `tenor.analyze`. `later.csv` has a tenth more reviews than `first.csv`.
ANALYSES = {
    "analyze": {"source": "first.csv", "out": "out"},
    "update": {"source": "later.csv", "out": "out"},
    "own themes": {"source": "first.csv", "out": "framed", "themes": "themes.csv"},
    "coded rows": {"source": "coded.csv", "out": "taught", "coded": "codes"},
    "Portuguese": {"source": "foreign.csv", "out": "foreign"},
}


def _lay_out(data, count, folder):
    emptied(folder)
    reviews = pl.read_csv(data / "amazon" / "Sample_Luxury_Beauty.csv.gz", infer_schema=False)
    reviews = reviews.select("overall", "unixReviewTime", "reviewerID", "asin", "reviewText")
    reviews = reviews.sample(count + count // 10, seed=0)
    reviews.write_csv(folder / "later.csv")
    reviews[:count].write_csv(folder / "first.csv")
    pl.DataFrame({"theme": THEMES}).write_csv(folder / "themes.csv")
    # Only the time counts here, so a word stands in for a person's code.
    code = pl.col("reviewText").str.extract("(smell|price|skin|hair)").fill_null("none")
    coded = reviews[:count].with_columns(codes=pl.when(pl.row_index() < 150).then(code))
    coded.write_csv(folder / "coded.csv")
    foreign = pl.DataFrame(rows_of(data / "rated-pt-employers" / "all")[:count])
    foreign.select("text", "rating", "date").write_csv(folder / "foreign.csv")


def _by_command(folder):
    for step, options in ANALYSES.items():
        line = [f"--{name}={value}" for name, value in options.items() if name != "source"]
        yield step, timed("-m", "tenor", "analyze", options["source"], *line, cwd=folder)[0]
    yield "ask", timed("-m", "tenor", "ask", "out", QUESTION, cwd=folder)[0]


def _step_in_python(step, folder):
    def merge():
        analysis = tenor.load("out")
        analysis.merge(analysis.themes["theme"][:2].to_list(), "Merged")

    others = {"ask": lambda: tenor.load("out").ask(QUESTION), "merge": merge}
    with contextlib.chdir(folder):
        return clocked(others.get(step, lambda: tenor.analyze(**ANALYSES[step])))[1]


def _in_python(folder):
    for step in *ANALYSES, "ask", "merge":
        yield step, alone(_step_in_python, step, folder)


def _over_http(folder):
    with server("tenor", "serve", "--uploads", folder / "uploads") as (port, _):
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api",
            headers={"Authorization": f"Bearer {TOKEN}"},
            timeout=600,
            trust_env=False,
        )

        def findings_after(path, file, **choices):
            files = {"file": (file, (folder / file).read_bytes())}
            key = client.post(path, files=files, data=choices).raise_for_status().json()["id"]
            while client.get(own := f"/analyses/{key}").json()["status"] == "working":
                time.sleep(0.1)
            return own, client.get(f"{own}/findings").raise_for_status().json()

        (own, _), seconds = clocked(findings_after, "/analyses", "first.csv")
        yield "analyze", seconds
        (_, findings), seconds = clocked(findings_after, f"{own}/exports", "later.csv")
        yield "update", seconds
        yield "own themes", clocked(findings_after, "/analyses", "first.csv", themes=THEMES)[1]
        yield "coded rows", clocked(findings_after, "/analyses", "coded.csv", coded="codes")[1]
        yield "Portuguese", clocked(findings_after, "/analyses", "foreign.csv")[1]
        merge = {"action": "merge", "themes": findings["fix_first"][:2], "name": "Merged"}
        for step, path, body in ("ask", "ask", {"question": QUESTION}), ("merge", "edits", merge):
            answer, seconds = clocked(client.post, f"{own}/{path}", json=body)
            answer.raise_for_status()
            yield step, seconds


def _measured(data, work, count):
    for name, interface in ("command", _by_command), ("Python", _in_python), ("HTTP", _over_http):
        _lay_out(data, count, folder := work / "features")
        figures = (f"{step} {seconds:.1f}" for step, seconds in interface(folder))
        yield f"{count:,} reviews, {name}: {', '.join(figures)}"


def small(data, work):
    yield from _measured(data, work, 200)


def large(data, work):
    yield from _measured(data, work, 2_000)


if __name__ == "__main__":
    run_parts(__doc__, small, large)
