import json
import math
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest

import luckbar
from luckbar import InputError
from luckbar.stats.selected_sharpe import selected_sharpe


def audit(returns, **options):
    return luckbar.audit(returns, **{"n_resamples": 499, "n_blocks": 6, **options})


def sharpes(frame):
    return frame.mean() / frame.std() * math.sqrt(252)


def test_the_verdict_is_that_of_max_sharpe_test(noise):
    found, test = audit(noise), luckbar.max_sharpe_test(noise, n_resamples=499)
    assert found.winner.name == sharpes(noise).idxmax()
    assert found.winner.sharpe_annual == pytest.approx(sharpes(noise).max())
    assert found.p_value == test.adjusted_p_values[test.winner]
    assert found.luck_bar.median_annual == pytest.approx(test.luck_bar_median * math.sqrt(252))
    assert (found.verdict.outcome, found.survivors) == ("not_significant", [])


def test_every_cross_check_is_the_librarys(noise):
    found = audit(noise)
    checks = found.cross_checks
    assert checks.reality_check.p_value == luckbar.reality_check(noise, n_resamples=499).p_value
    assert checks.spa.p_value == luckbar.spa(noise, n_resamples=499).p_value
    assert checks.pbo.probability == luckbar.pbo(noise, n_blocks=6).probability
    assert checks.haircuts["bhy"].p_value == pytest.approx(luckbar.haircut(noise).bhy.p_value)
    counts = {**luckbar.effective_trials(noise).counts, "all": 20}
    assert {at.count: at.probability for at in checks.deflated_sharpe.band} == pytest.approx(
        {name: luckbar.deflated_sharpe(noise, n_trials=n).probability for name, n in counts.items()}
    )
    estimate = selected_sharpe(noise, n_resamples=499).estimate * math.sqrt(252)
    assert found.after_selection.estimate_annual == pytest.approx(estimate)
    assert checks.skipped == {}


def test_planted_edges_survive_and_nothing_else_does(edge):
    found = audit(edge)
    assert found.significant
    assert sorted(found.survivors) == ["rule3", "rule8"]
    assert found.more_history is None


def test_a_named_winner_is_judged_within_the_whole_search(edge):
    found = audit(edge, winner="rule5")
    assert found.winner.rank == sharpes(edge).rank(ascending=False)["rule5"]
    assert found.p_value == audit(edge).to_frame().p_value["rule5"]
    assert not found.significant
    assert found.verdict.any_skill_p_value < 0.01
    assert "any trial has skill" in found.cross_checks.disagreement
    with pytest.raises(InputError, match="Did you mean 'rule5'"):
        audit(edge, winner="rul5")


def test_unseen_trials_make_the_verdict_stricter(noise):
    modest = noise.assign(rule3=noise.rule3 - noise.rule3.mean() + 0.0017)
    found = [audit(modest, n_trials=n) for n in (20, 200, 20_000, 2_000_000)]
    assert found[0].p_value == audit(modest).p_value
    for fewer, more in pairwise(found):
        assert fewer.p_value < more.p_value
        assert fewer.luck_bar.critical_annual < more.luck_bar.critical_annual
    assert found[0].significant
    assert not found[-1].significant
    with pytest.raises(InputError, match="n_trials=25"):
        audit(modest, n_trials=5)


def test_a_great_winner_survives_more_unseen_trials_than_there_are_resamples(edge):
    assert audit(edge[["rule3"]] + 0.001, n_trials=10_000).significant


def test_keeping_only_the_best_of_a_search_does_not_fool_it():
    searches = np.random.default_rng(1).normal(0, 0.01, (30, 120, 100))
    kept = [x[:, np.argsort(x.mean(0) / x.std(0))[-2:]] for x in searches]
    options = {"periods_per_year": 12, "n_resamples": 199, "n_blocks": 2}
    assert sum(audit(x, **options).significant for x in kept[:6]) > 3
    assert sum(audit(x, n_trials=100, **options).significant for x in kept) <= 5


@pytest.mark.parametrize(("option", "spread"), [("benchmark", 0.01), ("risk_free", 1e-5)])
def test_returns_are_judged_in_excess_of_a_column(noise, option, spread):
    base = pd.Series(np.random.default_rng(1).normal(2e-4, spread, len(noise)), noise.index)
    stated = {"beta": 1} if option == "benchmark" else {}
    found = audit(noise.add(base, axis=0).assign(base=base), **{option: "base"}, **stated)
    assert found.n_trials == 20
    assert found.winner.sharpe_annual == pytest.approx(sharpes(noise).max())
    assert found.p_value == audit(noise).p_value


def test_trials_can_be_included_and_excluded(edge):
    found = audit(edge, include="rule?", exclude=["rule3", "rule8"])
    assert (found.n_trials, found.significant) == (8, False)


def test_numpy_pandas_and_polars_agree(noise):
    expected = audit(noise).p_value
    assert audit(noise.to_numpy(), periods_per_year=252).p_value == expected
    assert audit(pl.from_pandas(noise.reset_index())).p_value == expected


