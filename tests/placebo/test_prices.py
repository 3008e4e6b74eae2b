import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from luckbar import InputError
from luckbar.experiments.worlds.steered import draw_market
from luckbar.placebo.prices import PlaceboPrices
from luckbar.placebo.tables import read_prices
from luckbar.tables.options import DEFAULTS


def placebo(prices):
    return PlaceboPrices(prices).draw(np.random.default_rng(0))


def log_returns(prices):
    return np.diff(np.log(prices), axis=0)


def are_valid(bars):
    body = bars[["Open", "Close"]]
    return not ((bars.High < body.max(axis=1)) | (bars.Low > body.min(axis=1))).any()


@pytest.mark.parametrize(
    "kind", [pd.Series.copy, pd.Series.to_frame, np.array, list, lambda s: pl.Series(s.to_numpy())]
)
def test_every_kind_of_series_gets_the_same_placebo(bars, kind):
    given = kind(bars.Close)
    found = placebo(given)
    assert type(found) is type(given) and np.shape(found) == np.shape(given)
    assert_allclose(np.ravel(found), placebo(bars.Close.to_numpy()))


def test_a_placebo_keeps_the_ends_the_sizes_and_the_skewness():
    garch = {"shocks": "skewed", "reaction": 0.1, "persistence": 0.85, "drift": 0.0005}
    real = draw_market(np.random.default_rng(2), n_periods=4000, **garch).prices[:, 0]
    found = placebo(real)
    assert_allclose(found[[0, -1]], real[[0, -1]], rtol=1e-6)
    old, new = log_returns(real), log_returns(found)
    assert np.corrcoef(abs(old), abs(new))[0, 1] > 0.98
    assert 0.35 < np.mean(np.sign(old) != np.sign(new)) < 0.55
    assert pd.Series(new).skew() < 0.7 * pd.Series(old).skew() < 0


def test_a_placebo_holds_no_trend():
    regimes = {"regime_drift": 0.01, "flip_probability": 0.02}
    real = draw_market(np.random.default_rng(3), n_periods=3000, **regimes).prices[:, 0]
    assert pd.Series(log_returns(real)).autocorr() > 0.4
    assert abs(pd.Series(log_returns(placebo(real))).autocorr()) < 0.1


def test_assets_keep_their_links_their_gaps_and_their_stale_days():
    real = pd.DataFrame(draw_market(np.random.default_rng(4), n_periods=900, n_assets=4).prices)
    real.iloc[:300, 1] = real.iloc[500:503, 2] = real.iloc[-50:, 0] = np.nan
    real.iloc[600:605, 0] = real.iloc[599, 0]
    found = placebo(real)
    assert found.isna().equals(real.isna())
    assert found[3].iloc[-1] == pytest.approx(real[3].iloc[-1])
    assert_allclose(np.log(found).diff().corr(), np.log(real).diff().corr(), atol=0.02)
    assert found.iloc[599:605, 0].nunique() == 1


def test_bars_stay_valid_and_keep_their_calendar_and_volume(bars):
    bars.iloc[5, :4] = bars.iloc[9, 0] = bars.iloc[12, 1] = bars.iloc[20, 3] = np.nan
    bars["Adj Close"] = 0.9 * bars.Close
    found = placebo(bars)
    assert are_valid(found) and found.isna().equals(bars.isna())
    assert found.index.equals(bars.index) and found.Volume.equals(bars.Volume)
    assert not np.allclose(found.Close.dropna(), bars.Close.dropna())
    assert_allclose(found["Adj Close"], 0.9 * found.Close, rtol=1e-6)


def test_a_market_that_never_closes_gets_no_overnight_moves(bars):
    bars["Open"] = bars.Close.shift().fillna(50)
    found = placebo(bars)
    assert_allclose(found.Open[1:], found.Close[:-1], rtol=1e-9)


def test_bars_as_an_array_in_polars_or_newest_first(bars):
    expected = placebo(bars)
    assert_allclose(placebo(bars.to_numpy()), expected)
    assert_allclose(placebo(bars[::-1])[::-1], expected)
    frame = pl.from_pandas(bars.reset_index())
    found = placebo(frame)
    assert found.schema == frame.schema
    assert_allclose(found.drop("Date").to_numpy(), expected)


def test_four_assets_at_different_levels_are_not_bars():
    prices = draw_market(np.random.default_rng(5), n_periods=100, n_assets=4).prices
    assert PlaceboPrices(prices * [1, 9, 0.1, 1]).returns.shape[1] == 4


