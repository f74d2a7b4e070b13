"""Train the shipped opinion model, one stage at a time. Each stage resumes if it is stopped.

python -m training.run STAGE --data DIR --work DIR [--student e5|minilm]
"""

import argparse
import gc
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from tenor.models.adapters import to_arrays
from tenor.models.embedder import E5, MINILM
from tenor.models.tokens import WordPieces
from tenor.opinions.training.examples import Example
from tenor.opinions.training.network import Network, train
from training import distillation, mix, refinement, teacher, unlabelled

# Each rank is the highest that keeps the saved model under 10 MB. Both share one vocabulary.
STUDENTS = {"e5": (E5, 48), "minilm": (MINILM, 96)}
TEACHER_SHARE = 0.8


def train_teacher(options: argparse.Namespace) -> None:
    passes = {name: count * TEACHER_SHARE for name, count in mix.PASSES.items()}
    examples = [teacher.retokenise(e) for e in mix.sample(_labelled(options.data), passes, seed=0)]
    _train(teacher.network(), examples, 7e-4, options.work / "teacher")


def warm_up(options: argparse.Namespace) -> None:
    """Train the student on the labels alone, while the teacher trains on another core."""
    examples = mix.sample(_labelled(options.data), mix.PASSES, seed=0)
    _train(Network(*STUDENTS[options.student]), examples, 1e-3, options.work / options.student)


def judge(options: argparse.Namespace) -> None:
    network = teacher.network()
    network.restore(load_file(options.work / "teacher.safetensors"))
    sources = _labelled(options.data) | {
        "hard-cases": unlabelled.hard_cases(options.data, WordPieces(E5)),
        "unlabelled": unlabelled.pool(options.data, WordPieces(E5)),
    }
    for name, examples in sources.items():
        if not (path := options.work / f"judged-{name}.pickle").exists():
            path.write_bytes(pickle.dumps(distillation.targets(network, name, examples)))
            print("judged", name, flush=True)


def distil(options: argparse.Namespace) -> None:
    passes = dict.fromkeys(mix.PASSES, 1) | distillation.PASSES
    judged = {n: pickle.loads((options.work / f"judged-{n}.pickle").read_bytes()) for n in passes}
    network = Network(*STUDENTS[options.student])
    if (warm := options.work / f"{options.student}.safetensors").exists():
        network.restore(load_file(warm))
    examples = mix.sample(judged, passes, seed=1)
    examples += mix.sample(_labelled(options.data), distillation.LABELS_ALONE, seed=2)
    _train(network, examples, 1e-3, options.work / f"{options.student}-distilled", tokens=768)


def sharpen(options: argparse.Namespace) -> None:
    network = teacher.network()
    network.restore(load_file(options.work / "teacher.safetensors"))
    examples = mix.sample(_labelled(options.data), refinement.SHARPEN, seed=3)
    _train(network, list(map(teacher.retokenise, examples)), 4e-4, options.work / "sharpened")


def refine(options: argparse.Namespace) -> None:
    network = teacher.network()
    network.restore(load_file(options.work / "sharpened.safetensors"))
    first = dict.fromkeys(mix.PASSES, 1) | distillation.PASSES
    passes = {name: count * refinement.REPLAY for name, count in first.items()} | refinement.PASSES
    judged = {n: pickle.loads((options.work / f"judged-{n}.pickle").read_bytes()) for n in passes}
    for name in refinement.REJUDGED:
        judged[name] = distillation.targets(network, name, _labelled(options.data)[name])
    network = Network(*STUDENTS[options.student])
    network.restore(load_file(options.work / f"{options.student}-distilled.safetensors"))
    examples = mix.sample(judged, passes, seed=4)
    examples += mix.sample(_labelled(options.data), refinement.LABELS_ALONE, seed=5)
    _train(network, examples, 6e-4, options.work / f"{options.student}-refined", tokens=768)


def finish(options: argparse.Namespace) -> None:
    """Fit the thresholds and the review score, and save a model that `--model` can use."""
    from training.finishing import finish_model

    rounds = (options.work / f"{options.student}-{n}.safetensors" for n in ("distilled", "refined"))
    arrays = refinement.averaged(*map(load_file, rounds))
    finish_model(STUDENTS[options.student][0], arrays, options.data, options.work / options.student)


@cache
def _labelled(data: Path) -> dict[str, list[Example]]:
    return mix.labelled(data, WordPieces(E5))


def _train(
    network: Network, examples: list[Example], rate: float, stem: Path, tokens: int = 512
) -> None:
    losses = []

    def report(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if step % 100 == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses[-100:]):.3f}", flush=True)

    gc.freeze()
    train(
        network, [examples], rate, tokens=tokens, checkpoint=stem.with_suffix(".pt"), on_step=report
    )
    save_file(to_arrays(network.tensors()), stem.with_suffix(".safetensors"))


STAGES = {
    "teacher": train_teacher,
    "warm": warm_up,
    "judge": judge,
    "distil": distil,
    "sharpen": sharpen,
    "refine": refine,
    "finish": finish,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
    parser.add_argument("--student", choices=STUDENTS, default="e5")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    STAGES[arguments.stage](arguments)
