import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from luckbar import stability_gate
from luckbar.experiments.stability_tuning import _one_search
from luckbar.experiments.worlds.tuning import NaiveBayes, area_under_curve, draw_search

WORLD = {"model": "tree", "data": "cancer", "n_rows": 200, "label_noise": 0.5}
WORLD |= {"splitter": "folds", "n_folds": 5, "alpha": 0.3}


def test_the_auc_is_scikit_learns():
    labels, predictions = np.random.default_rng(0).integers([[2], [4]], size=(2, 50))
    expected = roc_auc_score(labels, predictions)
    assert area_under_curve(labels, predictions) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_simulation_judges_as_a_users_search_is_judged(seed):
    scores = draw_search(np.random.default_rng(seed), WORLD)
    table = {f"split{j}_test_score": column for j, column in enumerate(scores.T)}
    result = stability_gate(table | {"param_i": np.arange(5)}, defaults={"i": 0}, alpha=0.3)
    _, best, _, said_yes = _one_search(WORLD, np.random.default_rng(seed))
    assert (result.best.score, result.significant) == (pytest.approx(best), said_yes)


@pytest.mark.parametrize("smoothing", [1e-9, 0.1])
def test_naive_bayes_is_scikit_learns(smoothing):
    X, kind = load_wine(return_X_y=True)
    y = (kind == 1).astype(float)
    ours = NaiveBayes(smoothing)
    ours.fit(X[::2], y[::2])
    theirs = GaussianNB(var_smoothing=smoothing).fit(X[::2], y[::2]).predict_proba(X[1::2])
    np.testing.assert_allclose(ours.predict(X[1::2]), theirs[:, 1], rtol=1e-11)
