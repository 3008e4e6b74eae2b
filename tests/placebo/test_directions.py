"""On markets with nothing to predict, a rule must score on the placebos as on the real returns."""

import numpy as np
import pytest

from luckbar.placebo.directions import DirectionShuffle, _Filter


def placebos(returns, rng, n):
    """Periods x assets."""
    shuffle = DirectionShuffle.of(returns.T)
    return returns + shuffle.changes(shuffle.draw_signs(rng, n), shuffle.split(returns.T)).mT


@pytest.mark.parametrize("is_ragged", [False, True])
def test_many_assets_get_no_trend_against_each_other(is_ragged):
    def t_of_momentum(returns):
        relative = np.nan_to_num(returns - np.nanmean(returns, axis=1, keepdims=True))
        level = relative.cumsum(axis=0)
        earned = ((level[20:-1] - level[:-21]) * relative[21:]).sum(axis=1)
        return earned.mean() / earned.std() * len(earned) ** 0.5

    rng = np.random.default_rng(0)
    real = rng.normal(0, 0.01, (400, 1)) + rng.normal(0, 0.01, (400, 80))
    if is_ragged:
        real[np.arange(400)[:, None] < rng.integers(-100, 250, 80)] = np.nan
    # Where no asset gains on the others in all, the mean is -sqrt(20 * 80 / 400) = -2.
    centred = real - np.nanmean(real - np.nanmean(real, axis=1, keepdims=True), axis=0)
    found = np.mean([t_of_momentum(one) for one in placebos(centred, rng, 20)])
    assert -3 < found < -1


def test_crashes_stay_where_they_are():
    rng = np.random.default_rng(1)
    real = rng.normal(0.0005, 0.008, (1000, 1))
    real[50::125] = -0.06
    assert all((one[50::125] < -0.05).all() for one in placebos(real, rng, 20))


def test_the_placebos_of_shares_add_up_to_that_of_the_whole():
    rng = np.random.default_rng(2)
    night, day = rng.normal(0, 0.01, (2, 3, 200))
    shuffle = DirectionShuffle.of(night + day)
    draws = shuffle.draw_signs(rng)._replace(are_damped=np.array([True]))
    one, other, whole = (
        shuffle.changes(draws, shuffle.split(x)) for x in (night, day, night + day)
    )
    np.testing.assert_allclose(one + other, whole, atol=1e-12)


def test_placebos_are_the_same_drawn_together_or_one_by_one():
    real = np.random.default_rng(3).normal(0, 0.01, (120, 2))
    rng = np.random.default_rng(4)
    singly = [placebos(real, rng, 1)[0] for _ in range(6)]
    np.testing.assert_allclose(placebos(real, np.random.default_rng(4), 6), singly, atol=1e-14)


def test_directions_are_exchanged_within_strata_by_a_plain_permutation():
    shuffle = DirectionShuffle.of(np.random.default_rng(5).normal(0, 0.01, (1, 500)))
    order = np.argsort(shuffle.strata + np.random.default_rng(6).random(500))
    expected = np.where(shuffle.falls[order][shuffle.places] == shuffle.falls, 1, -1)
    assert (shuffle.draw_signs(np.random.default_rng(6)).signs == expected).all()


@pytest.mark.parametrize("n_lags", [1, 2, 50, 51, 52, 251])
@pytest.mark.parametrize("n_periods", [1, 49, 100, 333])
def test_the_filter_is_a_convolution(n_lags, n_periods):
    rng = np.random.default_rng(7)
    by_lag, rows = rng.normal(size=n_lags), rng.normal(size=(3, n_periods))
    expected = [np.convolve(row, by_lag)[:n_periods] for row in rows]
    np.testing.assert_allclose(_Filter(by_lag)(rows), expected, atol=1e-12)
