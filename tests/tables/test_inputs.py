"""Frames, workbooks, binary files, folders and long tables."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from luckbar.errors import InputError
from luckbar.tables.batches.parameters import from_labels


def melt(frame):
    return frame.reset_index().melt("date", var_name="strategy", value_name="ret")


@pytest.mark.parametrize(
    "convert",
    [
        lambda f: f,
        lambda f: f.reset_index(),
        lambda f: f.astype("Float64"),
        lambda f: f.astype(object),
        lambda f: f.set_axis(f.index.date),
        lambda f: f.set_axis(f.index.strftime("%Y-%m-%d")),
        lambda f: f.to_period("D"),
        lambda f: f.tz_localize("Asia/Tokyo"),
        lambda f: f.T,
        lambda f: f.stack(),
        lambda f: dict(f.items()),
        lambda f: pl.from_pandas(f.reset_index()).with_columns(pl.col("date").cast(pl.Date)),
        lambda f: pl.from_pandas(f.tz_localize("Asia/Tokyo").reset_index()).lazy(),
        lambda f: pl.from_pandas(melt(f).astype({"strategy": "category"})),
        lambda f: pa.Table.from_pandas(f),
        lambda f: f.to_parquet(),
        lambda f: f.to_period("D").to_parquet(),
        lambda f: io.StringIO(f.to_csv()),
        lambda f: melt(f).dropna().to_csv(),
        lambda f: melt(f).assign(region="usa", n=np.arange(320) % 7).to_csv(index=False, sep=";"),
    ],
)
def test_every_container_gives_the_same_panel(clean, read, same, convert):
    before = clean.copy()
    same(read(convert(clean)), before)
    pd.testing.assert_frame_equal(clean, before)


def test_arrays_and_series(clean, read, same, tmp_path):
    values = clean.to_numpy()
    np.save(tmp_path / "x.npy", values)
    masked = np.ma.masked_equal(np.nan_to_num(values, nan=7), 7)
    for source in (values, values.tolist(), masked, tmp_path / "x.npy", pl.DataFrame(values)):
        np.testing.assert_array_equal(read(source).values, values)
    same(read(clean.alpha), clean[["alpha"]])
    assert read(pl.Series("a", values[:, 0])).names == ("a",)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.zeros((3, 3, 3)), "shape"),
        (None, "NoneType"),
        ([[0.1, 0.2], [0.1]], "differ in length"),
        (np.ones((9, 2)) * 1j, "complex"),
        (pd.DataFrame(), "empty"),
        (np.full((9, 2), np.nan), "Every cell is empty"),
        (pickle.dumps([1]), "pickled"),
        (b"\x93NUMPY\x01\x00v\x00{", "damaged"),
        (b"PAR1\0\0\0\0", "damaged"),
        (b"PK\x03\x04\0\0", "damaged"),
    ],
)
def test_what_is_no_table_is_refused(read, source, message):
    with pytest.raises(InputError, match=message):
        read(source)


@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "xlsx", "long", "long csv"])
def test_stacked_headers_give_parameters(clean, read, tmp_path, form):
    clean.columns = pd.MultiIndex.from_product([[5, 10], [0.5, 2.5]], names=["fast", "width"])
    clean.to_excel(tmp_path / "x.xlsx")
    long = clean.stack([0, 1]).rename("ret")
    sources = {"frame": clean, "csv": clean.to_csv(), "parquet": clean.to_parquet()}
    sources |= {"xlsx": tmp_path / "x.xlsx", "long": long, "long csv": long.to_csv()}
    panel = read(sources[form])
    assert panel.names[1] == "fast=5, width=2.5"
    assert panel.parameters == {"fast": (5, 5, 10, 10), "width": (0.5, 2.5, 0.5, 2.5)}
    np.testing.assert_allclose(panel.values, clean)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("fast={}, slow={}", ["fast", "slow"]),
        ("fast={}_slow={}", ["fast", "slow"]),
        ("{{'n_fast': {}, 'n_slow': {}}}", ["n_fast", "n_slow"]),
        ("f{}_s{}", ["f", "s"]),
        ("sma-{}-{}", ["parameter 1", "parameter 2"]),
        ("({}, {})", ["parameter 1", "parameter 2"]),
    ],
)
def test_parameters_in_labels(pattern, names):
    found = from_labels([pattern.format(a, b) for a in (5, 10) for b in (0.5, 20)])
    assert found == {names[0]: (5, 5, 10, 10), names[1]: (0.5, 20, 0.5, 20)}


def test_a_running_number_is_no_parameter():
    assert from_labels([f"trial_{j}" for j in range(9)]) == {}


def test_workbook_sheets(clean, read, same, tmp_path):
    path = tmp_path / "x.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Our sweep"]}).to_excel(book, sheet_name="Notes", index=False)
        clean.to_excel(book, sheet_name="Gross", startrow=3, startcol=2)
    same(read(path), clean)
    with pd.ExcelWriter(path, mode="a") as book:
        (clean - 0.001).to_excel(book, sheet_name="Net")
    with pytest.raises(InputError, match=r"'Gross', 'Net'.*--sheet"):
        read(path)
    same(read(path, sheet="net"), clean - 0.001)
    same(read(path, sheet=2), clean)


def test_folder_of_one_file_a_trial(clean, read, same, save, tmp_path):
    clean = clean[sorted(clean)]
    for name, series in clean.items():
        ret = series.dropna()
        frame = pd.DataFrame({"symbol": "BTC", "equity": (1 + ret).cumprod(), "return": ret})
        save(frame[::-1].to_csv(), f"runs/{name}.csv")
    save("about", "runs/README.md")
    save(b"\0", "runs/.DS_Store")
    same(read(tmp_path / "runs"), clean)
    save(clean.alpha.resample("W").sum().to_csv(), "runs/weekly.csv")
    with pytest.raises(InputError, match=r"weekly\.csv: Its dates are weekly"):
        read(tmp_path / "runs")


def test_trials_that_date_a_month_differently_share_its_row(read, save, tmp_path):
    values = np.random.default_rng(0).normal(0, 0.03, (48, 3))
    for j, freq in enumerate(["BME", "ME", "MS"]):
        series = pd.Series(values[:, j], pd.date_range("2001", periods=48, freq=freq), name="r")
        save(series.to_csv(), f"runs/{j}.csv")
    panel = read(tmp_path / "runs")
    np.testing.assert_allclose(panel.values, values)
    assert panel.periods_per_year == 12


def test_long_table_questions(clean, read, same):
    long = melt(clean)
    two = long.rename(columns={"ret": "gross"}).assign(net=long.ret - 0.001)
    with pytest.raises(InputError, match="--value-column with one of 'gross', 'net'"):
        read(two)
    same(read(two, value_column="net"), clean - 0.001)
    with pytest.raises(InputError, match="2021-01-05 of 'alpha' is repeated"):
        read(pd.concat([long, long[1:2]]))


def test_long_table_without_dates(clean, read):
    long = melt(clean).drop(columns="date")
    for source in (long, long.assign(period=np.tile(range(80), 4))):
        np.testing.assert_array_equal(read(source).values, clean)
    with pytest.raises(InputError, match="from 79 to 80 rows"):
        read(long[1:])


def test_row_filters_and_choice_of_trials(clean, read, same):
    found = read(melt(clean), where=["strategy=alpha,gamma", "date>2021-01", "date<=2021-03-15"])
    same(found, clean.loc["2021-02":"2021-03-15", ["alpha", "gamma"]])
    with pytest.raises(InputError, match=r"No row meets.*'alpha', 'beta two'"):
        read(melt(clean), where="strategy=omega")
    with pytest.raises(InputError, match="Did you mean 'gamma'"):
        read(clean, exclude="gama")


@pytest.mark.parametrize(("freq", "shift", "a_year"), [("W-FRI", "2D", 52), ("B", "16h", 252)])
def test_trials_that_stamp_a_week_or_day_differently_share_its_row(read, freq, shift, a_year):
    values = np.random.default_rng(0).normal(0, 0.02, (60, 2))
    dates = pd.date_range("2021", periods=60, freq=freq)
    series = [pd.Series(values[:, 0], dates), pd.Series(values[:, 1], dates + pd.Timedelta(shift))]
    panel = read(dict(enumerate(series)))
    np.testing.assert_array_equal(panel.values, values)
    assert panel.periods_per_year == a_year


def test_a_short_daily_trial_among_monthly_ones_is_refused(clean, read):
    months = pd.date_range("2005", periods=200, freq="ME")
    monthly = pd.Series(np.random.default_rng(0).normal(0, 0.03, 200), months)
    with pytest.raises(InputError, match="'daily' has several values in a period"):
        read({"monthly": monthly, "daily": clean.alpha})


def test_standard_input_needs_no_pandas(clean):
    code = (
        "import sys; from luckbar.tables import reader; "
        "print(reader.read_returns('-').values.shape, 'pandas' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=clean.to_csv(), text=True, capture_output=True
    )
    assert done.stdout == "(80, 4) False\n"
