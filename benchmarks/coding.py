"""How well a file is coded to people's own frame, and how far the corrected shares hold.

python -m benchmarks.coding --data DIR --work DIR [--only PART...]

Every contender gets the same names and the same 300 random coded records, and is scored by micro F1
on the others. Each runs in its own process, and is timed from its imports to its last label.
"""

import shutil
import tempfile
from dataclasses import replace

import numpy as np
import polars as pl

import tenor
from benchmarks.runs import alone, clocked, rows_of, run_parts, timed
from benchmarks.speed import write_reviews
from tenor.analysis.coding import workbook
from tenor.analysis.coding.codes import Coding, digests_of
from tenor.analysis.coding.cues import in_words
from tenor.analysis.coding.filing import filed
from tenor.analysis.coding.sample import drawn
from tenor.models.cross_encoder import ENTAILMENT
from tenor.models.embedder import MINILM
from tenor.stats.rates import wilson_interval

SETS = {"fabsa": "all", "dstc11-banking": "all", "banking77": "test", "nhs-phase1": "all"}
CODED, SAMPLES, LEAST_SHARE = 300, 200, 0.02
# Entailment reads each record once for each name, so it is run on so many, and its time scaled up.
ENTAILED = 150
ABSENT = ["Dental implants", "Lawn mowing", "Wedding dress", "Guitar lessons", "Roof leaks"]


def _coded_set(data, name):
    rows = rows_of(data / name / SETS[name])
    codes = [set(row.get("codes", [row.get("label")])) for row in rows]
    return [row["text"] for row in rows], codes, sorted(set().union(*codes))


def _micro_f1(gold, said, rows):
    right = sum(len(gold[row] & said[row]) for row in rows)
    return 200 * right / sum(len(gold[row]) + len(said[row]) for row in rows)


def _analysed(texts, names, given, out):
    cells = [given.get(row) and "; ".join(given[row]) for row in range(len(texts))]
    table = pl.DataFrame({"text": texts, "codes": pl.Series(cells, dtype=pl.String)})
    themes = {name: [] for name in names}
    return tenor.analyze(table, out, text="text", themes=themes, coded="codes" if given else None)


def _ours(texts, names, given, out=None):
    mentions = _analysed(texts, names, given, out).mentions.filter(pl.col("theme").is_in(names))
    found = dict(mentions.group_by("row").agg("theme").iter_rows())
    return [set(found.get(row, ())) for row in range(len(texts))]


def _entailment(texts, names):
    """The likeliest name."""
    from transformers import pipeline

    classify = pipeline("zero-shot-classification", ENTAILMENT.name, batch_size=32)
    spoken = {in_words(name): name for name in names}
    return [{spoken[each["labels"][0]]} for each in classify(texts, list(spoken))]


