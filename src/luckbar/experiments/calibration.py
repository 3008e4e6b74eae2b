"""Every method's rate of discovery in every world: false without skill, and power with it."""

import math
from functools import partial

import numpy as np

from luckbar.experiments import settings as kinds
from luckbar.experiments.grid_settings import grid_of
from luckbar.experiments.settings import Settings
from luckbar.experiments.world_settings import WORLD_KEYS, check_worlds, seed_of, world_of
from luckbar.experiments.worlds.calibration import draw_search, has_skill
from luckbar.harness.config import require_memory
from luckbar.harness.context import DEFAULT_STREAMS, Context
from luckbar.harness.estimates import rate
from luckbar.stats.checks import Floats
from luckbar.stats.curtailment import bootstrap_decisions
from luckbar.stats.deflated_sharpe import deflated_sharpe
from luckbar.stats.haircut import haircut
from luckbar.stats.matrix import ReturnsMatrix, as_matrix
from luckbar.stats.max_sharpe import max_sharpe_test
from luckbar.support.jit import kernel

SCHEMA = kinds.group(
    **WORLD_KEYS,
    rival_repetitions=kinds.SIZE,
    rival_resamples=kinds.RESAMPLES,
    block_length=kinds.BLOCK_LENGTH,
)
_BYTES_PER_OUTCOME = 400
_CHECKPOINTS = 20, 60  # resamples, after which the prewhitened rival may stop

type _Outcomes = tuple[list[tuple[bool, bool, bool]], list[dict[str, bool]]]


def check(config: Settings) -> None:
    """Refuse impossible worlds, and more repetitions than there is room to keep the outcomes of."""
    check_worlds(config)
    for name, own in config["worlds"].items():
        for key in ("n_repetitions", "rival_repetitions"):
            n_bytes = _BYTES_PER_OUTCOME * world_of(config, name)[key]
            require_memory(f"worlds.{name}.{key}" if key in own else key, n_bytes)


def run(config: Settings, context: Context) -> Settings:
    """Rates by world and method, and how often the winner of a no-skill search clears the bars."""
    results: Settings = {"no_skill": {}, "skill": {}, "above_luck_bar": {}}
    for name in config["worlds"]:
        world, seed = world_of(config, name), seed_of(config, name)
        streams = context.map(partial(_run_stream, world, seed), range(DEFAULT_STREAMS), label=name)
        ours = [outcome for outcomes, _ in streams for outcome in outcomes]
        rivals = [outcome for _, outcomes in streams for outcome in outcomes]
        found, above_median, above_critical = np.transpose(ours)
        rates = {method: rate([run[method] for run in rivals]) for method in rivals[0]}
        results["skill" if has_skill(world) else "no_skill"][name] = {
            "max_sharpe": rate(found),
            **rates,
        }
        if not has_skill(world):
            bars = {"median": rate(above_median), "critical": rate(above_critical)}
            results["above_luck_bar"][name] = bars
    return results


def _run_stream(world: Settings, seed: list[int], stream: int) -> _Outcomes:
    """One of the streams of `Context.repeat`. The rivals meet its first searches too."""
    rng, grid = np.random.Generator(np.random.PCG64(seed).jumped(stream)), grid_of(world)
    n_ours = len(range(stream, world["n_repetitions"], DEFAULT_STREAMS))
    n_rivals = len(range(stream, world["rival_repetitions"], DEFAULT_STREAMS))
    ours, rivals = [], []
    for repetition in range(max(n_ours, n_rivals)):
        search = as_matrix(draw_search(rng, world, grid))
        resampling = int(rng.integers(2**63))  # a seed, so resamples do not change the next search
        if repetition < n_ours:
            ours.append(_ours(world, search, np.random.default_rng(resampling)))
        if repetition < n_rivals:
            rivals.append(_rivals(world, search, np.random.default_rng(resampling)))
    return ours, rivals


