"""Upper confidence limits on the bounds of `luckbar.zoo.formulas`.

A limit covers the bound that the same signals would give on average over histories. Each is the
exact limit for independent signals, with their number replaced by an effective sample size that
allows for their correlation.

Notes
-----
A share p = x / n has the Clopper-Pearson lower limit::

    the alpha quantile of Beta(m p, m (1 - p) + 1),  m = min(n, q (1 - q) / v),

where q = (x + 1/2) / (n + 1), and v is the share's variance over the resamples divided by
`PERTURBATION` squared. For independent signals m = n.

- The easy bound takes that limit for the share of signals above the hurdle.
- The visual bound depends on the ratio of two counts, the findings and the first bin. It takes
  that limit for the findings' share of the two, and never exceeds the easy bound's limit.
- The extrapolation needs a lower limit on the mean excess s of the k values above the cutoff::

      s m / (the 1 - alpha quantile of Gamma(m)),  m = s^2 / (max(s^2, their variance) / k + v),

  where v is the variance of their mean over the resamples. With m = k this is the chi-square limit
  for an exponential mean.

Returns give the resamples by the cluster bootstrap. t-statistics alone do not reveal their
correlation, so `common_shock_counts` supposes a bad case in its place: each null resample is::

    sign(t_i) (sqrt(r) z + sqrt(1 - r) e_i),  r = `ASSUMED_CORRELATION`,

with z and e_i standard normal, so that all the ``|t|`` rise and fall together. The counts are
averaged over e_i exactly, at equally likely values of z.

The effective sizes are approximations. The experiment ``zoo_coverage`` measures their coverage.

References
----------
Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated in
the case of the binomial. Biometrika 26, 404-413.

Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small expected
number of positive counts estimated from survey data. Survey Methodology 24, 193-201.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri

from luckbar.stats.checks import Floats
from luckbar.zoo.formulas import (
    FIRST_BIN,
    NULL_IN_FIRST_BIN,
    easy_bound,
    extrapolation_bound,
    usual_cutoff,
    visual_bound,
)

PERTURBATION = 0.5
"""The fraction of a null resample that is added to the observed t-statistics.

