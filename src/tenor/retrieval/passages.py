"""Answer with a passage: the section around the best chunk, with its code."""

import re
from collections.abc import Sequence

from tenor.retrieval.answers import Answer, citation
from tenor.retrieval.ranking import Hit

# In characters: how long a section may grow, and under which it only leads up to the next.
REACH, _AN_OPENING = 2000, 300
# Other chunks are given too, if their merit is as close to the best one's as this.
_RUNNERS_UP, _CLOSE = 2, 3.5


def passage(hits: Sequence[Hit], around: Sequence[Hit], kind: str) -> Answer:
    """`hits` have their `merit`, best first. `around` are the chunks near the first, in order."""
    section = _section(hits[0], around)
    # Manuals repeat a paragraph on many pages.
    shown = {each["text"] for each in section}
    close = (each for each in hits if each["merit"] >= hits[0]["merit"] - _CLOSE)
    distinct = {each["text"]: each for each in reversed(list(close)) if each["text"] not in shown}
    others = sorted(distinct.values(), key=lambda each: -each["merit"])[:_RUNNERS_UP]
    cited = [citation(each, 0, len(each["text"])) for each in (*section, *others)]
    parts = [
        _tidy(each["text"])
        if each["heading"] == before["heading"]
        else f"{each['heading']}\n\n{_tidy(each['text'])}"
        for before, each in zip([section[0], *section], section, strict=False)
    ]
    parts += [
        f"Also, from {each['heading'] or each['doc']}:\n\n{_tidy(each['text'])}" for each in others
    ]
    return Answer("\n\n".join(parts), kind, cited)


def _section(best: Hit, around: Sequence[Hit]) -> list[Hit]:
    section = [best]

    def length(*more: Hit) -> int:
        return sum(len(_tidy(each["text"])) for each in (*section, *more))

    def grow_back(reach: int) -> None:
        for each in reversed(around):
            if each["end"] <= section[0]["start"]:
                if each["heading"] != best["heading"] or length(each) > reach:
                    break
                section.insert(0, each)

    # A section opens with what it defines, so that comes before the last of what follows.
    grow_back(REACH * 3 // 4)
    for each in around:
        if each["start"] >= section[-1]["end"]:
            belongs = each["heading"] == best["heading"] or (
                length() < _AN_OPENING and _is_under(each, best)
            )
            if not belongs or length(each) > REACH:
                break
            section.append(each)
    grow_back(REACH)
    return section


def _is_under(chunk: Hit, other: Hit) -> bool:
    """Whether it is in a subsection of the other's. Its content starts with its headings."""
    return chunk["content"].startswith(other["content"].split("\n")[0] + " > ")


def _tidy(text: str) -> str:
    """Without the gaps that unseen text left. In code, spaces may line things up."""
    if not re.search(r"```|~~~|^ {4}", text, re.MULTILINE):
        text = re.sub(r"(?<=\S) {2,}", " ", text)
    return re.sub(r"\s*\n[ \t\r]*\n", "\n\n", text)
