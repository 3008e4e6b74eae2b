"""The long-run variance of each trial's total return, with its degrees of freedom.

This is the standard error behind `luckbar.max_sharpe_test` and `luckbar.selected_sharpe`.

Notes
-----
Equation numbers are those of docs/verdict.md.

The returns are summed in blocks, and the variance of the block sums gives a first estimate (1).
It misses the correlation between neighbouring blocks, so it is multiplied by the ratio that a
fitted first-order autoregression implies (2, 3). Where that model leaves a clear autocorrelation
behind, as it does for overlapping returns, the autocorrelations are summed directly instead (5).

An estimate with relative variance 2 / v is given v degrees of freedom, as a chi-square would have.
The relative variance comes from the delta method (4).

The constants that are called tuning constants are not derived. The ``calibration`` experiment
measures the error rates that they give together; run it after changing any of them.

References
----------
Kendall, M. G. (1954). Note on bias in the estimation of autocorrelation. Biometrika 41, 403-404.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from luckbar.stats.checks import Floats
from luckbar.support.jit import kernel

# Tuning constant. Fewer blocks would be longer and keep slower correlation between trials, but sums
# of fewer signs are further from normal: a score of 4 is off by about 0.01 at 48, and 0.06 at 24.
N_COARSE = 48
# Tuning constant. With 192 blocks, estimating the variance costs little power: Student's quantile
# at a score of 4 is about 2% above the normal's.
N_FINE = 4 * N_COARSE
# Tuning constants. A trial with fewer than 40 active blocks is cut finer, to gain degrees of
# freedom, unless its active blocks average under 1.5 trades, when finer cuts would gain few.
_FEWEST_ACTIVE = 40
_FEWEST_TRADES_PER_BLOCK = 1.5

# The fitted coefficient stays away from -1 and 1, where (1 + phi) / (1 - phi) is 0 or infinite.
LOWEST_PHI, HIGHEST_PHI = -0.9, 0.98
# Tuning constant: the standard errors of a residual autocorrelation that reject the autoregression.
# A true one is then rejected about once in 2,000 lags, so few trials get the noisier estimate.
_MISFIT = 3.5
# Residuals are examined over three of the autoregression's time constants, 1 / (1 - phi), after
# which 5% of a shock is left, and over at least 6 lags, which covers a week of daily returns.
_TIME_CONSTANTS = 3
_LEAST_LAGS = 6
_MOST_LAGS = 2000  # bounds the time that one very long trial can take
# Tuning constant: the standard errors of skewness that are put down to chance. Without it, half of
# all symmetric trials would count as left-skewed, and would raise the bar for nothing.
_SKEW_NOISE = 1.5


class BlockShape(NamedTuple):
    """How each trial's block sums are spread.

    Attributes
    ----------
    inverse_norm
        What scales them so that their squares add up to 1; 0 if they are all rounding residue.
    concentration
        The sum of the fourth powers after that scaling: 1 / m for m equal blocks; 1 for residue.
    """

    inverse_norm: Floats
    concentration: Floats


@dataclass(frozen=True)
class BlockSums:
    """Block sums, one row a trial. A block is active if it has a return other than zero.

    Attributes
    ----------
    coarse, coarse_trades
        Sums over `N_COARSE` equal stretches of the sample, and the returns other than zero in each.
    fine
        Sums over up to `N_FINE` stretches. A trial that is active in few of them is cut finer
        still, and its blocks wrap round the row.
    coarse_shape, fine_shape
        How evenly each set of sums is spread.
    n_active
        Active fine blocks.
    length
        The mean number of returns in a fine block that has any.
    variance
        The variance of the trial's total return, if its fine blocks are uncorrelated.
    """

    coarse: Floats
    coarse_trades: Floats
    fine: Floats
    coarse_shape: BlockShape
    fine_shape: BlockShape
    n_active: Floats
    length: Floats
    variance: Floats


def sum_in_blocks(trials: Floats) -> BlockSums:
    """The blocks of a C-ordered trials x periods array; no period is left out."""
    n_trials, n_periods = trials.shape
    doublings = 0  # of the coarse blocks, only while a block keeps two periods or more
    while N_COARSE << doublings < N_FINE and n_periods >= 4 * (N_COARSE << doublings):
        doublings += 1
    coarse, trades = np.zeros((2, n_trials, N_COARSE))
    fine = np.zeros((n_trials, N_FINE))
    n_active, length, variance = np.empty((3, n_trials))
    _add_up_blocks(trials, doublings, coarse, trades, fine, n_active, length, variance)
    return BlockSums(coarse, trades, fine, _shape(coarse), _shape(fine), n_active, length, variance)


def _shape(sums: Floats) -> BlockShape:
    shape = BlockShape(np.empty(len(sums)), np.empty(len(sums)))
    _fill_shape(sums, *shape)
    return shape


@kernel(fastmath={"reassoc", "contract"})
def _fill_shape(sums: Floats, inverse_norm: Floats, concentration: Floats) -> None:
    for k in range(sums.shape[0]):
        squares = fourth_powers = 0.0
        for block in range(sums.shape[1]):
            square = sums[k, block] * sums[k, block]
            squares += square
            fourth_powers += square * square
        real = squares > 1e-18  # returns have unit variance, so less than this is rounding
        inverse_norm[k] = 1 / math.sqrt(squares) if real else 0.0
        concentration[k] = fourth_powers / (squares * squares) if real else 1.0


@kernel(fastmath={"reassoc"})
def _add_up_blocks(
    trials: Floats,
    first_doublings: int,
    coarse: Floats,
    coarse_trades: Floats,
    fine: Floats,
    active: Floats,
    length: Floats,
    variance: Floats,
) -> None:
    """Fill the block sums. A trial's blocks are doubled further until enough of them are active.

    Positions are unsigned, which spares the compiled code a test for negative ones.
    """
    n_periods = trials.shape[1]
    for k in range(trials.shape[0]):
        n_returns = n_trades = 0
        for period in range(n_periods):
            n_returns += trials[k, period] == trials[k, period]
            n_trades += abs(trials[k, period]) > 0
        # Most trials trade in every period after a warm-up, and then there is nothing to count.
        busy_from = np.uint64(n_periods - n_trades)
        for period in range(busy_from):
            if abs(trials[k, period]) > 0:
                busy_from = np.uint64(n_periods)
                break
        doublings = first_doublings
        while True:
            n_seen = n_active = block = 0
            start = np.uint64(0)
            for stretch in range(N_COARSE):
                stretch_total, stretch_trades = 0.0, 0
                for _ in range(1 << doublings):
                    stop = np.uint64((block + 1) * n_periods >> doublings) // np.uint64(N_COARSE)
                    total, seen, trades = 0.0, 0, 0
                    if start >= busy_from:
                        for period in range(start, stop):
                            total += trials[k, period]
                        seen = trades = int(np.int64(stop - start))
                    else:
                        for period in range(start, stop):
                            value = trials[k, period]
                            total += value if value == value else 0.0
                            seen += value == value
                            trades += abs(value) > 0
                    fine[k, np.uint64(block) % np.uint64(N_FINE)] += total
                    start, block = stop, block + 1
                    stretch_total += total
                    stretch_trades += trades
                    n_seen += seen > 0
                    n_active += trades > 0
                coarse[k, stretch], coarse_trades[k, stretch] = stretch_total, stretch_trades
            if n_active >= _FEWEST_ACTIVE or n_trades < _FEWEST_TRADES_PER_BLOCK * n_active:
                break
            doublings += 1
            for j in range(N_FINE):
                fine[k, j] = 0.0
        m, total, squares = min(n_active, N_FINE), 0.0, 0.0
        for j in range(N_FINE):
            total += fine[k, j]
            squares += fine[k, j] * fine[k, j]
        active[k], length[k] = m, n_returns / n_seen
        variance[k] = max(m * squares - total * total, 0.0) / max(m - 1, 1)  # (1)


@dataclass(frozen=True)
class LongRunVariance:
    """The estimate, with one entry a trial.

    Attributes
    ----------
    variance
        The variance of the total return.
    degrees
        The degrees of freedom of that estimate.
    left_skew
        Minus the skewness of the total return where that is negative beyond chance, else 0.
    """

    variance: Floats
    degrees: Floats
    left_skew: Floats


def long_run_variance(trials: Floats, blocks: BlockSums) -> LongRunVariance:
    """Estimate it for every row of a C-ordered trials x periods array, given its block sums."""
    fits, estimates = np.empty((7, len(trials))), np.empty((3, len(trials)))
    _fit_autocorrelation(trials, np.empty(trials.shape[1] + 3), np.empty(_MOST_LAGS + 5), fits)
    _estimate(blocks.variance, blocks.n_active, blocks.length, fits, estimates)
    return LongRunVariance(*estimates)


@kernel()
def _estimate(
    block_variance: Floats, n_active: Floats, length: Floats, fits: Floats, estimates: Floats
) -> None:
    """Fill three rows with the fields of `LongRunVariance`.

    Each ``inverse_df`` is one over some degrees of freedom: half an estimate's relative variance.
    """
    for k in range(len(length)):
        n_trades, squares, skewness, phi = fits[0, k], fits[1, k], fits[2, k], fits[3, k]
        rho_variance, n_lags, window_ratio = fits[4, k], fits[5, k], fits[6, k]
        blocks_inverse_df = 1 / max(n_active[k] - 1, 1.0)
        if n_lags:  # (5)
            # A sum of autocorrelations can be near zero by chance, so it has a floor.
            variance = max(squares * window_ratio, block_variance[k] / 2)
            inverse_df = (2 * n_lags + 1) * rho_variance
        else:  # (3) and (4)
            limit = (1 + phi) / (1 - phi)
            variance = block_variance[k] * limit / _block_variance_ratio(phi, length[k])
            # A negative fit is often chance, so it must not also make the estimate look surer.
            of_fit, shared = _delta_method(max(phi, 0.0), rho_variance, length[k])
            inverse_df = of_fit + max(blocks_inverse_df - shared, 1 / n_trades)

        left = max(-skewness, 1e-100)
        # The skewness of a total of n normal returns is estimated with variance 6 / n**2.
        chance = _SKEW_NOISE**2 * 6 / (n_trades * n_trades)
        estimates[0, k] = variance
        estimates[1, k] = max(1 / max(inverse_df, blocks_inverse_df), 1.0)
        estimates[2, k] = max(left - chance / left, 0.0)


@kernel(inline="always")
def _delta_method(phi: float, rho_variance: float, length: float) -> tuple[float, float]:
    """Half the relative variance that fitting ``phi`` gives the long-run and the block variance."""
    step = 1e-4  # of a numerical derivative
    here, ahead = _block_variance_ratio(phi, length), _block_variance_ratio(phi + step, length)
    # The derivatives, with respect to phi, of the logarithms of the two variances.
    long_run_slope = 2 / (1 - phi)
    block_slope = math.log(ahead / here) / step + 2 * phi / (1 - phi * phi)
    half_phi_variance = (1 - phi * phi) * rho_variance / 2
    return long_run_slope**2 * half_phi_variance, block_slope**2 * half_phi_variance


@kernel()
def _block_variance_ratio(phi: float, length: float) -> float:
    """Variance per period of an autoregression's block sums, over that of a single period."""
    whole = int(length)
    decayed = phi**whole * (1 - (length - whole) * (1 - phi))
    return (1 + phi) / (1 - phi) - 2 * phi * (1 - decayed) / (length * (1 - phi) ** 2)


