"""What trading tools and optimisers write. Optuna and backtesting.py are run for real."""

import io
import json
import zipfile

import numpy as np
import optuna
import pandas as pd
import pytest
from backtesting import Backtest, Strategy

from luckbar import audit
from luckbar.errors import InputError
from luckbar.tables.options import ReadOptions

DAILY = [10, 0, 0, -4, 7]  # of the trades below, from Monday 4 January 2021
TRADES = pd.DataFrame(
    {
        "opened": pd.to_datetime(
            ["2021-01-02 09:00", "2021-01-05 10:30"] + ["2021-01-07 08:00"] * 2
        ),
        "closed": pd.to_datetime(
            [f"2021-01-0{t}" for t in ("4 12:00", "7 09:10", "7 17:45", "8 10:00")]
        ),
        "profit": [10.0, -5.5, 1.5, 7.0],
    }
)


def test_any_table_with_an_exit_time_and_a_profit(read):
    for frame in (TRADES, TRADES[["closed", "profit"]].set_axis(["Exit Date", "PnL"], axis=1)):
        panel = read(frame[::-1].to_csv(index=False))
        assert (panel.values[:, 0].tolist(), panel.periods_per_year) == (DAILY, 365)


def test_a_strategy_column_makes_several_trials(read):
    both = pd.concat([TRADES.assign(strategy="a"), TRADES[1:].assign(strategy="b")])
    panel = read(both)
    assert panel.names == ("a", "b")
    np.testing.assert_array_equal(panel.values.T, [DAILY, [np.nan] * 3 + [-4, 7]])


def test_tradingviews_open_trade_is_left_out(read):
    rows = ["Trade #,Type,Signal,Date/Time,Price USD,Profit USD,Profit %,Run-up USD"]
    for n, (opened, closed, profit) in enumerate(TRADES.itertuples(index=False), 1):
        rows += [
            f"{n},Exit Long,x,{closed},9,{profit},1,3",
            f"{n},Entry Long,y,{opened},8,{profit},1,3",
        ]
    rows += ["5,Exit Long,Open,,,50,1,3", "5,Entry Long,y,2021-01-09 10:00:00,8,50,1,3"]
    panel = read("\n".join(rows))
    assert (panel.values[:, 0].tolist(), panel.tool) == (DAILY, "TradingView")


@pytest.mark.parametrize("form", ["html", "csv"])
def test_metatraders_deals_are_net_of_costs_and_deposits(read, form):
    rows = [["Time", "Deal", "Type", "Direction", "Commission", "Swap", "Profit", "Balance"]]
    rows += [["2021.01.01 00:00:00", 1, "balance", "", "0.00", "0.00", "10 000.00", "10 000.00"]]
    for n, (_, closed, profit) in enumerate(TRADES.itertuples(index=False), 2):
        rows += [
            [f"{closed:%Y.%m.%d %H:%M:%S}", n, "sell", "out", -2.5, -0.5, profit + 3, 9000 + n]
        ]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    if form == "html":
        rows = [["Orders"], ["Open Time", "Order", "Type"], ["Deals"], *rows, ["", -10, -2, 25]]
        cells = ("".join(f"<td><b>{cell}</b></td>" for cell in row) for row in rows)
        body = "".join(f"<tr>{row}</tr>" for row in cells)
        text = f"<html><title>Strategy Tester Report</title><table>{body}</table></html>"
    panel = read(text.encode("utf-16"))
    assert (panel.values[:, 0].tolist(), panel.tool) == (DAILY, "MetaTrader")


@pytest.mark.parametrize("is_zipped", [False, True])
def test_freqtrades_result(read, is_zipped):
    trades = [
        {"open_date": f"{a}+00:00", "close_date": f"{b}+00:00", "profit_abs": x, "is_open": False}
        | {"profit_ratio": x / 100, "orders": [{"amount": 1}]}
        for a, b, x in TRADES.itertuples(index=False)
    ]
    data = json.dumps({"strategy": {"A": {"trades": trades}, "B": {"trades": trades[::3]}}})
    if is_zipped:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("backtest-result-2025-01-01_10-00-00.json", data)
            archive.writestr("backtest-result-2025-01-01_10-00-00_config.json", "{}")
        data = buffer.getvalue()
    panel = read(data)
    assert (panel.names, panel.values.T.tolist()) == (("A", "B"), [DAILY, [10, 0, 0, 0, 7]])


