"""The peers of `speed`: BERTopic, and DistilBERT on sentences sorted by length, 32 at a time."""

import json
import sys
from pathlib import Path

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BATCH = 32


def sentences(work):
    return sorted(json.loads((work / "sentences.json").read_text()), key=len)


def pipeline(work):
    import transformers

    classify = transformers.pipeline("text-classification", MODEL, device="cpu")
    return classify(sentences(work), batch_size=BATCH, truncation=True)


def topics(work):
    """At its defaults, which embed with all-MiniLM-L6-v2."""
    from bertopic import BERTopic

    return BERTopic().fit_transform(sentences(work))


def onnx(work):
    return onnx_logits(work, sentences(work))


def onnx_logits(work, texts):
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(str(work / "tokenizer.json"))
    tokenizer.enable_padding()
    tokenizer.enable_truncation(512)
    session, logits = onnxruntime.InferenceSession(work / "int8.onnx"), []
    texts = sorted(texts, key=len)
    for first in range(0, len(texts), BATCH):
        batch = tokenizer.encode_batch(texts[first : first + BATCH])
        ids, mask = np.array([e.ids for e in batch]), np.array([e.attention_mask for e in batch])
        logits += session.run(None, {"ids": ids, "mask": mask})
    return logits


def export(work):
    """Export and quantise, which is not timed."""
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokenizer.save_pretrained(work)
    sample = tokenizer(
        ["Fine.", "A longer sentence, for padding."], padding=True, return_tensors="pt"
    )
    torch.onnx.export(
        transformers.AutoModelForSequenceClassification.from_pretrained(MODEL).eval(),
        (sample["input_ids"], sample["attention_mask"]),
        work / "fp32.onnx",
        input_names=["ids", "mask"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in ("ids", "mask")},
        dynamo=False,
    )
    quantize_dynamic(work / "fp32.onnx", work / "int8.onnx")


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
