"""How much work the cross-checks may take, so that they cost a few times the verdict and no more.

Every choice follows from the input, and none from a clock, so an audit is repeatable.
"""

import math
from dataclasses import dataclass

from scipy.special import bdtr

from luckbar.errors import InputError
from luckbar.search.options import RESAMPLES_IN_THE_TAIL, AuditOptions
from luckbar.stats.block_length import automatic_block_length
from luckbar.stats.checks import Seed
from luckbar.stats.effective_trials import METHODS, SPECTRAL_METHODS
from luckbar.stats.kernels.resamples import Resamples
from luckbar.stats.matrix import ReturnsMatrix
from luckbar.stats.resampling import DEFAULT_RESAMPLES, check_blocks_of, stationary_bootstrap

# The Reality Check and SPA, in block sums: one trial in one block. A billion take two seconds.
_FIRST_ROUND, _BOTH_ROUNDS, _MOST_BLOCK_SUMS = 10**8, 5 * 10**8, 2 * 10**11
_BOTH_ROUNDS_PER_TRIAL = 25_000
_FEWEST_IN_THE_TAIL = 5
_RISK = 0.01  # of calling an answer plain although the true p-value is on alpha's other side

# The effective counts, in multiplications. Twenty billion take a second.
_MOST_PRODUCTS = 2 * 10**10
_SHORT_SIDE = 1000  # up to which eigenvalues cost less than the verdict, however many the trials
_MANY_RETURNS = 5_000_000


@dataclass(frozen=True)
class BootstrapRounds:
    """The resamples of the Reality Check and SPA.

    Attributes
    ----------
    first, second
        Those of the pass over the trials, and those that a second pass adds if the answer is not
        yet plain. There may be none to add.
    usual
        Those that a small search gets.
    """

    n_periods: int
    block_length: float
    first: int
    second: int
    usual: int

    def draw(self, n_resamples: int, rng: Seed) -> Resamples:
        """The resamples of one round."""
        return stationary_bootstrap(
            self.n_periods, n_resamples=n_resamples, block_length=self.block_length, rng=rng
        )


def bootstrap_rounds(
    options: AuditOptions, pilot: ReturnsMatrix, most: int, n_periods: int, n_trials: int
) -> BootstrapRounds:
    """Rounds of at most ``most`` resamples. The ``pilot`` trials set the block length."""
    length = options.block_length or automatic_block_length(pilot)
    usual = min(most, max(DEFAULT_RESAMPLES, int(RESAMPLES_IN_THE_TAIL / options.alpha)))
    fewest = math.ceil(_FEWEST_IN_THE_TAIL / options.alpha) - 1
    # Long blocks are read from beyond the cache, gaps triple the work, and drawing costs too.
    has_gaps = (pilot.moments.n_periods[pilot.tested] < pilot.n_periods).any()
    per_resample = n_periods * (n_trials * (3 if has_gaps else 1) / min(length, 10) + 3)

    def affordable(block_sums: int) -> int:
        return min(max(100 * int(block_sums / per_resample / 100) - 1, fewest), usual)

    first = affordable(_FIRST_ROUND)
    in_all = affordable(max(_BOTH_ROUNDS, _BOTH_ROUNDS_PER_TRIAL * n_trials))
    if options.block_length is not None:  # the user cares for these tests, whatever they cost
        check_blocks_of(n_periods, usual, length)
        in_all = usual
    elif (n_block_sums := n_trials * first * n_periods / length) > _MOST_BLOCK_SUMS:
        raise InputError(
            f"They would take {n_block_sums:.0e} block sums, past the limit of "
            f"{_MOST_BLOCK_SUMS:.0e}; {options.spell('block_length')} runs them all the same."
        )
    return BootstrapRounds(n_periods, length, first, in_all - first, usual)


def is_plain(p_value: float, n_resamples: int, alpha: float) -> bool:
    """Whether a true p-value of ``alpha`` would seldom give one as low, or one as high."""
    n_reached = round(p_value * (n_resamples + 1)) - 1
    as_low = bdtr(n_reached, n_resamples, alpha)
    as_high = bdtr(n_resamples - n_reached, n_resamples, 1 - alpha)
    return bool(min(as_low, as_high) < _RISK)


def affordable_counts(n_periods: int, n_trials: int, *, is_held: bool) -> list[str]:
    """The methods of `luckbar.effective_trials` that an audit of this shape uses."""
    short, long = sorted((n_periods, n_trials))
    left_out = set()
    if not is_held or n_trials**2 * n_periods > _MOST_PRODUCTS:
        left_out.add("clustering")
    is_quick = is_held and short**2 * (long + 3 * short) / 2 <= _MOST_PRODUCTS
    if not is_quick and n_periods > _SHORT_SIDE:
        left_out.update(SPECTRAL_METHODS)
    return [method for method in METHODS if method not in left_out]


def resamples_for_counts(n_periods: int, n_trials: int) -> int:
    """The lucky maxima to which one of the effective counts is fitted."""
    return 1000 if n_periods * n_trials < _MANY_RETURNS else 200
