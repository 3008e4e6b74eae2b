import numpy as np
import pytest
from arch.bootstrap import SPA, StepM
from scipy import stats

from luckbar.stats.reality_check import reality_check
from luckbar.stats.resampling import stationary_bootstrap
from luckbar.stats.romano_wolf import romano_wolf
from luckbar.stats.spa import spa

N_RESAMPLES, BLOCK = 399, 6
OPTIONS = {"n_resamples": N_RESAMPLES, "block_length": BLOCK}


def mixed_search(seed, edge):
    """Correlated trials: some clear losers, some without skill, some with, one rarely trading."""
    rng = np.random.default_rng(seed)
    returns = rng.normal(size=(150, 19)) + 0.5 * rng.normal(size=(150, 1))
    returns += np.linspace(-0.5, edge, 19)
    returns[rng.permutation(150)[3:], 9] = 0
    return returns * rng.lognormal(-4, 0.5, 19)


@pytest.fixture
def archs_resamples(on_archs_resamples):
    on_archs_resamples(150, N_RESAMPLES, BLOCK, seed=7)


def add_one(share):
    return (1 + round(share * N_RESAMPLES)) / (1 + N_RESAMPLES)


@pytest.mark.parametrize("seed", range(4))
def test_spa_and_the_reality_check_equal_arch_on_its_resamples(archs_resamples, seed):
    returns = mixed_search(seed, edge=0.1)
    theirs = SPA(np.zeros(150), -returns, BLOCK, N_RESAMPLES, seed=7)
    white = SPA(np.zeros(150), -returns, BLOCK, N_RESAMPLES, studentize=False, seed=7)
    theirs.compute()
    white.compute()

    ours = spa(returns, **OPTIONS)

    p_values = [ours.p_value_lower, ours.p_value, ours.p_value_upper]
    assert p_values == [add_one(share) for share in theirs.pvalues]
    critical = theirs.critical_values(0.05)["consistent"]
    assert np.quantile(ours.lucky_maxima, 0.95) == pytest.approx(critical, rel=1e-9)
    assert reality_check(returns, **OPTIONS).p_value == add_one(white.pvalues["upper"])


@pytest.mark.parametrize("seed", range(3))
def test_step_down_equals_arch_on_its_resamples(archs_resamples, seed):
    returns = mixed_search(seed, edge=0.7)
    theirs = StepM(np.zeros(150), -returns, 0.05, BLOCK, N_RESAMPLES, seed=7)
    theirs.compute()
    ours = romano_wolf(returns, **OPTIONS)
    assert list(ours.significant_labels) == theirs.superior_models

    highest = 0
    for trial in np.argsort(-ours.statistics):
        theirs.spa.subset(ours.statistics <= ours.statistics[trial])
        theirs.spa.compute()
        highest = max(highest, add_one(theirs.spa.pvalues["consistent"]))
        assert ours.adjusted_p_values[trial] == highest


def standard_error_of_sum(series):
    """Of the returns that are there, about their own mean."""
    n, rate = len(series), 1 - 1 / BLOCK
    lags = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    weights = (1 - lags / n) * rate**lags + lags / n * rate ** (n - lags)
    centred = np.nan_to_num(series - np.nanmean(series, axis=0))
    return np.sqrt(np.einsum("tk,tk->k", centred, weights @ centred))


def on_students_scale(ratios, series, block_length):
    """The exact normal quantile of Student's t, at the degrees of freedom that gaps leave."""
    lost = block_length * (1 / (~np.isnan(series)).sum(axis=0) - 1 / len(series))
    return stats.norm.isf(stats.t.sf(ratios / np.sqrt(1 + 2 * lost), 1 / (lost + 1e-12)))


@pytest.mark.parametrize("variance", ["resampled", "fixed"])
def test_ragged_trials_are_studentized_on_their_own_periods(variance):
    rng = np.random.default_rng(0)
    returns = rng.normal(0.05, 1, (120, 10))
    returns[:, 1:][rng.random((120, 9)) < 0.15] = np.nan
    returns[:15, 4] = np.nan
    errors, means = standard_error_of_sum(returns), np.nanmean(returns, axis=0)
    observed = on_students_scale(np.nansum(returns, axis=0) / errors, returns, BLOCK)
    lucky = []
    for drawn in returns[stationary_bootstrap(120, n_resamples=50, block_length=BLOCK).indices()]:
        sums = np.nansum(drawn - means, axis=0)
        afresh = on_students_scale(sums / standard_error_of_sum(drawn), drawn, BLOCK / 2)
        lucky.append(sums / errors if variance == "fixed" else afresh)

    result = spa(returns, variance=variance, n_resamples=50, block_length=BLOCK)

    # The closed form for that quantile is out by a quarter of one over the degrees of freedom.
    assert result.statistic == pytest.approx(observed.max(), rel=0.006)
    tolerance = 1e-6 if variance == "fixed" else 0.004
    assert result.lucky_maxima == pytest.approx(np.max(lucky, axis=1), rel=tolerance)


# With under three blocks of history the shrinkage overshoots in the far tail, on the safe side.
@pytest.mark.parametrize(("n_returns", "least_ratio"), [(15, 0.75), (30, 0.88), (100, 0.88)])
def test_a_short_history_has_the_null_distribution_of_a_complete_one(n_returns, least_ratio):
    returns = np.random.default_rng(2).normal(size=(300, 8000))
    returns[:-n_returns, 4000:] = np.nan
    statistics = romano_wolf(returns, n_resamples=1, block_length=BLOCK).statistics
    complete, short = np.quantile(np.abs(statistics).reshape(2, -1), [0.5, 0.95, 0.99], axis=1).T
    assert (least_ratio * complete < short).all()
    assert (short < 1.12 * complete).all()


@pytest.mark.parametrize("variance", ["resampled", "fixed"])
def test_the_smallest_step_down_p_value_is_that_of_spa(variance):
    returns = np.hstack([mixed_search(seed, edge=0.2) for seed in range(20)])
    whole = spa(returns, variance=variance, **OPTIONS)
    expected = [whole.p_value_lower, whole.p_value, whole.p_value_upper]
    for recentering, p_value in zip(["lower", "consistent", "upper"], expected, strict=True):
        steps = romano_wolf(returns, variance=variance, recentering=recentering, **OPTIONS)
        assert (steps.p_value, steps.winner) == (p_value, whole.winner)


def discovery_rate(worlds, **options):
    rng = np.random.default_rng(1)
    return np.mean([spa(world, n_resamples=99, rng=rng, **options).significant for world in worlds])


def test_studentizing_afresh_holds_the_level_where_a_fixed_variance_does_not():
    worlds = np.random.default_rng(0).normal(size=(800, 60, 40))
    assert 0.02 < discovery_rate(worlds, block_length=8) < 0.085
    assert discovery_rate(worlds[:150], block_length=8, variance="fixed") > 0.2


@pytest.mark.parametrize("n_returns", [12, 30, 100])
def test_short_histories_are_neither_certified_nor_hide_a_long_winner(n_returns):
    worlds = np.random.default_rng(0).normal(size=(300, 300, 32))
    worlds[:, :-n_returns, 8:] = np.nan
    assert discovery_rate(worlds) < 0.085
    worlds[:, :, 0] += 0.25
    assert discovery_rate(worlds[:50]) > 0.7
