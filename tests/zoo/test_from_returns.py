import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from luckbar.errors import InputError
from luckbar.zoo.bounds import fdr_bounds

MONTHS = pd.date_range("1990-01-31", periods=240, freq="ME", name="date")


@pytest.fixture
def factors():
    values = np.random.default_rng(0).normal(0.005, 0.04, (240, 5))
    return pd.DataFrame(values, MONTHS, ["Mkt-RF", "SMB", "HML", "Mom", "RF"]).assign(RF=0.003)


@pytest.fixture
def returns(factors):
    rng = np.random.default_rng(1)
    values = (
        rng.normal(0.006 * (np.arange(60) % 2), 0.03, (240, 60)) + factors[["SMB"]].to_numpy() / 4
    )
    values[:50, ::7] = np.nan
    return pd.DataFrame(values, MONTHS, [f"s{i}" for i in range(60)])


def t_of(frame):
    return (frame.mean() / frame.std() * np.sqrt(frame.count())).to_numpy()


def test_returns_give_the_bounds_of_their_t_statistics(returns):
    result, listed = fdr_bounds(returns, n_resamples=100), fdr_bounds(t_of(returns))
    assert result.bounds == pytest.approx(listed.bounds)
    assert result.signals["estimate"] == pytest.approx(returns.mean().to_numpy())
    assert result.to_dict() == fdr_bounds(returns, n_resamples=100).to_dict()


def test_shrunken_returns_are_nearer_the_truth():
    rng = np.random.default_rng(2)
    truth = (rng.random(3000) < 0.3) * rng.normal(0, 0.005, 3000)
    found = fdr_bounds(rng.normal(truth, 0.03, (120, 3000)), kind="mined", n_resamples=0).signals
    assert np.std(found["estimate_shrunk"] - truth) < 0.7 * np.std(found["estimate"] - truth)


def test_factor_files_give_every_model_of_table_3(returns, factors):
    files = [factors.drop(columns="Mom"), factors[["Mom"]]]
    result = fdr_bounds(returns, factors=files, n_resamples=0)
    assert [row.model for row in result.table] == ["raw", "capm", "ff3", "ff4"]
    design = np.column_stack([np.ones(240), factors.iloc[:, :4]])
    assert result.signals["estimate"][1] == pytest.approx(np.linalg.lstsq(design, returns.s1)[0][0])
    line = stats.linregress(factors.SMB, returns.s1)
    own = fdr_bounds(returns, factors=factors, model="smb", n_resamples=0)
    assert own.signals["t"][1] == pytest.approx(line.intercept / line.intercept_stderr)


def test_the_last_model_named_is_quoted_even_if_it_is_raw(returns, factors):
    result = fdr_bounds(returns, factors=factors, model=["capm", "raw"], n_resamples=0)
    assert (result.model, result.signals["t"]) == ("raw", pytest.approx(t_of(returns)))


@pytest.mark.parametrize(
    ("start", "end", "rows"),
    [
        (1995, 2004, slice("1995", "2004")),
        (199503, 200406, slice("1995-03", "2004-06")),
        ("1995-03-31", "2004-06-01", slice("1995-03", "2004-06")),
        (1995, None, slice("1995", None)),
    ],
)
def test_windows_include_both_ends(returns, start, end, rows):
    table = pd.DataFrame({"id": returns.columns[::-1], "from": start, "to": end})
    result = fdr_bounds(returns, signals=table, window=("from", "to"), n_resamples=0)
    assert result.signals["t"] == pytest.approx(t_of(returns.loc[rows]))


def test_a_table_of_signals_groups_and_filters_them(returns):
    table = pd.DataFrame(
        {"id": returns.columns, "weight": ["EW"] * 30 + ["VW"] * 30, "rank": range(60)}
    )
    result = fdr_bounds(
        returns,
        signals=table,
        signals_where="rank<50",
        group="weight",
        kind="mined",
        n_resamples=100,
    )
    assert [(row.group, row.n) for row in result.table] == [("", 50), ("EW", 30), ("VW", 20)]
    alone = fdr_bounds(returns.iloc[:, :30], kind="mined", n_resamples=100)
    assert result.table[1].upper_limits == pytest.approx(alone.upper_limits)
    assert any("10 signals not listed" in note for note in result.assumptions)


