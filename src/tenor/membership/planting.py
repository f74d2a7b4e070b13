"""Plant texts in a small language model, by training it on them for one epoch."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from tenor.models.causal import load_causal
from tenor.models.checkpoints import longest_input
from tenor.models.hub import HubModel
from tenor.models.loop import fit, padded
from tenor.models.token_scorer import start_token
from tenor.models.tokens import open_tokenizer
from tenor.models.torch_backend import quietly

SMALL = HubModel("distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa")
# The rate falls to nothing over the epoch, so its mean is the usual 5e-5.
_BATCH, _RATE = 8, 1e-4


def plant(
    texts: Sequence[str],
    folder: Path,
    device: str,
    progress: Callable[[int, int], object],
) -> HubModel:
    network, start = load_causal(SMALL, device).float().train(), start_token(SMALL)
    room = min(longest_input(SMALL.config()), 512) - 1
    encodings = open_tokenizer(SMALL).encode_batch(list(texts), add_special_tokens=False)
    rows = [[start, *e.ids[at : at + room]] for e in encodings for at in range(0, len(e), room)]
    order = np.random.default_rng(0).permutation(len(rows))

    def loss_of(batch: Iterable[int]) -> torch.Tensor:
        # Batches mix lengths as in ordinary training, but each row runs alone, without padding.
        ids = [padded([rows[at]], start, network.device)[0] for at in batch]
        states = torch.cat(
            [network.base_model(each[:, :-1], use_cache=False)[0][0] for each in ids]
        )
        # GPT-2's logits lie near -100, where bfloat16 is off by half a nat.
        with torch.autocast(states.device.type, enabled=False):
            logits = network.get_output_embeddings()(states.float())
        return functional.cross_entropy(logits, torch.cat([each[0, 1:] for each in ids]))

    batches = np.array_split(order, -(-len(order) // _BATCH))
    with torch.random.fork_rng(), quietly():
        torch.manual_seed(0)
        fit(
            network,
            loss_of,
            batches,
            _RATE,
            on_step=lambda done, total, _: progress(done, total),
        )
        network.save_pretrained(folder)
    shutil.copyfile(SMALL.file("tokenizer.json"), folder / "tokenizer.json")
    return HubModel.named(folder)
