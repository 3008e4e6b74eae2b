"""Stopping early changes no decision of the bootstrap tests."""

import numpy as np
import pytest

from luckbar.errors import InputError
from luckbar.stats import curtailment
from luckbar.stats.curtailment import bootstrap_decisions
from luckbar.stats.superiority_family import bootstrap_tests

OPTIONS = {"n_resamples": 99, "block_length": 4}


def search(kind, seed):
    rng = np.random.default_rng(seed)
    returns = rng.normal(size=(80, 130))
    if kind == "uneven":  # each test has a leader of its own, far from the best Sharpe ratio
        returns *= rng.lognormal(0, 1, 130)
        returns[1:, 60:] -= 0.6 * returns[:-1, 60:]
    elif kind == "gaps":
        returns[np.arange(80)[:, None] < rng.integers(75, size=130)] = np.nan
        returns[:, ::9] = 0
    return returns + {"planted": 0.3 * (np.arange(130) < 3), "losers": -0.4}.get(kind, 0)


@pytest.mark.parametrize("kind", ["noise", "planted", "uneven", "gaps", "losers"])
@pytest.mark.parametrize("seed", range(3))
def test_each_decision_turns_at_the_p_value_of_the_full_test(kind, seed):
    returns = search(kind, seed)
    p_values = [t.p_value for t in vars(bootstrap_tests(returns, rng=seed, **OPTIONS)).values()]
    for alpha in {min(p - below, 0.999) for p in p_values for below in (0, 0.005)}:
        decisions = bootstrap_decisions(returns, alpha=alpha, rng=seed, **OPTIONS)
        assert list(decisions.values()) == [p <= alpha for p in p_values]


def test_a_generator_moves_on_as_in_the_full_test():
    first, second = np.random.default_rng(1), np.random.default_rng(1)
    bootstrap_tests(search("noise", 0), rng=first, **OPTIONS)
    bootstrap_decisions(search("noise", 0), alpha=0.05, rng=second, **OPTIONS)
    assert first.random() == second.random()


def test_a_plain_failure_leaves_most_trials_unresampled(monkeypatch):
    seen, studentize = [], curtailment.studentize

    def counted(matrix, columns, *others):
        seen.extend(columns)
        return studentize(matrix, columns, *others)

    monkeypatch.setattr(curtailment, "studentize", counted)
    decisions = bootstrap_decisions(search("losers", 0), alpha=0.05, rng=0, **OPTIONS)
    assert not any(decisions.values())
    assert 0 < len(seen) < 65


def test_a_search_with_nothing_to_test_is_refused():
    with pytest.raises(InputError, match="too short"):
        bootstrap_decisions(search("noise", 0)[:5], alpha=0.05, rng=0, **OPTIONS)
