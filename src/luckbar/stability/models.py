"""What a sweep runs for each cell: a user's function, or a scikit-learn-style estimator."""

import math
import numbers
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

lazy from sklearn.base import clone
lazy from sklearn.metrics import get_scorer, get_scorer_names

from luckbar.errors import InputError
from luckbar.stability.folds import Window
from luckbar.stability.plan import Metric, Plan

type Outcome = dict[str, float]

_ROUNDS = ("best_iteration_", "best_iteration", "n_iter_", "n_estimators_")


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One fit: the argument of a user's function.

    Attributes
    ----------
    params
        The plan's fixed parameters, and every axis at its default but for the one being swept.
    fold, window
        The fold's name, and its periods if the plan has a calendar.
    asset, seed
        Which series to use, and the seed for whatever is random.
    train, test
        The asset's ``(X, y)`` in those periods, if the sweep was given data.
    """

    params: Mapping[str, Any]
    fold: str
    window: Window | None
    asset: str
    seed: int
    train: Any = None
    test: Any = None

    def __str__(self) -> str:
        return f"fold {self.fold}, asset {self.asset}, seed {self.seed}, {dict(self.params)}"


@dataclass(frozen=True)
class Scorer:
    """Calls a model on a cell, and checks what comes back."""

    function: Callable[[Cell], Any]
    metric: str
    decision_metric: str | None

    def __call__(self, cell: Cell) -> Outcome:
        """The ``score``, and the ``best_iteration`` and ``decision`` where there are any."""
        try:
            given = self.function(cell)
        except Exception as error:
            frames = error.__traceback__.tb_next if error.__traceback__ else None
            told = "".join(traceback.format_exception(type(error), error, frames)).strip()
            raise InputError(f"The model failed on {cell}:\n{told}") from None
        named = given if isinstance(given, Mapping) else {"score": given}
        outcome: dict[str, Any] = {
            "score": named.get("score", named.get(self.metric)),
            "best_iteration": named.get("best_iteration"),
            "decision": named.get("decision", named.get(self.decision_metric)),
        }
        kept = {key: x for key, x in outcome.items() if x is not None or key == "score"}
        if not all(isinstance(x, numbers.Real) and math.isfinite(x) for x in kept.values()):
            mend = f"Return a finite number, or a dict of them with the key {self.metric!r}."
            raise InputError(f"The model gave {given!r:.200} on {cell}.", mend=mend)
        return {key: float(x) for key, x in kept.items()}


@dataclass(frozen=True)
class _Estimator:
    """Fits a fresh copy on the training rows and scores it on the test rows."""

    estimator: Any
    scorers: Mapping[str, Any]

    def __call__(self, cell: Cell) -> dict[str, Any]:
        model = clone(self.estimator)
        params = model.get_params()
        seeds = {name: cell.seed for name in params if name.split("__")[-1] == "random_state"}
        # LightGBM takes an unset n_jobs for every core, whatever the limit on OpenMP.
        jobs = {name: 1 for name in params if name.split("__")[-1] == "n_jobs" and not params[name]}
        model.set_params(**{**jobs, **cell.params, **seeds})
        model.fit(*cell.train)
        last = model[-1] if hasattr(model, "steps") else model
        counts = (getattr(last, name, None) for name in _ROUNDS)
        rounds = next((n for n in counts if isinstance(n, numbers.Integral) and int(n) > 0), None)
        scores = {key: scorer(model, *cell.test) for key, scorer in self.scorers.items()}
        return scores | {"best_iteration": rounds}


def scorer_for(model: Any, plan: Plan, *, has_data: bool) -> Scorer:
    """A function as it is, or an estimator under the scorers that the plan's metrics name."""
    decision = plan.decision_metric
    if hasattr(model, "fit"):
        if not has_data:
            raise InputError("An estimator needs data.", plan.where("model"), "Give it `data`.")
        scorers = {"score": _named_scorer(plan.metric, plan.where("metric"))}
        if decision:
            scorers["decision"] = _named_scorer(decision, plan.where("decision_metric"))
        model = _Estimator(model() if isinstance(model, type) else model, scorers)
    elif not callable(model):
        raise InputError("The model is neither an estimator nor a function.", plan.where("model"))
    return Scorer(model, plan.metric.name, decision.name if decision else None)


def _named_scorer(metric: Metric, where: str) -> Any:
    if not find_spec("sklearn"):
        raise InputError("An estimator needs scikit-learn.", mend="Install it.")
    if metric.better != "higher":
        cause = "scikit-learn's scores are all better when higher: losses are named neg_..."
        raise InputError(cause, where, "Write better: higher.")
    if metric.name == "score":
        return _own_score
    if metric.name not in get_scorer_names():
        near = [name for name in get_scorer_names() if metric.name.lower() in name][:3]
        mend = f"Name one, such as {', '.join(near) or 'roc_auc'}; or sweep a function."
        raise InputError(f"scikit-learn has no scorer {metric.name!r}.", where, mend)
    return get_scorer(metric.name)


def _own_score(model: Any, X: Any, y: Any) -> float:
    return model.score(X, y)
