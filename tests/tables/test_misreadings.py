"""Tables of losing or lucky strategies in which another column could be taken for the winner.

Each must be refused or get no pass, and the mend that the message offers must give the right value.
"""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import luckbar
from luckbar.errors import InputError
from luckbar.tables.options import ReadOptions

audit = partial(luckbar.audit, shell=True, n_resamples=199, n_blocks=2)
DAYS = pd.bdate_range("2020-01-01", periods=500, name="Day")


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def noise(rng):
    return pd.DataFrame(rng.normal(0, 0.01, (500, 4)), DAYS, ["trend", "carry", "value", "size"])


@pytest.fixture
def trades(rng):
    hours = pd.to_timedelta(np.sort(rng.choice(9000, 200, replace=False)), unit="h")
    closed = pd.Timestamp("2021-01-01") + hours
    return pd.DataFrame({"closed": closed, "result": rng.normal(-5, 100, 200).round(2)})


def daily(trades):
    return trades.set_index("closed").result.resample("D").sum().to_numpy()


@pytest.mark.parametrize("name", ["gross", "Gross PnL", "net_delta", "benchmark_return"])
def test_a_winner_named_as_another_metric_passes_only_if_declared_a_trial(noise, name):
    frame = pd.DataFrame({"own": noise.trend, name: noise.trend + 0.003})
    assert audit(frame).verdict.outcome == "withheld"
    assert audit(frame, include="*").significant
    assert audit(frame, value_column="own").winner == audit(frame[["own"]]).winner


def test_exposures_that_outnumber_the_returns_differ_from_them(noise, read, rng):
    frame = noise[["trend"]].assign(a=rng.normal(0.3, 1, 500), b=rng.normal(0.3, 1, 500))
    with pytest.raises(InputError, match="pass --exclude a --exclude b"):
        read(frame)


def test_a_side_is_blamed_and_not_the_profit_beside_it(noise, read, rng):
    frame = pd.DataFrame({"won": (1e5 * noise.trend).round(), "k": rng.choice([1, 1, -1], 500)})
    with pytest.raises(InputError, match=r"pass --exclude k\."):
        read(frame)


def test_the_return_of_a_price_is_no_trial(noise, read, same):
    price = 100 * (1 + noise.trend + 0.002).cumprod()
    frame = pd.DataFrame({"Close": price, "chg": price.pct_change(), "own": noise.carry})
    with pytest.raises(InputError, match=r"'chg' is the return of the price.*--exclude chg"):
        read(frame)
    same(read(frame, exclude="chg"), frame[["own"]])
    assert read(frame.drop(columns="own")).names == ("chg",)


def test_equity_gives_way_only_to_its_own_returns(noise, read):
    frame = pd.DataFrame({"equity": 1e4 * (1 + noise.trend).cumprod()})
    assert read(frame.assign(ret=noise.trend)).names == ("ret",)
    with pytest.raises(InputError, match="--exclude spy_ret"):
        read(frame.assign(spy_ret=noise.carry))


@pytest.mark.parametrize(
    "names", [("low", "mid", "high", "portfolio"), ("buy_open", "buy_close", "low_vol", "high_vol")]
)
def test_curves_that_are_only_named_like_price_bars_are_trials(noise, read, names):
    assert read(100 * (1 + noise).cumprod().set_axis(names, axis=1)).names == names


def test_a_cash_balance_is_no_equity_curve(noise, read, rng):
    equity = 1e4 * (1 + noise.trend).cumprod()
    with pytest.raises(InputError, match="--exclude free"):
        read(pd.DataFrame({"own": equity, "free": equity * rng.uniform(0.1, 0.9, 500)}))


def test_equal_deposits_with_blanks_between_are_flows(noise, read):
    paid = np.where(np.arange(500) % 21 == 20, 1000.0, np.nan)
    account = [1e4]
    for gain, deposit in zip(noise.trend[1:], np.nan_to_num(paid[1:]), strict=True):
        account.append(account[-1] * (1 + gain) + deposit)
    frame = pd.DataFrame({"own": account, "topup": paid}, DAYS)
    with pytest.raises(InputError, match=r"pass --flows topup\.$"):
        read(frame)
    np.testing.assert_allclose(read(frame, flows="topup").values[:, 0], noise.trend[1:])


@pytest.mark.parametrize("other", ["expected_return", "benchmark_return"])
def test_a_name_that_only_mentions_returns_does_not_choose_the_column(noise, read, same, other):
    long = noise.stack().rename("got").rename_axis(["Day", "variant"]).reset_index()
    long[other] = long.got[::-1].to_numpy() + 0.002
    with pytest.raises(InputError, match="--value-column with one of 'got'"):
        read(long)
    same(read(long, value_column="got"), noise)


@pytest.mark.parametrize("typed", ["Carry", "carry."])
def test_a_name_typed_in_two_ways_is_not_merged_and_gets_no_pass(noise, read, typed):
    long = noise.stack().rename("ret").rename_axis(["Day", "variant"]).reset_index()
    long.loc[41, "variant"] = typed
    assert read(long).names == (*noise.columns, typed)
    assert "another spelling of 'carry'" in read(long).doubt(1)
    assert read(long, include="*").doubt(1) is None


def test_the_dates_are_no_value_column(noise, read):
    with pytest.raises(InputError, match="--value-column Day names a column of dates"):
        read(noise, value_column="Day")


def test_files_that_continue_one_another_are_one_table(noise, read, same):
    same(read([noise[200:], noise[:200]]), noise)
    curves = (1 + noise).cumprod()
    same(read([curves[:200], curves[200:]]), noise[1:])


