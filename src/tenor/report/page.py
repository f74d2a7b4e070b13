"""Render a result as one HTML page, with no script and nothing to fetch."""

from collections.abc import Callable, Mapping
from functools import cache
from html import escape

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from tenor import __version__
from tenor.analysis.state import View
from tenor.classifiers.summary import Summary as TrainingSummary
from tenor.errors import without_options
from tenor.privacy import masked, masked_pieces
from tenor.report import charts, findings, frames, measures, verdicts, wording

# From the fields of `Filters` to the address of the reviews that pass them.
Records = Callable[..., str]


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
        "without_options": without_options,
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


_environment = cache(environment)


def render_training(summary: TrainingSummary) -> str:
    return render_summary("training.html", summary)


def render_summary(template: str, summary: Mapping[str, object]) -> str:
    return _environment().get_template(template).render(s=summary)


def framed(page: str) -> str:
    """For a notebook, whose own styles the page's must not touch."""
    style = "width:100%;height:720px;border:0"
    return f'<iframe title="tenor" style="{style}" srcdoc="{escape(page)}"></iframe>'


def render(state: View) -> str:
    return _environment().get_template("analysis.html").render(findings_context(state))


def findings_context(state: View, records: Records | None = None) -> dict[str, object]:
    """What `findings.html` needs. With `records`, each figure is a link to its reviews."""
    summary = state.summary
    themes = [each["theme"] for each in summary["themes"]]
    points = [each["point"] for each in summary.get("points", [])]
    anchors = {theme: f"theme-{at}" for at, theme in enumerate(themes)}
    if records:
        links = {theme: records(theme=theme) for theme in themes}
        links |= {point: records(point=point) for point in points}
    else:
        links = {theme: f"#{anchor}" for theme, anchor in anchors.items()}
        links |= {point: f"#{point}" for point in points}
    return {
        "s": summary,
        "rated": measures.of_ratings(summary),
        "priced": measures.of_costs(summary),
        "grain": summary["change"]["grain"],
        "anchors": anchors,
        "links": links,
        "records": records,
        "rating_line": charts.rating_line(
            summary["change"]["periods"], is_share=bool(summary.get("is_yes_no"))
        ),
        "nps_line": charts.nps_line(nps["periods"]) if (nps := summary.get("nps")) else None,
        "lines": _lines(state.tables.get("trends"), "theme", "negative")
        | _lines(state.tables.get("point_trends"), "point", "raising"),
    }


def _lines(trends: pl.LazyFrame | None, level: str, counted: str) -> dict[str, charts.Line | None]:
    apart = {} if trends is None else trends.collect().partition_by(level, as_dict=True)
    return {name: charts.rate_line(rows.to_dicts(), counted) for (name,), rows in apart.items()}
