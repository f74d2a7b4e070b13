"""The coding to the user's own frame in plain sentences, for the report and the terminal."""

from tenor.analysis.coding.coder import ENOUGH_TO_LEARN
from tenor.analysis.summary import Frame, FramedTheme, Point, Summary
from tenor.report.wording import count, percent


def interval(theme: FramedTheme) -> str | None:
    low, high = theme["share_low"], theme["share_high"]
    return (
        None if low is None or high is None or low == high else f"{percent(low)} to {percent(high)}"
    )


def standing(summary: Summary, frame: Frame) -> str:
    """Whether the shares are corrected, which a reader must know before quoting one."""
    sizes = sorted({each["checked"] for each in frame["themes"] if each["is_corrected"]})
    if not sizes:
        coded = count(frame["coded"], "coded review")
        basis = coded if frame["coded"] >= ENOUGH_TO_LEARN else f"the frame and {coded}"
        basis = basis if frame["coded"] else "the frame alone"
        return f"Shares are the model's own count, from {basis}. No sample has corrected them."
    if sizes[0] == summary["counts"]["analyzed"]:
        text = "Shares are exact, since people coded every review."
    else:
        size = f"{sizes[0]:,} to " * (len(sizes) > 1) + count(sizes[-1], "review")
        text = (
            f"Shares are corrected for the model's errors by a random sample of {size} that "
            "people coded, with 95% intervals."
        )
    if later := [f"“{each['theme']}”" for each in frame["themes"] if not each["is_corrected"]]:
        text += f" Newer than that coding, and so only the model's count: {', '.join(later)}."
    return text


def next_step(frame: Frame) -> str | None:
    if frame["gaps"]:
        rows = "blank row" if frame["gaps"] == 1 else f"{frame['gaps']:,} blank rows"
        return f"Some of the sample cannot count until you fill in the first {rows} of sample.xlsx."
    if all(each["is_corrected"] for each in frame["themes"]):
        return None
    return "To correct the shares, fill in sample.xlsx from the top and run this again."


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
