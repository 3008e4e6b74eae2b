"""The winner and the luck bars, over a histogram of what luck or the trials reached."""

import numpy as np
lazy from matplotlib.axes import Axes

from luckbar.reports.charts import ACCENT, BAD, MUTED, plain_histogram
from luckbar.reports.model import Chart, Section
from luckbar.reports.sections import report_section
from luckbar.search.findings import AuditFindings
from luckbar.stats.checks import Floats
from luckbar.support.wording import sharpe_text


@report_section(position=31, page_only=True)
def luck_chart(audit: AuditFindings) -> Section | None:
    """The resampled maxima where there are any, and otherwise the trials' own Sharpe ratios."""
    if (maxima := audit.pictures.lucky_maxima_annual) is not None:
        return Section("", [_lucky_maxima(audit, maxima)])
    if audit.luck_bar is not None and audit.counts.given > 1:
        return Section("", [_scores(audit)])
    return None


def _lucky_maxima(audit: AuditFindings, maxima: Floats) -> Chart:
    """What the search finds without skill, with the winner marked."""

    def draw(axes: Axes) -> None:
        plain_histogram(axes, maxima, *np.quantile(maxima, [0, 0.999]))
        _mark_bars(axes, audit)
        axes.set(title="What luck alone would find", xlabel="Best annual Sharpe ratio of a search")

    caption = (
        f"The best Sharpe ratio in {len(maxima):,} resamples of these trials, with all skill "
        "removed."
    )
    beyond = float(np.mean(maxima >= audit.winner.sharpe_annual))
    if audit.p_value is not None and abs(beyond - audit.p_value) > 0.1:
        caption += (
            " The p-value is not the area beyond the winner: it weighs each trial by its own "
            "length and autocorrelation."
        )
    bar = audit.luck_bar
    if bar and audit.verdict.significant and audit.winner.sharpe_annual < bar.winner_hurdle_annual:
        caption += " The winner passes below the luck bar, as stronger trials have passed."
    return Chart(draw, caption, "Distribution of lucky maxima")


def _scores(audit: AuditFindings) -> Chart:
    """Every trial's Sharpe ratio against the luck bar."""
    sharpes = audit.trials.sharpe_annual[audit.trials.moments.eligible]

    def draw(axes: Axes) -> None:
        plain_histogram(axes, sharpes, *np.quantile(sharpes, [0.02, 1]))
        _mark_bars(axes, audit)
        axes.set(title="The trials against luck", xlabel="Annual Sharpe ratio")

    return Chart(draw, "The Sharpe ratios of the trials that were kept.", "Distribution of scores")


def _mark_bars(axes: Axes, audit: AuditFindings) -> None:
    assert audit.luck_bar is not None
    bar, best = audit.luck_bar, audit.winner.sharpe_annual
    marks = [
        (best, "winner", ACCENT, "-"),
        (bar.winner_hurdle_annual, "luck bar", BAD, "--"),
        (bar.median_annual, "luck's typical best", MUTED, ":"),
    ]
    for value, label, colour, style in (mark for mark in marks if np.isfinite(mark[0])):
        label = f"{label}: {sharpe_text(value)}"
        axes.axvline(value, ymax=0.74, color=colour, linestyle=style, label=label)
    axes.set_ylim(top=axes.get_ylim()[1] * 1.38)
    axes.legend(loc="upper right", borderaxespad=0)
