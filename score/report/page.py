"""The report as one HTML file. It asks for nothing from outside, and its policy forbids that too."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ...common.text import counted, printable
from ..metrics import columns
from ..metrics.results import CALIBRATION_COLUMNS, RESULT_COLUMNS
from . import heat, panels, provenance, svg, wording
from .content import Evidence, Summary
from .findings import findings

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_ROWS = 500  # of a table or a list, but for the leaderboard


def render(summary: Summary, evidence: Evidence) -> str:
    script = (_TEMPLATES / "sort.js").read_text(encoding="utf-8")
    several = len(summary.runs) > 1
    biased = panels.biased_arms(evidence.details)
    environment = _environment()
    environment.globals.update(several=several)  # which the macros need too
    with svg.drawing():
        return environment.get_template("page.html").render(
            summary=summary,
            evidence=evidence,
            findings=findings(summary, evidence.details),
            result_columns=_result_columns(summary),
            calibration_columns=CALIBRATION_COLUMNS,
            biased=biased,
            range_panels=panels.range_panels(summary),
            consistency_panels=panels.consistency_panels(summary),
            bias_panels=panels.bias_panels(biased, several),
            calibration_panels=panels.calibration_panels(summary),
            category_maps=heat.category_maps(summary, evidence.categories),
            named_maps=heat.condition_maps(summary, named=True),
            condition_maps=heat.condition_maps(summary, named=False),
            script=Markup(script),
            script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )


def _result_columns(summary: Summary) -> list[columns.Column]:
    """The main figures lead, since a phone shows few columns. Unparsed responses have their own section."""
    shown = [each for each in RESULT_COLUMNS if "unparsed" not in (each.key, each.under)]
    shown.sort(key=lambda each: (each.under or each.key) not in ("accuracy", "cr"))
    return columns.filled(shown, summary.results)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters.update(
        percent=lambda rate: "–" if rate is None else columns.percent(rate),
        dashed=lambda figures: figures.replace("-", "–"),
        signed=wording.signed,
        listed=wording.listed,
        shortened=wording.shortened,
        counted=counted,
        thousands="{:,}".format,
    )
    environment.globals.update(most_rows=_MOST_ROWS, heat=heat, provenance=provenance, formats=columns)
    environment.tests["real"] = columns.is_real
    return environment


def _visible(value: Any) -> Any:
    """Control characters, such as those that reverse the direction of text, are spelled out."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
