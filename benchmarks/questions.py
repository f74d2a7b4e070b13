"""Model-written questions about three rated files, and three folders of documentation.

python -m benchmarks.questions --data DIR [--only PART...] [--work DIR]

It prints each answer for someone to judge, and checks what can be checked. The documentation is
that of Node.js, npm and Valgrind, where their Debian packages put it.
"""

import json
import re
from collections import Counter
from pathlib import Path

import polars as pl

import tenor
from benchmarks.runs import clocked, rows_of, run_parts

_NODE = "fs path os child_process readline timers events zlib worker_threads test dns url".split()
FOLDERS = {
    "npm": ["/usr/lib/node_modules/npm/docs/content"],
    "valgrind": ["/usr/share/doc/valgrind/html"],
    "node": [f"/usr/share/doc/nodejs/api/{each}.md" for each in _NODE],
}


def _questions(name):
    return pl.read_ndjson(Path(__file__).parent / "data" / f"questions-{name}.jsonl")


def feedback(data, work):
    checked = Counter()
    for (name,), own in _questions("feedback").group_by("file", maintain_order=True):
        table = pl.DataFrame(rows_of(data / f"rated-{name}" / "all"), infer_schema_length=None)
        analysis = tenor.analyze(table.drop("pros", "cons", "advice", strict=False), work / name)
        for each in own.to_dicts():
            found = analysis.ask(each["question"]).row(0, named=True)
            for figure in found["figures"]:
                checked[analysis.count(**json.loads(figure["filters"])) == figure["count"]] += 1
            yield f"{name}: {each['question']}\nRead as: {found['reading']}\n{found['answer']}\n"
    yield f"{checked[True]} counts are those of their filters, and {checked[False]} are not"


def _letters(text):
    return re.sub(r"\]\([^)]*\)|[\W_]", "", text.lower())


def documents(_, work):
    """An answer counts as right here if it, or a sentence that it cites, has the evidence."""
    verdicts, spent = Counter(), 0
    for (name,), own in _questions("documents").group_by("folder", maintain_order=True):
        (index := tenor.Index(work / name)).add(list(map(Path, FOLDERS[name])))
        for each in own.to_dicts():
            answers, seconds = clocked(index.ask, each["question"])
            found, spent = answers.row(0, named=True), spent + seconds
            shown = _letters(
                " ".join([found["answer"] or "", *(c["text"] for c in found["citations"])])
            )
            if not each["evidence"]:
                verdict = "wrong" if found["answer"] else "right"
            elif found["answer"]:
                verdict = (
                    "right" if all(_letters(e) in shown for e in each["evidence"]) else "wrong"
                )
            else:
                verdict = "declined"
            verdicts[verdict] += 1
            yield f"{name}: {each['question']}\n{found['answer']}\n"
    yield f"{dict(verdicts)}, {spent / verdicts.total():.2f} s a question"


if __name__ == "__main__":
    run_parts(__doc__, feedback, documents)
