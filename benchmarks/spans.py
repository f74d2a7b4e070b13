"""Spans of real reviews that are masked, or left out as not the writer's, for someone to read.

python -m benchmarks.spans --data DIR [--only PART...]
"""

import random
import re

import tenor
from benchmarks.runs import run_parts
from tenor.privacy import blanked
from tenor.segmentation.cleaning import clean

SAMPLE, CONTEXT = 200, 40


def _files(data):
    return sorted([*data.glob("wild/*"), *data.glob("rated-*/*")])


def _sample(spans):
    yield f"{len(spans):,} spans"
    for text, start, end in random.Random(0).sample(spans, min(SAMPLE, len(spans))):
        before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
        yield repr(f"{before}⟦{text[start:end]}⟧{after}")


def masked(data, work):
    spans = []
    for file in _files(data):
        texts = tenor.read(file).table["text"]
        for text, blank in zip(texts, blanked(texts), strict=True):
            spans += [(text, *run.span()) for run in re.finditer("[\ufdd0-\ufdef]+", blank)]
    yield from _sample(spans)


def left_out(data, work):
    spans = []
    for file in _files(data):
        # This file has its pros and cons twice, and a second copy is no template.
        options = {"text": "text"} if file.parent.name == "rated-employers" else {}
        analysis = tenor.analyze(file, work / file.parent.name / file.name, **options)
        read = analysis.sentences.partition_by("row", as_dict=True)
        for row, text, skipped in analysis.reviews["row", "text", "skipped"].rows():
            sentences = read[row,]["start", "end"].rows() if (row,) in read else []
            done = 0
            for start, end in [*sentences, (len(text), len(text))]:
                if skipped != "not in English" and clean(text[done:start]).text.strip():
                    spans.append((text, done, start))
                done = end
    yield from _sample(spans)


if __name__ == "__main__":
    run_parts(__doc__, masked, left_out)
