"""The winner's Sharpe ratio once its selection is allowed for."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtri, stdtrit

from luckbar.errors import InputError
from luckbar.stats.checks import (
    Floats,
    Labels,
    Seed,
    as_generator,
    check_frequency,
    check_level,
    check_number,
    check_resamples,
)
from luckbar.stats.kernels.columns import weighted_power_sums
from luckbar.stats.long_run_variance import sum_in_blocks
from luckbar.stats.matrix import ReturnsLike, as_matrix
from luckbar.stats.max_sharpe import count_unseen, max_sharpe_test, score_scale
from luckbar.stats.results import Result
from luckbar.stats.sharpe import MIN_PERIODS, SharpeRatios, annualize_if_known
from luckbar.support.keywords import checks_keywords

# None without ``periods_per_year``. It is typed as Any there, so that a caller who gave the
# frequency need not test for None.
type Annual = float | Any

_BAND_SHARE = 0.1  # of alpha, spent on the simultaneous band that keeps the interval finite
_N_STRETCHES = 24  # tuning constant: long blocks, for an edge that comes and goes with regimes


@dataclass(frozen=True)
class SelectedSharpe(Result):
    """A selected trial's true Sharpe ratio, per period.

    Attributes
    ----------
    sharpe, standard_error
        The in-sample value, which selection has inflated, and its error had it not been selected.
    estimate
        As likely to be above the truth as below, given the selection, to within ``alpha / 2``.
    low, high
        An interval that covers the truth at least a share ``1 - alpha`` of the time. It always
        includes the in-sample value.
    method
        "hybrid", or "simultaneous" where the rule of selection is not wholly known: a trial other
        than the best was named, or some trials were not kept. That interval holds for any rule.
        The estimate of a trial other than the best takes off the luck that is usual at its rank.
    """

    sharpe: float
    estimate: float
    low: float
    high: float
    standard_error: float
    method: str
    winner: int
    alpha: float
    periods_per_year: float | None
    labels: Labels = field(repr=False)
    dead_labels: Labels = field(repr=False)

    @property
    def estimate_annual(self) -> Annual:
        """``estimate`` a year, if ``periods_per_year`` was given."""
        return annualize_if_known(self.estimate, self.periods_per_year)

    @property
    def low_annual(self) -> Annual:
        """``low`` a year, if ``periods_per_year`` was given."""
        return annualize_if_known(self.low, self.periods_per_year)

    @property
    def high_annual(self) -> Annual:
        """``high`` a year, if ``periods_per_year`` was given."""
        return annualize_if_known(self.high, self.periods_per_year)


@checks_keywords()
def selected_sharpe(
    returns: ReturnsLike,
    *,
    winner: int | str | None = None,
    alpha: float = 0.05,
    n_resamples: int = 1999,
    n_trials: int | None = None,
    n_unseen: int = 0,
    critical_score: float | None = None,
    periods_per_year: float | None = None,
    rng: Seed = 0,
) -> SelectedSharpe:
    """Estimate the true Sharpe ratio of a trial that was picked for having the highest one.

    This is the hybrid method of Andrews, Kitagawa and McCloskey. Given what the other trials show
    apart from their correlation with the winner, its Sharpe ratio is a normal variable cut off
    where it would have lost. A band that covers all trials at once cuts it off too, which keeps the
    interval finite when the runner-up is close. Use it for the interval: as a forecast,
    `expected_sharpe` is as a rule much closer than its estimate.

    Parameters
    ----------
    returns
        Periods x trials. NaN means no return in that period.
    winner
        The position or name of the selected trial; by default the highest Sharpe ratio.
    alpha
        One minus the interval's coverage.
    n_resamples, n_trials, n_unseen, rng
        As in `max_sharpe_test`, which gives the width of the band.
    critical_score
        That test's ``critical_score`` at this ``alpha``, if it is at hand. ``returns`` may then be
        just the leading trials of a huge search.
    periods_per_year
        Needed only for the annual figures.

    Returns
    -------
    SelectedSharpe

    Notes
    -----
    The winner's Sharpe ratio X is taken as normal with unknown mean mu. Rival k's moves with it by
    a slope b[k], estimated from their influence functions ``(z - SR (z**2 - 1) / 2) / n``, where z
    is the standardised return. With all else held fixed, the rival ties when X has changed by
    ``-(X - SR[k]) / (1 - b[k])``. The nearest ties on either side bound an interval [L, U].

    The simultaneous band at level a is ``mu +- c(a) se``, where the best of N independent normals
    exceeds c(a) with chance a / 2, and N is fitted to `max_sharpe_test`'s critical score. Let
    F(mu) be the chance of a draw above X when the normal is truncated to both [L, U] and the band.
    With ``beta = alpha / 10``::

        low, high:  F(mu) = q, 1 - q,    q = (alpha - beta) / (2 (1 - beta)),    band c(beta)
        estimate:   F(mu) = 1/2,                                                band c(alpha)

    The interval takes the larger of two standard errors: the long-run one, and that from 24 long
    blocks. Each is first widened by the ratio of Student's quantile to the normal's.

    References
    ----------
    Andrews, I., Kitagawa, T. and McCloskey, A. (2024). Inference on winners. Quarterly Journal of
    Economics.

    Examples
    --------
    >>> chosen = selected_sharpe(np.random.default_rng(1).standard_normal((750, 200)))
    >>> chosen.low < 0 < chosen.high and chosen.estimate < chosen.sharpe
    True
    """
    alpha = check_level("alpha", alpha)
    check_frequency(periods_per_year)
    check_resamples(n_resamples)
    matrix = as_matrix(returns)
    values, moments = matrix.values, matrix.moments
    n_unseen = count_unseen(n_trials, n_unseen, values.shape[1])
    winner = _chosen(moments, winner)
    if critical_score is None:
        critical_score = max_sharpe_test(
            matrix, alpha=alpha, n_resamples=n_resamples, n_unseen=n_unseen, rng=as_generator(rng)
        ).critical_score
    log_level = log_ndtr(check_number("critical_score", critical_score))
    n_independent = max(math.log1p(-alpha) / min(log_level, -1e-300), 1)

    sharpe = float(moments.sharpe[winner])
    influence = _influence(values, moments, winner)
    error, conservative_error = _standard_errors(influence[~np.isnan(values[:, winner])], alpha)
    band = _simultaneous_band(alpha, n_independent)
    low, high = -band * conservative_error, band * conservative_error
    is_best = sharpe >= moments.sharpe[moments.winner]
    hybrid = is_best and not n_unseen
    if is_best:
        below, above = _truncation_limits(moments, winner, _slopes(values, moments, influence))
        if n_unseen:  # the best of them is placed where luck typically puts it
            below = min(below, max(sharpe - error * _simultaneous_band(1.0, n_unseen), 0))
        else:
            low, high = _hybrid_interval(alpha, n_independent, below, above, conservative_error)
        # The narrower band keeps a near tie from throwing the estimate to the interval's end.
        shift = min(max(_truncated_normal_shift(0.5, below, above, band, error), low), high)
    else:
        shift = -error * _luck_of_rank(moments, winner, n_unseen, n_independent)
    return SelectedSharpe(
        sharpe=sharpe,
        estimate=sharpe + shift,
        low=sharpe + low,
        high=sharpe + high,
        standard_error=error,
        method="hybrid" if hybrid else "simultaneous",
        winner=winner,
        alpha=alpha,
        periods_per_year=periods_per_year,
        labels=moments.labels,
        dead_labels=moments.dead_labels,
    )


def _chosen(moments: SharpeRatios, winner: int | str | None) -> int:
    winner = moments.position_of(winner)
    if not moments.testable[winner]:
        raise InputError(
            f"Trial {moments.labels[winner]!r} is too short to estimate.",
            mend=f"Choose one with at least {MIN_PERIODS} returns that vary.",
        )
    return winner


def _influence(values: Floats, moments: SharpeRatios, trial: int) -> Floats:
    """Each period's share of the error in a trial's Sharpe ratio; zero where it has no return."""
    z = (values[:, trial] - moments.mean[trial]) / moments.sd[trial]
    shares = (z - moments.sharpe[trial] / 2 * (z * z - 1)) / moments.n_periods[trial]
    return np.where(np.isnan(shares), 0.0, shares)


def _slopes(values: Floats, moments: SharpeRatios, influence: Floats) -> Floats:
    """How far each trial's Sharpe ratio moves with the winner's, given the winner's influence.

    A trial's influence is a quadratic in its returns, so three sums give its product with that one.
    """
    ones, gaps, squares = weighted_power_sums(values, influence, moments.mean)
    with np.errstate(divide="ignore", invalid="ignore"):  # dead trials, which are no rivals
        products = gaps / moments.sd - moments.sharpe / 2 * (squares / moments.sd**2 - ones)
        return products / (moments.n_periods * float(np.einsum("i,i", influence, influence)))


def _standard_errors(influence: Floats, alpha: float) -> tuple[float, float]:
    """The winner's error from its influence series, and a conservative one for the interval.

    An edge that comes and goes with regimes varies more over long stretches than short lags show.
    The conservative error allows for that, and for either estimate's degrees of freedom.
    """
    n_periods = len(influence)
    scale = math.sqrt(np.einsum("i,i", influence, influence) / n_periods)
    standardised = influence[None] / scale
    fit = score_scale(standardised, sum_in_blocks(standardised), np.full(1, float(n_periods)))
    error = float(fit.sharpe_error[0]) * n_periods * scale
    n_stretches = min(_N_STRETCHES, n_periods)
    sums = np.add.reduceat(influence, np.arange(n_stretches) * n_periods // n_stretches)
    slow_error = math.sqrt(n_stretches * sums.var(ddof=1))
    student_factors = stdtrit([fit.degrees[0], n_stretches - 1], alpha / 2) / ndtri(alpha / 2)
    return error, float(max(student_factors * (error, slow_error)))


def _truncation_limits(moments: SharpeRatios, winner: int, slopes: Floats) -> tuple[float, float]:
    """How far the winner's Sharpe ratio could fall, and rise, and still win."""
    lead, gain = moments.sharpe[winner] - moments.sharpe, 1 - slopes
    rivals = moments.testable & (np.abs(gain) > 1e-9)  # a copy never overtakes
    lead, gain = lead[rivals], gain[rivals]
    distance, on_falling = np.abs(lead / gain), gain > 0
    below, above = (distance[side].min(initial=np.inf) for side in (on_falling, ~on_falling))
    return float(below), float(above)


