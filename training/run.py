"""Train the English opinion model. Each stage resumes if it is stopped.

python -m training.run [STAGE ...] --data DIR --work DIR
"""

import pickle
from functools import cache
from pathlib import Path

from safetensors.numpy import load_file, save_file

from tenor.models.embedder import E5
from tenor.models.tokens import open_word_pieces
from tenor.opinions.training.examples import Example
from tenor.opinions.training.network import Network
from training import correction, distillation, mix, people, refinement, teacher, unlabelled
from training.finishing import finish_model
from training.splicing import spliced
from training.stages import restored, run_stages, train_and_save
from training.thresholds import ENGLISH_SETS

# The highest that keeps the saved model under 10 MB.
RANK = 48
TEACHER_SHARE = 0.8


def train_teacher(data: Path, work: Path) -> None:
    passes = {name: count * TEACHER_SHARE for name, count in mix.PASSES.items()}
    examples = [teacher.retokenise(e) for e in mix.sample(_labelled(data), passes, seed=0)]
    train_and_save(teacher.network(), examples, 7e-4, work / "teacher")


def warm_up(data: Path, work: Path) -> None:
    """Train the student on the labels alone, while the teacher trains on another core."""
    examples = mix.sample(_labelled(data), mix.PASSES, seed=0)
    train_and_save(Network(E5, RANK), examples, 1e-3, work / "warm")


def judge(data: Path, work: Path) -> None:
    network = restored(teacher.network(), work / "teacher")
    for name, examples in (_labelled(data) | _unlabelled(data)).items():
        if not (path := work / f"judged-{name}.pickle").exists():
            path.write_bytes(pickle.dumps(distillation.targets(network, name, examples)))
            print("judged", name, flush=True)


def distil(data: Path, work: Path) -> None:
    passes = dict.fromkeys(mix.PASSES, 1) | distillation.PASSES
    judged = {n: pickle.loads((work / f"judged-{n}.pickle").read_bytes()) for n in passes}
    examples = mix.sample(judged, passes, seed=1)
    examples += mix.sample(_labelled(data), distillation.LABELS_ALONE, seed=2)
    train_and_save(_student(work / "warm"), examples, 1e-3, work / "distilled", tokens=768)


def sharpen(data: Path, work: Path) -> None:
    network = restored(teacher.network(), work / "teacher")
    examples = mix.sample(_labelled(data), refinement.SHARPEN, seed=3)
    train_and_save(network, list(map(teacher.retokenise, examples)), 4e-4, work / "sharpened")


def refine(data: Path, work: Path) -> None:
    network = restored(teacher.network(), work / "sharpened")
    first = dict.fromkeys(mix.PASSES, 1) | distillation.PASSES
    passes = {name: count * refinement.REPLAY for name, count in first.items()} | refinement.PASSES
    judged = {n: pickle.loads((work / f"judged-{n}.pickle").read_bytes()) for n in passes}
    for name in refinement.REJUDGED:
        judged[name] = distillation.targets(network, name, _labelled(data)[name])
    examples = mix.sample(judged, passes, seed=4)
    examples += mix.sample(_labelled(data), refinement.LABELS_ALONE, seed=5)
    train_and_save(_student(work / "distilled"), examples, 6e-4, work / "refined", tokens=768)
    rounds = (load_file(work / f"{name}.safetensors") for name in ("distilled", "refined"))
    save_file(refinement.averaged(*rounds), work / "averaged.safetensors")


def train_second_teacher(data: Path, work: Path) -> None:
    examples = map(teacher.retokenise, mix.sample(_labelled(data), correction.TEACHER_PASSES, 8))
    train_and_save(teacher.network(), list(examples), 7e-4, work / "second-teacher", tokens=384)


def correct(data: Path, work: Path) -> None:
    network, pieces = _student(work / "averaged"), open_word_pieces(E5)
    sources = _labelled(data) | _unlabelled(data) | mix.labelled(data, pieces, ["rated"])
    sources["spliced"] = [
        each for pair in correction.SPLICED.items() for each in spliced(data, *pair, pieces)
    ]
    second = restored(teacher.network(), work / "second-teacher")
    examples = correction.examples(network, second, sources)
    network.make_alike(people.alike(pieces.vocabulary))
    train_and_save(network, examples, correction.RATE, work / "corrected", tokens=768)


def finish(data: Path, work: Path) -> None:
    """Fit the thresholds and the review score, and save a model that `--model` can use."""
    arrays = load_file(work / "corrected.safetensors")
    arrays |= people.alike(open_word_pieces(E5).vocabulary)
    finish_model(E5, arrays, ENGLISH_SETS, data, work / "english")


@cache
def _labelled(data: Path) -> dict[str, list[Example]]:
    return mix.labelled(data, open_word_pieces(E5))


def _unlabelled(data: Path) -> dict[str, list[Example]]:
    return {
        "hard-cases": unlabelled.hard_cases(data, open_word_pieces(E5)),
        "unlabelled": unlabelled.pool(data, open_word_pieces(E5)),
    }


def _student(stem: Path) -> Network:
    return restored(Network(E5, RANK), stem)


STAGES = {
    "teacher": train_teacher,
    "warm": warm_up,
    "judge": judge,
    "distil": distil,
    "sharpen": sharpen,
    "refine": refine,
    "second-teacher": train_second_teacher,
    "correct": correct,
    "finish": finish,
}

if __name__ == "__main__":
    run_stages(STAGES, __doc__)
