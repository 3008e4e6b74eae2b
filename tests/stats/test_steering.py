import itertools

import numpy as np
import pytest

from luckbar.experiments.worlds.steered import HillClimb, draw_market
from luckbar.stats.steering import (
    crowds_the_best,
    find_parents,
    leaning,
    parents_advantage,
    shows_steering,
)


def answers(trials):
    """From the scores alone, and from the returns."""
    sharpe = trials.mean(axis=0) / trials.std(axis=0)
    return shows_steering(sharpe), shows_steering(sharpe, lambda at: trials[:, at])


def test_hill_climbing_is_noticed_and_the_same_trials_in_random_order_are_not():
    rng = np.random.default_rng(0)
    climbed, shuffled = [], []
    for _ in range(20):
        market = draw_market(rng, n_periods=1000)
        trials = HillClimb.draw(rng, "momentum", market, 200).trials(market.prices)
        climbed.append(answers(trials))
        shuffled.append(answers(rng.permutation(trials, axis=1)))
    assert (np.mean(climbed, axis=0) >= 0.9).all()
    assert (np.mean(shuffled, axis=0) <= 0.05).all()


def test_a_grid_whose_scores_rise_with_a_real_edge_is_not_taken_for_steered():
    legs = np.random.default_rng(1).normal([0.2, 0.05, 0, 0], 1, (756, 4))
    weights = np.array(list(itertools.product([-1, -0.3, 0.3, 1], repeat=4)))
    assert answers(legs @ weights.T) == (False, False)


def test_returns_clear_unrelated_trials_that_merely_stand_in_rising_order_of_skill():
    trials = np.random.default_rng(2).normal(np.linspace(0, 0.15, 100), 1, (756, 100))
    assert answers(trials) == (True, False)


@pytest.mark.parametrize("scores", [[], [1.0], [1.0] * 40, [np.nan] * 40, [0.0] * 39 + [1.0, 0.0]])
def test_scores_that_say_nothing_show_no_steering(scores):
    assert not shows_steering(np.array(scores))


def test_the_parents_advantage_equals_a_plain_loop():
    rng = np.random.default_rng(3)
    trials, scores = rng.normal(size=(50, 30)), rng.normal(size=30)
    correlations, shares = np.corrcoef(trials.T), []
    for k in range(1, 30):
        parent = correlations[k, :k].argmax()
        near = [j for j in range(30) if 0 < abs(j - parent) <= 10]
        shares.append(np.mean(scores[parent] > scores[near]))
    expected = (np.mean(shares) - 0.5) * (12 * 30) ** 0.5
    assert parents_advantage(scores, find_parents(trials)[0]) == pytest.approx(expected)


def test_a_grid_of_long_only_weights_is_spared_though_its_parents_score_well():
    weights = np.array(list(itertools.product(np.linspace(0.1, 1, 6), repeat=3)))
    for seed in range(10):
        legs = np.random.default_rng(seed).normal([0.2, 0.05, 0], 1, (756, 3))
        assert answers(legs @ weights.T) == (False, False)


def test_sweeps_of_one_parameter_at_a_time_are_noticed_if_they_cannot_be_a_grid():
    sweeps = -np.add.outer(0.8 ** np.arange(30), 0.01 * np.linspace(-1, 1, 6) ** 2).ravel()
    assert (shows_steering(sweeps), shows_steering(sweeps, may_be_grid=False)) == (False, True)


@pytest.mark.parametrize("seed", range(5))
def test_returns_tell_sweeps_that_go_on_from_their_best_from_a_grid(seed):
    rng = np.random.default_rng(seed)
    legs, best, rows = rng.normal(size=(500, 12)), rng.uniform(-1, 1, 12), []
    for sweep in range(36):
        weights = np.tile(best, (5, 1))
        weights[:, sweep % 12] = [-1, -0.4, 0.1, 0.5, 1]
        rows.append(row := legs @ weights.T)
        best = weights[(row.mean(axis=0) / row.std(axis=0)).argmax()]
    assert answers(np.hstack(rows))[1]
    levels = np.linspace(-0.9, 1, 16)
    winding = np.array([(a, b) for i, a in enumerate(levels) for b in levels[:: (-1) ** i]])
    assert not answers((legs[:, :2] + [0.2, 0.05]) @ winding.T)[1]


@pytest.mark.parametrize("peak", range(10))
def test_a_grid_leans_at_most_three_times_in_four_wherever_its_rows_peak(peak):
    places = np.tile(np.arange(10) + 0.5, 30)
    scores, likeness = -np.abs(places - peak - 0.5), -np.abs(places[:, None] - places)
    assert leaning(scores, likeness) <= 0.75


def test_the_leaning_equals_a_plain_loop():
    rng = np.random.default_rng(5)
    correlations, scores = np.corrcoef(rng.normal(size=(120, 20))), rng.normal(size=120)
    leans, weights = {True: [], False: []}, {True: [], False: []}
    for first in range(119):
        worse, better = sorted([first, first + 1], key=scores.__getitem__)
        for later in correlations[first + 2 :][:100]:
            leans[better > worse].append(later[better] > later[worse])
            weights[better > worse].append(scores[better] - scores[worse])
    expected = min(np.average(leans[rises], weights=weights[rises]) for rises in (True, False))
    assert leaning(scores, correlations) == pytest.approx(expected)


def test_returns_show_crowding_that_the_scores_do_not():
    rng = np.random.default_rng(4)
    spreads = np.linspace(0.1, 2, 100)
    trials = rng.normal(size=(500, 1)) + spreads * rng.normal(size=(500, 100))
    assert not crowds_the_best(-spreads)
    assert crowds_the_best(-spreads, lambda at: trials[:, at])
    assert not crowds_the_best(rng.permutation(spreads), lambda at: trials[:, at])
