"""The one compiled pass from which every column's profile follows."""

from typing import NamedTuple

import numpy as np

from luckbar.support.jit import kernel
from luckbar.tables.batches.arrow_numpy import Floats


class Tallies(NamedTuple):
    """Counts and sums over each column's values. Deviations are from the first of them."""

    n: Floats
    n_negative: Floats
    n_positive: Floats
    n_fractional: Floats
    n_pairs: Floats
    span: Floats
    first: Floats
    low: Floats
    high: Floats
    deviations: Floats
    squared_deviations: Floats
    changes: Floats
    squared_changes: Floats


# The pass keeps a band of columns in one flat array, with a row for each tally and three more.
# Their fixed places show the compiler that they do not overlap, so it takes many columns at once.
_BAND = 136
_N_TALLIES = len(Tallies._fields)
_N_ROWS = _N_TALLIES + 3
(
    _N, _NEGATIVE, _POSITIVE, _FRACTIONAL, _PAIRS, _SPAN, _FIRST, _LOW, _HIGH,
    _DEVIATIONS, _SQUARED_DEVIATIONS, _CHANGES, _SQUARED_CHANGES, _AGE, _PREVIOUS, _VALUE,
) = range(0, _N_ROWS * _BAND, _BAND)  # fmt: skip


def tally_columns(block: Floats) -> Tallies:
    """The tallies of periods x columns, in which NaN is a gap."""
    block = block.view()
    block.flags.writeable = False  # one compiled version serves writable arrays too
    start = np.zeros(_N_ROWS * _BAND)
    for row, value in {_FIRST: np.nan, _PREVIOUS: np.nan, _LOW: np.inf, _HIGH: -np.inf}.items():
        start[row : row + _BAND] = value
    width = _BAND if abs(block.strides[1]) <= abs(block.strides[0]) else 16
    bands = np.tile(start, (-(-block.shape[1] // width), 1))
    _tally(block, width, bands)
    by_tally = bands.reshape(-1, _N_ROWS, _BAND)[:, :_N_TALLIES, :width].transpose(1, 0, 2)
    return Tallies(*by_tally.reshape(_N_TALLIES, -1)[:, : block.shape[1]])


@kernel()
def _tally(block: Floats, width: int, bands: Floats) -> None:
    for band in range(len(bands)):
        s, left = bands[band], band * width
        n_columns = min(width, block.shape[1] - left, _BAND)
        for period in range(block.shape[0]):
            row = block[period, left : left + n_columns]
            for j in range(n_columns):
                s[_VALUE + j] = row[j]
            for j in range(n_columns):
                value, first, low, high = s[_VALUE + j], s[_FIRST + j], s[_LOW + j], s[_HIGH + j]
                is_known, span = value == value, s[_SPAN + j]
                first = first if first == first else value
                age = s[_AGE + j] + (1.0 if first == first else 0.0)
                deviation = value - first if is_known else 0.0
                change = value - s[_PREVIOUS + j]
                s[_PAIRS + j] += 1.0 if change == change else 0.0
                change = change if change == change else 0.0
                s[_N + j] += 1.0 if is_known else 0.0
                s[_NEGATIVE + j] += 1.0 if value < 0 else 0.0
                s[_POSITIVE + j] += 1.0 if value > 0 else 0.0
                s[_FRACTIONAL + j] += 1.0 if value > np.floor(value) else 0.0
                s[_SPAN + j] = age if is_known else span
                s[_LOW + j] = value if value < low else low
                s[_HIGH + j] = value if value > high else high
                s[_DEVIATIONS + j] += deviation
                s[_SQUARED_DEVIATIONS + j] += deviation * deviation
                s[_CHANGES + j] += change
                s[_SQUARED_CHANGES + j] += change * change
                s[_FIRST + j], s[_AGE + j], s[_PREVIOUS + j] = first, age, value
