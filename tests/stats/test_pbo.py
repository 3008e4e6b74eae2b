import pickle
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import linregress, rankdata

from luckbar.errors import InputError
from luckbar.stats.kernels import cscv
from luckbar.stats.pbo import pbo


def noise(n_periods, n_trials, seed=0):
    return np.random.default_rng(seed).normal(0, 0.01, (n_periods, n_trials))


def naive_splits(returns, n_blocks):
    """Rows of the winner's in-sample Sharpe ratio, out-of-sample one and logit."""
    edges = np.arange(n_blocks + 1) * len(returns) // n_blocks
    block_of = np.repeat(np.arange(n_blocks), np.diff(edges))
    present, rows = ~np.isnan(returns), []
    least = np.maximum(2, present.sum(axis=0) / 10)
    for chosen in combinations(range(n_blocks), n_blocks // 2):
        inside = np.isin(block_of, chosen)
        enough = np.minimum(present[inside].sum(axis=0), present[~inside].sum(axis=0)) >= least
        halves = returns[inside][:, enough], returns[~inside][:, enough]
        with np.errstate(invalid="ignore"):
            first, second = (
                np.nan_to_num(np.nanmean(half, axis=0) / np.nanstd(half, axis=0, ddof=1))
                for half in halves
            )
        winner = np.lexsort([second, -first])[0]
        rank = rankdata(second)[winner] / (enough.sum() + 1)
        rows.append((first[winner], second[winner], np.log(rank / (1 - rank))))
    return np.array(rows)


def in_order(rows):
    return rows[np.lexsort(rows.round(9).T)]


def awkward_search():
    returns = noise(103, 12)
    returns[:60, 0], returns[70:, 1], returns[::3, 2] = np.nan, np.nan, np.nan
    returns[20:, 3] = 0
    returns[:, 5] += 0.002
    returns[:, 4], returns[:65, 6] = returns[:, 5], returns[:65, 5]
    return returns


@pytest.mark.parametrize("n_blocks", [2, 4, 8, 10])
@pytest.mark.parametrize("returns", [noise(103, 9), awkward_search()], ids=["plain", "awkward"])
def test_equals_trying_every_split(returns, n_blocks):
    expected = naive_splits(returns, n_blocks)
    inside, outside, logits = expected.T

    result = pbo(returns, n_blocks=n_blocks)

    found = np.column_stack([result.in_sample_sharpe, result.out_of_sample_sharpe, result.logits])
    assert in_order(found) == pytest.approx(in_order(expected), abs=1e-10)
    assert result.probability == pytest.approx(np.mean(logits < 0) + np.mean(logits == 0) / 2)
    assert result.probability_of_loss == np.mean(outside < 0)
    line = linregress(inside, outside)
    assert (result.degradation_slope, result.degradation_intercept) == pytest.approx(line[:2])


def test_work_cut_into_pieces_tries_each_split_once():
    returns = noise(160, 2)
    returns[:, 0] += 1e-3 * 1.3 ** np.repeat(np.arange(16), 10) + 0.05
    result = pbo(returns)
    assert result.n_splits == len(np.unique(result.in_sample_sharpe)) == 12870
    assert np.sort(result.in_sample_sharpe) == pytest.approx(np.sort(result.out_of_sample_sharpe))
    assert set(result.winners) == {0}


@pytest.mark.parametrize("row", [0, 50, 102])
def test_no_row_is_dropped(row):
    returns = noise(103, 6)
    changed = returns.copy()
    changed[row] += 0.01
    before, after = pbo(returns, n_blocks=8), pbo(changed, n_blocks=8)
    assert np.sum(before.in_sample_sharpe != after.in_sample_sharpe) == 35


def test_trials_that_all_tie_are_at_the_median():
    result = pbo(noise(100, 1) * np.array([1, 1, 3, 0.1]), n_blocks=6)
    assert (result.probability, set(result.logits)) == (0.5, {0})


def test_tied_winners_do_not_make_the_order_of_trials_matter():
    returns = awkward_search()
    assert np.array_equal(pbo(returns).logits, pbo(returns[:, ::-1]).logits)


@pytest.mark.parametrize("loading", [0.0, 3.0])
def test_the_no_skill_range_is_that_of_fresh_searches_without_skill(loading):
    def search(seed):
        return noise(320, 60, seed) + loading * noise(320, 1, seed + 1000) * np.linspace(-1, 1, 60)

    truth = np.quantile([pbo(search(s), n_blocks=10).probability for s in range(400)], [0.05, 0.95])
    skilled = [search(seed) + 0.01 * (np.arange(60) == 30) for seed in range(4)]
    results = [pbo(returns, n_blocks=10) for returns in skilled]
    assert np.mean([r.no_skill_range for r in results], axis=0) == pytest.approx(truth, abs=0.06)
    assert all(r.probability < r.no_skill_range[0] for r in results)


def test_the_range_is_fixed_when_pbo_is_called():
    returns, rng = noise(100, 10), np.random.default_rng(0)
    expected = pbo(returns, n_blocks=6).no_skill_range
    result = pbo(returns, n_blocks=6, rng=rng)
    returns[:] = rng.random()
    assert pickle.loads(pickle.dumps(result)).no_skill_range == expected


def test_a_range_past_the_limit_is_refused_but_pbo_is_given():
    result = pbo(noise(64, 10), n_resamples=10**6)
    assert 0 < result.probability < 1
    with pytest.raises(InputError, match="range under no skill"):
        _ = result.no_skill_range


@pytest.mark.parametrize(
    ("shape", "n_blocks", "message"),
    [
        ((600, 5), 60, "at most 24"),
        ((600, 5), 7, "even"),
        ((600, 1), 16, "only one"),
        ((13, 5), 16, "at most 12"),
        ((24, 8000), 24, "past PBO's limit"),
    ],
)
def test_impossible_requests_are_refused(shape, n_blocks, message):
    with pytest.raises(InputError, match=message):
        pbo(noise(*shape), n_blocks=n_blocks)


def test_histories_that_never_span_both_halves_are_refused():
    returns = noise(100, 2)
    returns[:50, 0] = returns[50:, 1] = np.nan
    with pytest.raises(InputError, match="No split"):
        pbo(returns, n_blocks=2)


@pytest.mark.parametrize("kind", ["plain", "losing", "gaps", "ties", "steady"])
def test_passing_over_hopeless_trials_changes_nothing(kind, monkeypatch):
    rng, returns = np.random.default_rng(3), noise(243, 400)
    if kind == "losing":
        returns -= 0.005
    elif kind == "gaps":
        returns[np.arange(243)[:, None] < rng.integers(-400, 200, 400)] = np.nan
    elif kind == "ties":
        returns = np.sign(returns)[:, rng.integers(200, size=400)] * rng.uniform(1, 2, 400)
    elif kind == "steady":
        returns[:150, 5], returns[:, 6] = 0.01, returns[:, 6] + 0.02
    every = pbo(returns, n_blocks=8)
    monkeypatch.setattr(cscv, "_N_FAVOURITES", 20)
    fewer = pbo(returns, n_blocks=8)
    for figure in ("winners", "logits", "in_sample_sharpe", "out_of_sample_sharpe"):
        np.testing.assert_array_equal(getattr(fewer, figure), getattr(every, figure))
