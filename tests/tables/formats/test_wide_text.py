"""A very wide text file, whose middle columns are parsed as one, is read as any other."""

import csv

import numpy as np
import pandas as pd
import pytest

from luckbar import InputError
from luckbar.tables.formats import text
from luckbar.tables.reader import read_returns


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(0, 0.01, (40, 120)).round(5)
    values[:7, 59:62] = values[-3:, 99:101] = values[0, 70] = np.nan
    return pd.DataFrame(values, pd.date_range("2020-01-01", periods=40)).add_prefix("trial ")


@pytest.fixture(autouse=True)
def is_very_wide(monkeypatch):
    monkeypatch.setattr(text, "_MANY_COLUMNS", 100)


@pytest.mark.parametrize(
    "saving",
    [
        {},
        {"na_rep": "NA", "lineterminator": "\r\n"},
        {"sep": ";", "decimal": ","},
        {"quoting": csv.QUOTE_NONNUMERIC},
        {"quoting": csv.QUOTE_ALL},
        {"float_format": lambda value: f"{100 * value:.3f}%"},
        {"float_format": lambda value: f" {value} "},
    ],
)
@pytest.mark.parametrize("foot", ["", "\nSource: a backtest\n", "," * 120 + "\n"])
def test_the_numbers_are_those_that_were_saved(frame, tmp_path, saving, foot):
    path = tmp_path / "wide.csv"
    path.write_text(frame.to_csv(**saving) + foot.replace(",", saving.get("sep", ",")), newline="")
    found = read_returns(path)
    assert found.names == tuple(frame.columns)
    np.testing.assert_allclose(found.values, frame, atol=1e-15)


def test_a_word_in_the_middle_is_refused_by_its_line(frame, tmp_path):
    frame = frame.astype(object)
    frame.iloc[30, 80] = "oops"
    frame.to_csv(tmp_path / "wide.csv")
    with pytest.raises(InputError, match=r"wide.csv:32.*trial 80.*oops"):
        read_returns(tmp_path / "wide.csv")
