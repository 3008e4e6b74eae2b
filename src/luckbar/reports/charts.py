"""One style for the charts of every report, and their conversion to inline SVG."""

import io
import re
import threading
import warnings
from typing import Any

lazy import matplotlib
lazy import numpy as np
lazy from markupsafe import Markup, escape
lazy from matplotlib.axes import Axes
lazy from matplotlib.backends.backend_svg import FigureCanvasSVG
lazy from matplotlib.figure import Figure
lazy from matplotlib.layout_engine import ConstrainedLayoutEngine
lazy from numpy.typing import NDArray

from luckbar.reports.model import Chart
from luckbar.support.text import printable

INK, MUTED, FAINT = "#1c2530", "#566270", "#c3cad3"
ACCENT, GOOD, BAD, OPEN = "#1f5fbf", "#17693f", "#a8321f", "#b07d00"

_DRAWING = threading.Lock()
"""matplotlib has one set of settings for all threads. Two charts drawn at once would each put back
the other's style in place of the user's, so they take turns."""

_WIDTH = 4.8  # inches
_POINTS_PER_INCH = 72
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": f"cycler(color={[ACCENT, BAD, GOOD, OPEN, MUTED]})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "date.converter": "concise",
    "font.size": 9.5,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "path.simplify_threshold": 0.3,
    "svg.fonttype": "none",
    "svg.hashsalt": "luckbar",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


def inline_svg(chart: Chart) -> Markup:
    """Draw a chart in the house style, as SVG that can stand in a page.

    The same drawing gives the same bytes, whatever the user's matplotlib settings. ``$`` is never
    mathematics, so logarithmic axes need `plain_log_ticks`.
    """
    buffer = io.StringIO()
    with _DRAWING, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        figure = Figure(figsize=(_WIDTH, chart.height), dpi=_POINTS_PER_INCH, layout="constrained")
        FigureCanvasSVG(figure)
        chart.draw(figure.add_subplot())
        # With its layout still to do, a figure would be drawn twice in saving.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(buffer, format="svg", dpi=200, metadata={"Date": None})
    return _inline(buffer.getvalue(), chart.description or chart.caption)


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic ``axes.xaxis`` or ``axes.yaxis`` as 1, 10, 100 and so on."""
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter("")


def percent_ticks(axis: Any) -> None:
    """Label an axis of fractions as percentages."""
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def plain_histogram(axes: Axes, values: NDArray[np.float64], low: float, high: float) -> None:
    """A grey histogram without a vertical scale, as a background for marks."""
    n_bins = int(np.clip(np.sqrt(len(values)), 8, 40))
    axes.stairs(*np.histogram(values, bins=n_bins, range=(low, high)), fill=True, color=FAINT)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)


def _inline(svg: str, description: str) -> Markup:
    """Drop what a page does not need or must not repeat, and digits finer than a pixel."""
    box = re.findall(r'viewBox="[^"]*"', svg)[0]
    body = printable(svg[svg.index("</metadata>") + len("</metadata>") :])
    body = re.sub(r"<style.*?</style>", "", body, flags=re.DOTALL)
    body = re.sub(r"<[^>]*>\s*", lambda tag: _shortened(tag[0].rstrip()), body)
    return Markup(f'<svg {box} role="img" aria-label="{escape(printable(description))}">{body}')


def _shortened(tag: str) -> str:
    tag = re.sub(r'^<g id="[^"]*"', "<g", tag)
    tag = re.sub(r"font-family: [^;\"]*;? ?", "", tag)
    if "transform=" not in tag:
        tag = re.sub(r"(\.\d\d)\d+", r"\1", tag)
    return " ".join(tag.split())
