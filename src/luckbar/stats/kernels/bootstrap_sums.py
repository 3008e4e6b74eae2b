"""Each stationary-bootstrap resample's sum and long-run variance, at a fixed cost a block.

The input is tiles of centred trials (see `tiles`), so the cost does not grow with the block length.

A block's sum is the difference of two running sums. The variance of a resample's sum is estimated
as Politis and Romano do, with ``r = 1 - 1 / block_length`` and circular lags::

    sum_t z[t] * (z[t] + 2 * tapered[t])
    tapered[t] = sum_{i=1}^{T-1} (1 - i / T) * r**i * z[t - i]

``tapered`` is one of two states of a linear filter. The other is the exponentially weighted sum
``decayed[t] = sum_i r**i * z[t - i]``. Inside a block the resample's filter gets the same input as
the sample's, so the two differ by a gap that only decays. The resample's variance is therefore a
difference of running sums too, plus each gap times the gradient of the variance with respect to
that state. One backward pass over the sample tabulates the gradients.
"""

import numpy as np
from numpy.typing import NDArray

from luckbar.stats.checks import Floats, Ints
from luckbar.stats.kernels.resamples import Resamples
from luckbar.support.jit import kernel
from luckbar.support.lanes import WIDTH, Lanes, aligned, load, prefetch, spread, store

# A row of the table that `_tabulate` fills, as offsets.
_SUM, _SQUARE, _DECAYED, _TAPERED, _DECAYED_GRADIENT, _TAPERED_GRADIENT, _ROW = range(
    0, 7 * WIDTH, WIDTH
)

TABLE_BYTES_PER_PERIOD = 8 * _ROW
_MEMORY = 60  # block lengths, after which the filter has forgotten a return to 1e-26


def resample_sums(tiles: Floats, resamples: Resamples) -> Floats:
    """The sum of each resample of centred tiles, as trials x resamples."""
    sums = np.empty((len(tiles), WIDTH, resamples.n_resamples))
    running = aligned(resamples.n_periods * WIDTH)
    _sum_blocks(tiles, resamples.starts, resamples.lengths, resamples.offsets, running, sums)
    return sums.reshape(-1, resamples.n_resamples)


def sample_variances(tiles: Floats, block_length: float) -> Floats:
    """The bootstrap variance of each centred trial's sum."""
    table, variances = aligned(tiles.shape[1] * _ROW), np.empty((len(tiles), WIDTH))
    for tile, variance in zip(tiles, variances, strict=True):
        _tabulate(tile, 1 - 1 / block_length, table, variance)
    return variances.ravel()


def resample_variances(tiles: Floats, resamples: Resamples) -> tuple[Floats, Floats, Floats]:
    """`sample_variances`, `resample_sums`, and each resample's own estimate of the variance."""
    n_periods, rate = resamples.n_periods, 1 - 1 / resamples.block_length
    powers = np.zeros(n_periods + 1)
    n_powers = min(
        n_periods + 1, int(_MEMORY * resamples.block_length)
    )  # the rest underflow slowly
    powers[:n_powers] = rate ** np.arange(n_powers)
    lags = np.arange(1, n_powers - (n_powers > n_periods))
    total_weight = 1 + 2 * np.sum((1 - lags / n_periods) * powers[lags])

    table, variances = aligned(n_periods * _ROW), np.empty((len(tiles), WIDTH))
    sums, resampled_variances = np.empty((2, len(tiles), WIDTH, resamples.n_resamples))
    # A block that runs past the last period misses a whole lap of the running sum of squares.
    wraps = np.flatnonzero(resamples.starts + resamples.lengths >= n_periods)
    n_laps = np.diff(wraps.searchsorted(resamples.offsets))
    blocks = resamples.starts, resamples.lengths, resamples.offsets, n_laps
    for i, tile in enumerate(tiles):
        _tabulate(tile, rate, table, variances[i])
        _join_blocks(
            table, variances[i], *blocks, powers, total_weight, sums[i], resampled_variances[i]
        )
    shape = (-1, resamples.n_resamples)
    return variances.ravel(), sums.reshape(shape), resampled_variances.reshape(shape)


@kernel()
def _sum_blocks(
    tiles: Floats,
    starts: NDArray[np.uint32],
    lengths: NDArray[np.uint32],
    offsets: Ints,
    running: Floats,
    sums: Floats,
) -> None:
    n_tiles, n_periods, _ = tiles.shape
    scratch = np.empty(WIDTH)
    for tile in range(n_tiles):
        total = spread(0.0)
        for period in range(n_periods):  # a centred trial's running sum comes back to zero
            store(running, period * WIDTH, total)
            total += load(tiles, (tile * n_periods + period) * WIDTH)
        for resample in range(len(offsets) - 1):
            total = spread(0.0)
            for block in range(np.uint64(offsets[resample]), np.uint64(offsets[resample + 1])):
                start = np.int64(starts[block])
                end = start + np.int64(lengths[block])
                end = end - n_periods if end >= n_periods else end
                total += load(running, end * WIDTH) - load(running, start * WIDTH)
            store(scratch, 0, total)
            for lane in range(WIDTH):
                sums[tile, lane, resample] = scratch[lane]


