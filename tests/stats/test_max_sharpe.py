import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from luckbar import InputError, max_sharpe_test
from luckbar.stats.matrix import as_group
from luckbar.stats.max_sharpe import (
    conclude_max_sharpe,
    draw_signs,
    merge_max_sharpe_scans,
    scan_trials,
)
from luckbar.stats.sharpe import join_moments
from luckbar.stats.slow_drift import DriftEvidence


@pytest.fixture(scope="module")
def search():
    """Correlated, ragged, partly autocorrelated and rarely trading, with a ladder of skill."""
    rng = np.random.default_rng(11)
    returns = rng.standard_normal((600, 60)) + 0.7 * rng.standard_normal((600, 1))
    returns[1:, 10:20] += 0.4 * returns[:-1, 10:20]
    returns[:, :8] += np.linspace(0.05, 0.4, 8)
    returns[:, 20:25] *= rng.random((600, 5)) < 0.06
    returns[:500, 30:35] = np.nan
    returns[200:260, 3] = np.nan
    return returns


def verdict_of_groups(groups, n_resamples):
    signs, matrices = draw_signs(n_resamples, 0), [as_group(group) for group in groups]
    scan = merge_max_sharpe_scans([scan_trials(matrix, signs) for matrix in matrices])
    return conclude_max_sharpe(scan, join_moments([each.moments for each in matrices]), signs)


def assert_same_verdict(left, right, columns=slice(None)):
    np.testing.assert_array_equal(left.adjusted_p_values[columns], right.adjusted_p_values)
    assert left.p_value == right.p_value
    assert left.luck_bar_median == pytest.approx(right.luck_bar_median, rel=1e-10)
    assert left.luck_bar_critical == pytest.approx(right.luck_bar_critical, rel=1e-10)


def test_duplicates_dead_columns_order_and_scale_change_nothing(search):
    rng = np.random.default_rng(12)
    dead = np.column_stack([np.zeros(600), np.full(600, 0.001), np.full(600, np.nan)])
    wide = np.column_stack([search, search[:, rng.integers(60, size=97)]])
    wide = np.column_stack([wide * 10 ** rng.uniform(-5, 5, 157), dead])
    order = rng.permutation(160)
    result = max_sharpe_test(wide[:, order])
    position = np.argsort(order)
    assert_same_verdict(result, max_sharpe_test(search), position[:60])
    assert (result.adjusted_p_values[position[157:]] == 1).all()
    assert set(result.dead_labels) == set(position[157:])


def test_padding_is_not_history(search):
    padded = np.vstack([np.full((400, 60), np.nan), search, np.full((7, 60), np.nan)])
    assert_same_verdict(max_sharpe_test(padded), max_sharpe_test(search))


@pytest.mark.parametrize("cuts", [[1], [7, 8, 40], list(range(1, 60))])
def test_groups_of_columns_give_the_verdict_of_the_whole(search, cuts):
    merged = verdict_of_groups(np.hsplit(search, cuts), 999)
    assert_same_verdict(merged, max_sharpe_test(search, n_resamples=999))


def test_step_down_is_the_test_repeated_without_the_better_trials(search, monkeypatch):
    result = max_sharpe_test(search, n_resamples=499)
    order = np.argsort(-result.scores)
    monkeypatch.setattr(DriftEvidence, "factor", lambda _: result.drift_factor)  # of all trials
    steps = [verdict_of_groups([search[:, order[rank:]]], 499).p_value for rank in range(60)]
    np.testing.assert_array_equal(result.adjusted_p_values[order], np.maximum.accumulate(steps))
    assert 0 < result.significant.sum() <= 8


def drifting(seed, n_trials):
    """A drift that makes totals 1.2 times as variable, where single lags show only 1.07."""
    noise, shocks = np.random.default_rng(seed).standard_normal((2, 750, n_trials))
    return 0.975**0.5 * noise + 0.025**0.5 * signal.lfilter([0.6], [1, -0.8], shocks, axis=0)


def test_the_trials_together_recover_the_variance_of_a_slow_drift():
    result = max_sharpe_test(drifting(0, 1000), n_resamples=99)
    variance = 750 * np.mean(result.sharpe_errors**2)
    assert variance < 1.1
    assert variance * result.drift_factor**2 == pytest.approx(1.2, abs=0.04)
    assert max_sharpe_test(drifting(0, 1), n_resamples=99).drift_factor < 1.02


def test_the_drift_depends_on_no_order_copy_or_grouping():
    returns = drifting(1, 1300) + np.linspace(-0.1, 0.1, 1300)
    whole = max_sharpe_test(returns, n_resamples=199)
    order = np.random.default_rng(0).permutation([*range(1300), *[1299] * 200])
    merged = verdict_of_groups(np.hsplit(3 * returns[:, order], [1, 40, 1100]), 199)
    assert merged.drift_factor == pytest.approx(whole.drift_factor, rel=1e-12)
    assert_same_verdict(whole, merged, order)
    assert whole.drift_factor > 1.04


