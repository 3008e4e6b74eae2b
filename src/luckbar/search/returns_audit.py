"""The audit of a search whose returns are all at hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from luckbar.search import notes
from luckbar.search.cross_checks import run_cross_checks
from luckbar.search.curves import equity_curves, ride_one_exposure, spread_of_trials
from luckbar.search.evidence import Evidence
from luckbar.search.findings import AfterSelection, Counts, LuckBar, Pictures, Steering, Verdict
from luckbar.search.holdout import (
    HoldoutChoice,
    pick_before_holdout,
    spell_date,
    why_not_held_out,
)
from luckbar.search.options import AuditOptions
from luckbar.search.performance import describe_performance
from luckbar.search.references import build_yardstick
from luckbar.search.result import Audit
from luckbar.search.sample import JudgedReturns, Leaders
from luckbar.search.scan import TrialsSummary, scan_search
from luckbar.search.steering import BLEND, Scoring, find_steering, is_blend, why_unsettled
from luckbar.search.trials import Trials
from luckbar.search.winner import choose_winner, describe_winner, is_too_short, more_history
from luckbar.stats.duplicates import first_occurrences
from luckbar.stats.expected_sharpe import forecast_from_sample
from luckbar.stats.matrix import ReturnsMatrix
from luckbar.stats.max_sharpe import MaxSharpeResult, conclude_max_sharpe
from luckbar.stats.selected_sharpe import selected_sharpe
from luckbar.stats.sharpe import annualize
from luckbar.tables.factors import FactorTable
from luckbar.tables.returns import Returns

_MOST_RIVALS = 2000
_MOST_IN_A_BLEND = 102


def audit_returns(data: Returns, factors: Sequence[FactorTable], options: AuditOptions) -> Audit:
    """Audit periods x trials, in memory or streamed."""
    data.require_frequency()
    yardstick, told = build_yardstick(data, factors, options)
    sample = JudgedReturns(replace(data, assumptions=(*data.assumptions, *told)), yardstick)
    if options.holdout_from is None:
        return _judge(sample, options, None)
    options.refuse(["n_blocks"], "to a holdout, where one trial is judged alone", data.source)
    choice = pick_before_holdout(sample, options)
    return _judge(choice.sample, options, choice)


def _judge(sample: JudgedReturns, options: AuditOptions, choice: HoldoutChoice | None) -> Audit:
    """Judge a whole search, or else the one trial that was chosen before a holdout."""
    data, alpha = sample.data, options.alpha
    frequency = data.require_frequency()
    n_unseen = 0 if choice else options.unseen_trials(data)
    named = None if choice else options.named_trial(data)
    scan = scan_search(sample, options)
    summary, moments, signs = scan.summary, scan.summary.moments, scan.plan.signs
    position = choose_winner(moments, named, data.source)
    winner = describe_winner(moments, position, frequency)

    test = None
    if not is_too_short(winner):
        test = conclude_max_sharpe(
            summary.max_sharpe, moments, signs, alpha=alpha, n_unseen=n_unseen
        )
    trials = _trials(data, summary, test)
    rivals = trials.contenders[: min(_MOST_RIVALS, sample.most_columns)]
    leaders = Leaders(sample, np.union1d(rivals, position))
    if choice:
        steering, unsettled = choice.steering, why_not_held_out(choice.holdout, options)
    else:
        steering = _steering(leaders, options, summary, trials)
        unsettled = why_unsettled(steering, options)
    doubt = choice.doubt if choice else data.doubt(position)
    if doubt or unsettled:
        trials = trials.without_passes()
    counts = Counts.of(moments, n_unseen, n_duplicates=int(trials.duplicates.sum()))
    verdict = Verdict.of(
        trials, position, alpha, "max_sharpe_test", signs.n_resamples, doubt, unsettled
    )

    luck_bar = selected = more = lucky_maxima = None
    if test is not None:
        bars = np.array([test.luck_bar_median, test.luck_bar_critical, test.hurdles[position]])
        luck_bar = LuckBar(*annualize(bars, frequency).tolist())
        lucky_maxima = annualize(test.lucky_maxima, frequency)
        expected = None
        if not unsettled:  # a holdout was not selected on, so it needs no correction
            expected = winner.sharpe if choice else _forecast(sample, summary, position, n_unseen)
        selected = _after_selection(leaders, trials, position, test, expected)
        if verdict.outcome == "not_significant" and not unsettled:
            more = more_history(winner, luck_bar, selected)

    del leaders  # a long history's are large

    evidence = Evidence(
        trials=trials,
        counts=counts,
        winner=winner,
        winner_position=position,
        verdict=verdict.by_p_value(),
        scan=scan,
        is_steered=unsettled is not None,
        rng=options.rng,
    )
    spread, yardstick = spread_of_trials(sample, moments, position), sample.yardstick
    has_no_benchmark = yardstick.baseline in ("zero", "risk_free")
    return Audit(
        source=data.source,
        evidence="returns",
        n_trials=options.n_trials or (choice.holdout.n_given if choice else data.n_trials),
        n_periods=sample.n_periods,
        periods_per_year=frequency,
        start=None if sample.dates is None else spell_date(sample.dates[0]),
        end=None if sample.dates is None else spell_date(sample.dates[-1]),
        baseline=yardstick.baseline,
        baseline_title=yardstick.title,
        one_exposure=has_no_benchmark
        and (choice.one_exposure if choice else ride_one_exposure(spread)),
        winner=winner,
        verdict=verdict,
        steering=steering,
        holdout=choice.holdout if choice else None,
        luck_bar=luck_bar,
        after_selection=selected,
        more_history=more,
        performance=describe_performance(sample, position),
        cross_checks=run_cross_checks(evidence),
        counts=counts,
        assumptions=(
            *([doubt] if doubt and not verdict.withheld else []),
            *data.assumptions,
            *notes.on_the_layout(data, options),
            *notes.on_the_trials(trials, sample.n_periods),
            *notes.on_the_gaps(sample, winner, position),
            *notes.on_the_winner(winner),
            *(
                notes.on_the_holdout(choice.holdout, options)
                if choice
                else notes.on_the_search(counts, steering, verdict, options)
            ),
        ),
        settings=options.settings(),
        trials=trials,
        winner_position=position,
        pictures=Pictures(equity_curves(sample, spread), lucky_maxima),
    )


def _trials(data: Returns, summary: TrialsSummary, test: MaxSharpeResult | None) -> Trials:
    p_values = errors = np.full(data.n_trials, np.nan)
    significant = np.zeros(data.n_trials, dtype=bool)
    if test is not None:
        p_values = np.where(test.tested, test.adjusted_p_values, np.nan)
        errors = np.where(test.tested, test.adjusted_mc_errors, np.nan)
        significant = test.significant
    return Trials(
        names=data.names,
        parameters=data.parameters,
        periods_per_year=data.require_frequency(),
        moments=summary.moments,
        first_copy=first_occurrences(summary.fingerprints),
        p_values=p_values,
        mc_errors=errors,
        significant=significant,
    )


def _steering(
    leaders: Leaders, options: AuditOptions, summary: TrialsSummary, trials: Trials
) -> Steering:
    """An optimiser may have followed the plain Sharpe ratio or the one that is judged."""
    sample = leaders.sample
    fits = sample.data.n_trials <= sample.most_columns
    scorings: list[Scoring] = [(summary.plain_sharpe, sample.as_read if fits else None)]
    if sample.yardstick.baseline != "zero":
        scorings.append((summary.moments.sharpe, sample.columns if fits else None))
    steering = find_steering(sample.data, options, scorings)
    if steering.steered or options.steered is not None:
        return steering
    best = trials.contenders[: min(_MOST_IN_A_BLEND, sample.most_columns)]
    best = best[np.argsort(-summary.plain_sharpe[best], kind="stable")]
    return BLEND if is_blend(best, summary.plain_sharpe, leaders.products) else steering


def _forecast(sample: JudgedReturns, summary: TrialsSummary, position: int, n_unseen: int) -> float:
    return forecast_from_sample(
        summary.moments, summary.fingerprints, sample.columns, winner=position, n_unseen=n_unseen
    ).estimate


def _after_selection(
    leaders: Leaders,
    trials: Trials,
    position: int,
    test: MaxSharpeResult,
    expected: float | None,
) -> AfterSelection:
    """Only near rivals bear on the winner's interval, so a huge search gives its leaders alone."""
    selected = selected_sharpe(
        ReturnsMatrix.of(leaders.judged(), trials.moments.take(leaders.positions)),
        winner=int(leaders.positions.searchsorted(position)),
        critical_score=test.critical_score,
        n_unseen=test.n_unseen,
        alpha=test.alpha,
        periods_per_year=trials.periods_per_year,
    )
    return AfterSelection(
        None if expected is None else annualize(expected, trials.periods_per_year),
        selected.estimate_annual,
        selected.low_annual,
        selected.high_annual,
    )