@kernel()
def _tabulate(tile: Floats, rate: float, table: Floats, variance: Floats) -> None:
    """Fill ``table`` with what a block needs of each period, and ``variance`` with the sample's.

    A state's gradient is what a unit change in it, made at that period, adds to the variance.
    """
    n_periods = len(tile)
    cycle_decay = rate ** float(n_periods)
    all_cycles = 1 / (1 - cycle_decay)
    taper = (1 - cycle_decay) / n_periods
    decayed = tapered = decayed_gradient = tapered_gradient = square = total = spread(0.0)
    for is_kept in range(2):  # the first pass finds the filter's steady state on the circle
        decayed, tapered_gradient = decayed * all_cycles, tapered_gradient * all_cycles
        tapered, decayed_gradient = (
            tapered * all_cycles - decayed * cycle_decay,
            decayed_gradient * all_cycles - tapered_gradient * cycle_decay,
        )
        forgotten = 0 if is_kept else max(n_periods - int(_MEMORY / (1 - rate)), 0)
        for period in range(forgotten, n_periods):
            value, mirror = load(tile, period * WIDTH), n_periods - 1 - period
            decayed_gradient = rate * decayed_gradient - rate * taper * tapered_gradient
            tapered_gradient = rate * tapered_gradient + 2.0 * load(tile, mirror * WIDTH)
            if is_kept:
                row = period * _ROW
                store(table, row + _SUM, total)
                store(table, row + _SQUARE, square)
                store(table, row + _DECAYED, decayed)
                store(table, row + _TAPERED, tapered)
                store(table, mirror * _ROW + _DECAYED_GRADIENT, decayed_gradient)
                store(table, mirror * _ROW + _TAPERED_GRADIENT, tapered_gradient)
                total += value
                square += value * (value + 2.0 * tapered)
            tapered = rate * tapered + (rate * (1 - taper) * value - rate * taper * decayed)
            decayed = rate * decayed + rate * value
    store(variance, 0, square)


@kernel()
def _join_blocks(
    table: Floats,
    variance: Floats,
    starts: NDArray[np.uint32],
    lengths: NDArray[np.uint32],
    offsets: Ints,
    n_laps: Ints,
    powers: Floats,
    total_weight: float,
    sums: Floats,
    resampled_variances: Floats,
) -> None:
    """Each resample's sum and variance, from the jumps between one block and the next."""
    n_periods = len(powers) - 1
    cycle_decay = powers[n_periods]
    taper = (1 - cycle_decay) / n_periods
    scratch = np.empty(2 * WIDTH)
    for resample in range(len(offsets) - 1):
        first, stop = offsets[resample], offsets[resample + 1]
        end = (np.int64(starts[stop - 1]) + np.int64(lengths[stop - 1])) % n_periods
        total = decayed_gap = tapered_gap = spread(0.0)
        square = n_laps[resample] * load(variance, 0)
        for block in range(np.uint64(first), np.uint64(stop)):
            start, length = np.int64(starts[block]), np.int64(lengths[block])
            ahead = min(block + np.uint64(3), np.uint64(len(starts) - 1))
            begins = np.int64(starts[ahead])
            ends = begins + np.int64(lengths[ahead])
            ends = ends - n_periods if ends >= n_periods else ends
            for part in range(0, _ROW, WIDTH):
                prefetch(table, begins * _ROW + part)
                prefetch(table, ends * _ROW + part)
            old, new = end * _ROW, start * _ROW
            leaving = load(table, old + _SQUARE) - _effect(table, old, decayed_gap, tapered_gap)
            decayed_gap += load(table, old + _DECAYED) - load(table, new + _DECAYED)
            tapered_gap += load(table, old + _TAPERED) - load(table, new + _TAPERED)
            entering = load(table, new + _SQUARE) - _effect(table, new, decayed_gap, tapered_gap)
            square += leaving - entering
            total += load(table, old + _SUM) - load(table, new + _SUM)
            decay = powers[np.uint64(length)]
            decayed_gap = decay * decayed_gap
            tapered_gap = decay * tapered_gap - taper * length * decayed_gap
            end = start + length
            end = end - n_periods if end >= n_periods else end
        decayed_gap = decayed_gap / (1 - cycle_decay)
        tapered_gap = tapered_gap / (1 - cycle_decay) - decayed_gap * cycle_decay
        # Lags are circular, so those gaps are also the opening ones. They count until forgotten.
        done = np.int64(0)
        for block in range(np.uint64(first), np.uint64(stop)):
            weight = powers[np.uint64(done)]
            if weight == 0:
                break
            start, length = np.int64(starts[block]), np.int64(lengths[block])
            decayed, tapered = (
                weight * decayed_gap,
                weight * (tapered_gap - taper * done * decayed_gap),
            )
            gain = _effect(table, start * _ROW, decayed, tapered)
            square += gain - _effect(table, end * _ROW, decayed, tapered)
            done += length
            end = start + length
            end = end - n_periods if end >= n_periods else end
        store(scratch, 0, total)
        store(scratch, WIDTH, square - total * total * (total_weight / n_periods))
        for lane in range(WIDTH):
            sums[lane, resample] = scratch[lane]
            resampled_variances[lane, resample] = scratch[WIDTH + lane]


@kernel()
def _effect(table: Floats, row: np.int64, decayed_gap: Lanes, tapered_gap: Lanes) -> Lanes:
    """What gaps in the filter's states, at one row of the table, add to the variance."""
    decayed, tapered = load(table, row + _DECAYED_GRADIENT), load(table, row + _TAPERED_GRADIENT)
    return decayed_gap * decayed + tapered_gap * tapered
