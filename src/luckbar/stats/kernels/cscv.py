"""Combinatorially symmetric cross-validation, the kernel of `luckbar.pbo`.

It tries every way to deal blocks into two equal halves, and ranks each half's winner in the other.

A half is a subset of the early blocks plus a subset of the late ones. A trial's totals over every
early subset are tabulated once, and then eight splits at a time cost one addition each.
For a random sample of the splits, every block counts as early.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from luckbar.stats.checks import TIE, Flags, Floats, Ints
from luckbar.support.jit import kernel
from luckbar.support.lanes import WIDTH, Lanes, aligned, if_above, load, magnitude, spread, store
from luckbar.support.threads import map_threads

# What is kept for eight splits in one direction, as offsets. A score is a signed squared Sharpe.
_BEST, _OUT_OF_SAMPLE, _WINNER, _BELOW, _RANKED, _SIDE = range(0, 6 * WIDTH, WIDTH)
_FLAT = 1e-13  # a half's variation under this share of the whole's is rounding residue
_SAMPLED_PER_PIECE = 128
_N_FAVOURITES = 256


@dataclass(frozen=True)
class SplitWinners:
    """For each split that ranks two trials or more: its winner, and that trial's figures."""

    trials: Ints
    in_sample_sharpe: Floats
    out_of_sample_sharpe: Floats
    relative_ranks: Floats


class _Piece(NamedTuple):
    """One thread's splits."""

    members: Floats  # blocks x early subsets, 1 or 0; subsets of one size fill whole groups of 8
    late: Ints  # rows: a late subset's bits, and the span of early subsets that complete it


@dataclass(frozen=True)
class Splits:
    """Ways to deal the blocks into halves. Each also stands for its mirror image."""

    pieces: list[_Piece]
    real: Flags  # groups x 8: which splits are not filler


