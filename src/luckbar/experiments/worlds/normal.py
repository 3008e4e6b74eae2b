"""Independent standard normal trials, drawn as ``rng.standard_normal((periods, trials))`` is.

The numbers are NumPy's bit for bit, and leave the generator in the same state.
"""

import numpy as np

from luckbar.stats.checks import Floats, Ints
from luckbar.stats.kernels.ziggurat import fill_normals
from luckbar.stats.sharpe import SharpeRatios, moments_from_sums
from luckbar.support.jit import kernel

_CELLS_AT_ONCE = 250_000
_DEPTH = 4  # rows that are added to the sums in one go


def normal_returns(rng: np.random.Generator, n_periods: int, n_trials: int) -> Floats:
    """The periods x trials matrix itself."""
    returns = np.empty((n_periods, n_trials))
    fill_normals(rng, returns)
    return returns


def normal_moments(rng: np.random.Generator, n_periods: int, n_trials: int) -> SharpeRatios:
    """The statistics of that matrix's columns, in the memory of a few rows."""
    return moments_from_sums(_power_sums(rng, n_periods, n_trials))


def planted_moments(
    rng: np.random.Generator, n_periods: int, n_trials: int, *, n_planted: int, drift: float
) -> tuple[SharpeRatios, Ints]:
    """`normal_moments` with ``drift`` added to some trials, and those trials, drawn afterwards."""
    sums = _power_sums(rng, n_periods, n_trials)
    planted = rng.choice(n_trials, n_planted, replace=False)
    sums[1, planted] = drift
    return moments_from_sums(sums), planted


def _power_sums(rng: np.random.Generator, n_periods: int, n_trials: int) -> Floats:
    """Each column's count, a centre of zero, and the sums of four powers about that centre."""
    sums = np.zeros((6, n_trials))
    sums[0] = n_periods
    rows = np.empty((_DEPTH * max(_CELLS_AT_ONCE // (_DEPTH * n_trials), 1), n_trials))
    for first in range(0, n_periods, len(rows)):
        n_rows = min(len(rows), n_periods - first)
        fill_normals(rng, rows[:n_rows])
        padded = rows[: n_rows + -n_rows % _DEPTH]
        padded[n_rows:] = 0
        _add_powers(padded, *sums[2:])
    return sums


@kernel()
def _add_powers(rows: Floats, s1: Floats, s2: Floats, s3: Floats, s4: Floats) -> None:
    for first in range(len(rows) // _DEPTH):
        for j in range(rows.shape[1]):
            a, b, c, d = s1[j], s2[j], s3[j], s4[j]
            for i in range(_DEPTH):
                value = rows[first * _DEPTH + i, j]
                square = value * value
                a, b, c, d = a + value, b + square, c + square * value, d + square * square
            s1[j], s2[j], s3[j], s4[j] = a, b, c, d