def test_dead_and_short_signals_are_named_and_change_nothing(returns):
    padded = returns.assign(flat=0.001, young=returns.s1.where(returns.index > "2009-06"))
    result = fdr_bounds(padded, n_resamples=0)
    assert result.bounds == fdr_bounds(returns, n_resamples=0).bounds
    assert "'flat'" in str(result) and "'young'" in str(result)


def test_autocorrelated_noise_is_not_called_true():
    noise = signal.lfilter(
        [1], [1, -0.6], np.random.default_rng(3).normal(0, 0.02, (400, 500)), axis=0
    )
    assert fdr_bounds(noise, errors="plain", kind="mined", n_resamples=0).bounds["visual"] < 0.2
    assert "cannot show" in str(fdr_bounds(noise, kind="mined", n_resamples=100))


def test_short_noise_is_not_called_true():
    noise = np.random.default_rng(4).normal(0, 0.02, (12, 20_000))
    assert fdr_bounds(noise, kind="mined", n_resamples=0).bounds["easy"] == 1


def test_bad_input_names_its_cause(returns, factors):
    table = pd.DataFrame({"id": returns.columns, "a": 2000, "b": 1995})
    for options, words in [
        ({"model": "capm"}, "needs factors"),
        ({"model": "ff4", "factors": factors.drop(columns="Mom")}, "momentum factor"),
        ({"factors": factors.assign(HML=2 * factors.SMB)}, "combination of the others"),
        ({"window": ("a", "b")}, "needs a table of signals"),
        ({"signals": table, "window": ("a", "b")}, "ends before it starts"),
        ({"signals": table.assign(id="x")}, "No row names a signal"),
        ({"signals": table.assign(id="s1")}, "listed twice"),
        ({"group": "weight"}, "says nothing of 'weight'"),
        ({"min_periods": 500}, "the longest has 240"),
        ({"fit_model": True, "kind": "mined"}, "for published findings"),
    ]:
        with pytest.raises(InputError, match=words):
            fdr_bounds(returns, n_resamples=0, **options)


def test_a_long_table_is_grouped_by_one_of_its_name_columns(returns):
    long = returns.reset_index().melt("date", var_name="signal", value_name="ret").dropna()
    both = pd.concat([long.assign(weight="EW"), long.assign(weight="VW", ret=long.ret - 0.002)])
    result = fdr_bounds(
        both, name_column=["signal", "weight"], group="weight", kind="mined", n_resamples=0
    )
    assert [(row.group, row.n) for row in result.table] == [("", 120), ("EW", 60), ("VW", 60)]
    assert result.table[1].bounds == pytest.approx(
        fdr_bounds(returns, kind="mined", n_resamples=0).bounds
    )


def test_limits_are_checked_before_the_returns_are_read(monkeypatch):
    rng = np.random.default_rng(0)
    months = pd.date_range("2000-01-31", periods=60, freq="ME")
    wide = pd.DataFrame(rng.normal(0, 0.02, (60, 101)), months).add_prefix("s")
    table = pd.DataFrame({"id": wide.columns, "family": [f"f{i}" for i in range(101)]})
    by_table = {"signals": table, "group": "family", "n_resamples": 0}
    # Only the signals that are there, and the factors that are used, count.
    fdr_bounds(wide.iloc[:, 1:], **by_table)
    fdr_bounds(wide, exclude="s0", factors=wide.iloc[:, :21], model="s0", **by_table)

    monkeypatch.setattr("luckbar.zoo.bounds.open_input", None)
    for options, words in [
        ({"factors": wide.iloc[:, :21]}, "has 21 factors"),
        (by_table, "101 groups"),
        ({"group": list(table.family)}, "101 groups"),
        ({"group": table.set_index("id").family}, "101 groups"),
    ]:
        with pytest.raises(InputError, match=words):
            fdr_bounds(wide, **options)


def test_an_empty_row_does_not_end_a_table_of_names_and_groups(returns, tmp_path):
    rows = [f"{name},value" for name in returns.columns]
    (path := tmp_path / "signals.csv").write_text(
        "\n".join(["id,kind", *rows[:15], "", *rows[15:]])
    )
    assert fdr_bounds(returns, signals=path, n_resamples=0).n == len(rows)
