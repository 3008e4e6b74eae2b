"""Each trial's true Sharpe ratio in a world, and the loop that judges estimates against it."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from luckbar.experiments import settings as kinds
from luckbar.experiments.grid_settings import grid_of
from luckbar.experiments.settings import Settings
from luckbar.experiments.world_settings import WORLD_KEYS, check_worlds, seed_of, world_of
from luckbar.experiments.worlds.calibration import draw_search, has_skill, planted_sharpes
from luckbar.harness.config import SettingError
from luckbar.harness.context import Context
from luckbar.stats.checks import Floats

TRUTH_SCHEMA = kinds.group(
    **WORLD_KEYS, periods_per_year=kinds.POSITIVE, truth_repetitions=kinds.COUNT
)


def check_truth_is_known(config: Settings) -> None:
    """Refuse, besides impossible worlds, those in which planted skill is diluted or rescaled."""
    check_worlds(config)
    for name, world in config["worlds"].items():
        for key in sorted({"planted", "skill_spread"} & world.keys()):
            if {"time_in_market", "garch"} & world.keys():
                cause = "The planted Sharpe ratio is not the true one in this world."
                raise SettingError(f"worlds.{name}.{key}", cause, "Plant it in a plainer world.")


def misses_by_world[Misses](
    config: Settings,
    context: Context,
    misses: Callable[[Settings, Floats, np.random.Generator], Misses],
) -> Iterator[tuple[str, list[Misses]]]:
    """Each world's name, and ``misses(world, true Sharpe ratios, rng)`` of its repetitions."""
    for name in config["worlds"]:
        world, seed = world_of(config, name), seed_of(config, name)
        repetition = partial(misses, world, true_sharpes(world, context, seed))
        yield name, context.repeat(repetition, world["n_repetitions"], seed=seed, label=name)


def true_sharpes(world: Settings, context: Context, seed: list[int]) -> Floats:
    """Known by construction, but for the grid on regimes: there, pooled over many other draws."""
    if "prices" not in world:
        return planted_sharpes(world)
    if not has_skill(world):
        return np.zeros(len(grid_of(world).pairs))
    runs = context.repeat(
        partial(_raw_moments, world), world["truth_repetitions"], seed=[*seed, 0, 1], label="truth"
    )
    mean, square = np.mean(runs, axis=0)
    return mean / np.sqrt(square - mean * mean)


def _raw_moments(world: Settings, rng: np.random.Generator) -> Floats:
    returns = draw_search(rng, world, grid_of(world))
    return np.array([returns.sum(axis=0), np.einsum("ij,ij->j", returns, returns)]) / len(returns)
