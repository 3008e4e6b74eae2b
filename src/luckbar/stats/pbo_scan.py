"""PBO for a search of any size, from one pass over groups of its trials.

A trial is reduced to three totals a block. Where trying every split on every trial would take too
long, a random sample of the splits is tried. Where the totals too would not fit in memory, a group
keeps the trials that win a split within it, so the winners are still those of the whole search, and
they are ranked among a random sample of the trials.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import Flags, Floats, Ints, Seed, as_generator
from luckbar.stats.kernels.cscv import Splits, all_splits, contenders, cross_validate, draw_splits
from luckbar.stats.matrix import ReturnsMatrix
from luckbar.stats.pbo import (
    PboResult,
    block_totals,
    check_shape,
    conclude_pbo,
    no_skill_worlds,
    run_totals,
)
from luckbar.stats.results import monte_carlo_error
from luckbar.stats.sharpe import SharpeRatios
from luckbar.stats.tiles import tiled

# An evaluation is one trial in one split. A hundred million take a quarter of a second, or five
# times that in a sample of the splits.
_MOST_EVALUATIONS = 26 * 10**7
_FEWEST_SPLITS, _MOST_SPLITS = 1024, 4096  # in a sample
_MOST_RANKED = 25_000
# Each world without skill tries a sample of the splits, which widens their range a little.
_RANGE_EVALUATIONS, _MOST_TRIALS_FOR_RANGE = 10**7, 5000
_FEWEST_WORLDS, _MOST_WORLDS, _SPLITS_PER_WORLD = 40, 200, 256


@dataclass(frozen=True)
class PboPlan:
    """What the groups of one search share.

    Attributes
    ----------
    sampled_splits
        None if every split is tried.
    is_ranked
        For each trial, whether the winners are ranked against it.
    """

    n_periods: int
    n_blocks: int
    sampled_splits: Splits | None
    is_ranked: Flags
    seed: int

    @property
    def splits(self) -> Splits:
        """The splits that are tried."""
        return self.sampled_splits or all_splits(self.n_blocks)

    @property
    def has_range(self) -> bool:
        """Whether the trials are few enough for the range without skill."""
        return len(self.is_ranked) <= _MOST_TRIALS_FOR_RANGE

    def mc_error(self, result: PboResult) -> float:
        """The most that the standard error from sampling splits can be, as they come in pairs."""
        if self.sampled_splits is None:
            return 0.0
        return float(monte_carlo_error(result.probability, max(result.n_splits // 2, 1)))


@dataclass(frozen=True)
class PboScan:
    """The positions in the search of the trials that are kept, and their `run_totals`."""

    positions: Ints
    runs: Floats


def plan_pbo(n_periods: int, n_trials: int, n_blocks: int, rng: Seed) -> PboPlan:
    """Choose the splits and the trials to rank against, by the search's shape alone."""
    seed = int(as_generator(rng).integers(2**63))
    generator, n_splits, sampled = np.random.default_rng(seed), _count_splits(n_blocks), None
    if n_splits * n_trials > _MOST_EVALUATIONS:
        affordable = min(max(_MOST_EVALUATIONS // (8 * n_trials), _FEWEST_SPLITS), _MOST_SPLITS)
        sampled = draw_splits(n_blocks, affordable, generator) if affordable < n_splits else None
    is_ranked = generator.permutation(n_trials) < _MOST_RANKED
    return PboPlan(n_periods, n_blocks, sampled, is_ranked, seed)


def scan_pbo(matrix: ReturnsMatrix, start: int, plan: PboPlan) -> PboScan:
    """What PBO needs of the group of trials whose first is at position ``start``."""
    runs = run_totals(tiled(matrix), plan.n_blocks, whole_blocks=not plan.has_range)
    positions = start + matrix.tested
    if (kept := plan.is_ranked[positions]).all():
        return PboScan(positions, runs)
    kept[contenders(block_totals(runs), plan.splits)] = True
    return PboScan(positions[kept], runs[kept])


def merge_pbo_scans(scans: list[PboScan]) -> PboScan:
    """The scan of consecutive groups."""
    positions = np.concatenate([scan.positions for scan in scans])
    return PboScan(positions, np.concatenate([scan.runs for scan in scans]))


def conclude_pbo_scan(scan: PboScan, plan: PboPlan, moments: SharpeRatios) -> PboResult:
    """The result, from the scan and the moments of a whole search."""
    n_trials = int(moments.testable.sum())
    check_shape(plan.n_periods, n_trials, plan.n_blocks)
    totals = block_totals(scan.runs)
    winners = cross_validate(totals, plan.splits, totals[plan.is_ranked[scan.positions]])

    affordable = _RANGE_EVALUATIONS // (n_trials * _SPLITS_PER_WORLD)
    n_worlds = min(max(affordable, _FEWEST_WORLDS), _MOST_WORLDS)
    means = moments.mean[scan.positions]
    no_skill = (
        partial(no_skill_worlds, scan.runs, means, n_worlds, _SPLITS_PER_WORLD, plan.seed)
        if plan.has_range
        else InputError(
            f"It repeats PBO, which is too slow past {_MOST_TRIALS_FOR_RANGE:,} trials."
        )
    )
    return conclude_pbo(winners, scan.positions, moments, plan.n_blocks, n_worlds, no_skill)


def _count_splits(n_blocks: int) -> int:
    return math.comb(n_blocks, n_blocks // 2)