def run_study(direction, **how):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sharpes = np.linspace(-1, 2.5, 12)

    def objective(trial):
        trial.suggest_categorical("kind", ["sma", "ema"])
        trial.suggest_int("window", 5, 50)
        if trial.number % 4 == 1:
            trial.report(9.0, 0)
            raise optuna.TrialPruned if trial.number > 1 else ValueError
        return sharpes[trial.number] * (1 if direction == "maximize" else -1)

    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(direction=direction, sampler=sampler, **how)
    study.optimize(objective, n_trials=12, catch=ValueError)
    return study, np.where(np.arange(12) % 4 == 1, np.nan, sharpes)


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
def test_an_optuna_study_its_storage_and_its_table(tmp_path, direction, read_scores):
    url = f"sqlite:///{tmp_path / 'x.db'}"
    study, expected = run_study(direction, storage=url, study_name="one")
    options = ReadOptions(score_column="value")
    own = read_scores(study, options)
    assert (own.tool, own.sampler, own.n_unfinished) == ("Optuna", "RandomSampler", 3)
    for source in (study, tmp_path / "x.db", url):
        scores = read_scores(source, options)
        np.testing.assert_allclose(scores.sharpe, expected)
        assert (scores.names, scores.parameters, scores.doubt) == (own.names, own.parameters, None)
    passing = audit(study, score_column="value", years=3)
    assert passing.significant and "best of 12" in str(passing)

    table = study.trials_dataframe()  # which does not say the direction
    assert not audit(table, score_column="value", years=20, steered=False).significant
    told = audit(table, score_column="value", years=3, direction=direction, steered=False)
    assert told.verdict == passing.verdict

    optuna.create_study(storage=url, study_name="two")
    with pytest.raises(InputError, match="`study` with one of 'one', 'two'"):
        read_scores(url, options)
    assert read_scores(url, ReadOptions(score_column="value", study="one")).names == own.names


def test_two_studies_are_one_search():
    studies = {"up": run_study("maximize")[0], "down": run_study("minimize")[0]}
    found = audit(studies, score_column="value", years=3)
    assert (found.n_trials, found.counts.unfinished) == (24, 6)
    assert found.winner.name == "up:trial 11"


def test_sqn_is_converted_where_the_trades_are_counted():
    table = {"n": [5, 10, 20], "SQN": [0.5, 3.0, -1.0], "trades": [4000, 5000, 3000]}
    found = audit(table, score_column="SQN", years=4)
    assert found.winner.sharpe_annual == pytest.approx(3.0 / 2, abs=0.002)


class Momentum(Strategy):
    n = 2

    def init(self):
        pass

    def next(self):
        close = self.data.Close
        if len(close) > self.n and (close[-1] > close[-1 - self.n]) != bool(self.position):
            self.position.close() if self.position else self.buy()


@pytest.fixture(scope="module")
def backtest():
    moves = np.random.default_rng(0).normal(0.005, 0.04, 500)
    close = pd.Series(10 * np.cumprod(1 + moves), pd.bdate_range("2019", periods=500))
    bars = pd.DataFrame(dict.fromkeys(("Open", "High", "Low", "Close"), close))
    return Backtest(bars, Momentum, cash=1e6, trade_on_close=True, finalize_trades=True)


def test_backtesting_py_gives_one_sharpe_ratio_in_every_form(backtest, read, read_scores):
    runs = [backtest.run(n=n) for n in (5, 20, 60)]
    changes = [run._equity_curve.Equity.pct_change() for run in runs]
    expected = [x.mean() / x.std() * 252**0.5 for x in changes]
    assert all(run["Sharpe Ratio"] < 0.8 * x for run, x in zip(runs, expected, strict=True))

    found = audit(runs, n_resamples=199).to_frame().sharpe_annual
    np.testing.assert_allclose(found[[f"Momentum(n={n})" for n in (5, 20, 60)]], expected)
    assert audit(runs[0], n_resamples=199).winner.sharpe_annual == pytest.approx(expected[0])
    assert audit(runs[0]._equity_curve, n_resamples=199).winner.sharpe_annual == pytest.approx(
        expected[0]
    )
    statistics = pd.DataFrame([run.filter(regex="^[^_]") for run in runs])
    for table in (statistics, io.StringIO(statistics.to_csv())):
        scores = read_scores(table)
        np.testing.assert_allclose(scores.sharpe, expected, rtol=0.03)
        assert scores.years == pytest.approx(1.91, abs=0.01)
    assert read(runs[0]._trades).values.sum() == pytest.approx(runs[0]._trades.PnL.sum())


def test_backtesting_pys_heat_map_cannot_be_converted():
    index = pd.MultiIndex.from_product([[5, 10], [20, 50]], names=["n1", "n2"])
    with pytest.raises(InputError, match=r"compounded.*Pass the runs"):
        audit(pd.Series([0.1, 0.2, 0.3, 0.4], index, name="Sharpe Ratio"), years=3)
