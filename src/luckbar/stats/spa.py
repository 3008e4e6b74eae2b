"""Hansen's test of superior predictive ability (SPA)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from luckbar.stats.block_length import draw_resamples
from luckbar.stats.checks import Flags, Floats, Ints, Labels, Seed, check_choice, check_level
from luckbar.stats.kernels.bootstrap_sums import resample_sums, resample_variances, sample_variances
from luckbar.stats.kernels.resamples import Resamples
from luckbar.stats.matrix import ReturnsLike
from luckbar.stats.resampling import DEFAULT_RESAMPLES
from luckbar.stats.resampling_scan import (
    BootstrapScan,
    Maxima,
    Maximum,
    MaximumTestResult,
    conclude,
    scan_maxima,
)
from luckbar.stats.tiles import TiledReturns, whole_search
from luckbar.support.keywords import checks_keywords

RECENTERINGS = ("lower", "consistent", "upper")
VARIANCES = ("resampled", "fixed")

_FLAT = 1e-9  # a variance under this share of the sample's is rounding residue


@dataclass(frozen=True)
class SpaResult(MaximumTestResult):
    """A `MaximumTestResult` under the consistent recentering, with the p-values that bracket it.

    Attributes
    ----------
    p_value_lower
        With every losing trial left at its negative mean, which is too lenient.
    p_value_upper
        With every trial moved to a mean of zero, as in the Reality Check.
    """

    p_value_lower: float
    p_value_upper: float


@checks_keywords()
def spa(
    returns: ReturnsLike,
    *,
    variance: str = "resampled",
    alpha: float = 0.05,
    n_resamples: int = DEFAULT_RESAMPLES,
    block_length: float | None = None,
    rng: Seed = 0,
) -> SpaResult:
    """Test whether any trial has a positive mean return, by Hansen's SPA test.

    A trial's statistic is its mean over a standard error that allows for autocorrelation. Clear
    losers, with a statistic below ``-sqrt(2 log log n)``, are not recentred, so they do not raise
    the bar for the rest.

    Parameters
    ----------
    returns
        Periods x trials, in excess of the benchmark. NaN means no return in that period.
    variance
        ``"resampled"`` estimates the standard errors afresh in every resample. ``"fixed"`` reuses
        the sample's, as Hansen does, and then certifies noise far more often than ``alpha``.
    alpha
        The level at which the result is called significant.
    n_resamples
        How many resamples to draw.
    block_length
        The mean length of a resampled block; by default `automatic_block_length`.
    rng
        A seed or a generator.

    Returns
    -------
    SpaResult

    Notes
    -----
    Trial k has n returns with mean m. Its sum has the stationary bootstrap's variance, where g(i)
    is the sum of products of centred returns i periods apart, N is the length of the sample, and
    ``r = 1 - 1 / block_length``::

        v = g(0) + 2 sum_{i=1}^{N-1} ((1 - i/N) r**i + (i/N) r**(N - i)) g(i)
        t[k] = n m / sqrt(v)

    In resample b the trial has n* returns, whose sum is S* after centring, and variance v*::

        t*[b, k] = (S* + n* m [t[k] < -c]) / sqrt(v*)
        p = (1 + #{b : max_k t*[b, k] >= max_k t[k]}) / (1 + B)

    The threshold c is ``sqrt(2 log log n)`` for ``p_value``, 0 for ``p_value_lower`` and infinite
    for ``p_value_upper``. With ``variance="fixed"``, n* and v* are the sample's n and v.

    A trial with gaps has fewer degrees of freedom than a complete one. With
    ``d = block_length (1/n - 1/N)``, its statistic is shrunk to
    ``sign(t) sqrt(log(1 + d t**2 / (1 + 2 d)) / d)``, and likewise, with half the block length,
    wherever v* is estimated afresh. That step is luckbar's own.

    References
    ----------
    Hansen, P. R. (2005). A test for superior predictive ability. Journal of Business & Economic
    Statistics.

    Politis, D. N. and Romano, J. P. (1994). The stationary bootstrap. Journal of the American
    Statistical Association 89, 1303-1313.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(0, 0.01, (500, 50))
    >>> result = spa(returns)
    >>> 0.05 < result.p_value_lower <= result.p_value <= result.p_value_upper
    True
    """
    check_level("alpha", alpha)
    check_choice("variance", variance, VARIANCES)
    matrix = whole_search(returns)
    resamples = draw_resamples(matrix, n_resamples, block_length, rng)

    def maxima_of(columns: Ints) -> Maxima:
        return spa_maxima(columns, studentize(matrix, columns, resamples, variance), variance)

    return conclude_spa(
        scan_maxima(matrix, resamples, maxima_of), variance, alpha, matrix.moments.labels
    )


def spa_maxima(columns: Ints, trials: Studentized, variance: str) -> Maxima:
    """The maxima of some trials under each recentering."""
    # Each recentering keeps the means of some of the losers, so those alone are worked out twice.
    statistics, losers = trials.statistics, np.flatnonzero(trials.statistics < 0)
    centred, kept = trials.null_statistics("upper"), trials.take(losers).null_statistics("lower")
    maxima = {}
    for name in ("upper", "consistent", "lower"):
        keeps = trials.keeps_mean(name)[losers]
        centred[losers[keeps]] = kept[keeps]
        maxima[f"{variance} {name}"] = Maximum.of(columns, statistics, centred.max(axis=0))
    return maxima


def conclude_spa(
    scan: BootstrapScan, variance: str, alpha: float, labels: Labels | None
) -> SpaResult:
    """The result of a scan that holds `spa_maxima`."""
    return SpaResult(
        **vars(conclude(scan, f"{variance} consistent", alpha, labels)),
        p_value_lower=scan.maxima[f"{variance} lower"].p_value,
        p_value_upper=scan.maxima[f"{variance} upper"].p_value,
    )


@dataclass(frozen=True)
class Studentized:
    """Some trials, in units of each one's standard deviation. 2-D arrays are trials x resamples.

    Attributes
    ----------
    sharpe, n_periods, sample_errors, statistics
        The sample's mean, its length, the standard error of its sum, and its t-statistic.
    sums
        Each resample's sum of the centred returns.
    counts, errors
        Each resample's number of returns and the standard error of its sum; one column if all
        resamples share it.
    gap_penalties
        Each resample's `_gap_penalty`, if any trial has one.
    """

    sharpe: Floats
    n_periods: Ints
    sample_errors: Floats
    statistics: Floats
    sums: Floats
    counts: Floats
    errors: Floats
    gap_penalties: Floats | None = None

    def keeps_mean(self, recentering: str) -> Flags:
        """The trials that lose too clearly to be recentred."""
        lowest: Any = {
            "lower": 0.0,
            "consistent": -np.sqrt(2 * np.log(np.log(self.n_periods))),
            "upper": -np.inf,
        }[recentering]
        return self.statistics < lowest

    def take(self, rows: Ints) -> Studentized:
        """Some of the trials."""
        parts = {name: part[rows] for name, part in vars(self).items() if part is not None}
        return replace(self, **parts)

    def null_statistics(self, recentering: str) -> Floats:
        """The resamples' t-statistics. A trial that is not recentred keeps its negative mean."""
        kept = np.where(self.keeps_mean(recentering), self.sharpe, 0.0)
        resampled = (self.sums + kept[:, None] * self.counts) / self.errors
        return (
            resampled
            if self.gap_penalties is None
            else _as_if_complete(resampled, self.gap_penalties)
        )

    def with_fixed_variance(self) -> Studentized:
        """The same resamples, each divided by the sample's standard error."""
        counts, errors = self.n_periods[:, None].astype(np.float64), self.sample_errors[:, None]
        return replace(self, counts=counts, errors=errors, gap_penalties=None)


def sample_statistics(matrix: TiledReturns, columns: Ints, block_length: float) -> Floats:
    """`Studentized.statistics`, which need no resamples."""
    variances = sample_variances(matrix.standard_tiles(columns), block_length)[: len(columns)]
    return _statistics(matrix, columns, np.sqrt(variances), block_length)


def studentize(
    matrix: TiledReturns, columns: Ints, resamples: Resamples, variance: str
) -> Studentized:
    """Resample the trials at ``columns``; ``variance`` is one of `VARIANCES`."""
    tiles, size = matrix.standard_tiles(columns), len(columns)
    if variance == "fixed":
        variances = sample_variances(tiles, resamples.block_length)[:size]
        sums = resample_sums(tiles, resamples)[:size]
    else:
        variances, sums, own_variances = (
            part[:size] for part in resample_variances(tiles, resamples)
        )
    sharpe, n_periods = matrix.moments.sharpe[columns], matrix.moments.n_periods[columns]
    errors, counts = np.sqrt(variances), n_periods[:, None].astype(np.float64)
    statistics = _statistics(matrix, columns, errors, resamples.block_length)
    fixed = Studentized(sharpe, n_periods, errors, statistics, sums, counts, errors[:, None])
    if variance == "fixed":
        return fixed

    gap_penalties = None
    if (gaps := n_periods < matrix.n_periods).any():
        del tiles  # a very long sample's are large
        counts = np.repeat(counts, resamples.n_resamples, axis=1)
        counts[gaps], own_variances[gaps] = _centre_on_own_periods(
            matrix, columns[gaps], resamples, sums[gaps], own_variances[gaps]
        )
        # Resampling scatters a history, so only about half of a lag's pairs stay neighbours.
        gap_penalties = _gap_penalty(counts, matrix.n_periods, resamples.block_length / 2)
    # A resample in which a trial is flat borrows the sample's variance.
    np.copyto(own_variances, variances[:, None], where=own_variances <= _FLAT * variances[:, None])
    return replace(fixed, counts=counts, errors=np.sqrt(own_variances), gap_penalties=gap_penalties)


def _statistics(matrix: TiledReturns, columns: Ints, errors: Floats, block_length: float) -> Floats:
    counts = matrix.moments.n_periods[columns].astype(np.float64)
    ratios = matrix.moments.sharpe[columns] * counts / errors
    return _as_if_complete(ratios, _gap_penalty(counts, matrix.n_periods, block_length))


def _gap_penalty(counts: Floats, n_periods: int, block_length: float) -> Floats:
    """What gaps add to one over the degrees of freedom of a variance; 0 for a complete trial."""
    return block_length * (1 / np.maximum(counts, 1) - 1 / n_periods)


def _as_if_complete(ratios: Floats, gap_penalties: Floats) -> Floats:
    """Put the t-statistics of trials with gaps on the scale of complete ones.

    A history of few blocks has a variance that is too small by about ``1 + 2 * gap_penalty``, and
    noisy, which gives its statistic Student's tails. Left so, short trials would both be certified
    too often and raise the bar for the rest.
    """
    with np.errstate(invalid="ignore"):
        squares = np.log1p(gap_penalties * ratios**2 / (1 + 2 * gap_penalties)) / gap_penalties
    return np.where(gap_penalties > 0, np.copysign(np.sqrt(squares), ratios), ratios)


def _centre_on_own_periods(
    matrix: TiledReturns, columns: Ints, resamples: Resamples, sums: Floats, own_variances: Floats
) -> tuple[Floats, Floats]:
    """Each resample's count of returns, and its variance with the mean taken out of those alone.

    The variance is a quadratic form, so that of ``returns - mean * present`` follows from those of
    the returns, of the presence flags and of their sum.
    """
    size, nothing = len(columns), np.zeros(len(columns))
    present = matrix.tiles(columns, nothing, nothing, missing=-1.0)
    present -= present.mean(axis=1, keepdims=True)
    _, extra_counts, of_present = (part[:size] for part in resample_variances(present, resamples))
    present += matrix.standard_tiles(columns)
    cross = resample_variances(present, resamples)[2][:size] - own_variances - of_present
    counts = np.rint(extra_counts + matrix.moments.n_periods[columns, None])
    means = sums / np.maximum(counts, 1)
    return counts, own_variances + means * (means * of_present - cross)
