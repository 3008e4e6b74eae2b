"""One run of the user's search, on the real prices or on a placebo."""

import math
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any, TextIO, TypedDict

import numpy as np
lazy import pandas as pd

from luckbar.errors import InputError
from luckbar.placebo.prices import PlaceboPrices
from luckbar.stats.checks import Floats
from luckbar.support.tasks import SharedValue
from luckbar.support.threads import single_threaded
lazy from luckbar.support.loading import explain
lazy from luckbar.tables.calendar import infer_frequency

REAL = 0
"""The number of the run on the real prices. The placebos count from 1."""

_MIN_RETURNS = 3
_MEND = "Return the chosen strategy's returns, or one score of which more is better."


class RunOutcome(TypedDict, total=False):
    """What a run gave, as it is saved: a ``score`` or an ``error``.

    From returns, the score is their Sharpe ratio a period, and ``n_returns`` counts them.
    ``periods_per_year`` comes from the dates of the real run's returns.
    """

    score: float
    n_returns: int
    periods_per_year: float | None
    error: str


@dataclass(frozen=True, eq=False)
class Rerun:
    """Called with a run's number, which with the seed fixes its prices and random numbers.

    Attributes
    ----------
    named_in
        The module in which the user named the search, if any. A worker imports it first, since it
        may set variables or extend `sys.path` before it takes the search from elsewhere.
    """

    named_in: ModuleType | None
    search: Callable[[Any], Any]
    prices: SharedValue[PlaceboPrices]
    seed: int
    home_process: int = field(default_factory=os.getpid)

    def __call__(self, number: int) -> RunOutcome:
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=[number]))
        panel = self.prices.value
        prices = panel.real() if number == REAL else panel.draw(rng)
        # Nothing goes to the standard output, and a worker shows only what the real run prints.
        log = sys.stderr if number == REAL or os.getpid() == self.home_process else _nowhere()
        try:
            with (
                single_threaded(),
                _global_generators_seeded(rng),
                redirect_stdout(log),
                redirect_stderr(log),
            ):
                found = self.search(prices)
            return _outcome(found, is_real=number == REAL)
        except (Exception, SystemExit) as error:
            if (traceback := error.__traceback__) is not None:
                error.__traceback__ = traceback.tb_next  # leaves out this function
            return {"error": explain(error)}


@cache
def _nowhere() -> TextIO:
    """It stays open, since a library may hold on to the stream that it first met."""
    return open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123


@contextmanager
def _global_generators_seeded(rng: np.random.Generator) -> Iterator[None]:
    """Make a search that draws from `random` or `numpy.random` repeat in any process."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed := int(rng.integers(2**32)))
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


def _outcome(found: Any, *, is_real: bool) -> RunOutcome:
    values = _numbers(found)
    if values.size == 1:
        if not math.isfinite(score := values.item()):
            raise InputError(f"The search returned the score {score}.", mend="It must be finite.")
        return {"score": score}
    returns = values[~np.isnan(values)]
    if len(returns) < _MIN_RETURNS or np.isinf(returns).any():
        cause = f"The search's returns hold an infinity, or fewer than {_MIN_RETURNS} numbers."
        raise InputError(cause, mend="Give 0 for the periods without a position.")
    if is_real and _is_equity(returns):
        raise InputError("The search returned what looks like an equity curve.", mend=_MEND)
    mean, deviation = returns.mean(), returns.std(ddof=1)
    outcome: RunOutcome = {
        "score": float(mean / deviation) if deviation > 1e-12 * abs(mean) else 0.0,
        "n_returns": len(returns),
    }
    if is_real and hasattr(found, "iloc") and isinstance(found.index, pd.DatetimeIndex):
        dates = found.index.dropna().tz_localize(None).sort_values().unique().to_numpy()
        outcome["periods_per_year"] = infer_frequency(dates).periods_per_year
    return outcome


def _is_equity(values: Floats) -> bool:
    """Whether the values are all large, or each stays nearer the last than returns ever do."""
    return bool(values.min() > 0.25 or np.diff(values).var() < 0.05 * values.var())


def _numbers(found: Any) -> Floats:
    if found is not None and not isinstance(found, str | tuple | Mapping):
        try:
            values = np.asarray(found, dtype=np.float64).squeeze()
        except TypeError, ValueError:
            pass
        else:
            if values.ndim > 1:
                raise InputError(
                    f"The search returned a table of shape {values.shape}.", mend=_MEND
                )
            return values
    what = "None" if found is None else f"a {type(found).__name__}"
    raise InputError(f"The search returned {what}, not a score or a column of returns.", mend=_MEND)
