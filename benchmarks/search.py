"""Search and questions: accuracy, and speed beside Chroma, LlamaIndex and a hybrid of bm25s.

python -m benchmarks.search --data DIR [--only PART...] [--work DIR]
"""

import random
import shutil
import statistics
from itertools import product

import numpy as np
import polars as pl

import tenor
from benchmarks.runs import alone, clocked, emptied, rows_of, run_parts, timed
from tenor.retrieval import extraction, grading

SAMPLED = 600  # questions of each kind


def scifact(data, work):
    from benchmarks.search_peers import chroma, hybrid, llama_index

    folder, corpus = data / "scifact", data / "scifact" / "corpus.jsonl.gz"
    shutil.rmtree(work / "scifact", ignore_errors=True)
    first, again = (
        timed("-m", "tenor", "index", corpus, "-o", work / "scifact")[0] for _ in range(2)
    )
    qrels = folder / "qrels-test.jsonl.gz"
    _, figures = tenor.Index(work / "scifact").grade_search(folder / "queries.jsonl.gz", qrels)
    yield f"tenor {figures}, indexed in {first:.0f} s, again in {again:.1f} s ({again / first:.1%})"
    relevant = grading.judgements(pl.read_ndjson(qrels))
    queries = {
        str(row["id"]): row["text"]
        for row in rows_of(folder / "queries")
        if str(row["id"]) in relevant
    }
    records = {
        str(row["id"]): f"{row['title']}\n{row['text']}" for row in rows_of(folder / "corpus")
    }
    for peer in (chroma, llama_index, hybrid):
        shutil.rmtree(work / peer.__name__, ignore_errors=True)
        ranked, seconds = alone(peer, records, list(queries.values()), work / peer.__name__)
        figures = grading.ranking_figures(ranked, [relevant[key] for key in queries], 10)
        yield (
            f"{peer.__name__} nDCG {figures['ndcg']:.3f}, indexed in {seconds:.0f} s,"
            f" {seconds / first:.2f}x"
        )


def options(data, work):
    """On a hundred of scifact's training queries."""
    (index := tenor.Index(work / "scifact")).add(data / "scifact" / "corpus.jsonl.gz")
    qrels = pl.read_ndjson(data / "scifact" / "qrels-train.jsonl.gz")
    qrels = qrels.filter(pl.first().is_in(pl.first().unique().sort().sample(100, seed=0).implode()))
    for chosen in ({}, {"expand": True}, {"rerank": True}):
        (_, figures), seconds = clocked(
            index.grade_search, data / "scifact" / "queries.jsonl.gz", qrels, **chosen
        )
        yield f"{chosen} nDCG {figures['ndcg']:.3f}, {10 * seconds:.0f} ms a query"


def _squad(data, half):
    """Articles alternate between a half that sets thresholds (0) and one that is scored (1)."""
    corpus, questions = (rows_of(data / "squad2-dev" / name) for name in ("corpus", "questions"))
    titles = sorted({row["title"] for row in corpus})[half::2]
    own = {row["id"] for row in corpus if row["title"] in titles}
    asked = [row for row in questions if row["doc_id"] in own]
    random.Random(0).shuffle(asked)
    kinds = [[row for row in asked if bool(row["answers"]) == has] for has in (True, False)]
    return corpus, [row for row in corpus if row["id"] not in own], *kinds


def _index_of(rows, folder):
    (index := tenor.Index(folder)).add(pl.DataFrame(rows), name="corpus", text=["title", "text"])
    return index


def _graded(index, rows, known=True):
    answers = index.ask([row["question"] for row in rows])["answer"].to_list()
    return grading.answer_figures(answers, [row["answers"] if known else [] for row in rows])


def reranking(data, work):
    """How often the first hit is the question's own paragraph."""
    corpus, _, answerable, _ = _squad(data, 0)
    index, asked = _index_of(corpus, work / "squad"), answerable[:400]
    for rerank in (False, True):
        docs = index.search([row["question"] for row in asked], 1, rerank=rerank)["doc"]
        own = [doc == str(row["doc_id"]) for doc, row in zip(docs, asked, strict=True)]
        yield f"rerank={rerank}: {np.mean(own):.1%}"


def thresholds(data, work):
    """The best settings on the half that is not scored, with room to spare on each goal."""
    from tenor.retrieval.ranking import relevance

    corpus, others, answerable, misleading = _squad(data, 0)
    whole, partial = _index_of(corpus, work / "squad"), _index_of(others, work / "squad-0")

    def read(index, row):
        hits = next(index.hits([row["question"]], extraction.RETRIEVED))
        for hit, value in zip(hits, relevance(row["question"], hits, index.hardware), strict=True):
            hit["relevance"] = value
        hits.sort(key=lambda hit: -hit["relevance"])
        return extraction.readings(row["question"], hits[: extraction.READ], index.hardware)

    sets = [(whole, answerable[:300]), (whole, misleading[:200]), (partial, answerable[300:500])]
    found, tried = [[read(index, row) for row in rows] for index, rows in sets], []
    for floor, share, least in product((-8, -5, -2), (0.5, 1, 1.5, 2), range(-4, 12, 2)):

        def answer(readings, floor=floor, share=share, least=least):
            scored = [
                (r.margin + share * r.hit["relevance"], r.hit["text"][r.start : r.end])
                for r in readings
                if r.hit["relevance"] >= floor
            ]
            return max(scored)[1] if scored and max(scored)[0] >= least else None

        f1 = grading.answer_figures(
            list(map(answer, found[0])), [row["answers"] for row in sets[0][1]]
        )["f1"]
        declined = [float(np.mean([answer(each) is None for each in side])) for side in found[1:]]
        tried.append((round(f1, 3), *declined, floor, share, least))
    yield from map(
        str,
        sorted((each for each in tried if each[1] >= 0.45 and each[2] >= 0.94), reverse=True)[:25],
    )


