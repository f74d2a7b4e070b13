"""What the workbench keeps about an analysis, beside the analysis itself."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from tenor import storage

FILE = "workbench.json"
Status = Literal["choosing", "working", "stopped", "failed", "ready"]


class Choices(BaseModel):
    """As `tenor.analyze` takes them. What is left out is found from the file."""

    text: list[str] = []
    rating: str | None = None
    date: str | None = None
    item: str | None = None
    user: str | None = None
    date_format: str | None = None
    rating_scale: str | None = None
    encoding: str | None = None
    by: str | None = None
    coded: str | None = None
    themes: list[str] = []

    @property
    def reading(self) -> dict[str, Any]:
        """The options for the reader, which takes the column of codes as the label."""
        return self.model_dump(exclude={"by", "coded", "themes"}) | {"label": self.coded}


class Plan(BaseModel):
    files: list[str]
    """The exports, oldest first, as paths inside the record's folder."""
    choices: Choices = Choices()


class Record(BaseModel):
    version: Literal[1] = 1
    title: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    status: Status = "ready"
    failure: str | None = None
    done: Plan | None = None
    """What the analysis was made from, if the workbench made it."""
    next: Plan | None = None
    """What it is to be made from, unless the status is "ready"."""

    @property
    def choices(self) -> Choices:
        """The latest that were made."""
        return plan.choices if (plan := self.next or self.done) else Choices()

    def save(self, home: Path) -> None:
        # Whoever drops a file in has not chosen a folder that others may read.
        home.mkdir(0o700, parents=True, exist_ok=True)
        storage.write_whole(home / FILE, storage.text_writer(self.model_dump_json(indent=1)))
