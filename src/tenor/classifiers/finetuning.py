"""Train every layer of a hub encoder, with a linear head on its mean state."""

import hashlib
import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from tenor.classifiers.calibration import accuracy, log_loss
from tenor.classifiers.embeddings import TunedEncoder
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Floats, Rows
from tenor.classifiers.masked_words import adapt_to_text
from tenor.classifiers.settings import Epoch, Outcome, Run, Settings
from tenor.models.checkpoints import Tuned
from tenor.models.cross_encoder import ENTAILMENT
from tenor.models.embedder import E5, MULTILINGUAL, Embedder
from tenor.models.hub import HubModel
from tenor.models.language_choice import needs_multilingual
from tenor.models.loop import batches_by_length, fit, padded, trainable_encoder
from tenor.models.tokens import Window, open_framer
from tenor.models.torch_backend import on_cores

LONGEST = 256
# Of a longer text, training reads this many windows from each end. Prediction reads them all.
_WINDOWS_AN_END = 2
_EPOCHS, _BATCH, _LEAST_STEPS = 3, 16, 150


class Network(torch.nn.Module):
    def __init__(self, encoder: Any, classes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Linear(encoder.config.hidden_size, classes, device=encoder.device)

    def forward(self, records: Sequence[list[Window]]) -> torch.Tensor:
        windows, device = [each for record in records for each in record], self.encoder.device
        ids, mask = padded(
            [each.ids for each in windows], self.encoder.config.pad_token_id or 0, device
        )
        types = {}
        if windows[0].types:
            types["token_type_ids"], _ = padded([each.types for each in windows], 0, device)
        states = self.encoder(ids, attention_mask=mask, **types).last_hidden_state.float()
        means = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        by_record = means.split([len(record) for record in records])
        return self.head(torch.stack([each.mean(0) for each in by_record])).float()


def _default_encoder(examples: Examples) -> HubModel:
    if needs_multilingual(examples.texts.all):
        return MULTILINGUAL
    # An encoder that has learned entailment already knows how to compare the sides of a pair.
    return ENTAILMENT if examples.texts.sides == 2 else E5


def fit_encoder(examples: Examples, settings: Settings, run: Run) -> Outcome:
    base = HubModel.named(settings.model or _default_encoder(examples))
    train, held_out = examples.folds(10)[0]
    sides = [column.to_list() for column in examples.texts.table]
    records = [
        windows[:_WINDOWS_AN_END] + windows[_WINDOWS_AN_END:][-_WINDOWS_AN_END:]
        for _, found in groupby(open_framer(base, LONGEST).windows(*sides), lambda w: w.owner)
        if (windows := list(found))
    ]
    stem = _checkpoint_stem(examples, settings, base, run.work)
    with torch.random.fork_rng(), on_cores(examples.texts.hardware.asked_workers):
        torch.manual_seed(examples.seed)
        device = examples.texts.hardware.device
        dropout = 0.1 if settings.dropout is None else settings.dropout
        encoder = trainable_encoder(base, device, dropout)
        if settings.adapt is not None:
            run.say(f"Adapting {base.name} to {len(settings.adapt):,} unlabelled texts.")
            adapt_to_text(encoder, base, settings.adapt.to_list(), stem, run.progress)
        # Their updates would take a third of each step, and a small set teaches them little.
        encoder.get_input_embeddings().requires_grad_(False)
        network = Network(encoder, len(examples.names))
        curve = _train(network, records, train, held_out, examples, settings, run, stem)
    scorer = _served(network, base)
    if stem:
        for path in stem.parent.glob("checkpoint-*"):
            path.unlink()
    scores = scorer.scores(examples.texts[held_out])
    return Outcome(scorer, held_out, scores, train, curves={Path(base.name).name: curve})


def _train(
    network: Network,
    records: list[list[Window]],
    train: Rows,
    held_out: Rows,
    examples: Examples,
    settings: Settings,
    run: Run,
    stem: Path | None,
) -> list[Epoch]:
    lengths = np.array([sum(len(each.ids) for each in record) for record in records])
    tokens = int((settings.batch_size or _BATCH) * min(lengths[train].mean(), LONGEST))
    targets = torch.from_numpy(examples.targets).float().to(network.encoder.device)

    def batches(rows: Rows, seed: int) -> list[Rows]:
        return [rows[each] for each in batches_by_length(lengths[rows].tolist(), tokens, seed)]

    steps = len(batches(train, 0))
    epochs = settings.epochs or max(_EPOCHS, min(_LEAST_STEPS // steps, 30))
    criterion = (
        functional.binary_cross_entropy_with_logits if examples.multi else functional.cross_entropy
    )
    history: list[Any] = []  # each step's loss; each epoch's figures

    def loss_of(rows: Rows) -> torch.Tensor:
        total = criterion(network([records[at] for at in rows]), targets[rows], reduction="sum")
        history.append(total.item())
        # Batches differ in size, and a text in a small one must not count for more.
        return total * steps / len(train)

    def on_step(step: int, total: int, _loss: float) -> None:
        run.progress(step, total)
        if step % steps:
            return
        order = batches(held_out, 0)
        with torch.no_grad():
            parts = [network.eval()([records[at] for at in rows]) for rows in order]
        network.train()
        judged = (
            torch.cat(parts).cpu().numpy(),
            examples.targets[np.concatenate(order)],
            examples.multi,
        )
        epoch = {
            "train_loss": sum(history[-steps:]) / len(train),
            "validation_loss": log_loss(*judged),
        }
        history[-steps:] = [epoch | {"accuracy": accuracy(*judged)}]
        run.say(
            f"Epoch {step // steps} of {epochs}: {history[-1]['accuracy']:.1%} on held-out texts"
        )

    # Narrow encoders take larger steps well.
    rate = settings.learning_rate or 3e-5 * (768 / network.encoder.config.hidden_size) ** 1.5
    fit(
        network,
        loss_of,
        [rows for epoch in range(epochs) for rows in batches(train, examples.seed + epoch)],
        rate,
        weight_decay=0.01 if settings.weight_decay is None else settings.weight_decay,
        checkpoint=stem and stem.with_suffix(".tuning"),
        history=history,
        on_step=on_step,
    )
    return history


def _checkpoint_stem(
    examples: Examples, settings: Settings, base: HubModel, work: Path | None
) -> Path | None:
    """Named for all that the run depends on, so that only the same run resumes."""
    extra = [None if each is None else each.to_list() for each in (settings.adapt, examples.groups)]
    content = [examples.texts.all.to_list(), extra, settings.given(), base.revision, examples.seed]
    digest = hashlib.sha256(json.dumps(content, default=str).encode())
    digest.update(examples.targets.tobytes() + examples.is_dev.tobytes())
    return work and work / f"checkpoint-{digest.hexdigest()[:16]}"


def _served(network: Network, base: HubModel) -> TunedEncoder:
    def array(tensor: torch.Tensor) -> Floats:
        return tensor.detach().cpu().numpy()

    arrays = {name: array(each.half()) for name, each in network.encoder.state_dict().items()}
    revision = hashlib.sha256(b"".join(each.tobytes() for each in arrays.values())).hexdigest()
    tokenizer = np.frombuffer(base.tokenizer().encode(), np.uint8)
    tuned = Tuned(f"{Path(base.name).name}-tuned", revision, base.config(), tokenizer, arrays)
    return TunedEncoder(
        Embedder(tuned, LONGEST), array(network.head.weight.T), array(network.head.bias)
    )
