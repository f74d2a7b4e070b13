"""What the stages of every run share: their command line, and training that resumes."""

import argparse
import gc
import pickle
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from safetensors.numpy import load_file, save_file

from tenor.models.adapters import to_arrays
from tenor.opinions.training.examples import Example
from tenor.opinions.training.network import Network, train
from tenor.storage import write_whole


def reporter() -> Callable[[int, int, float], None]:
    losses = []

    def report(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if step % 100 == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses[-100:]):.3f}", flush=True)

    return report


def restored(network: Network, stem: Path) -> Network:
    network.restore(load_file(stem.with_suffix(".safetensors")))
    return network


def train_and_save(
    network: Network, examples: list[Example], rate: float, stem: Path, tokens: int = 512
) -> None:
    gc.freeze()
    checkpoint = stem.with_suffix(".pt")
    train(network, [examples], rate, tokens=tokens, checkpoint=checkpoint, on_step=reporter())
    save_file(to_arrays(network.tensors()), stem.with_suffix(".safetensors"))


def judge_each(names: Iterable[str], judged: Callable[[str], list[Example]], work: Path) -> None:
    """Several processes can share this: each takes the next source that none is at or has done."""
    for name in names:
        path = work / f"judged-{name}.pickle"
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
            if not path.exists():
                write_whole(path, partial(Path.write_bytes, data=pickle.dumps(judged(name))))
                print("judged", name, flush=True)


def judgements(names: Iterable[str], work: Path) -> dict[str, list[Example]]:
    return {name: pickle.loads((work / f"judged-{name}.pickle").read_bytes()) for name in names}


def run_stages(stages: Mapping[str, Callable[[Path, Path], None]], about: str | None) -> None:
    """Each stage is given the folder of data and the folder for its work."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("stages", nargs="*", help=f"of {', '.join(stages)}; all by default")
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.stages or stages:
        torch.manual_seed(0)
        stages[name](options.data, options.work)
