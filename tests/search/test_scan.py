"""A search that is cut into groups of columns gets the answer of one that is not."""

import csv
import json
from functools import partial

import numpy as np
import pytest

from luckbar import InputError, audit, max_sharpe_test
from luckbar.search import budget, findings, options, scan
from luckbar.tables import reader, returns
from luckbar.tables.batches import store
from luckbar.tables.formats import text

OPTIONS = {"n_resamples": 199, "block_length": 5, "n_blocks": 4}


def rounded(found):
    return json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 10))


@pytest.fixture
def untidy(edge):
    """With a dead, a short, a ragged and a repeated trial."""
    edge = edge.assign(rule0=0.0, rule19=edge.rule3)
    edge.iloc[5:, 1] = edge.iloc[:100, 8] = np.nan
    return edge


@pytest.mark.parametrize(("width", "n_threads"), [(1, "1"), (1, "2"), (7, "8")])
def test_groups_and_threads_change_nothing(untidy, monkeypatch, width, n_threads):
    whole = audit(untidy, **OPTIONS).to_dict()
    monkeypatch.setattr(returns, "group_bounds", partial(store.group_bounds, cells=504 * width))
    monkeypatch.setattr(scan, "MOST_HELD", 0)
    monkeypatch.setenv("LUCKBAR_THREADS", n_threads)
    grouped = audit(untidy, **OPTIONS).to_dict()
    band = whole["cross_checks"]["deflated_sharpe"]["band"]
    band[:] = [at for at in band if at["count"] != "clustering"]  # it needs all the trials at once
    del grouped["cross_checks"]["skipped"]["clustering"]
    assert rounded(grouped) == rounded(whole)


@pytest.mark.parametrize("form", ["npy", "long"])
def test_a_streamed_file_gets_the_answer_of_a_loaded_one(untidy, tmp_path, monkeypatch, form):
    if form == "npy":
        np.save(path := tmp_path / "returns.npy", untidy.to_numpy())
    else:
        long = untidy.melt(var_name="trial", value_name="return", ignore_index=False)
        long.dropna().reset_index().to_parquet(path := tmp_path / "returns.parquet")
    loaded = audit(path, periods_per_year=252, **OPTIONS)
    monkeypatch.setattr(store, "MEMORY_CELLS", 0)
    streamed = audit(path, periods_per_year=252, **OPTIONS)
    assert (streamed.verdict, streamed.cross_checks) == (loaded.verdict, loaded.cross_checks)
    assert streamed.to_frame().sort_index().equals(loaded.to_frame().sort_index())


def test_past_its_limit_a_cross_check_is_skipped_by_name(untidy, monkeypatch):
    whole = audit(untidy, n_resamples=199, n_blocks=4)
    monkeypatch.setattr(scan, "MOST_HELD", 1000)
    monkeypatch.setattr(budget, "_MOST_BLOCK_SUMS", 1000)
    found = audit(untidy, n_resamples=199)
    assert (found.verdict, found.after_selection) == (whole.verdict, whole.after_selection)
    assert set(found.cross_checks.skipped) == {"clustering", "reality_check", "spa"}
    assert "Skipped: Reality Check, SPA. They would take" in str(found)
    assert "Skipped: clustering" in found.to_html()


def test_json_lists_the_best_trials_and_the_frame_has_all(untidy, monkeypatch):
    monkeypatch.setattr(findings, "MOST_LISTED", 2)
    found = audit(untidy, **OPTIONS)
    assert [row["name"] for row in found.to_dict()["trials"]] == ["rule3", "rule19"]
    assert len(found.to_frame()) == 20


def test_periods_without_any_return_are_not_resampled(noise):
    benchmark = noise.rule0[200:] / 2
    found = audit(noise, benchmark=benchmark, beta=1, n_resamples=499, n_blocks=4)
    excess = noise[200:].sub(benchmark, axis=0)
    test = max_sharpe_test(excess, n_resamples=499)
    assert found.winner.n_periods == 304
    assert found.p_value == test.adjusted_p_values[test.winner]


