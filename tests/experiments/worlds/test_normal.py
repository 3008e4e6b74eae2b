import numpy as np
import pytest
from scipy import stats

from luckbar.experiments.worlds.normal import normal_moments, normal_returns, planted_moments


def assert_moments_of(returns, found):
    sharpe = returns.mean(axis=0) / returns.std(axis=0, ddof=1)
    np.testing.assert_allclose(found.sharpe, sharpe, atol=1e-12)
    np.testing.assert_allclose(found.skewness, stats.skew(returns), atol=1e-12)
    np.testing.assert_allclose(found.kurtosis, stats.kurtosis(returns, fisher=False), atol=1e-12)


def test_draws_are_numpys_bit_for_bit_into_the_far_tail():
    ours, numpys = np.random.default_rng(1), np.random.default_rng(1)
    drawn = normal_returns(ours, 1000, 301)
    np.testing.assert_array_equal(drawn, numpys.standard_normal((1000, 301)))
    assert np.abs(drawn).max() > 4
    assert ours.bit_generator.state == numpys.bit_generator.state


@pytest.mark.parametrize("shape", [(12, 2), (90, 37), (13, 20_000)])
def test_fused_moments_are_those_of_the_matrix(shape):
    found = normal_moments(np.random.default_rng(2), *shape)
    assert_moments_of(np.random.default_rng(2).standard_normal(shape), found)


def test_planted_trials_are_chosen_after_the_matrix_in_every_repetition():
    ours, numpys = np.random.default_rng(3), np.random.default_rng(3)
    for _ in range(4):
        found, planted = planted_moments(ours, 60, 20, n_planted=3, drift=0.4)
        returns = numpys.standard_normal((60, 20))
        np.testing.assert_array_equal(planted, numpys.choice(20, 3, replace=False))
        returns[:, planted] += 0.4
        assert_moments_of(returns, found)
