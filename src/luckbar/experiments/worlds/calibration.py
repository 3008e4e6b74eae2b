"""Searches that each break one assumption of a textbook test, with or without skill.

A world is a mapping of settings. Independent trials are built in steps: shocks, serial correlation,
a common factor, planted skill, volatilities, time out of the market, and ragged histories.
"""

import math
from typing import Any

import numpy as np
from scipy.special import ndtri

from luckbar.experiments.worlds.crossover import CrossoverGrid, regime_series
from luckbar.experiments.worlds.normal import normal_returns
from luckbar.stats.checks import Floats, Ints
from luckbar.support.jit import kernel

type World = dict[str, Any]


def draw_search(rng: np.random.Generator, world: World, grid: CrossoverGrid) -> Floats:
    """The periods x trials returns of one search."""
    if "prices" not in world:
        return _trials(rng, world)
    prices = world["prices"]
    series = regime_series(
        rng,
        prices["n_periods"],
        volatility=prices["volatility"],
        drift=prices.get("drift", 0.0),
        flip_probability=prices.get("flip_probability", 0.0),
    )
    if "garch" in world:
        shocks, volatility = _garch(rng, prices["n_periods"], **world["garch"])
        series = prices["volatility"] * volatility * shocks
    return grid.returns(series)


def has_skill(world: World) -> bool:
    """Whether any trial's true Sharpe ratio is above zero."""
    if "prices" in world:
        return bool(world["prices"].get("drift", 0) > 0)
    return bool(planted_sharpes(world).max() > 0)


def planted_sharpes(world: World) -> Floats:
    """Each independent trial's mean return: evenly spaced normal quantiles, and any planted few."""
    n_trials = world["n_trials"]
    sharpes = world.get("skill_spread", 0.0) * ndtri((np.arange(n_trials) + 0.5) / n_trials)
    if "planted" in world:
        sharpes[: world["planted"]["n_trials"]] += world["planted"]["sharpe"]
    return sharpes


def _trials(rng: np.random.Generator, world: World) -> Floats:
    n_periods, n_trials = shape = world["n_periods"], world["n_trials"]
    span = world.get("overlap", 1)
    returns = _shocks(rng, (n_periods + span - 1, n_trials), world)
    if span > 1:
        returns = _overlap(returns, span)
    if "autoregression" in world:
        settings = world["autoregression"]
        _autoregress(returns, settings["phi"], round(settings.get("share", 1) * n_trials))
        if hidden := 1 - settings.get("variance_share", 1):
            returns *= math.sqrt(1 - hidden)
            returns += math.sqrt(hidden) * normal_returns(rng, *shape)
    if "garch" in world:  # the factor's volatility is every trial's
        factor, volatility = _garch(rng, n_periods, **world["garch"])
        returns += np.outer(factor, rng.uniform(0, world.get("most_loading", 0), n_trials))
        returns *= volatility[:, None]
    if (planted := planted_sharpes(world)).any():
        returns += planted
    if "volatility_spread" in world:
        returns *= rng.lognormal(0, world["volatility_spread"], n_trials)
    if "time_in_market" in world:
        returns *= rng.random(shape) < world["time_in_market"]
    if "shortest_history" in world:
        length = rng.integers(world["shortest_history"], n_periods, n_trials, endpoint=True)
        start = rng.integers(n_periods - length, endpoint=True)
        _keep_between(returns, np.asarray(start), np.asarray(length))
    return returns


def _shocks(rng: np.random.Generator, shape: tuple[int, int], world: World) -> Floats:
    """Independent, with mean 0 and variance 1."""
    match world.get("shocks", "normal"):
        case "student":
            return _student(rng, shape, world["degrees"])
        case "exponential_losses":
            return 1 - rng.standard_exponential(shape)
        case "lognormal_losses":
            losses = np.exp(normal_returns(rng, *shape) - 0.5)
            return (1 - losses) / math.sqrt(math.e - 1)
        case _:
            return normal_returns(rng, *shape)


def _student(rng: np.random.Generator, shape: tuple[int, ...], degrees: float) -> Floats:
    return rng.standard_t(degrees, shape) * math.sqrt(1 - 2 / degrees)


def _garch(
    rng: np.random.Generator,
    n_periods: int,
    *,
    reaction: float,
    persistence: float,
    degrees: float,
    burn_in: int,
) -> tuple[Floats, Floats]:
    """Student shocks, and their GARCH(1, 1) volatility, whose mean square is 1."""
    shocks = _student(rng, (burn_in + n_periods,), degrees)
    variance = _variances(shocks, reaction, persistence)
    return shocks[burn_in:], np.sqrt(variance[burn_in:])


@kernel()
def _variances(shocks: Floats, reaction: float, persistence: float) -> Floats:
    variance = np.ones(len(shocks))
    for period in range(1, len(shocks)):
        carried = (reaction * shocks[period - 1] ** 2 + persistence) * variance[period - 1]
        variance[period] = 1 - reaction - persistence + carried
    return variance


@kernel()
def _overlap(shocks: Floats, span: int) -> Floats:
    """Moving sums of ``span`` periods, scaled to unit variance."""
    sums, root = np.zeros((len(shocks) - span + 1, shocks.shape[1])), math.sqrt(span)
    for period in range(len(sums)):
        for lag in range(span):
            for trial in range(shocks.shape[1]):
                sums[period, trial] += shocks[period + lag, trial]
        for trial in range(shocks.shape[1]):
            sums[period, trial] /= root
    return sums


@kernel()
def _keep_between(returns: Floats, start: Ints, length: Ints) -> None:
    """Leave each trial a history of its own start and length, in place."""
    for period in range(len(returns)):
        for trial in range(returns.shape[1]):
            is_alive = (start[trial] <= period) & (period < start[trial] + length[trial])
            returns[period, trial] = returns[period, trial] if is_alive else np.nan


@kernel()
def _autoregress(shocks: Floats, phi: float, n_trials: int) -> None:
    """Turn the first trials into stationary autoregressions of unit variance, in place."""
    fresh = math.sqrt(1 - phi * phi)
    for period in range(1, len(shocks)):
        for trial in range(n_trials):
            shocks[period, trial] = phi * shocks[period - 1, trial] + fresh * shocks[period, trial]