def _hybrid_interval(
    alpha: float, n_independent: float, below: float, above: float, error: float
) -> tuple[float, float]:
    """The interval's ends, less the observed value."""
    tail = alpha * (1 - _BAND_SHARE) / (2 * (1 - alpha * _BAND_SHARE))
    band = _simultaneous_band(alpha * _BAND_SHARE, n_independent)
    low, high = (
        _truncated_normal_shift(share, below, above, band, error) for share in (tail, 1 - tail)
    )
    return min(low, 0), max(high, 0)  # a tie would shrink it to a point on the band's edge


def _luck_of_rank(moments: SharpeRatios, trial: int, n_unseen: int, n_independent: float) -> float:
    """The errors by which luck typically lifts the trial at this rank, if all are equally good."""
    rivals = moments.sharpe[moments.testable]
    share_above = ((rivals > moments.sharpe[trial]).sum() + 0.5) / (len(rivals) + n_unseen)
    return max(min(-float(ndtri(share_above)), _simultaneous_band(1.0, n_independent)), 0)


def _simultaneous_band(alpha: float, n_independent: float) -> float:
    """The score that the best of so many independent trials exceeds with chance ``alpha / 2``."""
    return -float(ndtri(-math.expm1(math.log1p(-alpha / 2) / n_independent)))


def _truncated_normal_shift(
    share: float, below: float, above: float, band: float, error: float
) -> float:
    """The true value, less the observed one, that puts ``share`` of its draws above the latter."""

    def upper_tail(z: float) -> float:
        return math.erfc(z / math.sqrt(2))

    below, above = max(below / error, 1e-6), max(above / error, 1e-6)
    low, high = -band, band
    for _ in range(50):
        shift = (low + high) / 2
        start, stop = max(-below - shift, -band), min(above - shift, band)
        higher = upper_tail(-shift) - upper_tail(stop)
        too_low = higher < share * (upper_tail(start) - upper_tail(stop))
        low, high = (shift, high) if too_low else (low, shift)
    return shift * error