def cross_validate(totals: Floats, splits: Splits, rivals: Floats | None = None) -> SplitWinners:
    """Find each split's winner in ``totals``: trials x blocks x (count, sum, sum of squares).

    It is ranked among ``rivals``, which are by default the same trials.
    """
    hopeful = _may_win(totals, splits)
    state = _run(totals[hopeful], totals if rivals is None else rivals, splits)
    kept = splits.real[:, None] & (state[_RANKED // WIDTH] >= 2)
    best, best_outside, winners, twice_below, n_ranked = (figure[kept] for figure in state)
    return SplitWinners(
        hopeful[winners.astype(np.int64)],
        np.copysign(np.sqrt(np.abs(best)), best),
        np.copysign(np.sqrt(np.abs(best_outside)), best_outside),
        (twice_below + 1) / (2 * n_ranked + 2),
    )


def contenders(totals: Floats, splits: Splits) -> Ints:
    """The trials that win at least one of the splits."""
    hopeful = _may_win(totals, splits)
    winners = _run(totals[hopeful], totals[:0], splits)[_WINNER // WIDTH]
    return hopeful[np.unique(winners.astype(np.int64))]


def _may_win(totals: Floats, splits: Splits) -> Ints:
    """All the trials but those that, at their best, lose every split to a few favourites.

    No half of a trial has a higher sum than that of its highest blocks, nor a lower count or sum of
    squares than that of its lowest. Those give a ceiling on its score.
    """
    if len(totals) < 4 * _N_FAVOURITES:
        return np.arange(len(totals))
    low, high = np.split(np.sort(totals.transpose(2, 0, 1)), 2, axis=2)
    squared_sum = np.maximum(high[1].sum(axis=1), 0) ** 2
    variation = low[0].sum(axis=1) * low[2].sum(axis=1) - squared_sum
    ceiling = np.full(len(totals), np.inf)
    np.divide(squared_sum, variation, out=ceiling, where=variation > squared_sum)
    favourites = np.argpartition(ceiling, -_N_FAVOURITES)[-_N_FAVOURITES:]
    best = _run(totals[favourites], totals[:0], splits)[_BEST // WIDTH]
    floor = best.min(where=splits.real[:, None], initial=np.inf)
    return np.flatnonzero(ceiling >= 0.999 * floor - TIE)  # with room for rounding and ties


def _run(totals: Floats, rivals: Floats, splits: Splits) -> Floats:
    """The figures that are kept x groups of splits x directions x 8."""

    def run(piece: _Piece) -> Floats:
        members, late = piece
        state = aligned(int((late[:, 2] - late[:, 1]).sum()) // WIDTH, 2, _SIDE // WIDTH, WIDTH)
        state[:] = 0
        state[:, :, _BEST // WIDTH] = -np.inf
        table = aligned(6 * members.shape[1])
        _try_splits(totals, rivals, members, late, table, state)
        return state

    return np.concatenate(map_threads(run, splits.pieces)).transpose(2, 0, 1, 3)


def draw_splits(n_blocks: int, n_splits: int, rng: np.random.Generator) -> Splits:
    """About ``n_splits`` splits, drawn with replacement in mirrored pairs; or all, if no more."""
    if n_splits >= math.comb(n_blocks, n_blocks // 2):
        return all_splits(n_blocks)
    n_pairs = WIDTH * math.ceil(n_splits / (2 * WIDTH))
    pieces = []
    for first in range(0, n_pairs, _SAMPLED_PER_PIECE):
        members = aligned(n_blocks, min(_SAMPLED_PER_PIECE, n_pairs - first))
        members[:] = np.arange(n_blocks)[:, None] % 2
        rng.permuted(members, axis=0, out=members)
        pieces.append(_Piece(members, np.array([[0, 0, members.shape[1]]])))
    return Splits(pieces, np.ones((n_pairs // WIDTH, WIDTH), bool))


@lru_cache(maxsize=4)
def all_splits(n_blocks: int) -> Splits:
    """Every split."""
    half = n_blocks // 2
    subsets = np.arange(2**half)
    sizes = np.bitwise_count(subsets).astype(np.int64)
    groups = [subsets[sizes == size] for size in range(half + 1)]
    groups = [np.append(group, np.full(-len(group) % WIDTH, -1)) for group in groups]
    edges = np.cumsum([0, *map(len, groups)])
    early = np.concatenate(groups)
    members = aligned(half, len(early))
    members[:] = early >> np.arange(half)[:, None] & 1

    wanted = half - sizes[: 2 ** (half - 1)]  # the last block is always in the second half
    late = np.column_stack([subsets[: len(wanted)], edges[wanted], edges[wanted + 1]])
    real = np.concatenate([early[start:stop] >= 0 for _, start, stop in late]).reshape(-1, WIDTH)
    n_pieces = 2 ** (len(real) // len(early)).bit_length()  # each tabulates anew, so must be long
    parts = np.array_split(late, min(n_pieces, len(late)))
    return Splits([_Piece(members, part) for part in parts], real)


@kernel()
def _try_splits(
    totals: Floats, rivals: Floats, members: Floats, late: Ints, table: Floats, state: Floats
) -> None:
    """Find each split's winner in a pass over the trials, and its rank in one over the rivals."""
    n_trials, n_blocks, n_early = len(totals), totals.shape[1], len(members)
    # Each late block's totals as a member of the first half, and then of the second.
    sides, sums = np.zeros((n_blocks - n_early, 2, WIDTH)), np.empty(WIDTH)
    for turn in range(n_trials + len(rivals)):
        own = totals[turn] if turn < n_trials else rivals[turn - n_trials]
        _tabulate(own, members, table)
        n_returns = whole_square = 0.0
        for block in range(n_blocks):
            n_returns += own[block, 0]
            whole_square += own[block, 2]
        for block in range(n_blocks - n_early):
            for i in range(3):
                sides[block, 0, i] = sides[block, 1, 3 + i] = own[n_early + block, i]
        too_few, flat = max(2.0, n_returns / 10) - 0.01, _FLAT * whole_square
        place = 0
        for row in range(len(late)):
            rest = spread(0.0)
            for block in range(n_blocks - n_early):
                rest += load(sides, (2 * block + 1 - (late[row, 0] >> block & 1)) * WIDTH)
            store(sums, 0, rest)
            for early in range(6 * late[row, 1], 6 * late[row, 2], 6 * WIDTH):
                n_first, first = _score(table, early, sums[0], sums[1], sums[2], flat)
                n_second, second = _score(table, early + 3 * WIDTH, sums[3], sums[4], sums[5], flat)
                fewer = if_above(n_first, n_second, n_second, n_first)
                first = if_above(fewer, too_few, first, np.nan)
                second = if_above(fewer, too_few, second, np.nan)
                if turn < n_trials:
                    _contend(state, place, first, second, turn)
                    _contend(state, place + _SIDE, second, first, turn)
                else:
                    _rank(state, place, second)
                    _rank(state, place + _SIDE, first)
                place += 2 * _SIDE


@kernel()
def _tabulate(own: Floats, members: Floats, table: Floats) -> None:
    """A trial's three totals over each early subset, and then over the other early blocks."""
    n_early, n_subsets = members.shape
    for subset in range(0, n_subsets, WIDTH):
        for side in range(2):
            counts = sums = squares = spread(0.0)
            for block in range(n_early):
                member = magnitude(load(members, block * n_subsets + subset) - float(side))
                counts += member * own[block, 0]
                sums += member * own[block, 1]
                squares += member * own[block, 2]
            place = 6 * subset + 3 * WIDTH * side
            store(table, place, counts)
            store(table, place + WIDTH, sums)
            store(table, place + 2 * WIDTH, squares)


@kernel()
def _score(
    table: Floats, place: int, count: float, total: float, square: float, flat: float
) -> tuple[Lanes, Lanes]:
    """A half's length and score, which is 0 where the returns do not vary."""
    n, sums = load(table, place) + count, load(table, place + WIDTH) + total
    variation = n * (load(table, place + 2 * WIDTH) + square) - sums * sums
    return n, if_above(variation, n * flat, sums * magnitude(sums) * (n - 1.0) / (n * variation), 0)


@kernel()
def _contend(state: Floats, place: int, inside: Lanes, outside: Lanes, trial: int) -> None:
    """Of trials that tie in sample the worst out of sample wins, so their order never matters."""
    # Adding zero keeps the compiler from masked stores, which are very slow on some processors.
    best, best_outside = load(state, place + _BEST) + 0.0, load(state, place + _OUT_OF_SAMPLE) + 0.0
    winner = load(state, place + _WINNER) + 0.0
    slack = TIE * magnitude(inside) + TIE * TIE
    bar = if_above(best_outside, outside, best - slack, best + slack)
    store(state, place + _BEST, if_above(inside, bar, inside, best))
    store(state, place + _OUT_OF_SAMPLE, if_above(inside, bar, outside, best_outside))
    store(state, place + _WINNER, if_above(inside, bar, trial, winner))


@kernel()
def _rank(state: Floats, place: int, outside: Lanes) -> None:
    """Count a trial twice if it is below the winner out of sample, and once if they tie."""
    best_outside = load(state, place + _OUT_OF_SAMPLE)
    slack = TIE * magnitude(best_outside) + TIE * TIE
    below = if_above(
        best_outside - slack, outside, 2, if_above(best_outside + slack, outside, 1, 0)
    )
    store(state, place + _BELOW, load(state, place + _BELOW) + below)
    store(state, place + _RANKED, load(state, place + _RANKED) + if_above(outside, -np.inf, 1, 0))
