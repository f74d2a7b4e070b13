"""The workbench over HTTP, on the million reviews that `benchmarks.scale` has analysed.

python -m benchmarks.workbench --data DIR --work DIR
"""

import re
import time
from statistics import median
from urllib.parse import quote

import httpx

from benchmarks.runs import clocked, peak_of, run_parts
from benchmarks.serving import TOKEN, server


def _pages(findings):
    point, theme = findings["points"][0]["point"], findings["themes"][0]["theme"]
    item = findings["comparison"]["cells"][0]["group"]
    group = quote(item)
    filters = [
        "",
        f"point={point}",
        f"theme={theme}&kind=complaint&order=newest",
        f"point={point}&saying=string",
        "kind=praise&rating=5&since=2013&order=lowest&page=2000",
        f"item={group}&sentiment=negative",
        f"group={group}&theme={theme}",
        "words=can't",
        "words=the&polarity=negative",
        "harm=true",
        "suspect=any",
        "unfiled=true",
        "language=en",
        "about=cable&kind=complaint",
        "mentioning=strap",
    ]
    others = ["", "/points", "/edits", "/manage", "/reviews/777777", "/ask?question=Any+requests"]
    return [*others, *(f"/reviews?{each}" for each in filters)]


def _edits(findings):
    themes = [each["theme"] for each in findings["themes"]]
    points = [each["point"] for each in findings["points"] if each["kind"] == "complaint"]
    return [
        {"action": "merge", "themes": themes[:1], "name": "Renamed"},
        {"action": "merge", "themes": themes[1:4], "name": "Merged"},
        {"action": "rename_point", "point": points[0], "name": "Our point"},
        {"action": "merge_points", "points": points[1:3], "name": "Both points"},
        {"action": "move", "points": points[3:5], "name": "Moved"},
        {"action": "split", "point": points[0], "saying": "the", "name": "A part"},
        {"action": "merge", "themes": themes[4:5], "name": "Later"},
    ]


def million(_, work):
    line = "tenor", "serve", work / "million", "--uploads", work / "uploads"
    with server(*line) as (port, process):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        client = httpx.Client(base_url=f"http://localhost:{port}", headers=headers, timeout=900)
        home = f"/analyses/{client.get('/api/analyses').json()['results'][0]['id']}"

        def get(path):
            return client.get(path).raise_for_status()

        def edit_and_look(form):
            assert client.post(f"{home}/edits", data=form).is_redirect
            assert form["name"] in get(home).text

        yield f"{clocked(get, home)[1]:.1f} s to open it, once"
        findings = get(f"/api{home}/findings").json()
        for path in _pages(findings):
            (page, first), *later = (clocked(get, home + path) for _ in range(4))
            count = re.search(r"<h2>([\d,]+ review)", page.text)
            again = median(seconds for _, seconds in later)
            yield f"{first:.2f} s, then {again:.2f}: {path or '/'} {count[1] if count else ''}"
        try:
            *forms, last = _edits(findings)
            for form in forms:
                yield f"{clocked(edit_and_look, form)[1]:.2f} s into the findings: {form['action']}"
            time.sleep(30)
            yield f"{clocked(get, f'{home}/reviews?kind=praise')[1]:.2f} s: a page, during a save"
            yield f"{clocked(edit_and_look, last)[1]:.2f} s: a rename, during a save"
            yield f"{clocked(get, f'{home}/report.html')[1]:.0f} s more for the whole report"
            yield f"{peak_of(process.pid):.1f} GB"
        finally:
            for each in get(f"/api{home}/edits").json()["results"]:
                client.delete(f"/api{home}/edits/{each['id']}")
            get(f"/api{home}/findings")


if __name__ == "__main__":
    run_parts(__doc__, million)
