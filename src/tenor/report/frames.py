"""The coding to the user's own frame in plain sentences, for the report and the terminal."""

from tenor.analysis.coding import sample
from tenor.analysis.coding.coder import ENOUGH_TO_LEARN
from tenor.analysis.summary import Frame, FramedTheme, Point, Summary
from tenor.report.wording import count, percent


def share(theme: FramedTheme) -> str:
    low, high = theme["share_low"], theme["share_high"]
    interval = "" if low is None or high is None else f" ({percent(low)} to {percent(high)})"
    return percent(theme["share"]) + interval


def standing(frame: Frame) -> str:
    """Whether the shares are corrected, which a reader must know before quoting one."""
    corrected = sum(each["is_corrected"] for each in frame["themes"])
    if corrected:
        return (
            f"Shares are corrected for the model's errors by a random sample of "
            f"{count(frame['checked'], 'review')} that people coded, with 95% intervals."
        ) + (
            " Those without one were added since, and are the model's own count."
            if corrected < len(frame["themes"])
            else ""
        )
    learned = count(frame["coded"], "coded review")
    basis = learned if frame["coded"] >= ENOUGH_TO_LEARN else "the frame alone"
    if 0 < frame["coded"] < ENOUGH_TO_LEARN:
        basis = f"the frame and {learned}"
    return f"Shares are the model's own count, from {basis}. Nobody has checked them."


def next_step(frame: Frame) -> str | None:
    if all(each["is_corrected"] for each in frame["themes"]):
        return None
    if frame["unused_checks"]:
        return (
            f"The {count(frame['unused_checks'], 'review')} coded for the sample cannot correct "
            f"shares yet. That takes {sample.LEAST} rows of sample.xlsx from the top, with no gaps."
        )
    return "To correct the shares, fill in sample.xlsx and run this again."


def confusions(frame: Frame) -> list[str]:
    return [
        f"The model often cannot tell “{each['themes'][0]}” from “{each['themes'][1]}”: it swapped "
        f"them in {count(each['records'], 'coded review')}."
        for each in frame["confusions"]
    ]


def outside(summary: Summary) -> list[Point]:
    """The points that fit none of the themes, largest first."""
    points = [p for p in summary.get("points", []) if p["theme"] is None and p["reviews"]]
    return sorted(points, key=lambda point: -point["reviews"])