def test_the_bars_of_several_assets_in_every_layout(bars):
    other = bars.assign(**{name: bars[name] ** 1.5 for name in bars.columns[:4]})[40:]
    both = {"AAA": bars, "LOW": other}
    expected = placebo(both)
    assert list(expected) == list(both) and all(map(are_valid, expected.values()))
    wide = pd.concat(both, axis=1, names=["Ticker", "Price"])
    assert_allclose(placebo(wide)["LOW"].dropna(), expected["LOW"])
    assert_allclose(placebo(wide.swaplevel(axis=1)).swaplevel(axis=1)["AAA"], expected["AAA"])
    long = pd.concat(both, names=["symbol"])
    assert_allclose(placebo(long).loc["LOW"], expected["LOW"])
    assert_allclose(placebo(long.reset_index()).Close, pd.concat(expected).Close)


def test_a_file_gives_a_frame_indexed_by_date(bars, tmp_path):
    bars[::-1].to_csv(path := tmp_path / "bars.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    frame, _ = read_prices(path, DEFAULTS)
    assert list(frame.index) == list(bars.index) and list(frame) == list(bars)
    assert_allclose(frame, bars)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda bars: bars.Close.pct_change(), "which is not a price"),
        (lambda bars: bars[:20], "move in 19 periods"),
        (lambda bars: pd.concat([bars, bars[-1:]]), "is repeated"),
        (lambda bars: bars[["Volume"]], "No column holds prices"),
        (lambda bars: None, "cannot be read as prices"),
        (lambda bars: {"a": bars, "b": np.ones(9)}, "cannot be lined up"),
    ],
)
def test_what_cannot_be_prices_is_refused(bars, spoil, message):
    with pytest.raises(InputError, match=message):
        PlaceboPrices(spoil(bars))


@pytest.mark.parametrize(
    "indicator",
    [
        lambda close: close.rolling(30).mean(),
        lambda close: close.ewm(span=100).mean(),
        lambda close: close.pct_change(),
        lambda close: close.pct_change().shift(-1),
        lambda close: close.shift(),
        lambda close: close.diff().clip(0).ewm(13).mean() / close.diff().abs().ewm(13).mean(),
    ],
)
def test_a_column_computed_from_the_prices_is_refused(bars, indicator):
    given = bars.assign(extra=indicator(bars.Close))
    for layout in (given, given[::-1], pd.concat({"A": given, "B": given}, names=["symbol"])):
        with pytest.raises(InputError, match="computed from the prices: 'extra'"):
            PlaceboPrices(layout)


def test_outside_signals_stay_as_they_are(bars):
    noise = np.random.default_rng(6).standard_normal((2, len(bars)))
    given = bars.assign(mood=noise[0], rate=noise[1].cumsum(), Dividends=0.0, empty=np.nan)
    assert placebo(given).iloc[:, 4:].equals(given.iloc[:, 4:])


@pytest.mark.parametrize(
    "names",
    [
        ["Open", "High", "Low", "Close/Last", "Volume"],
        ["Open", "High", "Low", "Price", "Vol."],
        ["Open", "High", "Low", "Settle", "Volume"],
        ["Open Price", "High Price", "Low Price", "Close", "Volume"],
        ["Eröffnung", "Hoch", "Tief", "Schluss", "Stücke"],
    ],
)
def test_bars_under_other_names(bars, names):
    assert_allclose(placebo(bars.set_axis(names, axis=1)), placebo(bars))


@pytest.mark.filterwarnings("error")
def test_a_copy_stays_a_copy_and_cash_stays_cash(bars):
    close = bars.Close.to_numpy()
    real = pd.DataFrame({"a": close, "b": close, "flat": 1.0, "cash": 1.0001 ** np.arange(300)})
    prices, rng = PlaceboPrices(real), np.random.default_rng(0)
    for found in (prices.draw(rng) for _ in range(6)):
        assert_allclose(found.a, found.b, rtol=1e-9)
        assert_allclose(found[["flat", "cash"]], real[["flat", "cash"]], rtol=1e-9)
        assert found.a.notna().all() and not np.allclose(found.a, close)


@pytest.mark.parametrize(
    ("available", "mend"), [(10**4, "longer bars"), (2 * 10**5, "`jobs` to 1"), (6 * 10**5, "to 2")]
)
def test_prices_whose_copies_would_not_fit_in_memory_are_refused(
    bars, monkeypatch, available, mend
):
    monkeypatch.setattr("luckbar.placebo.prices.available_bytes", lambda: available)
    with pytest.raises(InputError, match=f"1 asset over 300 periods.*{mend}"):
        PlaceboPrices(bars, n_workers=8)
