"""Returns laid out for the compiled kernels.

A tile holds eight trials side by side, so that one period of a tile fills one vector register. A
piece is as many consecutive tiles as stay in the cache, and is the unit of work of one thread.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import Floats, Ints
from luckbar.stats.kernels.bootstrap_sums import TABLE_BYTES_PER_PERIOD
from luckbar.stats.matrix import ReturnsLike, ReturnsMatrix, as_matrix
from luckbar.stats.sharpe import MIN_PERIODS
from luckbar.support.jit import kernel
from luckbar.support.lanes import WIDTH, aligned, if_above, load, store
from luckbar.support.threads import map_in_turns, scan_and_merge

BYTES_AT_ONCE = 2**29
"""The working memory that all threads together may use."""
_RETURNS_PER_PIECE, _OUTPUTS_PER_PIECE = 2**18, 2**16  # so that they stay in the cache
_BAND = 128  # periods gathered at a time, which suits returns in either order


@dataclass(frozen=True)
class TiledReturns(ReturnsMatrix):
    """A `ReturnsMatrix` whose values are contiguous, in either order, and can be cut into tiles."""

    def tiles(
        self, columns: Ints, centres: Floats, scales: Floats, *, missing: float = 0.0
    ) -> Floats:
        """``(value - centre) * scale`` as tiles x periods x 8; the last trial fills spare lanes."""
        n_tiles = -(-len(columns) // WIDTH)
        lanes = np.minimum(np.arange(n_tiles * WIDTH), len(columns) - 1)
        flat = self.values.ravel(order="K")
        flat.flags.writeable = False  # one compiled version serves writable arrays too
        n_rows, n_columns = self.values.shape
        down, across = (n_columns, 1) if self.values.flags.c_contiguous else (1, n_rows)
        tiles = aligned(n_tiles, self.n_periods, WIDTH)
        places = columns[lanes] * across
        _gather(flat, self.periods, down, places, centres[lanes], scales[lanes], missing, tiles)
        return tiles

    def standard_tiles(self, columns: Ints) -> Floats:
        """Tiles in which every trial has mean 0 and deviation 1, and a missing return is 0."""
        return self.tiles(columns, self.moments.mean[columns], 1 / self.moments.sd[columns])

    def map_pieces[Outcome](
        self, function: Callable[[Ints], Outcome], columns: Ints, n_outputs: int = 1
    ) -> Iterator[Outcome]:
        """``function`` of consecutive runs of ``columns``, in order, on threads, a few at a time.

        ``n_outputs`` is how many numbers ``function`` works out for each trial.
        """
        pieces, at_once = self._pieces(columns, n_outputs)
        return map_in_turns(function, pieces, at_once)

    def scan[Summary](
        self,
        scan: Callable[[Ints], Summary],
        merge: Callable[[list[Summary]], Summary],
        n_outputs: int,
    ) -> Summary:
        """`scan_and_merge` over the tested trials; ``n_outputs`` is as in `map_pieces`."""
        pieces, at_once = self._pieces(self.tested, n_outputs)
        return scan_and_merge(pieces, scan, merge, mapper=partial(map_in_turns, at_once=at_once))

    def _pieces(self, columns: Ints, n_outputs: int) -> tuple[list[Ints], int]:
        """The pieces of ``columns``, and how many of them fit in the working memory."""
        most = min(_RETURNS_PER_PIECE // self.n_periods, _OUTPUTS_PER_PIECE // n_outputs)
        step = WIDTH * max(1, most // WIDTH)
        pieces = [columns[start : start + step] for start in range(0, len(columns), step)]
        piece_bytes = TABLE_BYTES_PER_PERIOD * self.n_periods + 64 * step * n_outputs
        return pieces, BYTES_AT_ONCE // piece_bytes


def tiled(matrix: ReturnsMatrix) -> TiledReturns:
    """``matrix`` ready to be cut into tiles. Its values are copied only if they are scattered."""
    values = matrix.values
    if not (values.flags.c_contiguous or values.flags.f_contiguous):
        values = np.ascontiguousarray(values)
    return TiledReturns(values, matrix.moments, matrix.periods)


def whole_search(returns: ReturnsLike) -> TiledReturns:
    """All of a search's trials, of which at least one must be testable."""
    matrix = as_matrix(returns)
    matrix.moments.require_live()
    if not len(matrix.tested):
        raise nothing_to_test()
    return tiled(matrix)


def nothing_to_test() -> InputError:
    """The refusal of a search whose every trial is dead or too short."""
    return InputError(
        f"The sample is too short for a verdict: no trial has {MIN_PERIODS} returns that vary.",
        mend="Pass a longer history, as periods x trials.",
    )


@kernel()
def _gather(
    flat: Floats,
    periods: Ints,
    down: int,
    places: Ints,
    centres: Floats,
    scales: Floats,
    missing: float,
    tiles: Floats,
) -> None:
    n_periods = len(periods)
    for first in range(0, n_periods, _BAND):
        band = range(np.uint64(first), np.uint64(min(first + _BAND, n_periods)))
        for tile in range(len(tiles)):
            for lane in range(WIDTH):
                place = places[tile * WIDTH + lane]
                for period in band:
                    tiles[tile, period, lane] = flat[np.uint64(periods[period] * down + place)]
            centre, scale = load(centres, tile * WIDTH), load(scales, tile * WIDTH)
            for period in band:
                place = (tile * n_periods + np.int64(period)) * WIDTH
                value = (load(tiles, place) - centre) * scale
                store(tiles, place, if_above(value, -np.inf, value, missing))
