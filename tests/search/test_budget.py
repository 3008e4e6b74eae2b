"""Cross-checks that are cut short say so, and stay valid."""

import numpy as np
import pytest
from scipy.stats import betabinom

import luckbar
from luckbar import audit
from luckbar.search import budget, scan
from luckbar.stats import pbo_scan

OPTIONS = {"n_blocks": 4, "n_resamples": 1999}


@pytest.fixture
def short_rounds(monkeypatch):
    """For 504 x 20: 99 resamples, and then up to 299."""
    monkeypatch.setattr(budget, "_FIRST_ROUND", 0)
    monkeypatch.setattr(budget, "_BOTH_ROUNDS", 1_300_000)


@pytest.fixture
def near_the_level(noise):
    return noise.assign(rule3=noise.rule3 - noise.rule3.mean() + 2.9 * noise.rule3.sem())


def test_a_small_search_gets_the_librarys_figures(noise):
    found = audit(noise, **OPTIONS)
    assert found.cross_checks.spa.p_value == luckbar.spa(noise).p_value
    assert found.cross_checks.pbo.probability == luckbar.pbo(noise, n_blocks=4).probability
    assert "Monte Carlo error" not in str(found)


def test_a_plain_answer_stops_after_the_first_round(short_rounds, noise, edge):
    for returns, mark in ((noise, "fail"), (edge, "pass")):
        found = audit(returns, **OPTIONS)
        first = luckbar.spa(returns, n_resamples=99)
        json = found.to_dict()["cross_checks"]["spa"]
        assert (json["n_resamples"], json["p_value"]) == (99, first.p_value)
        assert json["mc_error"] == first.mc_error
        assert next(c.mark for c in found.cross_checks.completed if c.key == "spa") == mark
        assert "(99 resamples, Monte Carlo error" in str(found)


def test_a_close_answer_gets_a_second_round(short_rounds, near_the_level, monkeypatch):
    found = audit(near_the_level, **OPTIONS)
    spa, full = found.cross_checks.spa, luckbar.spa(near_the_level)
    assert len(np.unique(spa.lucky_maxima)) == spa.n_resamples == 299
    assert spa.p_value == pytest.approx(full.p_value, abs=3 * spa.mc_error)
    check = next(check for check in found.cross_checks.completed if check.key == "spa")
    assert (check.mark, check.disagreement) == ("close", None)

    monkeypatch.setattr(scan, "MOST_HELD", 0)
    streamed = audit(near_the_level, **OPTIONS).cross_checks.spa
    assert streamed.lucky_maxima == pytest.approx(spa.lucky_maxima)


def test_a_given_block_length_lifts_the_limit_on_the_second_round(short_rounds, near_the_level):
    assert audit(near_the_level, block_length=5, **OPTIONS).cross_checks.spa.n_resamples == 1999


@pytest.mark.parametrize("first", [99, 199, 499, 999])
@pytest.mark.parametrize("second", [100, 1000])
def test_stopping_early_keeps_the_level(first, second):
    """Without skill every count of the first round is as likely, and the second's follows it."""
    counts = np.arange(first + 1)
    p_values = (counts + 1) / (first + 1)
    stops = np.array([budget.is_plain(p_value, first, 0.05) for p_value in p_values])
    most = (first + second + 1) // 20 - 1
    later = betabinom.cdf(most - counts, second, counts + 1, first - counts + 1)
    # The other test may force a second round, so take whichever is the likelier to pass.
    assert np.where(stops, np.maximum(p_values <= 0.05, later), later).mean() < 0.0502


def test_a_sample_of_splits_or_of_ranks_is_stated(noise, monkeypatch):
    monkeypatch.setattr(pbo_scan, "_MOST_EVALUATIONS", 0)
    monkeypatch.setattr(pbo_scan, "_MOST_RANKED", 15)
    monkeypatch.setattr(pbo_scan, "_MOST_TRIALS_FOR_RANGE", 0)
    found = audit(noise, n_resamples=199)
    json = found.to_dict()["cross_checks"]["pbo"]
    assert (json["n_splits"], json["n_ranked"]) == (1024, 15)
    assert 0 < json["mc_error"] < 0.023
    text = " ".join(str(found).split())
    assert "(1,024 random splits, Monte Carlo error 0.02; ranks among 15 random trials)" in text
