"""How many independent trials a search of correlated ones is worth."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtri, stdtr

from luckbar.errors import InputError
from luckbar.stats.checks import (
    MAX_RESAMPLES,
    Flags,
    Floats,
    Ints,
    Labels,
    Seed,
    as_generator,
    check_choice,
    check_count,
    check_level,
)
from luckbar.stats.correlation import TILE_CELLS, UnitColumns, bands, mean_correlation
from luckbar.stats.kernels.ziggurat import fill_normals
from luckbar.stats.matrix import ReturnsLike, ReturnsMatrix, as_matrix
from luckbar.stats.sharpe import SharpeRatios, column_moments
from luckbar.support.keywords import checks_keywords
from luckbar.support.threads import map_threads, single_threaded

STUDY_METHODS = ("average_correlation", "participation", "pca_95", "kaiser", "cheverud_nyholt")
SPECTRAL_METHODS = STUDY_METHODS[1:]
METHODS = (*STUDY_METHODS, "clustering", "maximum")

MAX_SPECTRUM_SIDE = 5_000
MAX_CLUSTERED_TRIALS = 20_000

_SHARE = 0.95  # of the variance, for ``pca_95``
_TIE = 1e-9  # an eigenvalue or a share this close to its threshold reaches it
_SUBSPACE = 80  # dimensions in which the leading eigenvalues are first sought
_MAX_DIMENSIONS = 4096  # longer histories are projected onto this many periods
_SERIES_PER_BATCH = 500  # of noise, scored at a time
_SIGNS: Floats = np.array([-1.0, 1.0])
_STEP = 0.05
_GRID = np.arange(-9, 12, _STEP)  # on which the mean of a maximum of normals is integrated


@dataclass(frozen=True)
class EffectiveTrials:
    """Effective counts, each between 1 and ``n_trials``; None if not asked for, or skipped.

    Attributes
    ----------
    n_trials, labels, dead_labels
        The number of live trials, K, the names of all trials, and those of the dead ones.
    mean_correlation
        Over all pairs of live trials.
    skipped
        Methods that the input is too large for, each with the reason.
    average_correlation
        K / (1 + (K - 1) x the mean correlation).
    participation
        The squared sum of the correlation matrix's eigenvalues over their sum of squares.
    pca_95, kaiser
        The eigenvalues that explain 95% of the variance, and those that reach one.
    cheverud_nyholt
        1 + (K - 1)(1 - the eigenvalues' variance / K).
    clustering
        Groups of trials, each led by its best and correlated with it by ``cluster_correlation``.
    maximum, maximum_mc_error
        The number of independent trials whose expected lucky maximum is this search's.
    """

    n_trials: int
    labels: Labels = field(repr=False)
    dead_labels: tuple[Hashable, ...]
    mean_correlation: float
    skipped: dict[str, str]
    average_correlation: float | None = None
    participation: float | None = None
    pca_95: int | None = None
    kaiser: int | None = None
    cheverud_nyholt: float | None = None
    clustering: int | None = None
    maximum: float | None = None
    maximum_mc_error: float | None = None

    @property
    def counts(self) -> dict[str, float]:
        """The counts that were computed, by method."""
        return {name: count for name in METHODS if (count := getattr(self, name)) is not None}


@checks_keywords()
def effective_trials(
    returns: ReturnsLike,
    *,
    methods: str | Iterable[str] | None = None,
    n_resamples: int = 1000,
    cluster_correlation: float = 0.7,
    rng: Seed = 0,
) -> EffectiveTrials:
    """Estimate the number of independent trials in seven ways.

    They can differ a hundredfold. Only ``maximum`` is fitted to what deflation uses a count for.

    Parameters
    ----------
    returns
        Periods x trials. NaN means no return in that period.
    methods
        Which of `METHODS` to compute; by default all. One that the input is too large for is
        listed in the result's ``skipped``, or refused if no other is left.
    n_resamples, rng
        Lucky maxima drawn for ``maximum``, and their seed.
    cluster_correlation
        The correlation with its leader at which a trial joins a cluster.

    Returns
    -------
    EffectiveTrials

    Notes
    -----
    Let the K live trials have mean correlation r, and their correlation matrix eigenvalues e::

        average_correlation = K / (1 + (K - 1) r)
        participation = sum(e)**2 / sum(e**2)
        pca_95 = the fewest eigenvalues that add up to 0.95 K
        kaiser = #{e >= 1}
        cheverud_nyholt = 1 + (K - 1) (1 - var(e) / K)

    ``clustering`` goes down from the best Sharpe ratio and counts each trial whose correlation with
    every trial already counted is below ``cluster_correlation``. ``maximum`` is the N at which the
    mean maximum of N independent standard normals equals that of K normals correlated as the
    trials are, which is simulated.

    References
    ----------
    Nyholt, D. R. (2004). A simple correction for multiple testing for single-nucleotide
    polymorphisms in linkage disequilibrium with each other. American Journal of Human Genetics 74,
    765-769.

    Examples
    --------
    >>> five = np.random.default_rng(0).normal(size=(2000, 5))
    >>> result = effective_trials(np.tile(five, 20))
    >>> result.n_trials, result.clustering, round(result.maximum), round(result.participation)
    (100, 5, 5, 5)
    """
    wanted = _check_methods(methods)
    n_resamples = check_count("n_resamples", n_resamples, least=4, most=MAX_RESAMPLES)
    cluster_correlation = check_level("cluster_correlation", cluster_correlation)
    generator = as_generator(rng)
    unit = UnitColumns.of(as_matrix(returns))
    skipped = {name: reason for name in wanted if (reason := _too_large(name, *unit.shape))}
    chosen = set(wanted) - set(skipped)
    if not chosen:
        raise InputError(next(iter(skipped.values())), mend="Choose another of the `methods`.")

    with single_threaded():
        found, gram, error = {}, None, None
        if not chosen.isdisjoint(SPECTRAL_METHODS):
            gram = unit.gram()
            found = _spectral_counts(gram, len(unit.live), chosen)
        if "clustering" in chosen:
            found["clustering"] = _count_clusters(unit, gram, cluster_correlation)
        if "maximum" in chosen:
            fold, noise = _draw_noise(_used_periods(unit), n_resamples, generator)
            folded = fold.of(unit)
            extremes = np.hstack([_extreme_scores(folded, batch) for batch in noise])
            found["maximum"], error = _fit_to_maximum(extremes, fold.n_dimensions)
        return _result(unit.moments, unit.total(), found, chosen, skipped, error)


def _result(
    moments: SharpeRatios,
    total: Floats,
    found: dict[str, Any],
    chosen: set[str],
    skipped: dict[str, str],
    error: float | None,
) -> EffectiveTrials:
    n_trials = int(np.count_nonzero(~moments.dead))
    correlation = mean_correlation(total, n_trials)
    found = found | {"average_correlation": n_trials / max(1 + (n_trials - 1) * correlation, 1)}
    counts = {name: type(found[name])(min(max(found[name], 1), n_trials)) for name in chosen}
    labels = moments.labels, moments.dead_labels
    return EffectiveTrials(
        n_trials, *labels, correlation, skipped, **counts, maximum_mc_error=error
    )


@dataclass(frozen=True)
class CountsPlan:
    """What the groups of a search share, for the counts that one pass over them can give."""

    fold: _Fold
    noise: Floats
    has_spectrum: bool


@dataclass(frozen=True)
class CountsScan:
    """What those counts need of some trials. ``gram`` is empty if the plan has no spectrum."""

    total: Floats
    gram: Floats
    extremes: Floats


def plan_counts(used: Flags, *, has_spectrum: bool, n_resamples: int, rng: Seed) -> CountsPlan:
    """Draw the noise for ``maximum``, in the periods that are flagged as used."""
    fold, noise = _draw_noise(used, n_resamples, as_generator(rng))
    return CountsPlan(fold, np.vstack(list(noise)), has_spectrum)


def scan_counts(matrix: ReturnsMatrix, plan: CountsPlan) -> CountsScan | None:
    """Reduce the tested trials of a group; None if it has none."""
    if not len(matrix.tested):
        return None
    unit = UnitColumns(matrix, matrix.tested, is_kept=True)
    unit.tile()  # now, or each thread would standardise them all
    gram = unit.gram_of_periods() if plan.has_spectrum else np.empty(0)
    return CountsScan(unit.total(), gram, _extreme_scores(plan.fold.of(unit), plan.noise))


def merge_counts_scans(scans: list[CountsScan]) -> CountsScan:
    """The scan of several groups together."""
    return CountsScan(
        reduce(np.add, (scan.total for scan in scans)),
        reduce(np.add, (scan.gram for scan in scans)),
        reduce(np.maximum, (scan.extremes for scan in scans)),
    )


def conclude_counts(scan: CountsScan, plan: CountsPlan, moments: SharpeRatios) -> EffectiveTrials:
    """The counts of the tested trials, from the scan and the moments of a whole search."""
    chosen, found = {"average_correlation", "maximum"}, {}
    moments = moments.take(np.flatnonzero(moments.testable))
    if plan.has_spectrum:
        chosen.update(SPECTRAL_METHODS)
        with single_threaded():
            found = _spectral_counts(scan.gram, len(moments.sharpe), chosen)
    found["maximum"], error = _fit_to_maximum(scan.extremes, plan.fold.n_dimensions)
    return _result(moments, scan.total, found, chosen, {}, error)


def _check_methods(methods: str | Iterable[str] | None) -> list[str]:
    if methods is None:
        return list(METHODS)
    names = [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else methods
    wanted = [check_choice("methods", name, METHODS) for name in names]
    if not wanted:
        raise InputError("`methods` is empty.", mend="Name at least one, or leave it out.")
    return wanted


def _too_large(method: str, n_periods: int, n_trials: int) -> str:
    if method == "clustering" and n_trials > MAX_CLUSTERED_TRIALS:
        return f"Clustering compares pairs of trials and takes at most {MAX_CLUSTERED_TRIALS:,}."
    if method in SPECTRAL_METHODS and min(n_periods, n_trials) > MAX_SPECTRUM_SIDE:
        return f"Eigenvalues need at most {MAX_SPECTRUM_SIDE:,} periods or as few trials."
    return ""


def _spectral_counts(gram: Floats, n_trials: int, chosen: set[str]) -> dict[str, Any]:
    sum_of_squares = float(np.vdot(gram, gram))
    variance = sum_of_squares / n_trials - 1
    found = {
        "participation": n_trials**2 / sum_of_squares,
        "cheverud_nyholt": 1 + (n_trials - 1) * (1 - variance / n_trials),
    }
    if chosen & {"pca_95", "kaiser"}:
        found["pca_95"], found["kaiser"] = _leading_counts(gram, n_trials)
    return found


def _leading_counts(gram: Floats, n_trials: int) -> tuple[int, int]:
    """How many eigenvalues explain 95% of the variance, and how many reach one."""
    return _counts_from_bounds(gram, n_trials) or _count_leading(
        _falling_eigenvalues(gram), n_trials
    )


def _falling_eigenvalues(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.eigvalsh(matrix), np.float64)[::-1]


def _count_leading(falling: Floats, n_trials: int) -> tuple[int, int]:
    short = np.cumsum(falling) < (_SHARE - _TIE) * n_trials
    return int(short.sum()) + 1, int(np.count_nonzero(falling > 1 - _TIE))


def _counts_from_bounds(gram: Floats, n_trials: int) -> tuple[int, int] | None:
    """The exact counts from a small subspace, or None where that cannot prove them.

    Neighbours on a grid are so alike that few eigenvalues matter. In a basis that starts with the
    subspace, the matrix is [[A, R'], [R, D]]. A's eigenvalues are lower bounds. For any floor above
    D's norm, those of A + R'R / (floor - norm), raised to the floor, are upper bounds.
    """
    sum_of_squares = float(np.vdot(gram, gram))
    if len(gram) < 5 * _SUBSPACE or n_trials**2 / sum_of_squares > _SUBSPACE / 4:
        return None
    image = gram @ gram[np.linspace(0, len(gram) - 1, _SUBSPACE).astype(int)].T
    for _ in range(3):
        basis = np.linalg.qr(image).Q
        image = gram @ basis
        inside = basis.T @ image
        residual = image - basis @ inside
        leak = residual.T @ residual
        lower = _falling_eigenvalues(inside)
        counts = _count_leading(lower, n_trials)
        rest = sum_of_squares * (1 + 1e-12) - np.vdot(inside, inside) - 2 * np.trace(leak)
        norm, floor = math.sqrt(max(rest, 0)), min(lower[: counts[0]][-1], 1 - 2 * _TIE)
        if counts[0] <= _SUBSPACE and norm < floor:
            upper = np.maximum(_falling_eigenvalues(inside + leak / (floor - norm)), floor)
            if _count_leading(upper, n_trials) == counts and counts[1] < _SUBSPACE:
                return counts
    return None


def _count_clusters(unit: UnitColumns, gram: Floats | None, threshold: float) -> int:
    """Going down from the best Sharpe ratio, count the trials that resemble no counted trial."""
    n_periods, n_trials = unit.shape
    if n_periods > _MAX_DIMENSIONS:
        unit = _Fold.draw(_used_periods(unit), np.random.default_rng(0)).of(unit)
    elif gram is not None and n_trials <= n_periods:  # it is then the correlation matrix
        return len(_unlike_earlier(gram < threshold, _best_first(unit).tolist()))
    order = _best_first(unit)
    leaders: list[Floats] = []
    for band in bands(len(order), 256):
        candidates = unit.tile(trials=order[band]).T
        for known in leaders:
            candidates = candidates[(candidates @ known.T < threshold).all(axis=1)]
        if len(candidates):
            unlike = candidates @ candidates.T < threshold
            leaders.append(candidates[_unlike_earlier(unlike, range(len(unlike)))])
    return sum(map(len, leaders))


def _best_first(unit: UnitColumns) -> Ints:
    """Live trials by falling Sharpe ratio, ties broken by content and never by position."""
    sharpe = unit.moments.sharpe[unit.live]
    if len(np.unique(sharpe)) == len(sharpe):
        return np.argsort(-sharpe)
    return np.lexsort((unit.matrix.fingerprints[unit.live], -sharpe))


def _unlike_earlier(unlike: Flags, order: Iterable[int]) -> list[int]:
    """The candidates, in order, that are unlike every one chosen before them."""
    free, chosen = np.ones(len(unlike), bool), []
    for candidate in order:
        if free[candidate]:
            chosen.append(candidate)
            free &= unlike[candidate]
    return chosen


def _draw_noise(
    used: Flags, n_resamples: int, rng: np.random.Generator
) -> tuple[_Fold, Iterator[Floats]]:
    """The fold of the periods, and batches of series of pure noise, centred and of length one."""
    # A stream of its own: returns simulated from the same seed would otherwise be the noise itself.
    rng = np.random.default_rng(rng.integers(2**63, size=2))
    fold = _Fold.draw(used, rng)

    def draw(batch: slice) -> Floats:
        noise = np.empty((batch.stop - batch.start, fold.n_dimensions))
        fill_normals(rng, noise)
        noise -= noise.mean(axis=1, keepdims=True)
        noise /= np.sqrt(np.einsum("ij,ij->i", noise, noise))[:, None]
        return noise

    return fold, map(draw, bands(math.ceil(n_resamples / 2), _SERIES_PER_BATCH))


def _fit_to_maximum(extremes: Floats, n_dimensions: int) -> tuple[float, float]:
    """The number of independent trials with the same expected maximum, and its Monte Carlo error.

    Each resample scores every trial by its correlation with one series of pure noise. A score has
    a known distribution, and scores of independent trials are independent however short the
    sample, so the best one, as a normal quantile, is a draw of the search's lucky maximum.
    """
    if n_dimensions < 3:
        return 1.0, 0.0
    # The series turned upside down is a second resample, and cancels a common factor's share.
    pairs = _as_normal(extremes, n_dimensions - 2).mean(axis=0)
    count, slope = _count_with_mean_maximum(float(pairs.mean()))
    return count, float(pairs.std(ddof=1) / math.sqrt(len(pairs)) * count / slope)


def _used_periods(unit: UnitColumns) -> Flags:
    """Periods in which any live trial has a return."""
    n_periods = len(unit.values)
    if unit.moments.n_periods[unit.live].max() == n_periods:
        return np.ones(n_periods, bool)
    used = np.zeros(n_periods, bool)
    for band in unit.trial_bands():
        used |= ~np.isnan(unit.values[:, unit.live[band]]).all(axis=1)
    return used


def _extreme_scores(unit: UnitColumns, noise: Floats) -> Floats:
    """Two rows: the highest correlation with each noise series, and with its negative."""

    def score(band: slice) -> Floats:
        scores = noise @ unit.tile(trials=band)
        return np.array([scores.max(axis=1), -scores.min(axis=1)])

    width = TILE_CELLS // max(noise.shape)
    return np.array(map_threads(score, bands(len(unit.live), width))).max(axis=0)


def _as_normal(correlations: Floats, degrees: int) -> Floats:
    """The normal quantiles with the same tail probabilities as correlations with pure noise."""
    r = np.clip(correlations, -1 + 1e-15, 1 - 1e-15)
    t = r * np.sqrt(degrees / (1 - r * r))
    return -np.sign(t) * ndtri(np.maximum(stdtr(degrees, -np.abs(t)), 1e-20))


def _count_with_mean_maximum(target: float) -> tuple[float, float]:
    """Solve E max = target for the count of standard normals; also dE/dlog(count) there."""
    log_cdf = log_ndtr(_GRID)
    log_count, slope = 0.0, 1.0
    for _ in range(50):  # The mean is concave in the logarithm, so Newton's method rises to it.
        exponent = math.exp(log_count) * log_cdf
        cdf = np.exp(exponent)
        mean = _GRID[-1] + _STEP / 2 - _STEP * cdf.sum()
        slope = -_STEP * (exponent * cdf).sum()
        log_count += (step := (target - mean) / slope)
        if step < 1e-13:
            break
    return math.exp(log_count), float(slope)


@dataclass(frozen=True)
class _Fold:
    """The periods in use. Very many are folded with random signs, which keeps the correlations."""

    used: Flags
    signs: Floats | None

    @classmethod
    def draw(cls, used: Flags, rng: np.random.Generator) -> _Fold:
        n_used = int(used.sum())
        return cls(used, rng.choice(_SIGNS, n_used) if n_used > _MAX_DIMENSIONS else None)

    @property
    def n_dimensions(self) -> int:
        return min(int(self.used.sum()), _MAX_DIMENSIONS)

    def of(self, unit: UnitColumns) -> UnitColumns:
        """The same trials in `n_dimensions` periods."""
        used = self.used
        if self.signs is None:
            return (
                unit
                if used.all()
                else replace(unit, matrix=replace(unit.matrix, values=unit.values[used]))
            )
        folded = np.zeros((unit.shape[1], _MAX_DIMENSIONS)).T
        periods = np.flatnonzero(used)
        for band in bands(len(periods), _MAX_DIMENSIONS):
            rows = slice(periods[band.start], periods[band.stop - 1] + 1)
            tile = unit.tile(rows) if used[rows].all() else unit.tile(rows)[used[rows]]
            folded[: len(tile)] += tile * self.signs[band, None]
        moments = replace(column_moments(folded), sharpe=unit.moments.sharpe[unit.live])
        return UnitColumns.of(ReturnsMatrix.of(folded, moments))
