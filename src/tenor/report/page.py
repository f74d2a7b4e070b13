"""Render an analysis as one HTML page, with no script and nothing to fetch."""

import re
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from tenor import __version__
from tenor.report import charts, wording

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


def render(summary: dict[str, Any], trends: pl.DataFrame | None) -> str:
    templates = Environment(
        loader=PackageLoader("tenor.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": wording.percent,
        "signed": wording.signed,
        "thousands": "{:,}".format,
        "private": lambda text: _EMAIL.sub("[e-mail]", text),
    }
    by_theme = {} if trends is None else trends.partition_by("theme", as_dict=True)
    templates.globals |= {
        "s": summary,
        "say": wording,
        "unit": wording.unit(summary),
        "grain": summary["change"]["grain"],
        "anchors": {each["theme"]: f"theme-{at}" for at, each in enumerate(summary["themes"])},
    }
    return templates.get_template("analysis.html").render(
        rating_line=charts.rating_line(summary["change"]["periods"]),
        lines={name: charts.complaint_line(rows.to_dicts()) for (name,), rows in by_theme.items()},
        version=__version__,
    )