def squad(data, work):
    corpus, others, answerable, misleading = _squad(data, 1)
    figures, seconds = clocked(
        _graded,
        _index_of(corpus, work / "squad"),
        answerable[:SAMPLED] + misleading[: SAMPLED // 2],
    )
    yield f"{figures}, {seconds / SAMPLED / 1.5:.2f} s a question"
    yield (
        "articles left out:"
        f" {_graded(_index_of(others, work / 'squad-1'), answerable[: SAMPLED // 2], False)}"
    )


def subjqa(data, work):
    """Each question is asked of its own product's reviews."""
    folder = data / "subjqa-electronics"
    (index := tenor.Index(work / "subjqa")).add(folder / "corpus.jsonl.gz", text="text")
    rows = random.Random(0).sample(
        [row for row in rows_of(folder / "questions") if row["split"] == "test"], 200
    )
    found = pl.concat(index.ask(row["question"], where={"title": row["item_id"]}) for row in rows)
    yield f"{grading.answer_figures(found['answer'].to_list(), [row['answers'] for row in rows])}"
    yield f"kinds: {found['kind'].value_counts().rows()}"
    cited = [
        any(c["doc"] == str(row["doc_id"]) for c in own)
        for row, own in zip(rows, found["citations"], strict=True)
        if row["answers"]
    ]
    yield f"the labelled review is cited for {np.mean(cited):.0%} of the answerable"


def chunking(data, work):
    """Whole articles as files. A hit counts if it holds the answer."""
    corpus, others, answerable, _ = _squad(data, 0)
    (folder := work / "articles").mkdir(exist_ok=True)
    for title in {row["title"] for row in corpus if row not in others}:
        (folder / f"{title}.txt").write_text(
            "\n\n".join(row["text"] for row in corpus if row["title"] == title)
        )
    for method in ("paragraph", "sentence", "window", "semantic"):
        (index := tenor.Index(work / method)).add(folder, chunking=method)
        hits = index.search([row["question"] for row in answerable[:400]], 15)
        texts = hits.group_by("query_row", maintain_order=True).agg("text")["text"].to_list()
        found = [
            [any(a in text for a in row["answers"]) for text in (own[0], " ".join(own)[:2000])]
            for row, own in zip(answerable, texts, strict=False)
        ]
        yield f"{method}: first hit, and 2,000 characters: {np.mean(found, 0).round(3)}"


def million(_, work):
    """Unit vectors near a random 24-dimensional space, with texts of Zipf-distributed words."""
    from tenor.models.hardware import Hardware
    from tenor.retrieval import rows
    from tenor.retrieval.ranking import Preferences, rank
    from tenor.retrieval.store import Change, Store

    draw = np.random.default_rng(0)
    axes, centres = draw.standard_normal((24, 384), "f4"), draw.standard_normal((2000, 24), "f4")

    def chunks(count):
        vectors = (
            centres[draw.integers(2000, size=count)] + 0.5 * draw.standard_normal((count, 24), "f4")
        ) @ axes
        vectors += draw.standard_normal((count, 384), "f4")
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        words = pl.Series((np.exp(draw.uniform(4, 11, (count, 20)))).astype(int)).cast(
            pl.List(pl.String)
        )
        return vectors, words.list.join(" ")

    def build(folder, table):
        (change := Change(folder, None, folder)).add(table)
        return change.finish()

    queries, texts = chunks(200)
    for count in (10_000, 1_000_000):
        vectors, contents = chunks(count)
        folder = emptied(work / f"synthetic-{count}")
        table = pl.DataFrame({"content": contents, "row": np.arange(count)}).with_columns(
            start=0, end=1, tags=["a"]
        )
        version, built = clocked(
            build, folder, rows.complete(table, "k", "s").with_columns(vector=vectors)
        )
        store, asked = Store(folder, version), list(zip(texts.str.head(24), queries, strict=True))
        times = [
            clocked(rank, store, *each, Preferences(), {}, Hardware())[1] for each in asked * 2
        ][200:]
        exact = np.argpartition(queries @ vectors.T, -10)[:, -10:]
        found = (
            {hit["row"] for hit in store.take(list(store.by_vector(query, 100, None))[:10], False)}
            for query in queries
        )
        recall = np.mean(
            [len(own & set(true.tolist())) / 10 for own, true in zip(found, exact, strict=True)]
        )
        yield (
            f"{count:,} chunks: built in {built:.0f} s, {1000 * statistics.median(times):.1f} ms a"
            f" search, recall {recall:.3f}"
        )
        shutil.rmtree(folder)


if __name__ == "__main__":
    run_parts(__doc__, scifact, options, reranking, thresholds, squad, subjqa, chunking, million)
