"""A recommender's folder: what it is saved as, and how it is opened."""

import json
from pathlib import Path

from tenor import packing, storage
from tenor.packing import Tagged
from tenor.recommenders.catalogue import Catalogue
from tenor.recommenders.events import Histories
from tenor.recommenders.item_weights import ItemWeights
from tenor.recommenders.model import Model, Scorer
from tenor.recommenders.praise import Praise
from tenor.recommenders.ratings import Ratings
from tenor.recommenders.signals import Again, Content, Factors, LikeUsers, Steps
from tenor.recommenders.summary import Summary

KIND = "recommender"
FILES = (packing.STRUCTURE, packing.ARRAYS)
TYPES = (
    Tagged(
        "Model",
        Model,
        "users catalogue histories scorer texts stand_ins sketches contexts snippet_items "
        "snippets ratings diversity",
    ),
    Tagged("Scorer", Scorer, "signals priors praise weights"),
    Tagged("Catalogue", Catalogue, "ids names attributes"),
    Tagged("Histories", Histories, "starts items values catalogue times"),
    Tagged("Again", Again, "rates"),
    Tagged("ItemWeights", ItemWeights, "weights decay"),
    Tagged("Factors", Factors, "vectors penalty"),
    Tagged("Steps", Steps, "before after decay"),
    Tagged("LikeUsers", LikeUsers, "likes"),
    Tagged("Content", Content, "vectors decay"),
    Tagged("Praise", Praise, "themes mentions praising judging quotes"),
    Tagged("Ratings", Ratings, "columns context_values values"),
)
# Version 1 had no `times`, which may be missing.
UPGRADES: storage.Upgrades = {1: lambda saved: saved}


def save(model: Model, summary: Summary, folder: Path) -> None:
    with storage.claim(folder, KIND) as output:
        output.save(packing.packed(model, TYPES), {"settings": summary})


def opened(folder: Path) -> tuple[Model, Summary]:
    with storage.opened(folder, KIND) as manifest:
        saved = json.loads((folder / packing.STRUCTURE).read_bytes()), manifest["settings"]
        tree, summary = storage.upgraded(saved, manifest, UPGRADES)
        return packing.unpacked(folder, tree, TYPES), summary