def test_one_normal_series_gets_students_p_value():
    returns = np.random.default_rng(13).standard_normal(20_000)
    for t in (-1.0, 0.5, 1.7, 2.5):
        series = returns - returns.mean() + t / np.sqrt(20_000)
        p_value = max_sharpe_test(series).p_value
        expected = stats.ttest_1samp(series, 0, alternative="greater").pvalue
        assert stats.norm.isf(p_value) == pytest.approx(stats.norm.isf(expected), rel=0.15)


def test_luck_bars_of_independent_trials_are_quantiles_of_their_maximum():
    result = max_sharpe_test(
        np.random.default_rng(14).standard_normal((1000, 500)), periods_per_year=252
    )
    median, critical = stats.t.ppf(np.array([0.5, 0.95]) ** (1 / 500), 999) / np.sqrt(1000)
    assert result.luck_bar_median == pytest.approx(median, rel=0.02)
    assert result.luck_bar_critical_annual == pytest.approx(critical * np.sqrt(252), rel=0.03)


def test_unseen_trials_count_as_independent_ones():
    returns = np.random.default_rng(15).standard_normal((1000, 300))
    returns[:, 0] += 0.115 - returns[:, 0].mean()
    whole = max_sharpe_test(returns)
    kept = max_sharpe_test(returns[:, :3], n_unseen=297)
    sidak = 1 - stats.norm.cdf(kept.scores[0]) ** 300
    assert kept.adjusted_p_values[0] == pytest.approx(sidak, abs=4 * kept.mc_error)
    assert kept.critical_score == pytest.approx(whole.critical_score, abs=0.06)


def test_unseen_trials_do_not_take_after_a_short_lucky_one():
    returns = np.random.default_rng(10).standard_normal((750, 10))
    returns[20:, 0] = np.nan
    returns[:, 0] += 1
    result = max_sharpe_test(returns, n_unseen=5000)
    assert result.winner == 0
    assert result.luck_bar_median == pytest.approx(3.64 / np.sqrt(750), rel=0.25)


def test_a_trial_beats_the_whole_search_exactly_when_it_clears_its_hurdle(search):
    result = max_sharpe_test(search)
    clears = result.sharpe > result.hurdles
    np.testing.assert_array_equal(clears, result.scores > result.critical_score)
    assert clears.any()
    assert result.significant[clears].all()
    assert result.hurdles[30:35].min() > 1.5 * result.hurdles[40:].max()


def test_a_short_history_in_a_long_panel_can_still_win():
    returns = np.random.default_rng(16).standard_normal((20_000, 20))
    returns[:-80, 0] = np.nan
    returns[:, 0] += 1
    assert max_sharpe_test(returns).adjusted_p_values[0] < 0.001


def test_trades_that_all_win_the_same_amount_are_significant():
    rng = np.random.default_rng(17)
    returns = rng.standard_normal((500, 10))
    returns[:, 4] = 0.01 * (rng.random(500) < 0.3)
    returns[:, 5] = 0
    returns[77, 5] = 3.0  # one trade proves nothing
    assert np.flatnonzero(max_sharpe_test(returns).significant).tolist() == [4]


def test_p_values_are_never_zero_and_carry_their_error(search):
    result = max_sharpe_test(search, n_resamples=199)
    assert result.p_value == 1 / 200
    assert result.mc_error == pytest.approx(np.sqrt(0.005 * 0.995 / 199))


def test_one_week_is_too_short_for_a_verdict():
    with pytest.raises(InputError, match="5 returns, which is too short"):
        max_sharpe_test(np.random.default_rng(18).normal(1, 1, (5, 4)))


def test_a_transposed_frame_is_refused(search):
    frame = pd.DataFrame(search, index=pd.date_range("2020-01-01", periods=600))
    with pytest.raises(InputError, match="dates for columns"):
        max_sharpe_test(frame.T)


def test_threads_do_not_change_the_verdict(monkeypatch):
    returns = np.random.default_rng(19).standard_normal((100, 2500))
    results = []
    for n_threads in "12":
        monkeypatch.setenv("LUCKBAR_THREADS", n_threads)
        results.append(max_sharpe_test(returns, n_resamples=199))
    np.testing.assert_array_equal(results[0].lucky_maxima, results[1].lucky_maxima)
    np.testing.assert_array_equal(results[0].adjusted_p_values, results[1].adjusted_p_values)


@pytest.mark.parametrize("option", [{"n_resamples": 10**7}, {"periods_per_year": 0}, {"rng": "x"}])
def test_a_bad_option_is_refused_before_the_returns_are_read(option):
    with pytest.raises(InputError, match=next(iter(option))):
        max_sharpe_test("not returns", **option)


def test_a_trial_count_that_no_float_holds_is_refused(search):
    with pytest.raises(InputError, match="n_trials"):
        max_sharpe_test(search, n_trials=10**400)


@pytest.mark.parametrize("cells", [[np.inf], [np.inf, -np.inf], [-np.inf] * 598])
def test_infinite_returns_are_named_even_where_they_cancel(search, cells):
    returns = search.copy()
    returns[2 : 2 + len(cells), 5] = cells
    with pytest.raises(InputError, match="infinite in row 2 of trial 5"):
        max_sharpe_test(returns)
