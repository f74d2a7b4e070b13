"""The edits that a form or the API can ask for. Each calls the method of its name."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from starlette.exceptions import HTTPException

from tenor.analysis import browsing
from tenor.analysis.edits import Edit
from tenor.analysis.live import Live
from tenor.api.analysis import Analysis
from tenor.server.addresses import Polarity, Sentiment, Short

Name = Annotated[str, StringConstraints(max_length=200)]
Several = Annotated[list[Short], Field(max_length=500)]
Offset = Annotated[int, Field(ge=0, le=2**31)]
CHANGED_MEANWHILE = (
    "This review was changed in another tab, or by someone else, after you opened it. Your change"
    " was not saved. Check the review as it now stands, and make it again if it still holds."
)


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Merge(_Request):
    """With one theme, a rename."""

    action: Literal["merge"]
    themes: Several = Field(min_length=1)
    name: Name | None = None


class RenamePoint(_Request):
    action: Literal["rename_point"]
    point: Short
    name: Name | None = None


class MergePoints(_Request):
    action: Literal["merge_points"]
    points: Several = []
    name: Name | None = None


class Move(_Request):
    action: Literal["move"]
    points: Several = []
    theme: Name = ""


class Split(_Request):
    action: Literal["split"]
    point: Short
    saying: Short = ""
    name: Name = ""


class _OfReview(_Request):
    row: Offset
    seen: Short | None = Field(None, description="The review's `stamp`, if it must be unchanged.")


class Refile(_OfReview):
    action: Literal["refile"]
    start: Offset
    point: Short | None = None
    name: Name | None = None


class Corrected(_Request):
    start: Offset
    end: Offset
    polarity: Polarity | Literal["none"]


class Correct(_OfReview):
    action: Literal["correct"]
    sentiment: Sentiment | None = None
    polarities: list[Corrected] = []


class Code(_OfReview):
    action: Literal["code"]
    themes: Several = []


EditRequest = Annotated[
    Merge | RenamePoint | MergePoints | Move | Split | Refile | Correct | Code,
    Field(discriminator="action"),
]

REQUESTS: dict[str, type[EditRequest]] = {
    get_args(each.model_fields["action"].annotation)[0]: each
    for each in get_args(get_args(EditRequest)[0])
}


def make(asked: EditRequest, live: Live[Analysis]) -> Edit:
    with live.alone():
        if isinstance(asked, _OfReview) and asked.seen:
            found = browsing.in_full(live.state, asked.row)
            if found is None or found.stamp != asked.seen:
                raise HTTPException(409, CHANGED_MEANWHILE)
        fields = asked.model_dump(exclude={"action", "seen"})
        if isinstance(asked, Correct):
            fields["polarities"] = {(e.start, e.end): e.polarity for e in asked.polarities}
        if isinstance(asked, Code):
            fields = {"codes": {asked.row: asked.themes}}
        edit: Edit = getattr(live, asked.action)(**fields)
        return edit
