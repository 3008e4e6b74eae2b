import json

import numpy as np
import pytest
from scipy import stats

from luckbar.experiments import calibration
from luckbar.experiments.grid_settings import grid_of
from luckbar.experiments.world_settings import seed_of, world_of
from luckbar.experiments.worlds.calibration import draw_search
from luckbar.harness.config import SettingError
from luckbar.harness.context import Context
from luckbar.support.documents import load_document

STRESS = {"lognormal", "short_skewed"}


@pytest.fixture
def config(root):
    return load_document(root / "configs" / "calibration.yaml").data


@pytest.fixture(scope="module")
def results(root):
    return json.loads((root / "results" / "results.json").read_text())


def draw(config, name):
    return draw_search(np.random.default_rng(41), world_of(config, name), grid_of(config))


@pytest.mark.parametrize(
    ("name", "lag_one"),
    [
        ("normal", 0),
        ("student", 0),
        ("skewed", 0),
        ("ar_strong", 0.5),
        ("ar_some", 0.04),
        ("ar_negative", -0.3),
        ("overlapping", 0.8),
        ("hidden_drift", 0.02),
    ],
)
def test_worlds_have_the_moments_that_they_claim(config, name, lag_one):
    returns = draw(config, name)
    assert returns.mean() == pytest.approx(0, abs=0.02)
    assert returns.var() == pytest.approx(1, abs=0.05)
    assert (returns[1:] * returns[:-1]).mean() == pytest.approx(lag_one, abs=0.015)


def test_worlds_break_what_they_claim_to_break(config):
    assert stats.skew(draw(config, "skewed"), axis=None) == pytest.approx(-2, abs=0.1)
    assert (draw(config, "rare") != 0).mean() == pytest.approx(0.05, abs=0.003)
    lengths = (~np.isnan(draw(config, "ragged"))).sum(axis=0)
    assert 60 <= lengths.min() < 100 and lengths.max() > 700
    factor = draw(config, "factor")
    assert np.corrcoef(factor.T).mean() > 0.15
    size = np.abs(factor).mean(axis=1)
    assert np.corrcoef(size[1:], size[:-1])[0, 1] > 0.2


def test_a_small_run_holds_the_level_where_bonferroni_does_not(config):
    config |= {"n_repetitions": 400, "rival_repetitions": 40, "n_resamples": 99, "n_trials": 30}
    config["worlds"] = {"ar_strong": config["worlds"]["ar_strong"]}
    rates = calibration.run(config, Context())["no_skill"]["ar_strong"]
    assert 0.015 < rates["max_sharpe"]["value"] < 0.09
    assert rates["bonferroni"]["value"] > 0.5


def test_the_streams_draw_the_searches_that_repeat_would(config, monkeypatch):
    config |= {"n_repetitions": 70, "rival_repetitions": 37, "n_periods": 40, "n_trials": 3}
    config["worlds"] = {"planted": {"label": "Planted", "skill_spread": 0.1}}
    world, seed = world_of(config, "planted"), seed_of(config, "planted")
    met = {"ours": [], "rivals": []}

    def recorder(name, outcome):
        def record(_, search, rng):
            met[name].append((search.values[0, 0], rng.random()))
            return outcome

        return record

    def plain(rng):
        first = draw_search(rng, world, grid_of(world))[0, 0]
        return first, np.random.default_rng(rng.integers(2**63)).random()

    monkeypatch.setattr(calibration, "_ours", recorder("ours", (True, True, True)))
    monkeypatch.setattr(calibration, "_rivals", recorder("rivals", {"spa": True}))
    calibration.run(config, Context())
    assert met["ours"] == Context().repeat(plain, 70, seed=seed)
    assert met["rivals"] == Context().repeat(plain, 37, seed=seed)


def test_more_repetitions_than_fit_in_memory_are_refused(config):
    config["worlds"]["rare"]["n_repetitions"] = 10**13
    with pytest.raises(SettingError) as refusal:
        calibration.check(config)
    assert refusal.value.key == "worlds.rare.n_repetitions"


def test_impossible_worlds_are_refused_by_their_key(config):
    config["worlds"]["planted"]["planted"]["n_trials"] = 201
    with pytest.raises(SettingError) as refusal:
        calibration.check(config)
    assert refusal.value.key == "worlds.planted.planted.n_trials"


def test_the_stored_rates_keep_the_products_promises(results):
    false, power = (
        {name: world["max_sharpe"] for name, world in results["calibration"][kind].items()}
        for kind in ("no_skill", "skill")
    )
    assert all(rate["n"] >= 4000 for rate in (false | power).values())
    assert max(rate["value"] for name, rate in false.items() if name not in STRESS) <= 0.065
    assert min(false["normal"]["value"], false["grid"]["value"]) >= 0.035
    least = {"planted": 0.67, "planted_uneven": 0.67, "regimes_weak": 0.8, "planted_study": 0.85}
    assert {name for name, floor in least.items() if power[name]["value"] < floor} == set()
    assert min(world["coverage"]["value"] for world in selection_worlds(results)) >= 0.93


def selection_worlds(results):
    return [world for name, world in results["selection_coverage"].items() if name != "fingerprint"]
