import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from luckbar.errors import InputError
from luckbar.tables import reader
from luckbar.tables.batches import source, store
from luckbar.tables.layouts.scores import Scores
from luckbar.tables.options import ReadOptions
from luckbar.tables.reader import read_returns


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(store, "MEMORY_CELLS", 0)
    monkeypatch.setattr(store, "GROUP_CELLS", 400)
    monkeypatch.setattr(source, "HEAD_CELLS", 400)


@pytest.fixture
def wide():
    values = np.random.default_rng(0).normal(0, 0.01, (60, 25))
    values[:10, 3] = values[40:, 7] = np.nan
    dates = pd.bdate_range("2021-01-04", periods=60, name="date")
    return pd.DataFrame(values, dates, [f"s{j}" for j in range(25)])


def melt(wide):
    return wide.reset_index().melt("date", var_name="trial", value_name="ret")


def check(path, expected, **given):
    """Streaming gives ``expected``, and all else that reading the source whole gives."""
    options = ReadOptions(**given)
    whole = read_returns(path, options)
    with reader.open_input(path, options) as found:
        groups = [pickle.loads(pickle.dumps(group)) for group in found.groups]
        assert len(groups) > 1
        assert [(g.start, g.stop) for g in groups] == [(g.start, g.stop) for g in whole.groups]
        np.testing.assert_array_equal(np.hstack([g.load() for g in groups]), whole.values)
        np.testing.assert_array_equal(found.columns([9, 2, 9]), whole.values[:, [9, 2, 9]])
    for field in ("names", "n_periods", "periods_per_year", "assumptions", "parameters"):
        assert getattr(found, field) == getattr(whole, field)
    if isinstance(expected, pd.DataFrame):
        np.testing.assert_array_equal(found.dates, expected.index)
        expected = expected[list(found.names)]
    np.testing.assert_allclose(whole.values, expected, atol=1e-12)
    return found


@pytest.mark.parametrize("order", ["trial", "date", "shuffled"])
@pytest.mark.parametrize("ragged", [False, True])
def test_long_parquet_in_any_order(wide, tmp_path, order, ragged):
    long = melt(wide).dropna() if ragged else melt(wide)
    long = long.sample(frac=1, random_state=0) if order == "shuffled" else long
    long = long.sort_values("date", kind="stable") if order == "date" else long
    long.to_parquet(tmp_path / "x.parquet", index=False, row_group_size=170)
    check(tmp_path / "x.parquet", wide)


@pytest.mark.parametrize("keys", [["trial"], ["k"], ["region", "k"]])
def test_long_whose_first_rows_show_one_trial(wide, tmp_path, monkeypatch, keys):
    monkeypatch.setattr(source, "HEAD_CELLS", 100)
    long = melt(wide).rename(columns={"trial": keys[-1]})
    if "region" in keys:
        long = pd.concat([long.assign(region="usa"), long.assign(region="jpn")])
    long.to_parquet(tmp_path / "x.parquet", index=False)
    check(tmp_path / "x.parquet", np.tile(wide, len(keys)))


def test_long_whose_first_rows_show_one_date(wide, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "HEAD_CELLS", 60)
    melt(wide).sort_values("date", kind="stable").to_parquet(tmp_path / "x.parquet", index=False)
    check(tmp_path / "x.parquet", wide)


