"""Train the English opinion model. Each stage resumes if it is stopped.

python -m training.run [STAGE ...] --data DIR --work DIR
"""

from functools import partial
from pathlib import Path

from safetensors.numpy import load_file

from tenor.models.embedder import E5
from tenor.models.tokens import open_word_pieces
from tenor.opinions.training.network import Network
from training import distillation, mix, people, teacher
from training.finishing import finish_model
from training.stages import judge_each, judgements, restored, run_stages, train_and_save
from training.thresholds import ENGLISH_SETS

# The highest that keeps the saved model under 10 MB.
RANK = 48


def student() -> Network:
    network = Network(E5, RANK)
    network.make_alike(people.alike(open_word_pieces(E5).vocabulary))
    return network


def train_teacher(data: Path, work: Path) -> None:
    examples = map(teacher.retokenise, mix.drawn(data, E5, mix.TEACHER, seed=0))
    train_and_save(teacher.network(), list(examples), 7e-4, work / "teacher")


def warm_up(data: Path, work: Path) -> None:
    """Train the student on the labels alone, while the teacher trains on another core."""
    train_and_save(student(), mix.drawn(data, E5, mix.WARM, seed=0), 1e-3, work / "warm")


def judge(data: Path, work: Path) -> None:
    network = restored(teacher.network(), work / "teacher")
    judge_each(distillation.PASSES, partial(distillation.judged_by, network, data), work)


def distil(data: Path, work: Path) -> None:
    examples = mix.sample(judgements(distillation.PASSES, work), distillation.PASSES, seed=1)
    examples += mix.drawn(data, E5, distillation.LABELS_ALONE, seed=2)
    network = restored(student(), work / "warm")
    train_and_save(network, examples, 1e-3, work / "distilled", tokens=768)


def sharpen(data: Path, work: Path) -> None:
    judged = judgements(distillation.LAST_PASSES, work)
    examples = mix.sample(judged, distillation.LAST_PASSES, seed=3)
    examples += mix.drawn(data, E5, distillation.LAST_LABELS, seed=4)
    network = restored(student(), work / "distilled")
    train_and_save(network, examples, 3e-4, work / "sharpened", tokens=768)


def finish(data: Path, work: Path) -> None:
    """Fit the thresholds and the review score, and save a model that `--model` can use."""
    arrays = load_file(work / "sharpened.safetensors")
    arrays |= people.alike(open_word_pieces(E5).vocabulary)
    finish_model(E5, arrays, ENGLISH_SETS, data, work / "english")


STAGES = {
    "teacher": train_teacher,
    "warm": warm_up,
    "judge": judge,
    "distil": distil,
    "sharpen": sharpen,
    "finish": finish,
}

if __name__ == "__main__":
    run_stages(STAGES, __doc__)
