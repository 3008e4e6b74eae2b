"""Searches over real models on public data sets, with and without a true gain from tuning."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
lazy from sklearn import config_context, datasets, model_selection
lazy from sklearn.linear_model import Ridge
lazy from sklearn.neighbors import KNeighborsRegressor
lazy from sklearn.svm import SVR
lazy from sklearn.tree import DecisionTreeRegressor
lazy from statsmodels.datasets import fair, randhie

from luckbar.stats.checks import Floats


@dataclass(frozen=True)
class ModelGrid:
    """A function that makes a model, and the candidates' settings, with the defaults first."""

    make: Callable[..., Any]
    candidates: Sequence[Mapping[str, Any]]


class NaiveBayes:
    """scikit-learn's ``GaussianNB`` for labels of 0 and 1, without its slow checks of the input."""

    def __init__(self, var_smoothing: float) -> None:
        self.var_smoothing = var_smoothing

    def fit(self, X: Floats, y: Floats) -> None:
        """Each label's share of the rows, and its features' means and smoothed variances."""
        smoothing = self.var_smoothing * X.var(axis=0).max()
        self.fits = [
            (len(rows) / len(X), rows.mean(axis=0), rows.var(axis=0) + smoothing)
            for rows in (X[y == 0], X[y == 1])
        ]

    def predict(self, X: Floats) -> Floats:
        """Each row's probability of the label 1."""
        log_joint = [
            np.log(share)
            - np.sum(np.log(2 * np.pi * variance) + (X - mean) ** 2 / variance, axis=1) / 2
            for share, mean, variance in self.fits
        ]
        return np.exp(log_joint[1] - np.logaddexp(*log_joint))


def _along(name: str, *values: Any) -> list[dict[str, Any]]:
    return [{name: value} for value in values]


# A regression on labels of 0 and 1 ranks rows as the matching classifier does, and costs less.
MODELS = frozendict(
    tree=ModelGrid(
        lambda **settings: DecisionTreeRegressor(random_state=0, **settings),
        _along("max_depth", None, 2, 3, 5, 8),
    ),
    ridge=ModelGrid(lambda **settings: Ridge(**settings), _along("alpha", 1, 1e-3, 1e2, 1e4)),
    bayes=ModelGrid(NaiveBayes, _along("var_smoothing", 1e-9, 0.1)),
    neighbours=ModelGrid(
        lambda **settings: KNeighborsRegressor(**settings), _along("n_neighbors", 5, 1, 25)
    ),
    svm=ModelGrid(
        lambda **settings: SVR(**settings),
        [{"C": c, "gamma": gamma} for c in (1, 0.1, 10) for gamma in ("scale", 1e-4, 1e-2)],
    ),
)
DATA_SETS = ("affairs", "cancer", "diabetes", "digits", "visits", "wine")
SPLITTERS = ("folds", "repeated", "shuffled", "forward")

_N_REPEATS = 3


def draw_search(rng: np.random.Generator, world: Mapping[str, Any]) -> Floats:
    """The AUC of candidates x splits on a fresh sample of a data set's rows.

    The share ``label_noise`` of the labels is replaced by tosses of a coin. Where it is 1, every
    candidate's true AUC is one half.
    """
    features, labels = _data_set(world["data"])
    rows = rng.choice(len(labels), world["n_rows"], replace=False)
    tossed = rng.random(len(rows)) < world["label_noise"]
    X, y = features[rows], np.where(tossed, rng.integers(2, size=len(rows)), labels[rows])
    splitter = _splitter(world["splitter"], world["n_folds"], int(rng.integers(2**31)))
    grid, splits = MODELS[world["model"]], list(splitter.split(X, y))
    scores = np.empty((len(grid.candidates), len(splits)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for j, (train, test) in enumerate(splits):
            for i, settings in enumerate(grid.candidates):
                ranking = _ranking(grid.make(**settings), X[train], y[train], X[test])
                scores[i, j] = area_under_curve(y[test], ranking)
    return scores


def area_under_curve(labels: Floats, predictions: Floats) -> float:
    """The chance that a row labelled 1 outranks one labelled 0. Ties count as half."""
    signs = np.sign(predictions[labels == 1, None] - predictions[labels == 0])
    return (1 + float(signs.mean())) / 2 if signs.size else 0.5


def _ranking(model: Any, X: Floats, y: Floats, X_test: Floats) -> Floats:
    """Fit the model, and predict the test rows."""
    if isinstance(model, DecisionTreeRegressor):  # checking the rows takes as long as the fit
        model.fit(X.astype(np.float32), y, check_input=False)
        return model.predict(X_test.astype(np.float32), check_input=False)
    model.fit(X, y)
    return model.predict(X_test)


def _splitter(kind: str, n_folds: int, seed: int) -> Any:
    """Each split tests on one row in ``n_folds``. Forward splits count as if they did."""
    makers = {
        "folds": partial(model_selection.StratifiedKFold, n_folds),
        "forward": partial(model_selection.TimeSeriesSplit, n_folds),
        "repeated": partial(
            model_selection.RepeatedStratifiedKFold,
            n_splits=n_folds,
            n_repeats=_N_REPEATS,
            random_state=seed,
        ),
        "shuffled": partial(
            model_selection.ShuffleSplit, 2 * n_folds, test_size=1 / n_folds, random_state=seed
        ),
    }
    return makers[kind]()


@cache
def _data_set(name: str) -> tuple[Floats, Floats]:
    """The features, and whether the outcome is above its median."""
    if name in ("affairs", "visits"):
        loaded = (fair if name == "affairs" else randhie).load_pandas()
        X, outcome = loaded.exog.to_numpy(float), loaded.endog.to_numpy(float)
    elif name == "cancer":
        X, benign = datasets.load_breast_cancer(return_X_y=True)
        X, outcome = X[:, :10], 1 - benign  # the ten mean measurements
    else:
        X, outcome = getattr(datasets, f"load_{name}")(return_X_y=True)
    return X, (outcome > np.median(outcome)).astype(float)
