"""How ratings and their changes are worded: as stars or points, as a share, or as NPS."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenor.analysis.summary import Point, Summary


def signed(value: float, digits: int = 2) -> str:
    spelled = f"{value:+z.{digits}f}".replace("-", "−")
    return spelled if round(value, digits) else spelled.lstrip("+")


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    is_share: bool = False
    digits: int = 2

    def level(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else f"{value:.2f}"

    def tick(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else f"{value:.1f}"

    def change(self, value: float, more_digits: int = 0) -> str:
        return signed(100 * value if self.is_share else value, max(self.digits + more_digits, 0))

    def size(self, value: float, more_digits: int = 0) -> str:
        return self.change(abs(value), more_digits).lstrip("+")

    def given(self, rating: float) -> str:
        """One review's rating."""
        return ("said yes" if rating else "said no") if self.is_share else f"rated {rating:g}"


STARS = Measure("mean rating", "stars")
NPS = Measure("NPS", "NPS points", digits=0)


def of_ratings(summary: Summary) -> Measure:
    if summary.get("is_yes_no"):
        recommends = "recommend" in str(summary["columns"]["rating"]).lower()
        name = "share who recommend" if recommends else "share who say yes"
        return Measure(name, "percentage points", is_share=True, digits=0)
    scale = summary["rating_scale"]
    return STARS if scale and scale[1] == 5 else Measure(STARS.name, "rating points")


def of_costs(summary: Summary) -> Measure:
    """What the points are ranked in."""
    return NPS if summary.get("nps") else of_ratings(summary)


@dataclass(frozen=True)
class Cost:
    """Of a point, in the measure `of_costs`."""

    impact: float
    low: float
    high: float
    lost: float


def cost_of(point: Point, summary: Summary) -> Cost | None:
    if summary.get("nps"):
        figures = point["nps_impact"], point["nps_impact_low"], point["nps_impact_high"]
        lost = point["nps_lost"]
    else:
        figures = point["impact"], point["impact_low"], point["impact_high"]
        lost = point["stars_lost"]
    impact, low, high = figures
    return (
        None
        if impact is None or low is None or high is None
        else Cost(impact, low, high, lost or 0)
    )


def costs_of(points: Sequence[Point], summary: Summary) -> list[Cost]:
    """Of those that have one."""
    return [cost for point in points if (cost := cost_of(point, summary))]
