"""The correlation between trials.

It is worked out in tiles, and never as a trials x trials matrix when the periods are fewer.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from luckbar.stats.checks import Floats, Ints
from luckbar.stats.kernels.changes import correlate_by_changes
from luckbar.stats.matrix import ReturnsMatrix
from luckbar.stats.sharpe import SharpeRatios
from luckbar.support.threads import map_threads

TILE_CELLS = 2_000_000
EVERY = slice(None)

_FEW_CHANGES = 0.1  # the share of returns that differ from those of the trial before
_LIKE_SIZES = 100  # the most by which rounding in one trial may be magnified in another


@dataclass(frozen=True)
class UnitColumns:
    """The live trials, centred, scaled to length one, and zero where a return is missing.

    The inner product of two is their correlation. On ragged histories it shrinks with the overlap,
    as the correlation of their Sharpe ratios does, and the matrix has no negative eigenvalue.
    Few returns are standardised once and kept, as are any number if ``is_kept``.
    """

    matrix: ReturnsMatrix
    live: Ints
    is_kept: bool = False

    @classmethod
    def of(cls, matrix: ReturnsMatrix) -> UnitColumns:
        matrix.moments.require_live()
        return cls(matrix, np.flatnonzero(~matrix.moments.dead))

    @property
    def values(self) -> Floats:
        return self.matrix.values

    @property
    def moments(self) -> SharpeRatios:
        return self.matrix.moments

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.live)

    def tile(self, rows: slice = EVERY, trials: slice | Ints = EVERY) -> Floats:
        """Those periods and live trials. It must not be written to."""
        if self.is_kept or math.prod(self.shape) <= TILE_CELLS:
            return self._whole[rows, trials]
        return self._standardise(rows, trials)

    @cached_property
    def _whole(self) -> Floats:
        return self._standardise(EVERY, EVERY)

    def _standardise(self, rows: slice, trials: slice | Ints) -> Floats:
        columns = trials if len(self.live) == self.values.shape[1] else self.live[trials]
        lengths = self.moments.n_periods[columns]
        tile = self.values[rows, columns] - self.moments.mean[columns]
        tile *= 1 / (self.moments.sd[columns] * np.sqrt(lengths - 1))
        if lengths.min() < len(self.values):
            np.copyto(tile, 0.0, where=np.isnan(tile))
        return tile

    def row_bands(self) -> list[slice]:
        return bands(self.shape[0], max(TILE_CELLS // self.shape[1], 1))

    def trial_bands(self) -> list[slice]:
        return bands(self.shape[1], max(TILE_CELLS // self.shape[0], 1))

    def total(self) -> Floats:
        """The sum of the trials in each period, from which `mean_correlation` follows."""
        if self.shape[0] < self.shape[1]:
            return _add_up(lambda band: self.tile(trials=band).sum(axis=1), self.trial_bands())
        return np.concatenate(
            map_threads(lambda band: self.tile(band).sum(axis=1), self.row_bands())
        )

    def gram(self) -> Floats:
        """The smaller of two square matrices whose nonzero eigenvalues are the correlations'."""
        if self.shape[0] < self.shape[1]:
            return self.gram_of_periods()
        if self._neighbours_mostly_agree():
            return correlate_by_changes(self.values, self._whole, self.moments.sd)
        return _add_up(lambda band: _square(self.tile(band)), self.row_bands())

    def _neighbours_mostly_agree(self) -> bool:
        """Whether `correlate_by_changes` is quicker than a matrix product, and as exact."""
        moments, sample = self.moments, self.values[::16]
        return bool(
            self.values.size <= TILE_CELLS
            and self.values.shape == self.shape
            and moments.n_periods.min() == len(self.values)
            and np.count_nonzero(sample[:, 1:] != sample[:, :-1])
            < _FEW_CHANGES * sample[:, 1:].size
            and np.hypot(moments.mean, moments.sd).max() < _LIKE_SIZES * moments.sd.min()
        )

    def gram_of_periods(self) -> Floats:
        """That matrix as periods x periods, in which form groups of trials add up."""
        return _add_up(lambda band: _square(self.tile(trials=band).T), self.trial_bands())


def mean_correlation(total: Floats, n_trials: int) -> float:
    """The mean over distinct pairs, from `UnitColumns.total`; 0 for a lone trial."""
    if n_trials == 1:
        return 0.0
    return min(1.0, float(np.square(total).sum() - n_trials) / (n_trials * (n_trials - 1)))


def bands(length: int, width: int) -> list[slice]:
    """Consecutive slices of at most ``width`` that cover ``length``."""
    return [slice(start, min(start + width, length)) for start in range(0, length, width)]


def _square(tile: Floats) -> Floats:
    return tile.T @ tile


def _add_up[Piece](function: Callable[[Piece], Floats], pieces: Sequence[Piece]) -> Floats:
    """The sum over pieces, in four fixed shares so that threads change no rounding."""

    def add_share(first: int) -> Floats:
        total = function(pieces[first])
        for piece in pieces[first + 4 :: 4]:
            total += function(piece)
        return total

    total, *others = map_threads(add_share, range(min(4, len(pieces))))
    for other in others:
        total += other
    return total