def test_long_with_parameters_text_dates_and_a_filter(wide, tmp_path):
    long = melt(wide)
    number = long.pop("trial").str[1:].astype(int)
    long = long.assign(fast=number // 5, slow=number % 5, date=long.date.dt.strftime("%d.%m.%Y"))
    both = pd.concat([long.assign(region="usa"), long.assign(region="jpn", ret=-long.ret)])
    both.to_parquet(tmp_path / "x.parquet", index=False)
    found = check(tmp_path / "x.parquet", wide.to_numpy(), where="region=usa")
    assert found.names[7] == "fast=1, slow=2"


@pytest.mark.parametrize("form", ["long", "partitions", "rows", "columns", "trials"])
def test_folder_of_parts(wide, tmp_path, form):
    if form == "partitions":
        melt(wide).to_parquet(tmp_path, partition_cols=["trial"], index=False)
    pieces = {
        "long": [melt(wide)[i : i + 400] for i in range(0, 1500, 400)],
        "rows": [wide[:20], wide[20:]],
        "columns": [wide.iloc[:, :12], wide.iloc[:, 12:]],
        "trials": [wide[name].dropna().to_frame("ret") for name in wide],
    }
    for i, piece in enumerate(pieces.get(form, ())):
        piece.to_parquet(tmp_path / f"s{i}.parquet")
    check(tmp_path, wide)


def test_wide_parquet_of_levels_newest_first(wide, tmp_path):
    wide = wide.fillna(0)
    (100 * (1 + wide).cumprod())[::-1].to_parquet(tmp_path / "x.parquet", row_group_size=16)
    check(tmp_path / "x.parquet", wide[1:])


def test_wide_parquet_sets_aside_and_filters_alike(wide, tmp_path):
    frame = (100 * wide).fillna(-99.99).assign(row=range(60), note="x")
    frame.to_parquet(tmp_path / "x.parquet")
    found = check(tmp_path / "x.parquet", wide["2021-02":], where="date>=2021-02", benchmark="s0")
    assert set(found.set_aside) == {"row", "note"}
    np.testing.assert_allclose(found.benchmark, wide.s0["2021-02":])


def test_transposed_parquet(wide, tmp_path):
    wide.set_axis(wide.index.strftime("%Y-%m-%d")).T.to_parquet(tmp_path / "x.parquet")
    check(tmp_path / "x.parquet", wide)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["<f8", "<f4", ">f8"])
@pytest.mark.parametrize("layout", [None, "transposed"])
def test_npy(wide, tmp_path, order, kind, layout):
    values = wide.to_numpy().astype(kind)
    np.save(tmp_path / "x.npy", np.asarray(values.T if layout else values, order=order))
    check(tmp_path / "x.npy", values, layout=layout)


def test_tall_npy_is_copied_by_column_and_the_copy_removed(tmp_path):
    values = np.random.default_rng(1).normal(0, 0.01, (10_050, 12))
    np.save(tmp_path / "x.npy", values)
    found = check(tmp_path / "x.npy", np.delete(values, 4, axis=1), exclude="4")
    copy = found.content.store.tiles[0].numbers
    assert copy.by_column
    assert not Path(copy.path).exists()


def test_handles_are_small(wide, tmp_path):
    np.save(tmp_path / "x.npy", wide.to_numpy())
    with reader.open_input(tmp_path / "x.npy") as found:
        assert max(len(pickle.dumps(group)) for group in found.groups) < 1500


def test_faults_are_named_as_in_memory(wide, tmp_path):
    path = tmp_path / "x.parquet"
    pd.concat([melt(wide), melt(wide)[70:71]]).to_parquet(path, index=False)
    with pytest.raises(InputError, match="2021-01-18 of 's1' is repeated"), reader.open_input(path):
        pass
    check(path, wide, repeats="last")
    wide.iloc[5, 20] = np.inf
    melt(wide).to_parquet(path)
    with pytest.raises(InputError, match="'s20' has the value inf"), reader.open_input(path):
        pass


def test_large_scores_are_not_returns(tmp_path):
    pd.DataFrame({"fast": range(50), "sharpe": np.arange(50) / 9}).to_parquet(
        tmp_path / "x.parquet"
    )
    with reader.open_input(tmp_path / "x.parquet") as found:
        assert isinstance(found, Scores)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("columns", [slice(None), slice(2, 5), np.array([6, 0, 0, 3])])
def test_columns_are_taken_contiguous(order, columns):
    numbers = np.arange(140_000.0).reshape(-1, 7).copy(order)
    taken = store.take_columns(numbers, columns)
    assert taken.flags.f_contiguous
    np.testing.assert_array_equal(taken, numbers[:, columns])


@pytest.mark.parametrize(("n_expected", "kept_as"), [(100, np.ndarray), (101, store.FileArray)])
def test_a_matrix_that_will_not_fit_in_memory_goes_to_disk_whole(monkeypatch, n_expected, kept_as):
    monkeypatch.setattr(store, "MEMORY_CELLS", 100)
    with store.Scratch() as scratch:
        scratch.expect(n_expected)
        kept = scratch.keep(np.eye(2))
        assert isinstance(kept, kept_as)
        assert np.array_equal(kept[:, :], np.eye(2))
