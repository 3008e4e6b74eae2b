"""The pass over a search's returns, on resamples that all its trials share.

A search that fits in memory is scanned whole. A larger one is scanned a group of columns at a time,
on threads or on a cluster, and the groups' summaries are merged. The result is the same.
Only the Reality Check and SPA may need a second pass, with more resamples.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from luckbar.errors import InputError
from luckbar.search import budget
from luckbar.search.options import AuditOptions
from luckbar.search.sample import MOST_HELD, JudgedGroup, JudgedReturns
from luckbar.stats.checks import Floats, Ints, as_generator
from luckbar.stats.effective_trials import (
    SPECTRAL_METHODS,
    CountsPlan,
    CountsScan,
    merge_counts_scans,
    plan_counts,
    scan_counts,
)
from luckbar.stats.kernels.resamples import Resamples
from luckbar.stats.matrix import ReturnsMatrix
from luckbar.stats.max_sharpe import (
    MaxSharpeScan,
    RandomSigns,
    draw_signs,
    merge_max_sharpe_scans,
    scan_trials,
)
from luckbar.stats.pbo import DEFAULT_BLOCKS
from luckbar.stats.pbo_scan import PboPlan, PboScan, merge_pbo_scans, plan_pbo, scan_pbo
from luckbar.stats.resampling_scan import BootstrapScan, join_resamples, merge_scans
from luckbar.stats.sharpe import SharpeRatios, column_moments, join_moments
from luckbar.stats.superiority_family import conclude_tests, scan_group
from luckbar.support.threads import map_in_turns, scan_and_merge, thread_count
from luckbar.tables.batches.store import group_bounds
lazy from luckbar.support.pool import open_pool

_MOST_GROUPS_AT_ONCE = 4  # each is in memory while it is scanned
_GROUPS_PER_TURN = 12


@dataclass(frozen=True)
class ScanPlan:
    """The random draws that all the trials share.

    Attributes
    ----------
    periods
        The rows that are resampled.
    signs, resamples
        For the verdict, and for the Reality Check and SPA unless those are skipped.
    pbo, counts
        For PBO, and for the effective counts unless all the returns are held.
    """

    periods: Ints
    signs: RandomSigns
    resamples: Resamples | None
    pbo: PboPlan
    counts: CountsPlan | None


@dataclass(frozen=True)
class TrialsSummary:
    """What the pass keeps of some consecutive trials.

    Attributes
    ----------
    moments, fingerprints
        Each trial's Sharpe ratio and moments, and the number by which duplicates are found.
    plain_sharpe
        Each trial's Sharpe ratio with nothing taken from its returns.
    max_sharpe, bootstrap, pbo, counts
        Their scans for each part of the `ScanPlan`.
    """

    moments: SharpeRatios
    fingerprints: NDArray[np.uint64]
    plain_sharpe: Floats
    max_sharpe: MaxSharpeScan
    bootstrap: BootstrapScan | None
    pbo: PboScan
    counts: CountsScan | None


@dataclass(frozen=True)
class SearchScan:
    """What the pass keeps of a whole search.

    Attributes
    ----------
    summary, plan
        The summary of all the trials, and the draws behind it.
    rounds
        The numbers of resamples for the Reality Check and SPA, or why those were skipped.
    held
        All the returns, unless there are more than `MOST_HELD`.
    """

    summary: TrialsSummary
    plan: ScanPlan
    rounds: budget.BootstrapRounds | str
    held: ReturnsMatrix | None


def scan_search(sample: JudgedReturns, options: AuditOptions) -> SearchScan:
    """Read every trial, and reduce it to what the verdict and the cross-checks need."""
    data, rng, shape = sample.data, options.rng, (sample.n_periods, sample.data.n_trials)
    signs = draw_signs(options.resamples_for(*shape), rng)
    # The pilot is the trials from which the bootstrap's block length is chosen.
    held = counts = None
    if sample.n_periods * data.n_trials <= MOST_HELD:
        everyone = np.arange(data.n_trials)
        as_read = sample.as_read(everyone)
        values = sample.yardstick.judged(as_read, everyone)
        pilot = held = ReturnsMatrix.of(values, column_moments(values, data.names))
        periods = held.periods
    else:
        first_group = group_bounds(data.n_periods, data.n_trials)[0]
        as_read = values = sample.columns(np.arange(*first_group))
        pilot = ReturnsMatrix.of(values, column_moments(values))
        covered = sample.yardstick.covers(sample.n_periods)
        periods, methods = np.flatnonzero(covered), budget.affordable_counts(*shape, is_held=False)
        counts = plan_counts(
            covered,
            has_spectrum=SPECTRAL_METHODS[0] in methods,
            n_resamples=budget.resamples_for_counts(*shape),
            rng=rng,
        )

    rounds: budget.BootstrapRounds | str
    blocks = as_generator(rng)  # the second round goes on where the first stopped
    try:
        rounds = budget.bootstrap_rounds(
            options, pilot, signs.n_resamples, len(periods), data.n_trials
        )
        resamples = rounds.draw(rounds.first, blocks)
    except InputError as refusal:
        if options.block_length is not None:  # the user asked for these tests
            raise
        rounds, resamples = refusal.cause, None
    pbo = plan_pbo(len(periods), data.n_trials, int(options.n_blocks or DEFAULT_BLOCKS), rng)
    plan = ScanPlan(periods, signs, resamples, pbo, counts)

    if held is not None and not options.scheduler:
        summary = _summarise(plan, 0, as_read, held)
    else:
        del as_read, values, pilot
        summarise = partial(_summarise_group, plan)
        summary = scan_groups(sample.groups, summarise, _merge, options.scheduler)
        summary = replace(summary, moments=replace(summary.moments, labels=data.names))
    return _with_second_round(SearchScan(summary, plan, rounds, held), sample, options, blocks)


def _with_second_round(
    scan: SearchScan, sample: JudgedReturns, options: AuditOptions, rng: np.random.Generator
) -> SearchScan:
    """Give the Reality Check and SPA more resamples, if either is close to the level."""
    rounds, first = scan.rounds, scan.summary.bootstrap
    if isinstance(rounds, str) or not rounds.second or first is None or not first.maxima:
        return scan
    tests = conclude_tests(first)
    p_values = tests.reality_check.p_value, tests.spa.p_value
    if all(budget.is_plain(p_value, rounds.first, options.alpha) for p_value in p_values):
        return scan
    resamples = rounds.draw(rounds.second, rng)
    if scan.held is not None and not options.scheduler:
        second = scan_group(scan.held, resamples)
    else:
        resample = partial(_resample_group, scan.plan.periods, resamples)
        second = scan_groups(sample.groups, resample, merge_scans, options.scheduler)
    return replace(scan, summary=replace(scan.summary, bootstrap=join_resamples(first, second)))


def scan_groups[Summary](
    groups: Sequence[JudgedGroup],
    scan: Callable[[JudgedGroup], Summary],
    merge: Callable[[list[Summary]], Summary],
    scheduler: str | None,
) -> Summary:
    """Scan every group, on a cluster or on threads, and merge the summaries.

    Threads take a group each where groups are plenty and threads are few. Otherwise the groups are
    taken one at a time, and the threads share the work within each.
    """
    if scheduler:
        with open_pool(scheduler=scheduler) as pool:
            return scan_and_merge(groups, scan, merge, mapper=pool.map)
    if thread_count() <= min(len(groups) // 2, _MOST_GROUPS_AT_ONCE):
        in_turns = partial(map_in_turns, at_once=_GROUPS_PER_TURN)
        return scan_and_merge(groups, scan, merge, mapper=in_turns)
    return scan_and_merge(groups, scan, merge, mapper=map)


def _summarise(plan: ScanPlan, start: int, as_read: Floats, judged: ReturnsMatrix) -> TrialsSummary:
    plain = judged.moments if as_read is judged.values else column_moments(as_read)
    return TrialsSummary(
        judged.moments,
        judged.fingerprints,
        plain.sharpe,
        scan_trials(judged, plan.signs),
        None if plan.resamples is None else scan_group(judged, plan.resamples),
        scan_pbo(judged, start, plan.pbo),
        None if plan.counts is None else scan_counts(judged, plan.counts),
    )


def _summarise_group(plan: ScanPlan, group: JudgedGroup) -> TrialsSummary:
    as_read, values = group.load()
    judged = ReturnsMatrix(values, column_moments(values), plan.periods)
    return _summarise(plan, group.group.start, as_read, judged)


def _resample_group(periods: Ints, resamples: Resamples, group: JudgedGroup) -> BootstrapScan:
    _, values = group.load()
    return scan_group(ReturnsMatrix(values, column_moments(values), periods), resamples)


def _merge(parts: list[TrialsSummary]) -> TrialsSummary:
    bootstraps = [part.bootstrap for part in parts if part.bootstrap is not None]
    counts = [part.counts for part in parts if part.counts is not None]
    return TrialsSummary(
        join_moments([part.moments for part in parts]),
        np.concatenate([part.fingerprints for part in parts]),
        np.concatenate([part.plain_sharpe for part in parts]),
        merge_max_sharpe_scans([part.max_sharpe for part in parts]),
        merge_scans(bootstraps) if bootstraps else None,
        merge_pbo_scans([part.pbo for part in parts]),
        merge_counts_scans(counts) if counts else None,
    )
