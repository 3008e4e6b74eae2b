import numpy as np
import pandas as pd
import pytest

from luckbar.errors import InputError
from luckbar.tables.align import align
from luckbar.tables.factors import align_factors, read_factor_tables
from luckbar.tables.reader import read_beside


@pytest.fixture
def market():
    dates = pd.bdate_range("2018-01-01", "2021-12-31", name="date")
    return pd.Series(np.random.default_rng(3).normal(0, 0.01, len(dates)), dates, name="mkt")


def compound(series, freq):
    return (1 + series).resample(freq).prod() - 1


@pytest.fixture
def monthly():
    dates = pd.date_range("2019-01-01", periods=30, freq="BME", name="date")
    return pd.DataFrame(np.random.default_rng(4).normal(0, 0.04, (30, 2)), dates, ["a", "b"])


def test_benchmark_as_a_column(clean, read, market):
    expected = market[clean.index]
    for scale in (1, 100):
        panel = read((scale * clean.assign(mkt=expected))[::-1], benchmark="MKT")
        assert panel.names == tuple(clean)
        np.testing.assert_allclose(panel.baseline, expected)
    for column in (100 * expected, 50 * (1 + expected).cumprod()):
        found = read(clean.assign(mkt=column), benchmark="mkt").benchmark
        np.testing.assert_allclose(found[1:], expected[1:])
    long = clean.assign(mkt=expected).reset_index().melt(["date", "mkt"])
    np.testing.assert_allclose(read(long, benchmark="mkt").benchmark, expected)


def test_benchmark_as_a_file_a_series_or_an_array(clean, read, save, market):
    expected = market[clean.index]
    prices = save((1 + market).cumprod().to_csv(), "prices.csv")
    several = save((100 * market).to_frame().assign(other=-market).to_csv(), "several.csv")
    for given in (market, prices, f"{several}:mkt", expected.to_numpy()):
        np.testing.assert_allclose(read(clean, benchmark=given).benchmark, expected, atol=1e-12)
    found = read(clean[::-1], benchmark=expected.to_numpy()[::-1]).benchmark
    np.testing.assert_allclose(found, expected)
    with pytest.raises(InputError, match=r"--benchmark \S*several\.csv:mkt"):
        read(clean, benchmark=several)


@pytest.mark.parametrize("freq", ["B", "ME", "MS"])
def test_months_match_however_they_are_dated(monthly, read, market, freq):
    given = market if freq == "B" else compound(market, freq)
    expected = compound(market, "BME")[monthly.index]
    np.testing.assert_allclose(read(monthly, benchmark=given).benchmark, expected)


@pytest.mark.parametrize(
    ("own", "other"), [("W-FRI", "B"), ("W-FRI", "W-SUN"), ("W-SUN", "W-FRI"), ("QE", "ME")]
)
def test_weeks_and_quarters(read, market, own, other):
    expected = compound(market, own)[1:-1]
    panel = read(expected.to_frame("a") / 2, benchmark=compound(market, other))
    np.testing.assert_allclose(panel.benchmark, expected, atol=1e-12)


def test_a_month_covered_in_part_has_no_benchmark(monthly, read, market):
    found = read(monthly, benchmark=market["2019-01-20":]).benchmark
    assert np.isnan(found).tolist() == [True] + [False] * 29


def test_benchmarks_that_cannot_serve(clean, read, market):
    for given, message in (
        (compound(market, "ME"), "monthly, which is coarser"),
        (market[:"2019"], "match none"),
        (market[:"2021-01"], "no value in 60 of the 80"),
        (market.to_numpy(), "no dates to match"),
        (market * 12, "--benchmark-units decimal or --benchmark-units percent"),
        ("gama", "neither a column nor a file.*'gamma'"),
    ):
        with pytest.raises(InputError, match=message):
            read(clean, benchmark=given)


@pytest.mark.parametrize(
    ("name", "factor"), [("rf", 1 / 12), ("RF", 100 / 12), ("Yield", 1), ("TB3MS", 100)]
)
def test_risk_free_in_every_unit(monthly, read, name, factor):
    annual = pd.Series(np.linspace(0.03, 0.05, 48), pd.date_range("2018", periods=48, freq="MS"))
    panel = read(monthly, risk_free=(annual * factor).rename(name))
    np.testing.assert_allclose(panel.baseline, annual[12:42] / 12)


def test_risk_free_as_a_rate_or_a_coarser_series(clean, read):
    months = pd.Series(0.03 / 12, pd.date_range("2020", periods=24, freq="ME"))
    for given in (0.03, "3%", months):
        np.testing.assert_allclose(read(clean, risk_free=given).risk_free, 0.03 / 252)
    with pytest.raises(InputError, match="300% a year"):
        read(clean, risk_free="3")


def test_a_daily_percent_rate_pasted_beside_decimals_is_asked_about(clean, read):
    frame = clean.assign(RF=np.linspace(0.006, 0.01, len(clean)))
    with pytest.raises(InputError, match=r"annual-decimal for 0\.80% or .*percent for 2\.02%"):
        read(frame, risk_free="RF")
    found = read(frame, risk_free="RF", risk_free_units="percent").risk_free
    np.testing.assert_allclose(found, frame.RF / 100)


def test_a_rate_with_two_likely_readings_is_asked_about(monthly, read):
    frame = monthly.assign(rf=np.linspace(0.008, 0.012, 30))
    with pytest.raises(
        InputError, match=r"units decimal for 12\.00% or .*annual-decimal for 1\.00%"
    ):
        read(frame, risk_free="rf")
    found = read(frame, risk_free="rf", risk_free_units="annual-decimal").risk_free
    np.testing.assert_allclose(found, frame.rf / 12)


def test_factors_in_the_form_of_a_data_library(monthly, read, save):
    factors = (monthly[6:] * 50).round(2).set_axis(["Mkt-RF", "SMB"], axis=1).assign(RF=0.2)
    table = factors.to_csv(date_format="%Y%m", index_label="")
    path = save(
        f"Made from the 202108 tape.\n\n{table}\n Annual:\n,Mkt-RF,SMB,RF\n2020,1,2,3\n", "f"
    )
    found = read_beside(path)
    values = align(found, found.values, read(monthly))
    assert found.names == ("Mkt-RF", "SMB", "RF")
    np.testing.assert_allclose(values, factors.reindex(monthly.index) / 100)


def test_a_factor_that_is_only_called_like_a_bill_stays_a_factor(read, tmp_path):
    rng = np.random.default_rng(0)
    months = pd.date_range("2000-01-31", periods=120, freq="ME")
    trials = read(pd.DataFrame(rng.normal(0, 0.03, (120, 3)), months, list("abc")))
    factors = pd.DataFrame(rng.normal(0, 0.03, (120, 2)), months, ["Cash flow", "1m reversal"])
    factors["3m bill"] = np.linspace(0.004, 0.001, 120) + rng.normal(0, 1e-4, 120)
    factors.to_csv(path := tmp_path / "factors.csv")
    found = align_factors(read_factor_tables([path], trials.options), trials)
    assert list(found.series) == ["Cash flow", "1m reversal"]
    assert found.bill_rate.values == pytest.approx(factors["3m bill"].to_numpy())
    assert list(
        align_factors(read_factor_tables([f"{path}:1m reversal"], trials.options), trials).series
    ) == ["1m reversal"]
