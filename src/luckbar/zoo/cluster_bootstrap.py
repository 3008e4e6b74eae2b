"""The cluster bootstrap: whole periods are resampled, so that signals keep their correlation.

Notes
-----
The error of signal i's mean or alpha is a sum over periods, sum_t u_ti, where u_ti is the residual
times its least-squares weight. The u_ti sum to zero, so resampling them imposes the null. A
resample draws cluster t w_t times, with the same w for every signal, and gives::

    t*_i = S sqrt((n - 1) / (n Q - S^2)),  S = sum_t w_t u_ti,  Q = sum_t w_t u_ti^2,

where n counts the draws in which the signal has a return. A cluster is one period. With serial
errors it is a run of T^(1/3) periods, and a long sample is cut into at most 2,000 runs.

For an alpha, t* is multiplied by the ratio of its robust to its plain standard error.

The t* estimate the null distribution, which the bounds take to be standard normal. Added to the
observed t-statistics, they show how the bounds' inputs vary: see `luckbar.zoo.confidence_limits`.

References
----------
Chen, A. Y. (2024). Most claimed statistical findings in cross-sectional return predictability are
likely true. arXiv:2206.15365.

Fama, E. F. and French, K. R. (2010). Luck versus skill in the cross-section of mutual fund returns.
Journal of Finance 65, 1915-1947.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from luckbar.stats.checks import Flags, Floats, Ints, Seed, as_generator
from luckbar.zoo.confidence_limits import PERTURBATION, PerturbedCounts
from luckbar.zoo.formulas import FIRST_BIN, usual_cutoff
from luckbar.zoo.regression import Regressions
lazy from luckbar.zoo.cluster_kernels import count_bins, studentize, tally

MIN_RESAMPLES, MAX_RESAMPLES = 50, 20_000
NULL_BIN_WIDTH, N_NULL_BINS = 0.25, 21

_MOST_CLUSTERS = 2_000
_RESAMPLES_AT_ONCE = 250


@dataclass(frozen=True)
class ClusterResamples:
    """The resamples that every signal shares.

    Attributes
    ----------
    weights
        Resamples x clusters: how often each cluster is drawn.
    cluster_length
        The consecutive periods in a cluster.
    """

    weights: Floats
    cluster_length: int


@dataclass(frozen=True)
class BootstrapCounts:
    """What the resamples gave. The counts of different signals add up.

    Attributes
    ----------
    figures
        Signs x groups x the six figures of `cluster_kernels.tally` x resamples. The signals with a
        positive t-statistic come second.
    null_counts
        The histogram of every null ``|t|``.
    """

    figures: Floats
    null_counts: Ints

    def __add__(self, other: BootstrapCounts) -> BootstrapCounts:
        return BootstrapCounts(self.figures + other.figures, self.null_counts + other.null_counts)

    def perturbed(self, group: int | None = None) -> PerturbedCounts:
        """The input of the confidence limits, for one group or for all signals."""
        by_group = self.figures.sum(axis=0)
        return PerturbedCounts(*(by_group.sum(axis=0) if group is None else by_group[group])[2:])

    def perturbed_gains(self) -> PerturbedCounts:
        """The same for the gains alone, whose first bin still counts signals of either sign."""
        gains = PerturbedCounts(*self.figures[1].sum(axis=0)[2:])
        return replace(gains, n_near_zero=self.perturbed().n_near_zero)


@dataclass(frozen=True)
class BootstrapNull:
    """t-statistics with every signal's mean or alpha removed (Figure 2 of Chen 2024).

    Attributes
    ----------
    bin_starts, bin_shares
        The histogram of ``|t|``; the last bin has no end.
    tail
        The share above the hurdle, to compare with the tail that the bounds assume.
    tail_critical
        The share above the hurdle that a whole history exceeds with probability ``alpha``.
    p_value
        Of the observed share above the hurdle, if every signal were null.
    """

    n_resamples: int
    bin_starts: Floats
    bin_shares: Floats
    tail: float
    tail_critical: float
    p_value: float


def draw_clusters(
    n_periods: int, n_resamples: int, rng: Seed, *, serial: bool = False
) -> ClusterResamples:
    """Draw single periods, or runs of them where there are very many or they are correlated."""
    length = max(
        math.ceil(n_periods / _MOST_CLUSTERS), round(n_periods ** (1 / 3)) if serial else 1
    )
    n_clusters = math.ceil(n_periods / length)
    return ClusterResamples(draw_weights(n_clusters, n_clusters, n_resamples, rng), length)


def draw_weights(n_clusters: int, n_draws: int, n_resamples: int, rng: Seed) -> Floats:
    """How often each cluster turns up in ``n_draws`` draws with replacement, for each resample."""
    chances = np.full(n_clusters, 1 / n_clusters)
    return as_generator(rng).multinomial(n_draws, chances, n_resamples).astype(np.float64)


def resampled_sums(weights: Floats, values: Floats, present: Flags) -> tuple[Floats, ...]:
    """Sum, sum of squares and count, each signals x resamples; ``values`` is 0 where absent."""
    sums, squares = values.T @ weights.T, (values * values).T @ weights.T
    counts = np.full(sums.shape, weights[0].sum())
    with_gaps = ~present.all(axis=0)
    counts[with_gaps] = present[:, with_gaps].T.astype(np.float64) @ weights.T
    return sums, squares, counts


def resample_nulls(
    resamples: ClusterResamples, fits: Regressions, influences: Floats, present: Flags
) -> Iterator[Floats]:
    """The t* of some signals, given what `regression.regress` returned for them.

    They come in batches of resamples, each signals x resamples.
    """
    if resamples.cluster_length > 1:
        scales = np.ones(influences.shape[1])
        starts = np.arange(0, len(influences), resamples.cluster_length)
        influences = np.add.reduceat(influences, starts)
        present = np.logical_or.reduceat(present, starts)
    else:
        scales = _robust_over_plain(fits, influences)
    for start in range(0, len(resamples.weights), _RESAMPLES_AT_ONCE):
        weights = resamples.weights[start : start + _RESAMPLES_AT_ONCE]
        nulls, squares, counts = resampled_sums(weights, influences, present)
        studentize(nulls, squares, counts, scales)
        yield nulls


def count_resamples(
    batches: Iterable[Floats], observed: Floats, *, codes: Ints, n_groups: int, hurdle: float
) -> BootstrapCounts:
    """Tally what `resample_nulls` gave for signals with these t-statistics and groups."""
    edges = (float(hurdle), FIRST_BIN, float(usual_cutoff(hurdle)))
    figures, null_counts = [], np.zeros(N_NULL_BINS, np.int64)
    for nulls in batches:
        figures.append(np.zeros((2, n_groups, 6, nulls.shape[1])))
        tally(nulls, observed, codes, PERTURBATION, edges, figures[-1])
        null_counts += count_bins(nulls, NULL_BIN_WIDTH, N_NULL_BINS)
    return BootstrapCounts(np.concatenate(figures, axis=-1), null_counts)


def _robust_over_plain(fits: Regressions, influences: Floats) -> Floats:
    """What turns a studentized resample into the t-statistic with plain errors.

    It is 1 for a mean. An alpha's plain error is off where the residuals' size follows the factors.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        variances = np.einsum("tn,tn->n", influences, influences) * fits.n_periods / fits.degrees
        return np.sqrt(variances) / fits.standard_errors


def describe_null(bootstrap: BootstrapCounts, share_above: float, alpha: float) -> BootstrapNull:
    """The pooled null histogram, and how unusual the observed share above the hurdle is."""
    n_null, n_above = bootstrap.figures.sum(axis=(0, 1))[:2]
    shares = n_above / np.maximum(n_null, 1)
    return BootstrapNull(
        n_resamples=shares.size,
        bin_starts=np.arange(N_NULL_BINS, dtype=np.float64) * NULL_BIN_WIDTH,
        bin_shares=bootstrap.null_counts / max(float(bootstrap.null_counts.sum()), 1),
        tail=float(n_above.sum() / max(n_null.sum(), 1)),
        tail_critical=float(np.quantile(shares, 1 - alpha)),
        p_value=(1 + int(np.count_nonzero(shares >= share_above))) / (1 + shares.size),
    )
