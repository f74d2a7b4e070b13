"""Render a result as one HTML page, with no script and nothing to fetch."""

from collections.abc import Mapping
from html import escape

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from tenor import __version__
from tenor.analysis.summary import Summary
from tenor.classifiers.summary import Summary as TrainingSummary
from tenor.privacy import masked, masked_pieces
from tenor.report import charts, findings, frames, measures, verdicts, wording


def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("tenor.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": wording.percent,
        "signed": measures.signed,
        "plain_number": "{:.15g}".format,
        "thousands": "{:,}".format,
        # A summary that an earlier release saved holds its quotes unmasked.
        "private": masked,
        "private_pieces": masked_pieces,
    }
    templates.globals |= {
        "say": wording,
        "tell": findings,
        "frames": frames,
        "measures": measures,
        "charts": charts,
        "verdicts": verdicts,
        "version": __version__,
    }
    return templates


def render_training(summary: TrainingSummary) -> str:
    return render_summary("training.html", summary)


def render_summary(template: str, summary: Mapping[str, object]) -> str:
    return environment().get_template(template).render(s=summary)


def framed(page: str) -> str:
    """For a notebook, whose own styles the page's must not touch."""
    style = "width:100%;height:720px;border:0"
    return f'<iframe title="tenor" style="{style}" srcdoc="{escape(page)}"></iframe>'


def render(summary: Summary, trends: pl.DataFrame | None, point_trends: pl.DataFrame | None) -> str:
    templates = environment()
    anchors = {each["theme"]: f"theme-{at}" for at, each in enumerate(summary["themes"])}
    templates.globals |= {
        "s": summary,
        "rated": measures.of_ratings(summary),
        "priced": measures.of_costs(summary),
        "grain": summary["change"]["grain"],
        "anchors": anchors | {each["point"]: each["point"] for each in summary.get("points", [])},
    }
    return templates.get_template("analysis.html").render(
        rating_line=charts.rating_line(
            summary["change"]["periods"], is_share=bool(summary.get("is_yes_no"))
        ),
        nps_line=charts.nps_line(nps["periods"]) if (nps := summary.get("nps")) else None,
        lines=_lines(trends, "theme", "negative") | _lines(point_trends, "point", "raising"),
    )


def _lines(trends: pl.DataFrame | None, level: str, counted: str) -> dict[str, charts.Line | None]:
    apart = {} if trends is None else trends.partition_by(level, as_dict=True)
    return {name: charts.rate_line(rows.to_dicts(), counted) for (name,), rows in apart.items()}