def test_too_many_resamples_for_the_trials_are_refused(untidy, monkeypatch):
    monkeypatch.setattr(options, "_MOST_SCORES", 10_000)
    with pytest.raises(InputError, match="n_resamples=500 or fewer"):
        audit(untidy)


@pytest.mark.parametrize("form", ["npy", "csv"])
def test_a_file_is_refused_before_it_is_read(noise, tmp_path, monkeypatch, form):
    path = tmp_path / f"returns.{form}"
    noise.to_csv(path) if form == "csv" else np.save(path, np.tile(noise, 100))
    n_trials = 20 if form == "csv" else 2000
    monkeypatch.setattr(options, "_MOST_SCORES", 10_000 * n_trials)
    monkeypatch.setattr(reader, "collect", None)
    with pytest.raises(InputError, match=f"of {n_trials:,} trials .* n_resamples=10000 or fewer"):
        audit(path, n_resamples=10_001)
    with pytest.raises(InputError, match="alpha=2e-05 or more"):
        audit(path, alpha=1e-6)
    with pytest.raises(InputError, match="block_length"):
        audit(path, block_length=0.5)


@pytest.mark.parametrize(
    ("saving", "reading"),
    [
        ({}, {}),
        ({"quoting": csv.QUOTE_NONNUMERIC}, {}),
        ({"index_label": False}, {}),
        ({"sep": ";", "decimal": ",", "lineterminator": "\r\n"}, {}),
        ({"index_label": "day"}, {"date_column": "day"}),
    ],
)
def test_a_very_wide_file_is_refused_from_its_edges(noise, tmp_path, monkeypatch, saving, reading):
    path = tmp_path / "returns.csv"
    noise.iloc[:40].round(4).to_csv(path, **saving)
    whole = audit(path, **reading).to_dict()
    monkeypatch.setattr(text, "_MANY_COLUMNS", 10)
    monkeypatch.setattr(text._Text, "_parse_wide", lambda *_: None)  # it needs 81 columns
    monkeypatch.setattr(text, "_EDGE_COLUMNS", 4)
    monkeypatch.setattr(options, "_MOST_SCORES", 10_000 * 20)
    assert audit(path, **reading).to_dict() == whole
    monkeypatch.setattr(text, "_find_text", lambda *_: pytest.fail("all the columns were split"))
    with pytest.raises(InputError, match="of 20 trials"):
        audit(path, n_resamples=10_001, **reading)


def test_a_date_column_between_the_edges_is_found(noise, tmp_path, monkeypatch):
    path, frame = tmp_path / "returns.csv", noise.iloc[:40].copy()
    frame.insert(10, "when", frame.index)
    frame.to_csv(path, index=False)
    monkeypatch.setattr(text, "_MANY_COLUMNS", 10)
    monkeypatch.setattr(text._Text, "_parse_wide", lambda *_: None)  # it needs 81 columns
    monkeypatch.setattr(text, "_EDGE_COLUMNS", 4)
    monkeypatch.setattr(options, "_MOST_SCORES", 10_000 * 20)
    assert audit(path, n_resamples=10_000, date_column="when").n_trials == 20


@pytest.mark.parametrize("is_held", [True, False])
def test_the_returns_are_not_written_to_in_either_order(untidy, monkeypatch, is_held):
    monkeypatch.setattr(scan, "MOST_HELD", 10**9 * is_held)
    by_row, by_column = (np.array(untidy, order=order) for order in "CF")
    for given in (OPTIONS, OPTIONS | {"benchmark": by_row[::-1, 10]}, {"holdout_from": 300}):
        found = [audit(x, periods_per_year=252, **given) for x in (by_row, by_column)]
        assert rounded(found[0].to_dict()) == rounded(found[1].to_dict())
        np.testing.assert_array_equal(by_column, untidy)


def test_too_many_factors_are_refused_before_the_returns_are_read(noise, tmp_path):
    (path := tmp_path / "returns.csv").write_text("")
    with pytest.raises(InputError, match="21 factors"):
        audit(path, factors=noise.assign(one_more=noise.sum(axis=1)))
