"""Describe a column by a sample of its values, as the check on what its name suggests."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tenor.corpus.frames import as_strings

SAMPLE_SIZE = 200
_SEEN_FOR_REPEATS, _ENOUGH_TO_REPEAT, _MOST_CODES = 5_000, 20, 60
_NAME = re.compile(r"[^a-zß-ÿ\s]\S*( +([^a-zß-ÿ\s]\S*|of|the|and|de|la|van|von|upon)){0,5}")
_MISSING = frozenset(["", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"])
_FLAG = re.compile("true|false|yes|no|y|n", re.IGNORECASE)
_NOT_WORDS = re.compile(
    r"[-+$€£]?\d[\d\s.,:/%TZ+-]*|true|false|(https?://|www\.)\S+|\w+/\d\.\d \(.*"
    r"|\S+@\S+\.\w+"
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
    def is_codes(self) -> bool:
        """Whether cells are picked from a list of phrases, as by an analyst or from a menu."""
        if len(self.values) < _ENOUGH_TO_REPEAT or self.mean_words > 8:
            return False
        cells = as_strings(self.column.drop_nulls().head(_SEEN_FOR_REPEATS)).alias("code")
        if cells.str.contains(r"[.!?。]\s*$").any():
            return False
        counts = cells.str.extract_all(r"[^;|,\s][^;|,]*").explode().value_counts()["count"]
        # People who write freely say many things that nobody else does.
        return (
            len(counts) <= min(_MOST_CODES, len(cells) / 3)
            and (counts == 1).sum() <= len(counts) / 3
        )

    @cached_property
    def is_names(self) -> bool:
        """Whether cells are single words or capitalised names, as of people, towns or streets."""
        names = [v for v in self.values if _NAME.fullmatch(v) and v != v.swapcase()]
        shouted = [v for v in names if v.count(" ") > 2 and re.fullmatch(r"[^a-z\d]+", v)]
        return self.mean_words < 1.3 or len(names) - len(shouted) >= 0.8 * len(self.values)

    @cached_property
    def writing(self) -> float:
        """About how many words the column holds, counting a repeated cell once."""
        filled = (
            self.column.count() * len(self.values) / max(1, min(self.column.count(), SAMPLE_SIZE))
        )
        return filled * self.distinct_share * self.mean_words

    @cached_property
    def is_flag(self) -> bool:
        return self.share_matching(_FLAG) == 1

    def share_matching(self, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.fullmatch(v)) for v in self.values) / max(1, len(self.values))
