"""Whether a search was steered: whether it chose its later trials by its earlier scores.

The evidence is taken in order of its strength: the user's word, the study's sampler, a grid in the
trials' parameters, a tool that is known to steer, and the order of the trials.
"""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from luckbar.search.findings import Steering
from luckbar.search.options import AuditOptions
from luckbar.stats.checks import Floats, Ints
from luckbar.stats.steering import crowds_the_best, is_sorted, shows_steering
from luckbar.tables.batches.parameters import Parameters
from luckbar.tables.layouts.scores import Scores
from luckbar.tables.returns import Returns

type Load = Callable[[Ints], Floats]
type Scoring = tuple[Floats, Load | None]

_FIXED_SAMPLERS = ("RandomSampler", "GridSampler", "BruteForceSampler", "QMCSampler")
_STEERING_TOOLS = frozendict(
    freqtrade="freqtrade's hyperopt steers by its earlier scores",
    MetaTrader="the passes are not a full grid, so MetaTrader's genetic optimiser chose them",
)
# Optuna steers by default, and its tables and databases do not name the sampler. Its search is
# taken as fixed only if it is long enough to show a rise, and shows less than two standard errors.
_FEWEST_TO_CLEAR, _FAINT_RISE = 50, 2.2
# Steering has little left to find among combinations of which this share was tried.
_LEAST_COVER = 0.25
_FEWEST_BLENDED, _MOST_BLENDED = 3, 100
_NUMBERED = re.compile(r"(\D*)(\d{1,9})(\D*)")

_BY_ORDER = Steering(True, "order", "later trials improve on earlier ones as an optimiser's do")
_SORTED = Steering(False, "sorted", "the trials are sorted by score, which can hide steering")
_CROWDED = Steering(True, "sorted", "the trials crowd around the best as an optimiser's do")
_NO_SIGN = Steering(False, "order", "nothing in the trials shows steering")
BLEND = Steering(True, "blend", "the winner is an average of the best other trials")


def find_steering(
    data: Returns | Scores,
    options: AuditOptions,
    scorings: Sequence[Scoring],
) -> Steering:
    """Weigh the evidence on one search.

    ``scorings`` has each score by which it may have been steered: one entry a trial, and what
    loads the returns behind it, if they are at hand.
    """
    if options.steered is not None:
        return Steering(options.steered, "stated", "this was stated")
    sampler, tool = (data.sampler, data.tool) if isinstance(data, Scores) else ("", "")
    if len(data.names) == 1:
        return _NO_SIGN
    if sampler and sampler not in _FIXED_SAMPLERS:
        return Steering(True, "sampler", f"the study's sampler is {sampler}")
    may_be_grid = _may_be_grid(data.parameters)
    # MetaTrader's parameters are all settings, even if there is only one or they count from 1.
    if may_be_grid and data.parameters and (tool == "MetaTrader" or _are_settings(data.parameters)):
        return Steering(False, "grid", "the trials' parameters form a grid")
    if tool in _STEERING_TOOLS:
        return Steering(True, "tool", _STEERING_TOOLS[tool])

    order = order_of_the_run(data.names)
    if any(_order_shows_steering(order, *scoring, may_be_grid) for scoring in scorings):
        return _BY_ORDER
    if sampler:
        return Steering(False, "sampler", f"the study's sampler is {sampler}")
    scores = scorings[0][0][order]
    n_scores = np.count_nonzero(~np.isnan(scores))
    if tool == "Optuna" and (
        n_scores < _FEWEST_TO_CLEAR or is_sorted(scores) or shows_steering(scores, rise=_FAINT_RISE)
    ):
        return Steering(True, "tool", "Optuna steers by default, and the file names no sampler")
    for sharpe, load in scorings:
        if n_scores > 5 and is_sorted(sharpe[order]):
            return _CROWDED if crowds_the_best(sharpe, load) else _SORTED
    return _NO_SIGN


def order_of_the_run(names: Sequence[str]) -> Ints:
    """The trials' positions by the numbers in names such as "trial 7"; else as they were given."""
    numbers, shapes = [], set()
    for name in names:
        if not (found := _NUMBERED.fullmatch(name)):
            return np.arange(len(names))
        numbers.append(int(found[2]))
        shapes.add((found[1], found[3]))
    are_counts = len(shapes) == 1 and max(numbers) - min(numbers) < 100 * len(names)
    return np.argsort(numbers, kind="stable") if are_counts else np.arange(len(names))


def is_blend(leaders: Ints, sharpe: Floats, products_of: Callable[[Ints], Floats]) -> bool:
    """Whether the first of these trials, given best first, is the mean of the next few.

    Such a blend was chosen after seeing the scores. The centre of a grid of weights is also the
    mean of its neighbours, but unlike a blend it scores hardly more than they do.
    ``products_of`` gives the sums of products of some trials' returns.
    """
    n_members = min(_MOST_BLENDED, len(leaders) - 2)
    if n_members < _FEWEST_BLENDED or sharpe[leaders[0]] < 1.05 * sharpe[leaders[1]]:
        return False
    products = products_of(leaders[: 1 + n_members])
    # For each number of members: their sum's product with the best trial, and with itself.
    with_best, squares = products[0, 1:].cumsum(), products[1:, 1:].cumsum(0).cumsum(1).diagonal()
    is_mean = (with_best > 0) & (with_best**2 > 0.999**2 * products[0, 0] * squares)
    return bool(is_mean[_FEWEST_BLENDED - 1 :].any())


def why_unsettled(steering: Steering, options: AuditOptions) -> str | None:
    """Why no trial of a steered search may pass, and the ways to settle it."""
    if not steering.steered:
        return None
    placebo = "luckbar placebo" if options.reading.shell else "`placebo_test`"
    why = (
        "A steered search covers more ground than the trials that it ran, so this p-value is too "
        "small. Two things can settle it: a placebo test, which reruns the whole search on prices "
        "with nothing to predict, or a holdout, which is a period that the search never saw. "
        f"Use {placebo} or {options.spell('holdout_from')}."
    )
    if steering.evidence == "stated":
        return why
    return (
        f"The search seems to have been steered: {steering.reason}. {why} "
        f"If the trials were all chosen beforehand, pass {options.spell_fixed()}."
    )


def _order_shows_steering(
    order: Ints, sharpe: Floats, load: Load | None, may_be_grid: bool
) -> bool:
    in_order = None if load is None else lambda at: load(order[at])
    return shows_steering(sharpe[order], in_order, may_be_grid=may_be_grid)


def _may_be_grid(parameters: Parameters) -> bool:
    """Whether the trials cover much of all the combinations of their parameters' values, if any."""
    n_tried = len(set(zip(*parameters.values(), strict=True)))  # an optimiser repeats itself
    n_combinations = math.prod(len(set(values)) for values in parameters.values())
    return not parameters or n_combinations <= n_tried / _LEAST_COVER


def _are_settings(parameters: Parameters) -> bool:
    """Whether two or more parameters vary, and they do more than count.

    Labels such as a generation and a member of it cover all their combinations, but are no grid.
    """
    levels = [set(values) for values in parameters.values() if len(set(values)) > 1]
    counters = (
        values in (set(range(len(values))), set(range(1, len(values) + 1))) for values in levels
    )
    n_tried = len(set(zip(*parameters.values(), strict=True)))
    return len(levels) > 1 and all(len(values) < n_tried for values in levels) and not all(counters)
