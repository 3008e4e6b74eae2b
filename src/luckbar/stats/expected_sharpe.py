"""A forecast of the winner's true Sharpe ratio, by empirical Bayes on all the trials.

Equation numbers are those in the Notes of `expected_sharpe`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from luckbar.stats.checks import Floats, Ints, Labels, Numbers, check_frequency
from luckbar.stats.correlation import bands
from luckbar.stats.kernels.columns import scaled_rows
from luckbar.stats.long_run_variance import HIGHEST_PHI, LOWEST_PHI
from luckbar.stats.matrix import ReturnsLike, as_matrix
from luckbar.stats.max_sharpe import count_unseen
from luckbar.stats.results import Result
from luckbar.stats.sharpe import SharpeRatios, annualize_if_known
from luckbar.support.keywords import checks_keywords
from luckbar.support.threads import single_threaded

# Tuning constants of the two priors; the ``forecast_error`` experiment measures their joint effect.
# Raising either of the first two costs accuracy without skill, and gains it where skill is strong.
_SHARED_WEIGHT = 2.0  # of the slab against the spike, for the trials' average
_PSEUDO_TRIALS = 2.5  # the weight of the base measure's spike, and of its slab
_SLAB_SCALE = 2.0  # standard errors, within which the slab is nearly flat
_SLAB_FLOOR = 0.05  # without it, even a winner at eight standard errors would be shrunk noticeably

# Priors are held on a grid in steps of a quarter of a standard error. Eight errors from an
# observation, its likelihood has fallen to 1e-14.
_STEP = 0.25
_OFFSETS = np.arange(-8, 8 + _STEP, _STEP)
_EM_STEPS = 50  # a fixed number, so that the forecast is continuous in the data
_LEAST_ERROR = 1e-6  # a guard, as a share of a trial's whole error: less than this is rounding

# The trials that are read. Very long ones are sampled more thinly, to bound the memory.
_MOST_SAMPLED, _FEWEST_SAMPLED, _MOST_CELLS = 200, 20, 10_000_000
_CELLS_PER_BAND = 30_000  # of a temporary array, so that it stays in the cache


@dataclass(frozen=True)
class ExpectedSharpe(Result):
    """What a selected trial can be expected to earn, if the future is like the sample.

    Attributes
    ----------
    sharpe
        Its Sharpe ratio in the sample, per period, which selection has inflated.
    estimate
        The forecast of its true Sharpe ratio, per period.
    winner
        Its position.
    labels, dead_labels
        The names of all the trials, and of the constant or empty ones, which are left out.
    """

    sharpe: float
    estimate: float
    winner: int
    periods_per_year: float | None
    labels: Labels = field(repr=False)
    dead_labels: Labels = field(repr=False)

    @property
    def estimate_annual(self) -> float | None:
        """``estimate`` a year, if ``periods_per_year`` was given."""
        return annualize_if_known(self.estimate, self.periods_per_year)


@checks_keywords()
def expected_sharpe(
    returns: ReturnsLike,
    *,
    winner: int | str | None = None,
    n_trials: int | None = None,
    n_unseen: int = 0,
    periods_per_year: float | None = None,
) -> ExpectedSharpe:
    """Forecast the true Sharpe ratio of a search's winner from all its trials.

    The trials show how much skill the search holds. If their Sharpe ratios spread no more than luck
    would spread them, the winner is expected to earn what the others do. If it stands clear of
    them, it keeps its Sharpe ratio. The forecast is a posterior mean, so it does not depend on the
    rule by which the trial was picked. Nothing is drawn at random.

    Parameters
    ----------
    returns
        Periods x trials, in excess of the benchmark. NaN means no return in that period.
    winner
        The position or name of the selected trial; by default the highest Sharpe ratio.
    n_trials, n_unseen
        If some trials were not kept, give either the total that were run or the number that are
        missing. The missing ones are taken to have no skill.
    periods_per_year
        Needed only for the annual figure.

    Returns
    -------
    ExpectedSharpe

    Notes
    -----
    Trial k's Sharpe ratio S[k], from n[k] returns, is taken as normal about its true value, with
    variance ``(1 + S[k]**2 / 2) / n[k]`` and the correlation that the returns show. Let A be the
    average of the S[k], weighted by n[k]. Regressing on A's error splits each trial's error into a
    shared part and its own::

        error[k] = b[k] error[A] + own[k]                                               (1)

    The variances of these parts are multiplied by ``(1 + phi) / (1 - phi)``, for their first
    autocorrelation phi. Those of the own parts are first shrunk towards their common value.

    The priors are a spike, for no skill, and a slab h, whose scale c is twice a typical trial's
    standard error. The slab is improper; the posteriors are not::

        h(x) = (1 / (1 + (x / c)**2) + 0.05) / (pi c)

    *The luck that all trials share* is removed first. The prior of A's true value is a unit mass at
    zero plus 2 h. With M its posterior mean::

        X[k] = S[k] - b[k] (A - M)                                                      (2)

    *The winner's own luck* is removed next. X[k] is normal about the true value, with the variance
    of own[k] and density f[k]. The true values' distribution G is fitted on a grid, by the EM
    algorithm, as in Kiefer and Wolfowitz's nonparametric maximum likelihood. It maximises::

        sum_k w[k] log(sum_x f[k](x) G(x)) + sum_x a(x) log G(x)                        (3)
        w[k] = (1 - r[k, winner]**4) / sum_j r[k, j]**4                                 (4)

    Here r is the correlation of the own parts. So a cluster of similar trials counts as one, and
    the winner's own cluster is left out. The base measure a is 2.5 pseudo-trials at M, plus
    ``2.5 h(x - M)``. The forecast is the winner's posterior mean under G.

    With u unseen trials for each one seen, the prior odds of a positive true A are divided by
    1 + u, and ``u sum(w)`` pseudo-trials are added at the lower of M and zero, where this sum
    includes the winner's cluster. The forecast is never above the one without unseen trials.

    A lone trial with skill that scores little more than luck could is shrunk too far. That is the
    price of shrinking a lucky winner, from which it can hardly be told.

    Exact copies count once. Past 200 trials the sums run over 200, chosen by rank and most densely
    among the best, each standing for its neighbours. The combination is luckbar's own, and its
    errors are measured by simulation.

    References
    ----------
    Kiefer, J. and Wolfowitz, J. (1956). Consistency of the maximum likelihood estimator in the
    presence of infinitely many incidental parameters. Annals of Mathematical Statistics 27,
    887-906.

    Efron, B. (2011). Tweedie's formula and selection bias. Journal of the American Statistical
    Association 106, 1602-1614.

    Examples
    --------
    >>> returns = np.random.default_rng(1).standard_normal((750, 200))
    >>> lucky = expected_sharpe(returns)
    >>> lucky.estimate < lucky.sharpe / 2
    True
    >>> returns[:, 7] += 0.3
    >>> skilled = expected_sharpe(returns)
    >>> skilled.estimate > 0.95 * skilled.sharpe
    True
    """
    check_frequency(periods_per_year)
    matrix = as_matrix(returns)
    winner = matrix.moments.position_of(winner)
    n_unseen = count_unseen(n_trials, n_unseen, matrix.values.shape[1])
    moments, every_period = matrix.moments, np.arange(len(matrix.values))
    # Copies have equal Sharpe ratios. If no two are equal, those serve as fingerprints.
    live = moments.sharpe[~moments.dead]
    has_ties = len(np.unique(live)) < len(live)
    fingerprints = matrix.fingerprints if has_ties else moments.sharpe.view(np.uint64)

    def rows_of(positions: Ints) -> Floats:
        return scaled_rows(matrix.values, every_period, positions, np.ones(len(positions)))

    return _forecast_from_rows(moments, fingerprints, rows_of, winner, n_unseen, periods_per_year)


def forecast_from_sample(
    moments: SharpeRatios,
    fingerprints: NDArray[np.uint64],
    load: Callable[[Ints], Floats],
    *,
    winner: int,
    n_unseen: int = 0,
    periods_per_year: float | None = None,
) -> ExpectedSharpe:
    """`expected_sharpe` for a search of any size, given every trial's moments and fingerprint.

    ``load`` is called once, with some rising positions, and returns those trials' returns.
    """

    def rows_of(positions: Ints) -> Floats:
        rising, back = np.unique(positions, return_inverse=True)
        return load(rising).T[back]

    return _forecast_from_rows(moments, fingerprints, rows_of, winner, n_unseen, periods_per_year)


def _forecast_from_rows(
    moments: SharpeRatios,
    fingerprints: NDArray[np.uint64],
    rows_of: Callable[[Ints], Floats],
    winner: int,
    n_unseen: int,
    periods_per_year: float | None,
) -> ExpectedSharpe:
    """``rows_of`` gives a new array of trials x periods, for the trials at some positions."""
    others = np.flatnonzero(moments.eligible & (fingerprints != fingerprints[winner]))
    others = others[np.unique(fingerprints[others], return_index=True)[1]]
    size = min(max(_MOST_CELLS // int(moments.n_periods.max()), _FEWEST_SAMPLED), _MOST_SAMPLED)
    positions, counts = _sample_by_rank(moments.sharpe, winner, others, size)
    returns, sample = rows_of(positions), moments.take(positions)
    with single_threaded():  # so that the number of threads changes no rounding
        noise = _noise_of_returns(returns, sample, counts)
        estimate = _forecast(sample.sharpe, counts, noise, n_unseen)
    labels = moments.labels, moments.dead_labels
    return ExpectedSharpe(float(sample.sharpe[0]), estimate, winner, periods_per_year, *labels)


def forecast_from_scores(
    sharpe: Floats,
    n_periods: Numbers,
    *,
    winner: int,
    n_unseen: int = 0,
    periods_per_year: float | None = None,
) -> ExpectedSharpe:
    """`expected_sharpe` from the trials' finite per-period Sharpe ratios and lengths alone.

    Returns are taken to be serially uncorrelated. The trials are taken to be equally correlated,
    and no more so than is needed to explain Sharpe ratios that spread less than luck would.
    """
    others = np.delete(np.arange(len(sharpe)), winner)
    positions, counts = _sample_by_rank(sharpe, winner, others, _MOST_SAMPLED)
    lengths = np.broadcast_to(n_periods, sharpe.shape)[positions].astype(np.float64)
    with single_threaded():
        noise = _noise_of_scores(sharpe[positions], lengths, counts)
        estimate = _forecast(sharpe[positions], counts, noise, n_unseen)
    labels = range(len(sharpe))
    return ExpectedSharpe(float(sharpe[winner]), estimate, winner, periods_per_year, labels, ())


def _sample_by_rank(sharpe: Floats, winner: int, others: Ints, size: int) -> tuple[Ints, Floats]:
    """Up to ``size`` positions, the winner's first, and how many trials each stands for."""
    others = others[np.argsort(-sharpe[others], kind="stable")]
    n_strata = min(size - 1, len(others))
    # Strata widen with the fourth power of their number, which keeps the leaders apart.
    spare = (len(others) - n_strata) * np.linspace(0, 1, n_strata + 1) ** 4
    edges = np.arange(n_strata + 1) + spare.round().astype(np.int64)
    return np.append(winner, others[(edges[:-1] + edges[1:]) // 2]), np.append(1.0, np.diff(edges))


@dataclass(frozen=True)
class _SamplingNoise:
    """The errors of some trials' Sharpe ratios, split as in (1).

    Attributes
    ----------
    shares, shared_error
        Each trial's weight in the average, and that average's standard error.
    loadings
        The regression coefficients b.
    own_errors, own_correlation
        The standard errors of the trials' own parts, and the correlation between those.
    typical_error
        The root of the trials' average variance, without serial correlation.
    """

    shares: Floats
    shared_error: float
    loadings: Floats
    own_errors: Floats
    own_correlation: Floats
    typical_error: float


def _sharpe_variance(sharpe: Floats, n_periods: Floats) -> Floats:
    return (1 + sharpe**2 / 2) / n_periods


def _noise_of_returns(returns: Floats, moments: SharpeRatios, counts: Floats) -> _SamplingNoise:
    """Estimate (1) from trials x periods, which are overwritten."""
    lengths = moments.n_periods.astype(np.float64)
    variance, shares = _sharpe_variance(moments.sharpe, lengths), counts * lengths
    shares /= shares.sum()
    typical_error = math.sqrt(shares @ variance)
    least = _LEAST_ERROR * typical_error

    # Scaled so that the product of two rows is the covariance of their Sharpe ratios.
    own = np.subtract(returns, moments.mean[:, None], out=returns)
    own *= (np.sqrt(variance / (lengths - 1)) / moments.sd)[:, None]
    if lengths.min() < own.shape[1]:
        np.copyto(own, 0.0, where=np.isnan(own))
    shared = shares @ own
    shared_error = max(math.sqrt(shared @ shared), least)  # long and short trials can cancel
    loadings = own @ shared / shared_error**2
    for band in bands(len(own), max(_CELLS_PER_BAND // len(shared), 1)):
        own[band] -= loadings[band, None] * shared
    covariance = own @ own.T
    own_errors = np.maximum(np.sqrt(covariance.diagonal()), least)

    shared_factor = _serial_factors(shared[None], shared_error, lengths.max(keepdims=True))[0]
    return _SamplingNoise(
        shares,
        shared_error * shared_factor,
        loadings,
        own_errors * _serial_factors(own, own_errors, lengths),
        covariance / np.outer(own_errors, own_errors),
        typical_error,
    )


def _serial_factors(series: Floats, errors: Numbers, lengths: Floats) -> Floats:
    """What autocorrelation multiplies standard errors by, for rows whose norms are ``errors``.

    Only the first lag is used. Slower swings are also what an edge that comes and goes looks like,
    and counting them as noise would shrink such an edge too far.
    """
    first = np.vecdot(series[:, 1:], series[:, :-1]) / errors**2
    phi = np.clip(first + (1 + 3 * first) / lengths, LOWEST_PHI, HIGHEST_PHI)  # Kendall's
    # The factor's logarithm is Fisher's transform of phi. It is shrunk to the rows' mean by the
    # share of their spread that sampling error explains.
    logs, variances = np.arctanh(phi), 1 / (lengths * (1 - phi * phi))
    mean = np.average(logs, weights=1 / variances)
    spread = max(np.mean((logs - mean) ** 2 - variances), 0)
    return np.exp(mean + (logs - mean) * spread / (spread + variances))


def _noise_of_scores(sharpe: Floats, lengths: Floats, counts: Floats) -> _SamplingNoise:
    """The form of (1) for equally correlated trials."""
    variance, shares = _sharpe_variance(sharpe, lengths), counts * lengths / (counts @ lengths)
    typical_error, n_trials = math.sqrt(shares @ variance), float(counts.sum())
    # The trials' spread, as a share of what independent luck would give, is 1 - correlation.
    spread = float(counts @ ((sharpe - shares @ sharpe) ** 2 / variance)) / max(n_trials - 1, 1)
    own_share = min(spread, 1) * (1 - 1 / n_trials)
    return _SamplingNoise(
        shares,
        typical_error * math.sqrt(1 - own_share),
        np.sqrt(variance) / typical_error,
        np.sqrt(variance * max(own_share, _LEAST_ERROR**2)),
        np.eye(len(sharpe)),
        typical_error,
    )


def _forecast(sharpe: Floats, counts: Floats, noise: _SamplingNoise, n_unseen: int) -> float:
    """The first trial's forecast.

    Unseen trials can explain the runners-up away, and so make the winner look more exceptional.
    More tries must not earn a higher forecast, so that without them is a ceiling.
    """
    return min(_posterior_mean(sharpe, counts, noise, unseen) for unseen in {0, n_unseen})


def _posterior_mean(sharpe: Floats, counts: Floats, noise: _SamplingNoise, n_unseen: int) -> float:
    unseen_share, slab_scale = n_unseen / counts.sum(), _SLAB_SCALE * noise.typical_error
    average = float(noise.shares @ sharpe)
    centre = _true_average(average, noise.shared_error, slab_scale, unseen_share)
    observed = sharpe - noise.loadings * (average - centre)  # (2)

    # The fourth power is about the chance that one trial is extreme when the other is. Unlike the
    # square, it lets the chance correlations of many independent trials add up to little.
    likeness = np.square(np.square(noise.own_correlation))
    np.fill_diagonal(likeness, 0)
    weights = counts / (1 + likeness @ counts)
    unseen_weight = unseen_share * weights.sum()
    weights *= 1 - likeness[0]  # (4)
    weights[0] = 0

    # Only values near the winner's bear on its posterior. Distant trials gather at the grid's ends.
    error = noise.own_errors[0]
    grid = observed[0] + error * _OFFSETS
    slab = _PSEUDO_TRIALS * _slab_density(grid - centre, slab_scale) * error * _STEP
    atoms = np.append(grid, [centre, min(centre, 0)])
    base = np.append(slab, [_PSEUDO_TRIALS, unseen_weight])
    squares = ((observed[:, None] - atoms) / noise.own_errors[:, None]) ** 2
    # Each row is scaled by its largest entry, and kept clear of underflow.
    likelihood = np.exp(-np.minimum(squares - squares.min(axis=1, keepdims=True), 200) / 2)
    prior = base
    for _ in range(_EM_STEPS):  # (3); the prior's scale cancels
        prior = base + prior * (weights / (likelihood @ prior) @ likelihood)
    return float(np.average(atoms, weights=prior * likelihood[0]))


def _true_average(average: float, error: float, slab_scale: float, unseen_share: float) -> float:
    """M, the posterior mean of the trials' average true Sharpe ratio."""
    grid = average + error * _OFFSETS
    # The part of each grid cell that lies above zero, so that M is continuous in the average.
    positive = np.clip(grid / (error * _STEP) + 0.5, 0, 1)
    odds = _SHARED_WEIGHT * (1 - positive + positive / (1 + unseen_share))
    slab = odds * _slab_density(grid, slab_scale) * error * _STEP * np.exp(-(_OFFSETS**2) / 2)
    return float(slab @ grid / (slab.sum() + math.exp(-((average / error) ** 2) / 2)))


def _slab_density(x: Floats, scale: float) -> Floats:
    """h(x), a Cauchy density on a floor."""
    return (1 / (1 + (x / scale) ** 2) + _SLAB_FLOOR) / (math.pi * scale)
