"""The closed-form tests on the winners of many simulated searches at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from luckbar.stats.adjust import adjusted_minimum, harmonic
from luckbar.stats.checks import Flags, Floats, Numbers
from luckbar.stats.deflated_sharpe import expected_max_sharpe
from luckbar.stats.haircut import naive_p_value
from luckbar.stats.probabilistic_sharpe import psr_z
from luckbar.stats.sharpe import SharpeRatios

ADJUSTMENTS = ("bonferroni", "holm", "bhy")


class SearchWinners(NamedTuple):
    """What the closed-form tests need of a search's winner, or of many searches' after `stack`.

    Attributes
    ----------
    sharpe, n_periods, skewness, kurtosis
        The winner's own figures, per period.
    trials_mean, trials_sd
        The mean and standard deviation of all the trials' Sharpe ratios.
    naive, bonferroni, holm, bhy
        The winner's p-value in a single test, and after each adjustment.
    """

    sharpe: Numbers
    n_periods: Numbers
    skewness: Numbers
    kurtosis: Numbers
    trials_mean: Numbers
    trials_sd: Numbers
    naive: Numbers
    bonferroni: Numbers
    holm: Numbers
    bhy: Numbers

    def p_values(self) -> dict[str, Floats]:
        """The single test's p-value, and its adjustments."""
        return {name: np.asarray(getattr(self, name)) for name in ("naive", *ADJUSTMENTS)}

    def benchmark(self, n_trials: Numbers, benchmark_mean: str) -> Floats:
        """The best Sharpe ratio expected of luck."""
        mean = self.trials_mean if benchmark_mean == "trials" else 0.0
        return expected_max_sharpe(n_trials, self.trials_sd, mean)

    def dsr(self, n_trials: Numbers, benchmark_mean: str) -> Floats:
        """The deflated Sharpe ratio."""
        benchmark = self.benchmark(n_trials, benchmark_mean)
        return ndtr(psr_z(self.sharpe, benchmark, self.n_periods, self.skewness, self.kurtosis))

    def discoveries(self, n_trials: Numbers, benchmark_mean: str, alpha: float) -> dict[str, Flags]:
        """Whether each test, DSR among them, retains the winner."""
        p_values = self.p_values() | {"dsr": 1 - self.dsr(n_trials, benchmark_mean)}
        return {name: p <= alpha for name, p in p_values.items()}


def winners_of(
    sharpes: Floats, n_periods: int, skewness: Numbers, kurtosis: Numbers
) -> SearchWinners:
    """The winners of searches whose trials run along the last axis, given each winner's shape."""
    n_trials, p_values = sharpes.shape[-1], _leading_p_values(sharpes, n_periods)
    return SearchWinners(
        sharpes.max(axis=-1),
        n_periods,
        skewness,
        kurtosis,
        sharpes.mean(axis=-1),
        sharpes.std(axis=-1, ddof=1),
        p_values.min(axis=-1),
        *(adjusted_minimum(p_values, name, n_trials) for name in ADJUSTMENTS),
    )


def _leading_p_values(sharpes: Floats, n_periods: int) -> Floats:
    """Each search's smallest p-values. Any above 1 / (1 + 1/2 + ... + 1/N) is adjusted to 1."""
    falling = np.sort(sharpes, axis=-1)[..., ::-1]
    least = -ndtri(1 / harmonic(sharpes.shape[-1])) / np.sqrt(n_periods)
    n_leading = np.max(np.count_nonzero(sharpes > least, axis=-1), initial=1)
    return naive_p_value(falling[..., :n_leading], n_periods)


def describe_winner(trials: SharpeRatios) -> SearchWinners:
    """The best of trials that have equally many returns."""
    best = trials.winner
    shape = trials.skewness[best], trials.kurtosis[best]
    return winners_of(trials.sharpe[trials.eligible], int(trials.n_periods[best]), *shape)


def stack(winners: Sequence[SearchWinners]) -> SearchWinners:
    """Single winners, or batches of them, as one whose fields have an entry for each search."""
    return SearchWinners(*np.column_stack([np.broadcast_arrays(*winner) for winner in winners]))