def _set_fit(texts, names, given):
    """With five pairs of each kind for each record, where its paper has twenty."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    is_multi = any(len(each) != 1 for each in given.values())
    # Each name is an example of itself, so that it has all that tenor has.
    examples = [(texts[row], own) for row, own in given.items()]
    examples += [(in_words(name), {name}) for name in names]
    flags = np.array([[name in own for name in names] for _, own in examples], int)
    labels = flags if is_multi else flags.argmax(1)
    strategy = "one-vs-rest" if is_multi else None
    model = SetFitModel.from_pretrained(MINILM.name, multi_target_strategy=strategy)
    model.model_body.max_seq_length = 128
    taught = Dataset.from_dict({"text": [text for text, _ in examples], "label": labels.tolist()})
    with tempfile.TemporaryDirectory() as folder:
        options = TrainingArguments(folder, num_iterations=5, report_to="none", save_strategy="no")
        Trainer(model, options, train_dataset=taught).train()
    chances = np.asarray(model.predict_proba(texts))
    chosen = (chances == chances.max(1, keepdims=True)) | (is_multi & (chances >= 0.5))
    return [set(np.array(names)[each]) for each in chosen]


def _split(codes, seed):
    order = np.random.default_rng(seed).permutation(len(codes)).tolist()
    return {row: codes[row] for row in order[:CODED]}, order[CODED:]


def accuracy(data, work):
    """With a quarter of the names too, since a frame seldom covers a file."""
    for name in SETS:
        texts, codes, names = _coded_set(data, name)
        out, every = work / name, range(len(texts))
        alone_f1 = _micro_f1(codes, _ours(texts, names, {}, out), every)
        right = said = true = 0
        for some in (names[first::4] for first in range(4)):
            for own, found in zip(codes, _ours(texts, some, {}, out), strict=True):
                right, said, true = (
                    right + len(own & found),
                    said + len(found),
                    true + len(own & {*some}),
                )
        splits = [_split(codes, seed) for seed in range(5)]
        taught = [_micro_f1(codes, _ours(texts, names, given, out), rest) for given, rest in splits]
        yield (
            f"{name}: names alone {alone_f1:.1f}; a quarter of them, precision {right / said:.0%} "
            f"and recall {right / true:.0%}; coded {np.mean(taught):.1f} ± {np.std(taught):.1f}"
        )


def peers(data, work):
    for name in SETS:
        texts, codes, names = _coded_set(data, name)
        given, rest = _split(codes, 0)
        few = rest[:ENTAILED]
        said, seconds = clocked(alone, _entailment, [texts[row] for row in few], names)
        entailed = dict(zip(few, said, strict=True)), seconds * len(texts) / ENTAILED
        fitted = clocked(alone, _set_fit, texts, names, given)
        runs = ("entailment", entailed, {}, few), ("SetFit", fitted, given, rest)
        for peer, (said, theirs), known, rows in runs:
            ours, seconds = clocked(alone, _ours, texts, names, known)
            yield (
                f"{name}: tenor {_micro_f1(codes, ours, rows):.1f} in {seconds:.1f} s; {peer} "
                f"{_micro_f1(codes, said, rows):.1f} in {theirs:.0f} s, or {theirs / seconds:.1f}x"
            )


def intervals(data, work):
    """Each run draws another sample, codes it truly, and fits the model again on it alone."""
    for name in "fabsa", "nhs-phase1":
        texts, codes, names = _coded_set(data, name)
        state = _analysed(texts, names, {}, work / name).state
        counted = state.queries.reviews().collect()["row"].to_list()
        shares = {theme: np.mean([theme in codes[row] for row in counted]) for theme in names}
        # People gave some texts different codes in different rows, so each row is made distinct.
        covered, widths, plain = [], [], []
        for seed in range(SAMPLES):
            found, sample = _with_sample(
                state, [f"{seed} {row}" for row in range(len(texts))], codes
            )
            for each in (each for each in found if shares[each["theme"]] > LEAST_SHARE):
                covered.append(each["share_low"] <= shares[each["theme"]] <= each["share_high"])
                widths.append(each["share_high"] - each["share_low"])
                share = np.mean([each["theme"] in codes[row] for row in sample])
                worth = np.array(CODED / (1 - CODED / len(counted)))
                plain.append(np.ptp(wilson_interval(share * worth, worth)))
        yield (
            f"{name}, {len(covered) // SAMPLES} themes: covered {np.mean(covered):.1%}, at "
            f"{np.sum(widths) / np.sum(plain):.2f} of the width that the sample alone gives"
        )


def _with_sample(state, keys, codes):
    """The themes' shares, and the sample's rows, if the records' texts had been these `keys`."""
    facts = state.unedited.facts.with_columns(digests_of(keys))
    unedited = replace(state.unedited, facts=facts)
    rows = drawn(unedited.queries.reviews())["row"].head(CODED).to_list()
    frame = workbook.frame_of(state)
    check = Coding({keys[row]: sorted(codes[row]) for row in rows}, frame, is_check=True)
    checks = filed(unedited, [check], {theme: theme for theme in frame}).checks
    return checks.frame(dict.fromkeys(frame, 0))["themes"], rows


def absent(data, work):
    """Themes that no record is about, beside a set's own and by themselves in dated reviews."""
    runs = [(name, *_coded_set(data, name)) for name in SETS]
    found = {name: _analysed(t, [*n, *ABSENT], {}, work / name) for name, t, _, n in runs}
    for name in "walmart-app", "fanatics", "lounges":
        file = data / f"rated-{name}/all.jsonl.gz"
        found[name] = tenor.analyze(file, work / name, themes={each: [] for each in ABSENT})
    for name, analysis in found.items():
        summary = analysis.summary
        most = max(each["share"] for each in summary["frame"]["themes"] if each["theme"] in ABSENT)
        alerts = sum(each["theme"] in ABSENT for each in summary["alerts"])
        yield f"{name}: the largest collects {most:.2%}; {alerts} alerts"


def recoding(data, work):
    write_reviews(data, 10_000, file := work / "reviews.jsonl")
    shutil.rmtree(out := work / "recoded", ignore_errors=True)
    command = "-m", "tenor", "analyze", file, "-o", out
    timed(*command)
    (frame := work / "frame.csv").write_text("theme\nSound\nPrice\nDurability\nTuning\nCables\n")
    yield f"a new frame: {timed(*command, '--themes', frame)[0]:.1f} s"
    analysis = tenor.load(out)
    sample = analysis.sample().with_columns(themes=pl.lit("ok"))
    yield f"300 checked, in Python: {clocked(analysis.check, sample)[1]:.1f} s"
    yield f"one more coded, in Python: {clocked(analysis.code, {0: ['Price']})[1]:.1f} s"
    yield f"the command again, with those codes: {timed(*command, '--themes', frame)[0]:.1f} s"


if __name__ == "__main__":
    run_parts(__doc__, accuracy, peers, intervals, absent, recoding)
