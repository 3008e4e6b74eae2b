"""The bounds of Chen (2024) on the false-discovery rate, as functions of summary figures.

Each takes numbers or arrays and is capped at 1.

Notes
-----
A signal is null if its true mean return is zero, and its t-statistic is then standard normal. A
finding is a signal with ``|t|`` above the hurdle h. By Bayes' rule, the false-discovery rate is::

    FDR = Pr(null | |t| > h) = Pr(|t| > h | null) Pr(null) / Pr(|t| > h).

The three bounds differ in what they put for the last two terms::

    easy:           Pr(null) <= 1
    visual:         Pr(null) <= Pr(|t| <= 0.5) / Pr(|t| <= 0.5 | null)
    extrapolation:  Pr(null) <= 1  and  Pr(|t| > h) = exp(-h / s),  s = E(|t| given |t| > c) - c

The first two read Pr(|t| > h) from all the signals that were tried. The third has only published
results, and takes ``|t|`` to be exponential: its mean s is then also its mean excess over any
cutoff c, which selection below c does not change.

A gain is a finding with t > h, and it is false if its true mean return is zero or negative. Half
the null tail applies to gains, so the easy and visual bounds take twice the share of gains for
Pr(|t| > h). Negative means only add to their safety: such a signal yields fewer gains than a null
one does for each value that it puts in the first bin. The extrapolation is fitted to the gains.

References
----------
Chen, A. Y. (2024). Most claimed statistical findings in cross-sectional return predictability are
likely true. arXiv:2206.15365.

Storey, J. D. (2002). A direct approach to false discovery rates. Journal of the Royal Statistical
Society B 64, 479-498.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from luckbar.stats.checks import Floats

USUAL_HURDLE = 2.0
USUAL_TAIL = 0.05  # the paper's rounding of 4.55%, which errs on the safe side
FIRST_BIN = 0.5  # the end of the histogram's first bin, where true signals are rarest


def normal_tail(t: ArrayLike) -> Floats:
    """The exact share of null signals with ``|t|`` above ``t``: a two-sided p-value."""
    return 2 * ndtr(-np.abs(t))


NULL_IN_FIRST_BIN = float(1 - normal_tail(FIRST_BIN))


def null_tail(hurdle: ArrayLike) -> Floats:
    """The null tail that the bounds use: the paper's 5% at a hurdle of 2, else the exact one."""
    return np.where(np.equal(hurdle, USUAL_HURDLE), USUAL_TAIL, normal_tail(hurdle))[()]


def easy_bound(share_above: ArrayLike, *, hurdle: ArrayLike = USUAL_HURDLE) -> Floats:
    """The false-discovery rate if every signal were null.

    Parameters
    ----------
    share_above
        The share of all signals, published or not, with ``|t|`` above the hurdle.
    hurdle
        What ``|t|`` must exceed to count as a finding.
    """
    return _capped_ratio(null_tail(hurdle), share_above)


def null_share_bound(share_near_zero: ArrayLike) -> Floats:
    """The largest share of null signals that fits under the histogram's first bin.

    Parameters
    ----------
    share_near_zero
        The share of all signals with ``|t|`` at most 0.5.
    """
    return _capped_ratio(share_near_zero, NULL_IN_FIRST_BIN)


def visual_bound(
    share_above: ArrayLike, share_near_zero: ArrayLike, *, hurdle: ArrayLike = USUAL_HURDLE
) -> Floats:
    """The false-discovery rate with the null share at `null_share_bound` (Storey's estimator).

    Parameters
    ----------
    share_above, hurdle
        As in `easy_bound`.
    share_near_zero
        As in `null_share_bound`.
    """
    return _capped_ratio(null_tail(hurdle) * null_share_bound(share_near_zero), share_above)


def usual_cutoff(hurdle: ArrayLike) -> Floats:
    """Where an exponential's fit starts: at the hurdle, but not below 2, as little is published."""
    return np.maximum(hurdle, USUAL_HURDLE)


def extrapolation_bound(
    mean_t: ArrayLike, *, hurdle: ArrayLike = USUAL_HURDLE, cutoff: float | None = None
) -> Floats:
    """The easy bound, with the unpublished signals filled in by an exponential distribution.

    Parameters
    ----------
    mean_t
        The mean of the published ``|t|`` above ``cutoff``.
    hurdle
        What ``|t|`` must exceed to count as a finding.
    cutoff
        By default `usual_cutoff`.
    """
    start = usual_cutoff(hurdle) if cutoff is None else cutoff
    scale = np.maximum(np.subtract(mean_t, start), np.finfo(np.float32).tiny)
    return easy_bound(np.exp(-np.divide(hurdle, scale)), hurdle=hurdle)


def _capped_ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    """``part / whole``, at most 1, and 1 where ``whole`` is zero."""
    if isinstance(part, float) and isinstance(whole, float):  # NumPy is slow on one number
        return np.float64(min(float(part) / float(whole), 1.0) if whole else 1.0)[()]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.where(np.equal(whole, 0), 1.0, np.minimum(np.divide(part, whole), 1.0))[()]
