"""Train the tagger, and score it on the questions that are kept back.

python -m training.questions.run [train] [score] --out DIR
"""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional

from tenor.analysis.asking import tagger
from tenor.analysis.asking.asked import Asked, decode
from tenor.analysis.asking.tagger import Form, Role, Tokens
from tenor.models.adapters import adaptable_encoder, learned_tensors, to_arrays
from tenor.models.loop import batches_by_length, fit, padded
from training.questions.lines import FLAG_LETTERS, Line, lines, varied
from training.splits import key
from training.stages import reporter

RANK, EPOCHS, RATE, HEADS_RATE, BATCH_TOKENS = 16, 9, 1.5e-3, 3e-3, 384
_TESTED = Path(__file__).parents[2] / "benchmarks" / "data" / "questions-feedback.jsonl"
_WEIGHT_OF_A_WORD, _SURE = 0.4, 20


@dataclass(frozen=True)
class Example:
    text: str
    tokens: Tokens
    targets: np.ndarray
    """For each word, 0 or 1 in each column of the tagger's outputs."""


def example_of(line: Line) -> Example:
    text, spans, second = line.unmarked()
    tokens = tagger.tokens_of(text)
    targets = np.zeros((len(tokens.words), tagger.WIDTH), np.float32)
    for row, (start, end) in zip(targets, tokens.words, strict=True):
        roles = (role for first, last, role in spans if first < end and start < last)
        row[next(roles, Role.FRAME)] = 1
        row[tagger.IN_SECOND_QUESTION] = start >= second
        form, side, flags = line.labels[start >= second]
        row[tagger.FORM][Form[form.upper()]] = 1
        row[tagger.KIND][tagger.KINDS.index(None if side == "." else side)] = 1
        row[tagger.FLAG] = [each in flags for each in FLAG_LETTERS]
    return Example(text, tokens, targets)


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = adaptable_encoder(tagger.BASE, RANK)
        self.heads = torch.nn.Linear(self.encoder.config.hidden_size, tagger.WIDTH)

    def loss(self, batch: list[Example]) -> torch.Tensor:
        ids, mask = padded([each.tokens.ids for each in batch], 0, "cpu")
        states = self.encoder(ids, attention_mask=mask).last_hidden_state.float()
        owner = np.repeat(np.arange(len(batch)), [len(each.targets) for each in batch])
        firsts = np.concatenate([each.tokens.firsts for each in batch])
        targets = np.concatenate([each.targets for each in batch])
        question = 2 * owner + targets[:, tagger.IN_SECOND_QUESTION]
        members = torch.from_numpy(np.unique(question)[:, None] == question).float()
        with torch.autocast("cpu", enabled=False):
            words, wanted = self.heads(states[owner, firsts]), torch.from_numpy(targets)
            means = members / members.sum(1, keepdim=True)
            whole, labels = means @ words, means @ wanted
            total = _WEIGHT_OF_A_WORD * _choice_loss(words, wanted, tagger.ROLE)
            total += _WEIGHT_OF_A_WORD / 2 * _flag_loss(words, wanted, tagger.IN_SECOND_QUESTION)
            total += _choice_loss(whole, labels, tagger.FORM)
            total += _choice_loss(whole, labels, tagger.KIND)
            return (total + _flag_loss(whole, labels, tagger.FLAG)) / len(batch)


def _choice_loss(outputs: torch.Tensor, targets: torch.Tensor, own: slice) -> torch.Tensor:
    return functional.cross_entropy(outputs[:, own], targets[:, own], reduction="sum")


def _flag_loss(outputs: torch.Tensor, targets: torch.Tensor, own: slice | int) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(
        outputs[:, own], targets[:, own], reduction="sum"
    )


def train(out: Path) -> None:
    torch.manual_seed(0)
    tested = {key(json.loads(each)["question"]) for each in _TESTED.read_text().splitlines()}
    given, batches = [each for each in lines() if key(each.unmarked()[0]) not in tested], []
    for seed in range(EPOCHS):
        examples = list(map(example_of, varied(given, seed)))
        lengths = [len(each.tokens.ids) for each in examples]
        batches += [
            [examples[at] for at in own] for own in batches_by_length(lengths, BATCH_TOKENS, seed)
        ]
    network = Network()
    heads = dict(network.heads.named_parameters())
    faster = list(heads.values()), HEADS_RATE
    fit(network, network.loss, batches, RATE, faster=faster, on_step=reporter())
    out.mkdir(parents=True, exist_ok=True)
    save_file(to_arrays(learned_tensors(network.encoder)), out / tagger.ADAPTER_FILE)
    save_file(to_arrays(heads), out / tagger.HEADS_FILE)


def _parts(questions: tuple[Asked, ...]) -> dict[str, object]:
    first = questions[0]
    return {
        "number of questions": len(questions),
        "form": first.form,
        "side": first.kind,
        "has a subject": bool(first.phrases(Role.SUBJECT)),
        "the subject's exact words": first.alternatives(Role.SUBJECT),
        "names": first.phrases(Role.NAME),
        "times": first.phrases(Role.TIME),
    }


def score(out: Path) -> None:
    """In int8, as it is used."""
    model, agreed = tagger.open_tagger(out), defaultdict(list)
    for each in map(example_of, lines(validation=True)):
        found, wanted = (
            _parts(decode(each.text, each.tokens.words, outputs))
            for outputs in (model.outputs(each.tokens), _SURE * (each.targets - 0.5))
        )
        for name in wanted:
            agreed[name].append(found[name] == wanted[name])
    for name, own in agreed.items():
        print(f"{100 * np.mean(own):5.1f}% of {len(own)}  {name}")


if __name__ == "__main__":
    stages = {"train": train, "score": score}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=list(stages))
    parser.add_argument("--out", type=Path, default=tagger.SHIPPED)
    options = parser.parse_args()
    for name in options.stages:
        stages[name](options.out)
