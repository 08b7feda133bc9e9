"""Matplotlib figures as SVG that can stand inline, many to a page."""

from __future__ import annotations

import contextlib
import io
import re
import warnings
from collections.abc import Iterator

import matplotlib as mpl
import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...common.text import printable

WIDTH = 340  # CSS pixels: a phone shows one chart across and a laptop three, with text at its true size
# Matplotlib takes only real colours. Each of these stands for a variable of the page, which its theme sets.
_VARIABLES = (
    "ink",
    "muted",
    "line",
    "band",
    "paper",
    "bar",
    "blue",
    "orange",
    "green",
    "violet",
    "red",
    "teal",
)
COLOURS = {name: f"#01{number:04x}" for number, name in enumerate(_VARIABLES)}
INK, MUTED, GRID = COLOURS["ink"], COLOURS["muted"], COLOURS["line"]

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "font.family": "DejaVu Sans",
    "font.size": 11,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": COLOURS["band"],
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.handlelength": 1.0,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.borderaxespad": 0.0,
}
# Matplotlib escapes "<" in labels, so these can match only its own tags.
_NEEDLESS = re.compile(r"<style.*?</style>|<metadata>.*?</metadata>", re.DOTALL)
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_TAG = re.compile(r"\s*(<(?!/text)[^>]*>)")
_COLOUR = re.compile(r"(?<=: )#01([0-9a-f]{4})")
_SURPLUS_DIGITS = re.compile(r"(?<=\d\.\d\d)\d+")


@contextlib.contextmanager
def drawing() -> Iterator[None]:
    """The report's style, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph|Matplotlib currently")  # the browser draws the text
        yield


def new_axes(height: float, *, left: float, top: float, bottom: float, right: float = 12) -> Axes:
    """A figure of one plot, with margins in pixels."""
    figure = Figure(figsize=(WIDTH / 72, height / 72))
    return figure.add_axes(
        (left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, 1 - (top + bottom) / height)
    )


def inline(axes: Axes, chart_id: str, description: str) -> Markup:
    """`chart_id` salts the ids that the drawing refers to, so it must be unique in the page."""
    figure, stream = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    with mpl.rc_context({"svg.hashsalt": chart_id}):
        figure.savefig(stream, format="svg", transparent=True)
    body = stream.getvalue().partition("<svg")[2].partition(">")[2]
    body = _GROUP_ID.sub("<g", _NEEDLESS.sub("", body))
    body = _TAG.sub(_themed, body)
    opening = Markup('<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}">')
    return opening.format(WIDTH, figure.get_figheight() * 72, printable(description)) + Markup(body)


def _themed(tag: re.Match[str]) -> str:
    short = _SURPLUS_DIGITS.sub("", " ".join(tag[1].split()))
    return _COLOUR.sub(lambda colour: f"var(--{_VARIABLES[int(colour[1], 16)]})", short)