def test_the_frame_has_a_row_a_trial_with_its_parameters(noise):
    grid = pd.MultiIndex.from_product([[5, 10, 15, 20], range(50, 55)], names=["fast", "slow"])
    frame = audit(noise.set_axis(grid, axis=1)).to_frame()
    expected = sharpes(noise.set_axis(grid, axis=1)).sort_values(ascending=False)
    assert frame.sharpe_annual.tolist() == pytest.approx(expected.tolist())
    assert audit(noise.set_axis(grid, axis=1), winner=(10, 52)).winner_position == 7
    assert list(zip(frame.fast, frame.slow, strict=True)) == expected.index.tolist()


def test_the_history_that_is_asked_for_brings_the_winner_to_the_bar(noise):
    found = audit(noise.assign(rule3=noise.rule3 - noise.rule3.mean() + 0.0011))
    years, sharpe, more = found.winner.years, found.winner.sharpe_annual, found.more_history
    for extra, future in [
        (more.years_at_sample_sharpe, sharpe),
        (more.years_at_estimate, min(sharpe, found.after_selection.estimate_annual)),
    ]:
        pooled = (years * sharpe + extra * future) / (years + extra)
        bar = found.luck_bar.winner_hurdle_annual * math.sqrt(years / (years + extra))
        assert pooled == pytest.approx(bar)


def test_one_trial_is_audited_without_pbo(edge):
    found = audit(edge.rule3)
    assert found.significant
    assert list(found.cross_checks.skipped) == ["pbo"]
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_blocks": 60}, "at most 24"),
        ({"n_resamples": 10}, "no p-value can reach 0.05"),
        ({"n_resamples": 10**9}, "at most 1,000,000"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"years": 3}, "does not apply to a table of returns"),
        ({"block_length": 10_000}, "block_length"),
    ],
)
def test_a_bad_option_is_refused(noise, options, message):
    with pytest.raises(InputError, match=message):
        audit(noise, **options)


def test_a_winner_behind_its_benchmark_has_not_lost_money(noise):
    found = audit(noise + 0.002, benchmark=noise.rule0.shift(1) + 0.006, beta=1)
    assert found.to_dict()["baseline"] == "benchmark"
    for shown in (str(found), found.to_html()):
        assert "in excess of the benchmark" in shown
        assert "trailed the benchmark" in shown


def test_a_short_trial_is_named_as_the_reason_for_two_bars(edge):
    ragged = edge.assign(short=edge.rule0[-20:] - edge.rule0[-20:].mean() + 0.005)
    assert "so short a record" in str(audit(ragged))
    assert "not the area beyond the winner" in audit(ragged).to_html()
    assert "needed to pass on its longer record" in str(audit(ragged, winner="rule3"))


def test_a_rule_that_leaves_its_flat_days_empty_is_asked_about(noise):
    traded = noise.where(noise.abs() > 0.012)
    with pytest.raises(InputError, match=r"gaps='zero'.*gaps='skip'"):
        audit(traded)
    assert audit(traded, gaps="zero").winner.sharpe_annual == pytest.approx(
        sharpes(traded.fillna(0)).max(), rel=0.02
    )
    found = audit(traded, gaps="skip")
    told = next(note for note in found.assumptions if "of its span" in note)
    calendar = sharpes(traded.fillna(0))[found.winner.name]
    assert float(told.split()[-1].rstrip(".")) == pytest.approx(calendar, rel=0.1)
    assert "of its span" not in str(audit(noise.asfreq("D")))


def test_cash_like_returns_in_percent_do_not_beat_a_rate_by_being_read_as_decimals():
    months = pd.date_range("2010-01-31", periods=120, freq="ME")
    funds = pd.DataFrame(np.random.default_rng(0).normal(0.1, 0.2, (120, 5)), months)
    with pytest.raises(InputError, match="units='percent'"):
        audit(funds, risk_free="3%")
    best = ((funds.mean() - 0.25) / funds.std()).max()
    assert audit(funds, risk_free="3%", units="percent").winner.sharpe == pytest.approx(best)


def test_the_forecast_is_the_librarys_and_falls_smoothly_with_more_trials(noise):
    modest = noise.assign(rule3=noise.rule3 - noise.rule3.mean() + 0.0017)
    counts = (20, 21, 40, 400)
    shown = [audit(modest, n_trials=n).after_selection.expected_annual for n in counts]
    expected = [luckbar.expected_sharpe(modest, n_trials=n).estimate for n in counts]
    assert shown == pytest.approx(np.multiply(expected, math.sqrt(252)))
    assert shown == sorted(shown, reverse=True)
    assert shown[1] > 0.95 * shown[0]


def test_the_winners_record_is_what_pandas_finds(edge):
    found = audit(edge)
    own, record = edge[found.winner.name], found.performance
    equity = (1 + own).cumprod()
    assert record.return_annual == pytest.approx(equity.iloc[-1] ** 0.5 - 1)
    assert record.volatility_annual == pytest.approx(own.std() * math.sqrt(252))
    assert record.max_drawdown == pytest.approx(1 - (equity / equity.cummax().clip(1)).min())
    by_year = (1 + own).groupby(own.index.year).prod() - 1
    assert {y.year: y.total_return for y in record.by_year} == pytest.approx(by_year.to_dict())
