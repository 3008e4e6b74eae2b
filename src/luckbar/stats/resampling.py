"""The stationary bootstrap of Politis and Romano (1994), kept as blocks rather than as indices."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from luckbar.errors import InputError
from luckbar.stats.checks import (
    Ints,
    Seed,
    as_generator,
    check_count,
    check_number,
    check_resamples,
)
from luckbar.stats.kernels.pcg64 import random_raw
from luckbar.stats.kernels.resamples import Resamples
from luckbar.support.keywords import checks_keywords

DEFAULT_RESAMPLES = 1999
MAX_DRAWS = 10**10
"""The limit on resamples x periods."""
MAX_BLOCKS = 10**8
"""The limit on resamples x periods / block length. A block takes 8 bytes."""

_BATCH = 2**16  # periods drawn at a time: small enough to stay in the cache


@checks_keywords()
def stationary_bootstrap(
    n_periods: int, *, n_resamples: int, block_length: float, rng: Seed = 0
) -> Resamples:
    """Draw resamples made of blocks with uniform starts and geometric lengths.

    The draws are those of ``g.random((n_resamples, n_periods))``, where a value below
    ``1 / block_length`` opens a block, and then of ``g.integers(0, n_periods, ...)`` in the same
    shape for the starts, with ``g = default_rng(rng)``. Neither array is ever held.

    Parameters
    ----------
    n_periods
        The length of the sample.
    n_resamples
        How many resamples to draw.
    block_length
        The mean length of a block, from 1 to half the sample.
    rng
        A seed or a generator.

    Notes
    -----
    Each period of a resample follows its predecessor in the sample with probability
    ``1 - 1 / block_length``, wrapping from the last period to the first. Otherwise it is drawn
    uniformly from the sample.

    References
    ----------
    Politis, D. N. and Romano, J. P. (1994). The stationary bootstrap. Journal of the American
    Statistical Association 89, 1303-1313.

    Examples
    --------
    >>> stationary_bootstrap(8, n_resamples=2, block_length=4).indices()
    array([[0, 1, 0, 4, 5, 6, 7, 0],
           [3, 4, 5, 0, 1, 5, 6, 5]])
    """
    n_periods = check_count("n_periods", n_periods, least=2, most=2**31 - 1)
    n_resamples = check_resamples(n_resamples)
    block_length = check_blocks_of(n_periods, n_resamples, block_length)
    bits = _bit_generator(rng)
    step = max(1, _BATCH // n_periods)
    shapes = [(min(step, n_resamples - done), n_periods) for done in range(0, n_resamples, step)]
    batches = [_measure_blocks(_draw_openings(bits, shape, block_length)) for shape in shapes]
    lengths, counts = zip(*batches, strict=True)
    return Resamples(
        n_periods,
        block_length,
        np.concatenate(list(_draw_starts(bits, lengths, n_periods))),
        np.concatenate(lengths),
        np.append(0, np.cumsum(np.concatenate(counts))),
    )


def check_blocks_of(n_periods: int, n_resamples: int, block_length: float) -> float:
    """``block_length``, if resamples of this size are within the limits."""
    # Longer blocks make a resample little more than the sample rotated, with no variance left.
    block_length = check_number("block_length", block_length, least=1, most=n_periods // 2)
    most = int(min(MAX_DRAWS, MAX_BLOCKS * block_length) // n_periods)
    if n_resamples > most:
        raise InputError(
            f"{n_resamples:,} resamples of {n_periods:,} periods in blocks of {block_length:g} "
            f"are past the limit of {MAX_DRAWS:,} periods and {MAX_BLOCKS:,} blocks in all.",
            mend=f"Set `n_resamples` to at most {most:,}.",
        )
    return block_length


def _bit_generator(rng: Seed) -> np.random.PCG64:
    """The generator's own bits, which are much quicker to draw than its uniforms and integers."""
    generator = as_generator(rng)
    if isinstance(generator.bit_generator, np.random.PCG64):
        return generator.bit_generator
    return np.random.PCG64(generator.integers(2**63))  # not all give 64 bits at a time


def _draw_openings(
    bits: np.random.PCG64, shape: tuple[int, int], block_length: float
) -> NDArray[np.bool_]:
    """Where a block opens. NumPy's uniform is the top 53 bits over 2**53."""
    highest = (int(np.ceil(2**53 / block_length)) << 11) - 1
    opens = random_raw(bits, shape[0] * shape[1]).reshape(shape) <= np.uint64(highest)
    opens[:, 0] = True
    return opens


def _measure_blocks(opens: NDArray[np.bool_]) -> tuple[NDArray[np.uint32], Ints]:
    """Every block's length, and each resample's number of blocks."""
    places = np.flatnonzero(opens)
    lengths = np.empty(len(places), dtype=np.uint32)
    lengths[:-1], lengths[-1] = places[1:] - places[:-1], opens.size - places[-1]
    firsts = places.searchsorted(np.arange(0, opens.size + 1, opens.shape[1]))
    return lengths, firsts[1:] - firsts[:-1]


def _draw_starts(
    bits: np.random.PCG64, batches: tuple[NDArray[np.uint32], ...], n_periods: int
) -> Iterator[NDArray[np.uint32]]:
    """One integer a period by Lemire's method, as NumPy draws them, read where a block opens."""
    spare = np.empty(0, dtype=np.uint32)
    biased = 2**32 % n_periods
    for lengths in batches:
        ends = np.cumsum(lengths, dtype=np.int64)
        words = spare
        while len(words) < ends[-1]:
            raw = random_raw(bits, (int(ends[-1]) - len(words) + 1) // 2)
            fresh = raw.astype("<u8", copy=False).view("<u4")
            remainders = fresh * np.uint32(n_periods)
            if remainders.min() < biased:
                fresh = fresh[remainders >= biased]
            words = np.concatenate([words, fresh]) if len(words) else fresh
        yield (words[ends - lengths] * np.int64(n_periods) >> 32).astype(np.uint32)
        spare = words[ends[-1] :]
