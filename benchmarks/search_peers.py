"""Chroma and LlamaIndex at their defaults, and a hybrid, all with all-MiniLM-L6-v2.

Each returns its rankings and the seconds that indexing took, start-up included.
"""

import shutil
import time


def chroma_collection(folder):
    import chromadb
    from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2

    # Its default embedder, with the same model's ONNX files taken from the hub.
    if not (files := folder / "onnx").exists():
        from huggingface_hub import hf_hub_download

        files.mkdir(parents=True)
        names = "config.json special_tokens_map.json tokenizer_config.json tokenizer.json vocab.txt"
        for name in [*names.split(), "onnx/model.onnx"]:
            shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), files)
    ONNXMiniLM_L6_V2.DOWNLOAD_PATH = folder
    client = chromadb.PersistentClient(
        folder / "store", chromadb.Settings(anonymized_telemetry=False)
    )
    return client.get_or_create_collection("records", embedding_function=ONNXMiniLM_L6_V2())


def fill(collection, records):
    for first in range(0, len(records), 1000):
        part = dict(list(records.items())[first : first + 1000])
        collection.add(list(part), documents=list(part.values()))


def chroma(records, queries, folder):
    started = time.perf_counter()
    fill(collection := chroma_collection(folder), records)
    seconds = time.perf_counter() - started
    return collection.query(query_texts=queries, n_results=10)["ids"], seconds


def llama_index(records, queries, folder):
    started = time.perf_counter()
    from llama_index.core import Document, VectorStoreIndex
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding

    from tenor.models.embedder import MINILM

    documents = [Document(text=text, id_=key) for key, text in records.items()]
    embedder = HuggingFaceEmbedding(
        MINILM.name, cache_folder=str(MINILM.file("config.json").parents[3])
    )
    index = VectorStoreIndex.from_documents(documents, embed_model=embedder)
    index.storage_context.persist(folder)
    seconds, retriever = time.perf_counter() - started, index.as_retriever(similarity_top_k=10)
    return [
        [each.node.ref_doc_id for each in retriever.retrieve(query)] for query in queries
    ], seconds


def hybrid(records, queries, _):
    """bm25s with stems, and sentence-transformers. Their scores are scaled and added evenly."""
    started = time.perf_counter()
    import bm25s
    import numpy as np
    import Stemmer
    from sentence_transformers import SentenceTransformer

    from tenor.models.embedder import MINILM

    def words(texts):
        stemmer = Stemmer.Stemmer("english")
        return bm25s.tokenize(
            texts, stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False
        )

    def scaled(scores):
        return (scores - scores.min()) / (np.ptp(scores) or 1)

    (lexical := bm25s.BM25()).index(words(list(records.values())), show_progress=False)
    embedder = SentenceTransformer(MINILM.name, revision=MINILM.revision)
    vectors = embedder.encode(list(records.values()), normalize_embeddings=True)
    seconds, keys = time.perf_counter() - started, np.array(list(records))
    pairs = zip(words(queries), embedder.encode(queries, normalize_embeddings=True), strict=True)
    fused = (scaled(lexical.get_scores(own)) + scaled(vectors @ vector) for own, vector in pairs)
    return [keys[np.argsort(-each)[:10]].tolist() for each in fused], seconds
