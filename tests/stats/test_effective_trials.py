import tracemalloc

import numpy as np
import pytest
from scipy.special import ndtr

from luckbar import InputError, deflated_sharpe, effective_trials, haircut, probabilistic_sharpe
from luckbar.experiments.worlds.crossover import CrossoverGrid, random_walk, regime_series
from luckbar.stats import correlation
from luckbar.stats import effective_trials as effective
from luckbar.stats.effective_trials import STUDY_METHODS
from luckbar.stats.matrix import as_matrix

GRID = CrossoverGrid(fast=range(3, 49, 3), slow=range(55, 251, 5))

# Soloviov's (2026) two searches at full precision: the count and the DSR at it, by method.
NOISE = {
    "average_correlation": (1.6469353045884028, 0.8045710779344755),
    "participation": (2.4473098053512223, 0.7848144704251154),
    "pca_95": (17, 0.6329363946007109),
    "kaiser": (22, 0.61576240431582),
    "cheverud_nyholt": (379.89540975795416, 0.45524419898644447),
}
EDGE = {
    "average_correlation": (1.6058402225735378, 0.9999999994747957),
    "participation": (2.357983828569468, 0.9999999966824397),
    "pca_95": (16, 0.999700807532815),
    "kaiser": (21, 0.999260572186723),
    "cheverud_nyholt": (370.00421257876036, 0.8446864945473067),
}


def noise_search(seed=10):
    return GRID.returns(random_walk(np.random.default_rng(seed), 756, volatility=0.01))


def edge_search():
    rng = np.random.default_rng(11)
    return GRID.returns(
        regime_series(rng, 756, volatility=0.01, drift=0.006, flip_probability=0.02)
    )


def blocks(n_periods, sizes, within):
    rng = np.random.default_rng(0)
    factors = np.repeat(rng.normal(size=(n_periods, len(sizes))), sizes, axis=1)
    return np.sqrt(within) * factors + np.sqrt(1 - within) * rng.normal(size=factors.shape)


@pytest.mark.parametrize(("search", "band"), [(noise_search, NOISE), (edge_search, EDGE)])
def test_the_published_band(search, band):
    returns = search()
    for method, count in effective_trials(returns, methods=STUDY_METHODS).counts.items():
        deflated = deflated_sharpe(returns, n_trials=count, benchmark_mean="trials")
        assert (count, deflated.probability) == pytest.approx(band[method], rel=1e-11)


def test_the_published_crossing_and_haircuts():
    noise, edge = noise_search(), edge_search()
    assert deflated_sharpe(noise, benchmark_mean="trials").survival_crossing is None
    crossing = deflated_sharpe(edge, benchmark_mean="trials").survival_crossing
    assert crossing == pytest.approx(144.7538719317174, rel=1e-11)
    assert probabilistic_sharpe(noise).probability == pytest.approx(0.9179997909636062, rel=1e-12)
    cuts = haircut(edge)
    assert (cuts.holm.fraction, cuts.bhy.fraction) == pytest.approx((0.148339, 0.198229), abs=5e-7)
    assert haircut(noise).fraction == 1


@pytest.mark.parametrize("n_periods", [25, 300])
@pytest.mark.parametrize("share_missing", [0, 0.3])
def test_tiles_agree_with_the_whole_correlation_matrix(n_periods, share_missing, monkeypatch):
    monkeypatch.setattr(correlation, "TILE_CELLS", 200)
    returns = blocks(n_periods, [30, 20, 10], 0.5)
    returns[np.random.default_rng(1).random(returns.shape) < share_missing] = np.nan
    matrix = np.corrcoef(np.nan_to_num(returns - np.nanmean(returns, axis=0)).T)
    values = np.linalg.eigvalsh(matrix)[::-1]
    expected = [
        60 / (1 + 59 * matrix[np.triu_indices(60, 1)].mean()),
        values.sum() ** 2 / (values**2).sum(),
        np.argmax(values.cumsum() >= 57) + 1,
        (values > 1).sum(),
        1 + 59 * (1 - values.var() / 60),
    ]
    counts = effective_trials(returns, methods=STUDY_METHODS).counts
    assert list(counts.values()) == pytest.approx(expected)


@pytest.mark.parametrize("flaw", [None, "huge", "offset", "gap", "dead"])
def test_a_grids_correlations_are_numpys_whichever_way_they_are_found(flaw):
    returns = noise_search(0)[:, :120].copy()
    match flaw:
        case "huge":
            returns[:, :40] *= 1e9
        case "offset":
            returns += 100
        case "gap":
            returns[5, 7] = np.nan
        case "dead":
            returns[:, 7] = 0
    unit = correlation.UnitColumns.of(as_matrix(returns))
    assert unit._neighbours_mostly_agree() == (flaw is None)
    centred = np.nan_to_num(returns - np.nanmean(returns, axis=0))[:, unit.live]
    np.testing.assert_allclose(unit.gram(), np.corrcoef(centred.T), rtol=0, atol=1e-13)


