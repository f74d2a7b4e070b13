"""Train the multilingual opinion model. Each stage resumes if it is stopped.

python -m training.multilingual.run [STAGE ...] --data DIR --work DIR
"""

from functools import partial
from pathlib import Path

from safetensors.numpy import load_file

from tenor.models.embedder import MULTILINGUAL
from tenor.models.hub import HubModel
from tenor.models.tokens import open_word_pieces
from tenor.opinions.training.network import Network
from training import people
from training.finishing import finish_model
from training.mix import sample
from training.multilingual import distillation, mix
from training.stages import judge_each, judgements, restored, run_stages, train_and_save
from training.thresholds import MULTILINGUAL_SETS

# It has the student's vocabulary.
TEACHER = HubModel("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")


def teacher() -> Network:
    return Network(TEACHER, 32, frozen_layers=4)


def student() -> Network:
    """The lowest layers bring the languages together, and are left as they are."""
    return Network(MULTILINGUAL, 64, frozen_layers=3)


def train_teacher(data: Path, work: Path) -> None:
    train_and_save(teacher(), mix.sample(data, mix.TEACHER, seed=0), 7e-4, work / "teacher")


def warm_up(data: Path, work: Path) -> None:
    train_and_save(student(), mix.sample(data, mix.WARM, seed=0), 1e-3, work / "warm")


def judge(data: Path, work: Path) -> None:
    network = restored(teacher(), work / "teacher")
    judge_each(distillation.JUDGED, partial(distillation.judged_by, network, data), work)


def distil(data: Path, work: Path) -> None:
    judged = judgements(distillation.JUDGED, work)
    judged["english"] = distillation.judged_in_english(data)
    examples = sample(judged, distillation.PASSES, seed=1) + mix.sample(data, mix.BESIDE, seed=2)
    network = restored(student(), work / "warm")
    network.make_alike(people.alike(open_word_pieces(MULTILINGUAL).vocabulary))
    train_and_save(network, examples, 1e-3, work / "distilled", tokens=768)


def finish(data: Path, work: Path) -> None:
    arrays = load_file(work / "distilled.safetensors")
    arrays |= people.alike(open_word_pieces(MULTILINGUAL).vocabulary)
    finish_model(MULTILINGUAL, arrays, MULTILINGUAL_SETS, data, work / "multilingual")


STAGES = {
    "teacher": train_teacher,
    "warm": warm_up,
    "judge": judge,
    "distil": distil,
    "finish": finish,
}

if __name__ == "__main__":
    run_stages(STAGES, __doc__)