def test_curves_that_start_afresh_in_each_file_are_refused(noise, read):
    parts = [(1 + part).cumprod() / (1 + part.iloc[0]) for part in (noise[:200], noise[200:])]
    with pytest.raises(InputError, match="break at 2020-10-07"):
        read(parts)
    assert read([parts[0], parts[1].add_suffix("2")]).n_trials == 8


def test_parts_in_different_units_are_refused(noise, read):
    with pytest.raises(InputError, match="% signs"):
        read([100 * noise[:200], noise[200:].map("{:.4%}".format)])


@pytest.mark.parametrize(
    ("decoy", "message"),
    [
        (lambda x: {"Profit": x + 30, "after costs": x}, "not clear which column"),
        (lambda x: {"Gain": (x + 15).cumsum()}, "running total"),
        (lambda x: {"profit": x.where(x > 0), "loss": -x.where(x < 0)}, "never has a loss"),
    ],
)
def test_a_column_named_as_the_profit_must_be_one(trades, read, decoy, message):
    frame = trades.assign(**decoy(trades.result))
    with pytest.raises(InputError, match=f"{message}.*--value-column"):
        read(frame)
    np.testing.assert_allclose(read(frame, value_column="result").values[:, 0], daily(trades))


def test_a_profit_beside_its_costs_passes_only_if_said_to_be_net(trades):
    frame = trades.assign(Profit=trades.pop("result") + 40, Commission=-40.5)
    assert audit(frame).verdict.outcome == "withheld"
    assert audit(frame, value_column="Profit").significant


def test_a_deposit_among_trades_is_no_profit(trades, read):
    deposits = trades[::10].assign(result=500.0, kind="DEPOSIT")
    frame = pd.concat([trades.assign(kind="fill"), deposits]).rename(columns={"result": "PnL"})
    with pytest.raises(InputError, match="--where 'kind!=DEPOSIT'"):
        read(frame)
    np.testing.assert_allclose(read(frame, where="kind!=DEPOSIT").values[:, 0], daily(trades))


def test_trades_do_not_lend_their_365_days_to_weekday_returns(trades, noise, read):
    with pytest.raises(InputError, match="one form"):
        read([trades.rename(columns={"result": "PnL"}), noise])


def test_a_series_may_stand_beside_frames(noise, read, same):
    same(read([noise.iloc[:, :3], noise["size"]]), noise)


def test_two_strategies_with_the_same_trades_keep_them(trades, read):
    both = pd.concat([trades.assign(strategy=name) for name in "AB"]).rename(
        columns={"result": "PnL"}
    )
    panel = read(both.rename_axis("no").reset_index())
    np.testing.assert_allclose(panel.values.T, [daily(trades)] * 2)


@pytest.fixture
def runs(rng):
    return pd.DataFrame({"span": rng.integers(5, 200, 40), "z": rng.uniform(0, 3, 40).round(2)})


@pytest.mark.parametrize("name", ["NegSharpe", "Sharpe p-value", "sharpe_std"])
def test_a_figure_about_the_sharpe_ratio_is_not_taken_for_it(runs, rng, name):
    with pytest.raises(InputError, match=r"--direction|--score-column"):
        audit(runs.assign(**{name: rng.normal(0, 2, 40)}), years=3)


@pytest.mark.parametrize("name", ["AnnSortino", "RoMaD", "Profit", "Return [%]"])
def test_another_metric_is_refused_as_the_score(runs, rng, name):
    with pytest.raises(InputError, match="is not a Sharpe ratio"):
        audit(runs.assign(**{name: rng.normal(0, 2, 40)}), years=3, score_column=name)


def test_a_setting_called_stopped_keeps_its_score(runs, rng, read_scores):
    frame = runs.assign(exit=["stopped", "target"] * 20, sharpe=rng.normal(0, 1, 40))
    np.testing.assert_array_equal(read_scores(frame).sharpe, frame.sharpe)


def test_a_blank_score_is_a_try_except_on_a_grid(runs, rng, read_scores):
    sharpe = np.where(np.arange(40) < 8, rng.normal(0, 1, 40), np.nan)
    assert read_scores(runs.assign(sharpe=sharpe)).n_unfinished == 32
    grid = pd.MultiIndex.from_product([range(5, 10), range(6, 14)], names=["fast", "slow"])
    assert read_scores(pd.DataFrame({"sharpe": sharpe}, grid)).n_unfinished == 0


def test_scores_can_be_named_by_a_column(runs, rng, read_scores):
    frame = runs.assign(tag=np.arange(40) + 0.5, sharpe=rng.normal(0, 1, 40))
    assert read_scores(frame, ReadOptions(name_column="tag")).names[:2] == ("0.5", "1.5")


def test_one_run_a_day_is_no_series(rng, read_scores):
    sharpe = rng.normal(0.2, 0.6, 80)
    frame = pd.DataFrame({"sharpe": sharpe, "sortino": 1.5 * sharpe}, DAYS[:80])
    np.testing.assert_array_equal(read_scores(frame).sharpe, sharpe)


def test_a_weekday_trial_does_not_get_the_365_days_of_the_others(rng):
    days = pd.date_range("2020-01-01", "2023-12-31", name="Day")
    table = pd.DataFrame(rng.normal(0, 0.01, (len(days), 3)), days, ["btc", "eth", "shares"])
    table["shares"] = (table.shares + 0.002).where(days.day_of_week < 5)
    with pytest.raises(InputError, match=r"'shares' has values only on weekdays.*--gaps zero"):
        audit(table)
    own = table.shares.dropna()
    right = own.mean() / own.std() * np.sqrt(len(own) / 4)
    assert audit(table, gaps="zero").winner.sharpe_annual == pytest.approx(right, rel=0.02)
    assert audit(table[["shares"]]).periods_per_year == 252