def test_clusters_are_the_same_with_and_without_the_correlation_matrix():
    returns, options = noise_search(1), {"cluster_correlation": 0.9}
    alone = effective_trials(returns, methods="clustering", **options).clustering
    both = effective_trials(returns, methods=["participation", "clustering"], **options)
    assert both.clustering == alone > 5


def test_the_subspace_gives_the_exact_counts_or_declines():
    def counts(returns):
        gram = np.corrcoef(returns.T)
        exact = effective._count_leading(np.linalg.eigvalsh(gram)[::-1], len(gram))
        return effective._counts_from_bounds(gram, len(gram)), exact

    grids = [counts(noise_search(seed)) for seed in range(8)]
    others = [counts(blocks(500, [396, 2, 1, 1], within)) for within in (0.5, 0.95, 0.999, 1)]
    assert all(quick in (None, exact) for quick, exact in grids + others)
    assert sum(quick is not None for quick, _ in grids) >= 6


@pytest.mark.parametrize("shape", [(500, 2), (500, 10), (750, 200), (30, 1000), (5000, 40)])
def test_the_count_fitted_to_the_maximum_is_about_k_for_independent_trials(shape):
    returns = np.random.default_rng(0).normal(size=shape)
    # Twice over, so that the cap at the number of columns cannot hide an excess.
    result = effective_trials(np.tile(returns, 2), methods="maximum")
    assert result.maximum == pytest.approx(shape[1], rel=0.12)
    assert abs(result.maximum - shape[1]) < 4 * result.maximum_mc_error


def test_the_fitted_count_has_the_mean_maximum_of_equicorrelated_trials():
    count = effective_trials(blocks(2000, [200], 0.5), methods="maximum").maximum
    z = np.linspace(-8, 8, 4001)

    def mean_maximum(n):
        return np.sum((z[1:] + z[:-1]) / 2 * np.diff(ndtr(z) ** n))

    assert mean_maximum(count) == pytest.approx(np.sqrt(0.5) * mean_maximum(200), rel=0.03)


def test_duplicates_and_column_order_change_neither_further_count():
    returns = noise_search()
    order = np.random.default_rng(0).permutation(np.r_[0:640, 0:97])
    options = {"methods": ["clustering", "maximum"], "n_resamples": 100}
    expected = effective_trials(returns, **options).counts
    assert effective_trials(returns[:, order], **options).counts == pytest.approx(expected)


@pytest.mark.parametrize("n_periods", [250, 5000])
def test_clustering_finds_planted_groups(n_periods):
    planted = blocks(n_periods, [300, 40, 7, 2, 1], 0.85)
    assert effective_trials(planted, methods="clustering").clustering == 5
    independent = blocks(n_periods, [300], 0)
    assert effective_trials(independent, methods="clustering").clustering == 300


def test_one_strategy_is_one_trial_however_often_it_is_copied():
    series = np.random.default_rng(0).normal(size=(400, 1))
    for copies in 1, 400:
        counts = effective_trials(np.tile(series, copies)).counts
        assert counts.pop("cheverud_nyholt") < 2
        assert counts == pytest.approx(dict.fromkeys(counts, 1))


def test_copies_that_never_overlap_are_independent():
    returns = np.full((400, 4), np.nan)
    for trial in range(4):
        returns[trial * 100 : (trial + 1) * 100, trial] = np.sin(np.arange(100))
    counts = effective_trials(returns).counts
    assert counts == pytest.approx(dict.fromkeys(counts, 4), rel=0.1)


def test_a_wide_search_forms_no_trials_by_trials_matrix():
    returns = blocks(30, [15_000, 5_000], 0.8)
    effective_trials(returns[:, :50].copy())
    tracemalloc.start()
    result = effective_trials(returns, n_resamples=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.counts) == 7
    assert peak < 8 * returns.nbytes


def test_past_a_limit_a_method_is_skipped_by_name(monkeypatch):
    monkeypatch.setattr(effective, "MAX_CLUSTERED_TRIALS", 5)
    returns = blocks(50, [6], 0)
    result = effective_trials(returns)
    assert (list(result.skipped), result.clustering) == (["clustering"], None)
    with pytest.raises(InputError, match="at most 5"):
        effective_trials(returns, methods="clustering")


@pytest.mark.parametrize("methods", ["pca", [], 3, ["kaiser", None]])
def test_unknown_methods_are_refused(methods):
    with pytest.raises(InputError, match="`methods`"):
        effective_trials(np.eye(5), methods=methods)
