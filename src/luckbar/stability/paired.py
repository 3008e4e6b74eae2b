"""The screen: a paired t interval for every grid point against the default, on one fold.

Notes
-----
Scores are signed so that higher is better. A unit is an asset, with its seeds averaged; or, if the
rule says so or there is one asset, each asset and seed. With d_u a point's score less the default's
in unit u of n::

    gain = mean(d),  se = sd(d) / sqrt(n),
    interval = gain +- se t(1 - alpha / (sides m), n - 1),
    p = min(1, sides m Pr(T > gain / se)).

A gain passes the screen if the interval's lower end is above zero. The Bonferroni factor m counts
the tests that share the level. Under the default rule it is (grid points - 1) x axes on the
derivation fold. On a check fold it is 1 for the point that was derived, since that was named in
advance, and grid points - 1 for the others. `luckbar.stability.rules.Rule` can drop either factor,
and can put the normal distribution in place of Student's.

The interval covers only the luck that differs between units. Luck that they share, such as one
market's mood or one sample of rows, cannot be told from a true gain on a single fold. So a gain
that passes is never called significant, and only the other folds can confirm it.

References
----------
Student (1908). The probable error of a mean. Biometrika 6, 1-25.

Dunn, O. J. (1961). Multiple comparisons among means. Journal of the American Statistical
Association 56, 52-64.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from luckbar.stability.plan import Axis, Plan
from luckbar.stability.rules import Rule
from luckbar.stats.checks import Floats

_ROUNDING = 1e-12  # of the largest score: what summing in another order can change


@dataclass(frozen=True)
class Block:
    """One axis's scores on one fold: grid points x cells. A cell is one asset with one seed.

    The cells of each of ``assets`` stand together, from its entry in ``starts`` on.
    ``decisions`` and ``best_iterations`` have the shape of ``scores``, and may hold NaN.
    """

    scores: Floats
    assets: tuple[str, ...]
    starts: NDArray[np.intp]
    decisions: Floats | None = None
    best_iterations: Floats | None = None

    def by_asset(self, values: Floats) -> Floats:
        """The mean over each asset's seeds."""
        counts = np.concatenate([self.starts[1:], values.shape[-1:]]) - self.starts
        return np.add.reduceat(values, self.starts, axis=-1) / counts

    def unit(self, rule: Rule) -> str:
        """What counts as independent. With one asset, only its seeds are left."""
        return "seed" if len(self.assets) == 1 else rule.unit


@dataclass(frozen=True)
class Gain:
    """A mean paired improvement on the default: positive is better, whatever the metric.

    ``p_value`` allows for what the interval allows for. Without replicates, all but ``delta``
    are NaN.
    """

    delta: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    standard_error: float = math.nan


@dataclass(frozen=True)
class Point:
    """A grid point's mean score, its gain, and its best iterations where they are known."""

    score: float
    gain: Gain
    n_assets_best: int
    best_iteration_mean: float = math.nan
    best_iteration_max: float = math.nan


@dataclass(frozen=True)
class FoldSummary:
    """An axis on a fold. The first six fields are all that a verdict needs.

    Attributes
    ----------
    optimum
        The grid point with the best pooled score.
    delta, low, high
        Its paired gain over the default, and the ends of the interval.
    n_agreeing, n_assets
        The number of assets whose own best point it is, and the number of all.
    unit, n_units
        What the interval takes to be independent, and how many there are.
    points, asset_optima
        Every grid point's numbers, and every asset's best point.
    """

    optimum: str
    delta: float
    low: float
    high: float
    n_agreeing: int
    n_assets: int
    p_value: float = math.nan
    unit: str = "asset"
    n_units: int = 0
    points: Mapping[str, Point] = field(default_factory=dict)
    asset_optima: Mapping[str, str] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        """Whether the optimum passes the screen: its whole interval is a gain."""
        return self.low > 0