The observed values already hold sampling noise. Adding as much again flattens the histogram and
understates how far its counts move, while adding very little makes the counts too coarse.
"""

ASSUMED_CORRELATION = 0.5
"""Between every two signals, where there are no resampled returns to measure it from."""

_N_SHOCKS = 41
_SIZE_STEP = 0.05  # the |t| are rounded to this, so that the work does not grow with their number
_FAR = 10  # a |t| this far above the cutoff stays above it under every shock


@dataclass(frozen=True)
class PerturbedCounts:
    """What the bounds are made of, once for each resample of the periods.

    The first two counts add `PERTURBATION` of the resample to the t-statistics. The mean above the
    cutoff moves most when null signals cross it together, which a small perturbation may not show.
    So the last two add the whole resample, after setting the t-statistics below the cutoff to zero.
    """

    n_above: Floats
    n_near_zero: Floats
    n_above_cutoff: Floats
    sum_above_cutoff: Floats


def common_shock_counts(t_stats: Floats, hurdle: float) -> PerturbedCounts:
    """What resamples would give at `ASSUMED_CORRELATION`. Only a positive t can be a finding."""
    gains, others = (_shocked(t, hurdle) for t in (t_stats[t_stats > 0], -t_stats[t_stats <= 0]))
    return replace(gains, n_near_zero=gains.n_near_zero + others.n_near_zero)


def _shocked(abs_t: Floats, hurdle: float) -> PerturbedCounts:
    by_size, steps = _counts_by_size(hurdle), np.rint(abs_t / _SIZE_STEP)
    listed = np.minimum(steps, by_size.shape[-1] - 1)
    counts = np.bincount(listed.astype(np.int64), minlength=by_size.shape[-1])
    above, near_zero, past, past_sum = np.einsum("fsk,k->fs", by_size, counts.astype(np.float64))
    return PerturbedCounts(above, near_zero, past, past_sum + np.sum(steps - listed) * _SIZE_STEP)


@lru_cache(maxsize=8)
def _counts_by_size(hurdle: float) -> Floats:
    """What one signal adds to `PerturbedCounts`: its fields x shocks x the rounded ``|t|``."""
    cutoff = float(usual_cutoff(hurdle))
    sizes = np.arange((cutoff + _FAR) / _SIZE_STEP) * _SIZE_STEP
    quantiles = ndtri((np.arange(_N_SHOCKS)[:, None] + 0.5) / _N_SHOCKS)
    shocks, sd = math.sqrt(ASSUMED_CORRELATION) * quantiles, math.sqrt(1 - ASSUMED_CORRELATION)
    nearby = sizes + PERTURBATION * shocks
    above = _folded_tail(nearby, PERTURBATION * sd, hurdle)[0]
    near_zero = 1 - _folded_tail(nearby, PERTURBATION * sd, FIRST_BIN)[0]
    past, past_sum = _folded_tail(np.where(sizes > cutoff, sizes, 0) + shocks, sd, cutoff)
    return np.array([above, near_zero, past, past_sum])


def _folded_tail(means: Floats, sd: float, edge: float) -> tuple[Floats, Floats]:
    """For normal x, the chance that ``|x| > edge``, and the mean of ``|x|`` times that event."""
    sides = np.array([means, -means])
    z = (sides - edge) / sd
    chances, densities = ndtr(z), np.exp(-0.5 * z**2) / math.sqrt(2 * math.pi)
    return chances.sum(axis=0), (sides * chances + sd * densities).sum(axis=0)


def easy_limit(
    n: int,
    n_above: int,
    perturbed: PerturbedCounts | None,
    hurdle: float,
    alpha: float,
    weight: int = 1,
) -> float:
    """The easy bound at the Clopper-Pearson lower limit of the share above the hurdle.

    That share counts ``weight`` times: twice if it is of the gains alone.
    """
    shares = None if perturbed is None else perturbed.n_above / n
    return float(easy_bound(weight * _share_lower_limit(n_above, n, shares, alpha), hurdle=hurdle))


def visual_limit(
    n: int,
    n_above: int,
    n_near_zero: int,
    perturbed: PerturbedCounts | None,
    hurdle: float,
    alpha: float,
    weight: int = 1,
) -> float:
    """The visual bound at the least favourable split between the first bin and the findings.

    ``weight`` is as in `easy_limit`.
    """
    n_either = n_above + n_near_zero
    splits = (
        None
        if perturbed is None
        else _ratio(perturbed.n_above, perturbed.n_above + perturbed.n_near_zero)
    )
    split = _share_lower_limit(n_above, n_either, splits, alpha)
    # The bound depends on the two shares through their ratio alone. Scaled like this, they stay
    # clear of the null share's cap at 1, which the easy bound's limit supplies below.
    above, near_zero = NULL_IN_FIRST_BIN * split, NULL_IN_FIRST_BIN * (1 - split)
    limit = float(visual_bound(weight * above, near_zero, hurdle=hurdle))
    point = float(visual_bound(weight * n_above / n, n_near_zero / n, hurdle=hurdle))
    return max(point, min(limit, easy_limit(n, n_above, perturbed, hurdle, alpha, weight)))


def extrapolation_limit(
    above: Floats, cutoff: float, perturbed: PerturbedCounts | None, hurdle: float, alpha: float
) -> float:
    """The extrapolation bound at the chi-square lower limit of the exponential's mean.

    ``above`` holds the ``|t|`` above the cutoff. If they are more spread out than an exponential
    sample, they count as fewer.
    """
    if above.size == 0 or (scale := float(above.mean()) - cutoff) <= 0:
        return 1.0
    means = (
        None if perturbed is None else _ratio(perturbed.sum_above_cutoff, perturbed.n_above_cutoff)
    )
    variance = max(scale**2, float(above.var())) / above.size + _variance(means)
    count = scale**2 / variance
    least = scale * min(1.0, count / gammaincinv(count, 1 - alpha))
    return float(extrapolation_bound(cutoff + least, hurdle=hurdle, cutoff=cutoff))


def _share_lower_limit(hits: int, n: int, shares: Floats | None, alpha: float) -> float:
    if hits == 0:
        return 0.0
    share, count = hits / n, float(n)
    if (variance := _variance(shares) / PERTURBATION**2) > 0:
        moderated = (hits + 0.5) / (n + 1)  # so that a share of 1 keeps a variance
        count = min(count, moderated * (1 - moderated) / variance)
    return min(share, float(betaincinv(count * share, count * (1 - share) + 1, alpha)))


def _variance(values: Floats | None) -> float:
    """Over the resamples that have a value; 0 when unknown."""
    known = np.empty(0) if values is None else values[~np.isnan(values)]
    return float(known.var(ddof=1)) if known.size > 1 else 0.0


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)
