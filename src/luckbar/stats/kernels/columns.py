"""Compiled passes over the columns of a periods x trials array.

Every column is read from its first period to its last, so a result does not depend on the memory
order, on the column's position or on the thread count.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from luckbar.stats.checks import Floats, Ints
from luckbar.support.jit import kernel
from luckbar.support.threads import map_threads

_CELLS_PER_PIECE = 4_000_000
_MAGNITUDE = np.uint64(0x7FFF_FFFF_FFFF_FFFF)
_INFINITY = np.uint64(0x7FF0_0000_0000_0000)
_ODD = np.uint64(0xBF58_476D_1CE4_E5B9), np.uint64(0x94D0_49BB_1331_11EB)


def power_sums(values: Floats) -> Floats:
    """Six rows: each column's count, rough mean, and sums of four powers of deviations from it."""
    sums = np.zeros((6, values.shape[1]))
    _sweep(_add_powers, values, sums)
    return sums


def weighted_power_sums(values: Floats, weights: Floats, centres: Floats) -> Floats:
    """Three rows: each column's sums of ``weights * (value - centre)**p``, for p of 0, 1 and 2."""
    sums = np.zeros((3, values.shape[1]))
    _sweep(_add_weighted_powers, values, weights, centres, sums)
    return sums


def hashes(values: Floats) -> NDArray[np.uint64]:
    """A 64-bit hash of each column, in which all NaNs are alike and so are both zeros."""
    state = np.ones(values.shape[1], np.uint64)
    _sweep(_mix_bits, values.view(np.uint64), state)
    return state


def scaled_rows(values: Floats, periods: Ints, columns: Ints, scales: Floats) -> Floats:
    """``(values[periods][:, columns] * scales).T`` in C order, with no copy but that one."""
    rows = np.empty((len(columns), len(periods)))
    _transpose(_read_only(values), periods, columns, scales, rows)
    return rows


def _read_only[Array: NDArray[Any]](values: Array) -> Array:
    """A view that cannot be written to, so that one compiled version serves every array."""
    values = values.view()
    values.flags.writeable = False
    return values


def _sweep(function: Callable[..., None], values: NDArray[Any], *others: NDArray[Any]) -> None:
    """Run a kernel over bands of columns that suit the memory order, large inputs on threads."""
    n_periods, n_trials = values.shape
    values = _read_only(values)
    band = 512 if abs(values.strides[1]) <= abs(values.strides[0]) else 4
    step = max(_CELLS_PER_PIECE // max(n_periods, 1), 64)

    def run(start: int) -> None:
        function(values, start, min(start + step, n_trials), band, *others)

    if n_trials <= step:
        run(0)
    else:
        map_threads(run, range(0, n_trials, step))


@kernel()
def _add_powers(values: Floats, start: int, stop: int, band: int, sums: Floats) -> None:
    for left in range(start, stop, band):
        right = min(left + band, stop)
        count, centre = sums[0, left:right], sums[1, left:right]
        s1, s2 = sums[2, left:right], sums[3, left:right]
        s3, s4 = sums[4, left:right], sums[5, left:right]
        for period in range(values.shape[0]):
            row = values[period, left:right]
            for j in range(right - left):
                value = row[j]
                count[j] += 1.0 if value == value else 0.0
                centre[j] += value if value == value else 0.0
        for j in range(right - left):
            centre[j] /= count[j]
        for period in range(values.shape[0]):
            row = values[period, left:right]
            for j in range(right - left):
                gap = row[j] - centre[j]
                gap = gap if gap == gap else 0.0
                square = gap * gap
                s1[j] += gap
                s2[j] += square
                s3[j] += square * gap
                s4[j] += square * square


@kernel()
def _add_weighted_powers(
    values: Floats, start: int, stop: int, band: int, weights: Floats, centres: Floats, sums: Floats
) -> None:
    for left in range(start, stop, band):
        right = min(left + band, stop)
        centre = centres[left:right]
        s0, s1, s2 = sums[0, left:right], sums[1, left:right], sums[2, left:right]
        for period in range(values.shape[0]):
            row, weight = values[period, left:right], weights[period]
            for j in range(right - left):
                gap = row[j] - centre[j]
                s0[j] += weight if gap == gap else 0.0
                s1[j] += weight * gap if gap == gap else 0.0
                s2[j] += weight * gap * gap if gap == gap else 0.0


@kernel()
def _transpose(values: Floats, periods: Ints, columns: Ints, scales: Floats, rows: Floats) -> None:
    band = 16 if abs(values.strides[1]) <= abs(values.strides[0]) else len(periods)
    for top in range(0, len(periods), band):
        for k in range(len(columns)):
            column, scale = np.uint64(columns[k]), scales[k]
            for i in range(np.uint64(top), np.uint64(min(top + band, len(periods)))):
                rows[k, i] = values[np.uint64(periods[i]), column] * scale


@kernel()
def _mix_bits(
    bits: NDArray[np.uint64], start: int, stop: int, band: int, states: NDArray[np.uint64]
) -> None:
    for left in range(start, stop, band):
        right = min(left + band, stop)
        state = states[left:right]
        for period in range(bits.shape[0]):
            row = bits[period, left:right]
            for j in range(right - left):
                size = row[j] & _MAGNITUDE
                word = _MAGNITUDE if size > _INFINITY else (row[j] if size else size)
                mixed = state[j] ^ word
                mixed = (mixed ^ (mixed >> np.uint64(32))) * _ODD[0]
                state[j] = (mixed ^ (mixed >> np.uint64(29))) * _ODD[1]
