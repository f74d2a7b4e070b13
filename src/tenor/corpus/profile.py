"""Describe a column by a sample of its values, as the check on what its name suggests."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tenor.corpus.frames import as_strings

SAMPLE_SIZE = 200
_MISSING = frozenset(["", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"])
_FLAG = re.compile("true|false|yes|no|y|n", re.IGNORECASE)
_NOT_WORDS = re.compile(
    r"[-+$€£]?\d[\d\s.,:/%TZ+-]*|true|false|(https?://|www\.)\S+|\S+@\S+\.\w+"
    r"|\d+ (minute|hour|day|week|month|year|star)s?( ago)?"
    r"|[\[{]\s*([\[{'\"\d].*)?[\]}]?|(?=[a-z_:-]*\d)[\w:=-]{8,}|\d[\d.,]* (out of|of) \d+( \w+)?",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


def is_missing(spelling: str) -> bool:
    return spelling.strip().lower() in _MISSING


@dataclass(frozen=True, eq=False)
class Profile:
    column: pl.Series

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def values(self) -> list[str]:
        """Filled cells from all over the column, cut to a length that shows what they are."""
        filled = self.column.drop_nulls()
        if filled.dtype == pl.String:
            filled = filled.filter(filled != "")
        sample = filled if len(filled) <= SAMPLE_SIZE else filled.sample(SAMPLE_SIZE, seed=0)
        cells = as_strings(sample).drop_nulls().str.slice(0, 400)
        return [cell.strip() for cell in cells if not is_missing(cell)]

    @cached_property
    def distinct_share(self) -> float:
        return len(set(self.values)) / max(1, len(self.values))

    @cached_property
    def mean_words(self) -> float:
        # Scripts without spaces are counted at two characters a word.
        counts = (
            len(v.split()) + (0 if v.isascii() else len(re.findall("[\u3040-\u9fff]", v)) / 2)
            for v in self.values
        )
        return sum(counts) / max(1, len(self.values))

    @cached_property
    def holds_words(self) -> bool:
        """Whether most cells are something other than numbers, dates, links, ids or lists."""
        if self.column.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return False
        return self.share_matching(_NOT_WORDS) <= 0.5 and bool(self.values)

    @cached_property
    def is_choice(self) -> bool:
        """Whether cells come from a short list of short answers."""
        return self.distinct_share <= 0.25 and self.mean_words < 3.5 and len(set(self.values)) <= 12

    @cached_property
    def is_flag(self) -> bool:
        return self.share_matching(_FLAG) == 1

    def share_matching(self, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.fullmatch(v)) for v in self.values) / max(1, len(self.values))
