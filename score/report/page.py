"""The report as one HTML file. It asks for nothing from outside, and its policy forbids that too."""

from __future__ import annotations

import base64
import hashlib
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ...common.text import counted, printable
from ..decide.verdict import NAMES, in_points
from ..metrics import columns
from ..metrics.labels import Classification, Label
from ..metrics.results import CALIBRATION_COLUMNS
from . import heat, panels, provenance, svg, wording
from .asking import asked
from .content import Evidence, Summary
from .decision import MOST_IN_FULL
from .findings import findings
from .marks import result_columns
from .notices import notices
from .ranking import NEIGHBOURS

_TEMPLATES = Path(__file__).with_name("templates")
_WITH_CONDITIONS = ("ranges", "asking", "protocol")
_COMMAND = re.compile(r"`((?:steady |--)[^`]*|contains)`")
_LONGEST_MESSAGE = 900
_MOST_ROWS = 500  # of a table or a list, but for the leaderboard


def render(summary: Summary, evidence: Evidence, title: str | None = None) -> str:
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    several = len(summary.runs) > 1
    biased = panels.biased_arms(evidence.details)
    environment = _environment()
    environment.globals.update(several=several, with_text=evidence.with_text)  # which the macros need too
    with svg.drawing():
        return environment.get_template("page.html").render(
            given_title=title,
            summary=summary,
            evidence=evidence,
            asked=asked(summary.results),
            findings=findings(summary, evidence.details),
            notices=notices(summary.warnings),
            result_columns=_result_columns(summary),
            calibration_columns=sorted(CALIBRATION_COLUMNS, key=lambda each: each.key != "ece"),
            label_columns=[each for each in columns.columns_of(Label) if each.label],
            labelled=_first_arms(summary.classifications),
            biased=biased,
            range_panels=panels.range_panels(summary),
            consistency_panels=panels.consistency_panels(summary),
            bias_panels=panels.bias_panels(biased, several),
            calibration_panels=panels.calibration_panels(summary),
            category_maps=heat.category_maps(summary, evidence.categories),
            condition_maps={name: heat.condition_maps(summary, name) for name in _WITH_CONDITIONS},
            script=Markup(script),
            script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )


def _result_columns(summary: Summary) -> list[columns.Column]:
    """The main figures lead, since a phone shows few columns. Unparsed responses have their own section."""
    shown = [each for each in result_columns(summary) if "unparsed" not in (each.key, each.under)]
    shown.sort(key=lambda each: (each.under or each.key) not in ("accuracy", "cr"))
    return columns.filled(shown, summary.results)


def _first_arms(classifications: Sequence[Classification]) -> list[Classification]:
    """For each run and dataset, an arm that asks the questions as they stand, if there is one."""
    return [
        min(arms, key=lambda each: each.arm not in ("prompt", "clean", "seed"))
        for _, arms in itertools.groupby(classifications, lambda each: (each.run, each.dataset))
    ]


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
        prose=_prose,
        part="{0.dataset} / {0.arm}".format,
        points=lambda values, near=0: [text.replace("-", "−") for text in in_points(*values, near=near)],
        thousands="{:,}".format,
    )
    environment.globals.update(provenance=provenance, formats=columns, figure_names=NAMES)
    environment.globals.update(most_rows=_MOST_ROWS, most_in_full=MOST_IN_FULL, neighbours=NEIGHBOURS)
    return environment


def _prose(text: str) -> Markup:
    """One of our messages, in which a command or flag stands between backticks."""
    pieces = _COMMAND.split(wording.shortened(text, _LONGEST_MESSAGE))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in enumerate(pieces))


def _visible(value: Any) -> Any:
    """Control characters, such as those that reverse the direction of text, are spelled out."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