def summarise(block: Block, axis: Axis, plan: Plan, chosen: str | None = None) -> FoldSummary:
    """Summarise the derivation fold, or a check fold of the point ``chosen`` there."""
    rule, default, sign = plan.rule, axis.grid.index(axis.default), plan.metric.sign
    oriented = sign * block.scores
    by_asset, unit = block.by_asset(oriented), block.unit(rule)
    units = by_asset if unit == "asset" else oriented
    n_tests = np.full(len(axis.grid), len(axis.grid) - 1.0 if rule.allow_for_selection else 1.0)
    favoured = [default]
    if chosen is not None:
        favoured.append(axis.grid.index(chosen))
        n_tests[favoured[-1]] = 1
    elif rule.bonferroni:
        n_tests *= len(plan.axes)
    gains = paired_gains(units, default, n_tests, rule, seeds_only=unit == "seed")
    pooled, tolerance = units.sum(axis=1) / units.shape[1], tie_tolerance(oriented)
    best = int(_best(pooled[:, None], favoured, tolerance)[0])
    own_best = _best(by_asset, [default, best], tolerance)
    votes = np.bincount(own_best, minlength=len(axis.grid)).tolist()
    points = map(Point, (sign * pooled).tolist(), gains, votes, *_iterations(block), strict=False)
    return FoldSummary(
        optimum=axis.grid[best],
        delta=gains[best].delta,
        low=gains[best].low,
        high=gains[best].high,
        n_agreeing=votes[best],
        n_assets=len(block.assets),
        p_value=gains[best].p_value,
        unit=unit,
        n_units=units.shape[1],
        points=dict(zip(axis.grid, points, strict=True)),
        asset_optima=dict(
            zip(block.assets, [axis.grid[i] for i in own_best.tolist()], strict=True)
        ),
    )


def tie_tolerance(values: Floats) -> float:
    """The difference below which two scores are one score, rounded twice."""
    return _ROUNDING * float(np.abs(values).max())


def degrees_of_freedom(n_units: int, rule: Rule) -> float:
    """Of the interval's t distribution."""
    return n_units - 1 if rule.interval == "t" else math.inf


def paired_gains(
    values: Floats, default: int, n_tests: Floats | int, rule: Rule, *, seeds_only: bool
) -> list[Gain]:
    """Each row's gain over row ``default``, with the level shared among ``n_tests``.

    Columns are the independent units. Seeds that all agree are no replicates: the model ignores
    them.
    """
    differences = values - values[default]
    n_units, tolerance = values.shape[1], tie_tolerance(values)
    deltas = differences.sum(axis=1) / n_units
    deltas[np.abs(deltas) <= tolerance] = 0.0
    if n_units == 1:
        return list(map(Gain, deltas.tolist()))
    squares = np.square(differences - deltas[:, None]).sum(axis=1)
    errors = np.maximum(np.sqrt(squares / (n_units * (n_units - 1))), tolerance or 1e-300)
    if seeds_only:
        errors[(errors <= tolerance) & (deltas != 0)] = np.nan
    df, n_tails = degrees_of_freedom(n_units, rule), rule.sides * n_tests
    margins = -stdtrit(df, rule.alpha / n_tails) * errors
    p_values = np.minimum(n_tails * stdtr(df, -deltas / errors), 1.0)
    columns = (deltas, deltas - margins, deltas + margins, p_values, errors)
    gains = list(map(Gain, *(column.tolist() for column in columns), strict=False))
    gains[default] = Gain(0.0)
    return gains


def _best(oriented: Floats, favoured: list[int], tolerance: float) -> np.ndarray:
    """Each column's best row. A tie goes to ``favoured`` in order, then to the nearest row."""
    tied = oriented >= oriented.max(axis=0) - tolerance
    if np.count_nonzero(tied) == tied.shape[1]:
        return tied.argmax(axis=0)
    costs = np.abs(np.arange(len(oriented)) - favoured[0])
    for rank, row in enumerate(reversed(favoured), 1):
        costs[row] = -rank
    return np.where(tied, costs[:, None], len(oriented)).argmin(axis=0)


def _iterations(block: Block) -> list[list[float]]:
    """Each point's mean and largest best iteration, over the cells that have one."""
    if block.best_iterations is None:
        return []
    known = np.ma.masked_invalid(block.best_iterations)
    return [figures.filled(np.nan).tolist() for figures in (known.mean(axis=1), known.max(axis=1))]