@kernel(inline="always")
def _correlate(deviations: Floats, n: int, squares: float, lag: int, rho: Floats) -> None:
    """Fill ``rho`` at four lags from ``lag`` on. Three zeros follow the ``n`` deviations."""
    first = second = third = fourth = 0.0
    later = deviations[lag:]
    for period in range(n - lag):
        first += deviations[period] * later[period]
        second += deviations[period] * later[period + 1]
        third += deviations[period] * later[period + 2]
        fourth += deviations[period] * later[period + 3]
    rho[lag], rho[lag + 1] = first / squares, second / squares
    rho[lag + 2], rho[lag + 3] = third / squares, fourth / squares


@kernel(fastmath={"reassoc", "contract"})
def _fit_autocorrelation(trials: Floats, deviations: Floats, rho: Floats, fits: Floats) -> None:
    """Fill a column of ``fits`` for each trial, with the figures that `_estimate` names.

    Missing periods are closed up. Zeros are time out of the market, and are not centred.
    ``deviations`` and ``rho`` are working space.
    """
    for k in range(trials.shape[0]):
        n = n_trades = 0
        total = squares = cubes = pairs = 0.0
        for period in range(trials.shape[1]):
            value = deviations[period] = trials[k, period]
            total += value if value == value else 0.0
            n += value == value
            n_trades += abs(value) > 0
        if n < trials.shape[1]:
            n = 0
            for period in range(trials.shape[1]):
                deviations[np.uint64(n)] = trials[k, period]
                n += trials[k, period] == trials[k, period]
        deviations[n] = deviations[n + 1] = deviations[n + 2] = 0.0
        mean = total / n_trades
        for period in range(n):
            deviation = deviations[period] - mean if deviations[period] != 0 else 0.0
            deviations[period] = deviation
            squares += deviation * deviation
            cubes += deviation * deviation * deviation
        for period in range(n - 1):
            pair = deviations[period] * deviations[period + 1]
            pairs += pair * pair
        squares += 1e-20 * total * mean  # every trade may have the same return

        _correlate(deviations, n, squares, 1, rho)
        rho[0], first = 1.0, rho[1]
        # Kendall's correction for the small-sample bias of an autocorrelation.
        phi = min(max(first + (1 + 3 * first) / n, LOWEST_PHI), HIGHEST_PHI)
        # The variance of an autocorrelation: 1 / n for independent returns, and more when their
        # volatility clusters. The divisor takes out what an autoregression adds to ``pairs``.
        rho_variance = pairs / (squares * squares) / (1 + 2 * max(phi, 0.0) ** 2)
        floored_variance = max(rho_variance, 1 / n)

        last_misfit = 0  # the last lag at which the residuals' autocorrelation is significant
        # Autocorrelations past a quarter of the sample rest on too few pairs to be used.
        for lag in range(1, min(n // 4, max(_LEAST_LAGS, int(_TIME_CONSTANTS / (1 - phi)))) + 1):
            if lag % 4 == 0:
                _correlate(deviations, n, squares, lag + 1, rho)
            residual = (1 + first * first) * rho[lag] - first * (rho[lag - 1] + rho[lag + 1])
            if (residual / (1 - first * first)) ** 2 > _MISFIT**2 * floored_variance:
                last_misfit = lag

        # Sum up to the misfit, and on while autocorrelations exceed two of Bartlett's errors.
        n_lags, ratio, bartlett = 0, 1.0, 1.0
        while last_misfit and n_lags < min(n // 4, _MOST_LAGS):
            if n_lags % 4 == 0:
                _correlate(deviations, n, squares, n_lags + 1, rho)
            value = rho[n_lags + 1]
            fades = value <= 2 * (floored_variance * bartlett) ** 0.5
            if fades and n_lags >= max(last_misfit - 1, 1):
                break
            n_lags += 1
            ratio += 2 * value
            bartlett += 2 * value * value

        fits[0, k], fits[1, k], fits[2, k] = n_trades, squares, cubes / squares**1.5
        fits[3, k], fits[4, k] = phi, floored_variance if n_lags else rho_variance
        # Centring takes about (2 n_lags + 1) / n off the sum. Restoring it at most doubles the sum.
        fits[5, k], fits[6, k] = n_lags, ratio / max(1 - (2 * n_lags + 1) / n, 0.5)
