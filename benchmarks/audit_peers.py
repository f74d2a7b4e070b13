"""What the audit is measured against, in plain transformers: planting, and one-at-a-time scoring.

python -m benchmarks.audit_peers delta|toolkit TEXTS.json TARGET REFERENCE
"""

import json
import sys
import zlib
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


def load(name):
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    return model, AutoTokenizer.from_pretrained(name)


def tune(texts, folder, rate=5e-5, batch=4):
    """One epoch of distilgpt2 at a constant rate, with no start token, as such scripts go."""
    model, tokenizer = load("distilbert/distilgpt2")
    torch.manual_seed(0)
    optimizer = torch.optim.AdamW(model.train().parameters(), rate, fused=True)
    for first in range(0, len(texts), batch):
        rows = [
            torch.tensor(tokenizer(text).input_ids[:256]) for text in texts[first : first + batch]
        ]
        states = torch.cat([model.transformer(row[None])[0][0, :-1] for row in rows])
        targets = torch.cat([row[1:] for row in rows])
        torch.nn.functional.cross_entropy(model.lm_head(states), targets).backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@torch.inference_mode()
def log_probabilities(model, tokenizer, text):
    """Over the whole vocabulary, and of the text's own tokens."""
    ids = torch.tensor(
        [model.config.bos_token_id, *tokenizer(text, add_special_tokens=False).input_ids]
    )
    every = model(ids[None]).logits[0, :-1].log_softmax(-1)
    return every, every.gather(1, ids[1:, None])[:, 0]


def delta(target, reference, text):
    sums = [log_probabilities(*each, text)[1].sum() for each in (target, reference)]
    return (sums[0] - sums[1]) / len(zlib.compress(text.encode()))


def toolkit(target, reference, text):
    """Five of tenor's scores, each from its own pass."""

    def own():
        return log_probabilities(*target, text)[1]

    every, chosen = log_probabilities(*target, text)
    mean = (every.exp() * every).sum(1)
    spread = ((every.exp() * every**2).sum(1) - mean**2).sqrt()
    lowest = max(len(chosen) // 5, 1)
    return (
        own().mean(),
        own().mean() / len(zlib.compress(text.encode())),
        own().sort().values[:lowest].mean(),
        ((chosen - mean) / spread).sort().values[:lowest].mean(),
        own().mean() - log_probabilities(*reference, text)[1].mean(),
    )


if __name__ == "__main__":
    way, file, *names = sys.argv[1:]
    models = list(map(load, names))
    for each in json.loads(Path(file).read_text()):
        {"delta": delta, "toolkit": toolkit}[way](*models, each)