def _ours(
    world: Settings, search: ReturnsMatrix, rng: np.random.Generator
) -> tuple[bool, bool, bool]:
    test = max_sharpe_test(search, alpha=world["alpha"], n_resamples=world["n_resamples"], rng=rng)
    best = test.sharpe[test.winner]
    return test.p_value <= test.alpha, best > test.luck_bar_median, best > test.luck_bar_critical


def _rivals(world: Settings, search: ReturnsMatrix, rng: np.random.Generator) -> dict[str, bool]:
    trials, alpha, n_resamples = search.moments, world["alpha"], world["rival_resamples"]
    cuts = haircut(trials)
    return {
        "dsr": deflated_sharpe(trials).p_value <= alpha,
        "bonferroni": cuts.bonferroni.p_value <= alpha,
        "bhy": cuts.bhy.p_value <= alpha,
        **bootstrap_decisions(
            search,
            alpha=alpha,
            n_resamples=n_resamples,
            block_length=world["block_length"],
            rng=rng,
        ),
        "prewhitened": _passes_prewhitened(search, alpha, n_resamples, rng),
    }


def _passes_prewhitened(
    search: ReturnsMatrix, alpha: float, n_resamples: int, rng: np.random.Generator
) -> bool:
    """The simplest design that holds its level: a bootstrap-t on prewhitened block sums.

    It stops drawing once so many resamples reach the best that the p-value must exceed ``alpha``.
    """
    n_periods = len(search.values)
    length = round(n_periods ** (1 / 3) / 2)
    n_blocks = (n_periods - 1) // length
    sums = _prewhitened_sums(search.values, n_blocks, length)
    mean = sums.mean(axis=0)
    sums -= mean
    squares = sums * sums
    sd = np.sqrt(squares.mean(axis=0))
    if not sd.all():
        mean, sums, squares, sd = (each[..., sd > 0] for each in (mean, sums, squares, sd))
    best, chances, n_reached = (mean / sd).max(), np.full(n_blocks, 1 / n_blocks), 0
    for batch in np.split(np.arange(n_resamples), _CHECKPOINTS):
        shares = rng.multinomial(n_blocks, chances, len(batch)) / n_blocks
        n_reached += _count_reaching(shares @ sums, shares @ squares, best)
        if (1 + n_reached) / (n_resamples + 1) > alpha:
            return False
    return True


@kernel()
def _prewhitened_sums(returns: Floats, n_blocks: int, length: int) -> Floats:
    """Blocks x trials: sums of a first-order autoregression's residuals. NaN counts as zero."""
    n_periods, n_trials = returns.shape
    mean, last = np.zeros(n_trials), np.zeros(n_trials)
    squares, products = np.zeros(n_trials), np.zeros(n_trials)
    for t in range(n_periods):
        for k in range(n_trials):
            mean[k] += _or_zero(returns[t, k]) * (1 / n_periods)
    for t in range(n_periods):
        for k in range(n_trials):
            gap = _or_zero(returns[t, k]) - mean[k]
            squares[k] += gap * gap
            products[k] += gap * last[k]
            last[k] = gap
    phi = products / np.maximum(squares, 1e-300)
    sums = np.zeros((n_blocks, n_trials))
    for t in range(n_blocks * length):
        block = sums[t // length]
        for k in range(n_trials):
            block[k] += _or_zero(returns[t + 1, k]) - phi[k] * _or_zero(returns[t, k])
    return sums


@kernel()
def _or_zero(value: float) -> float:
    return value if value == value else 0.0


@kernel()
def _count_reaching(means: Floats, mean_squares: Floats, best: float) -> int:
    """The resamples, one a row, in which some trial's mean is ``best`` deviations or more."""
    n_reached = 0
    for b in range(means.shape[0]):
        n_lucky = 0
        for k in range(means.shape[1]):
            variance = max(mean_squares[b, k] - means[b, k] ** 2, 1e-300)
            n_lucky += means[b, k] >= best * math.sqrt(variance)
        n_reached += n_lucky > 0
    return n_reached
