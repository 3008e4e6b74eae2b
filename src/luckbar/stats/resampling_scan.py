"""From resampled statistics to p-values, for the bootstrap tests of a maximum.

A test of the maximum needs only the highest statistic in the sample and the highest in each
resample. Maxima merge, so a search can be scanned a group of trials at a time, on shared resamples,
and nothing of size trials x resamples is ever held.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import TIE, Floats, Ints, Labels, check_level
from luckbar.stats.kernels.resamples import Resamples
from luckbar.stats.results import Result, monte_carlo_error
from luckbar.stats.sharpe import names
from luckbar.stats.tiles import TiledReturns, nothing_to_test
from luckbar.support.jit import kernel


@dataclass(frozen=True)
class Maximum:
    """The highest statistic of some trials, whose it is, and the highest in each resample."""

    statistic: float
    winner: int
    resampled: Floats

    @classmethod
    def of(cls, columns: Ints, statistics: Floats, resampled: Floats) -> Maximum:
        """From the statistics of the trials at ``columns``, and the resamples' maxima."""
        best = np.argmax(statistics)
        return cls(float(statistics[best]), int(columns[best]), resampled)

    @property
    def p_value(self) -> float:
        """The add-one share of resamples that reach the statistic."""
        slack = TIE * (abs(self.statistic) + np.abs(self.resampled).mean())
        n_reached = int(np.count_nonzero(self.resampled >= self.statistic - slack))
        return (1 + n_reached) / (1 + len(self.resampled))


type Maxima = dict[str, Maximum]


@dataclass(frozen=True)
class BootstrapScan:
    """A group of trials, reduced to a few numbers a resample. It is small and can be pickled."""

    maxima: Maxima
    n_trials: int
    dead: Ints
    too_short: Ints
    block_length: float


@dataclass(frozen=True)
class MaximumTestResult(Result):
    """Whether the best trial's mean return is above zero, given all the trials that were run.

    Attributes
    ----------
    p_value, mc_error
        The add-one p-value, and its standard error from using finitely many resamples.
    significant
        Whether ``p_value`` is at most ``alpha``.
    statistic, winner
        The highest statistic, and its trial's position in ``labels``.
    lucky_maxima
        The highest statistic in each resample.
    dead_labels, short_labels
        The trials left out: constant or empty ones, and those with too few returns.
    """

    p_value: float
    mc_error: float
    significant: bool
    statistic: float
    winner: int
    lucky_maxima: Floats
    labels: Labels
    dead_labels: tuple[Hashable, ...]
    short_labels: tuple[Hashable, ...]
    alpha: float
    n_resamples: int
    block_length: float

    @property
    def leader(self) -> Hashable:
        """The name of the trial with the highest statistic."""
        return self.labels[self.winner]


def scan_maxima(
    matrix: TiledReturns, resamples: Resamples, maxima_of: Callable[[Ints], Maxima]
) -> BootstrapScan:
    """Scan all the tested trials; ``maxima_of`` gives the maxima of those at some positions."""
    if matrix.n_periods != resamples.n_periods:
        raise InputError(
            f"The returns have {matrix.n_periods:,} periods, "
            f"the resamples {resamples.n_periods:,}.",
            mend="Give every group of trials the same periods, with NaN where one has no return.",
        )
    maxima = matrix.scan(maxima_of, merge_maxima, resamples.n_resamples)
    dead, too_short = np.flatnonzero(matrix.moments.dead), np.flatnonzero(matrix.moments.too_short)
    n_trials = matrix.values.shape[1]
    return BootstrapScan(maxima, n_trials, dead, too_short, resamples.block_length)


def merge_scans(scans: Iterable[BootstrapScan]) -> BootstrapScan:
    """The scan of consecutive groups of columns that were scanned on the same resamples."""
    remaining = iter(scans)
    if (first := next(remaining, None)) is None:
        raise nothing_to_test()
    return reduce(_append_scan, remaining, first)


def _append_scan(earlier: BootstrapScan, later: BootstrapScan) -> BootstrapScan:
    shift = earlier.n_trials
    shifted = {test: replace(at, winner=at.winner + shift) for test, at in later.maxima.items()}
    return BootstrapScan(
        merge_maxima([earlier.maxima, shifted]),
        shift + later.n_trials,
        np.append(earlier.dead, later.dead + shift),
        np.append(earlier.too_short, later.too_short + shift),
        later.block_length,
    )


def join_resamples(first: BootstrapScan, more: BootstrapScan) -> BootstrapScan:
    """The scan of the same trials on two sets of resamples."""
    maxima = {
        test: replace(at, resampled=np.append(at.resampled, more.maxima[test].resampled))
        for test, at in first.maxima.items()
    }
    return replace(first, maxima=maxima)


def merge_maxima(parts: list[Maxima]) -> Maxima:
    """Each test's maxima over all the parts. Of trials that tie, the earliest is the winner."""
    merged: Maxima = {}
    for part in parts:
        for test, new in part.items():
            old = merged.get(test, new)
            best = new if new.statistic > old.statistic else old
            merged[test] = Maximum(
                best.statistic, best.winner, np.maximum(old.resampled, new.resampled)
            )
    return merged


def conclude(
    scan: BootstrapScan, test: str, alpha: float, labels: Labels | None
) -> MaximumTestResult:
    """The result of one of a scan's tests; labels default to positions."""
    if not scan.maxima:
        raise nothing_to_test()
    labels = range(scan.n_trials) if labels is None else labels
    maximum = scan.maxima[test]
    p_value, n_resamples = maximum.p_value, len(maximum.resampled)
    return MaximumTestResult(
        p_value=p_value,
        mc_error=float(monte_carlo_error(p_value, n_resamples)),
        significant=p_value <= check_level("alpha", alpha),
        statistic=maximum.statistic,
        winner=maximum.winner,
        lucky_maxima=maximum.resampled,
        labels=labels,
        dead_labels=names(labels, scan.dead),
        short_labels=names(labels, scan.too_short),
        alpha=alpha,
        n_resamples=n_resamples,
        block_length=scan.block_length,
    )


def step_down_p_values(statistics: Floats, rising: Ints, pieces: Iterable[Floats]) -> Floats:
    """Compare each statistic with the resampled maximum over itself and those below it.

    ``pieces`` are the resampled statistics, trials x resamples, of consecutive runs of the
    positions ``rising``, so one running maximum a resample is all that is kept. No p-value is below
    that of a trial later in ``rising``, and positions that it lacks get 1.
    """
    bars = statistics[rising] - TIE * (1 + np.abs(statistics[rising]))
    shares, running, done = np.empty(len(rising)), None, 0
    for resampled in pieces:
        running = np.full(resampled.shape[1], -np.inf) if running is None else running
        _count_reaching(resampled, bars[done:], running, shares[done:])
        done += len(resampled)
    p_values = np.ones(len(statistics))
    p_values[rising[::-1]] = np.maximum.accumulate(shares[::-1])
    return p_values


@kernel()
def _count_reaching(resampled: Floats, bars: Floats, running: Floats, shares: Floats) -> None:
    for i in range(len(resampled)):
        bar, n_reached = bars[i], 0
        for resample in range(len(running)):
            highest = max(running[resample], resampled[i, resample])
            running[resample] = highest
            n_reached += highest >= bar
        shares[i] = (1 + n_reached) / (1 + len(running))
