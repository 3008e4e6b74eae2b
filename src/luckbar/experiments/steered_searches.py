"""Every method's rate of passes on searches that steer by their own scores, and the placebo's."""

import math
from collections.abc import Iterator
from functools import partial
from zlib import crc32

import numpy as np

from luckbar.experiments import settings as kinds
from luckbar.experiments.settings import Settings
from luckbar.experiments.worlds.steered import RULES, HillClimb, draw_market, log_returns
from luckbar.harness.context import Context
from luckbar.harness.estimates import mean, rate
from luckbar.placebo.directions import DirectionShuffle
from luckbar.placebo.rerun import RunOutcome
from luckbar.placebo.sequential import compare, reruns_needed
from luckbar.stats.checks import Floats
from luckbar.stats.deflated_sharpe import deflated_sharpe
from luckbar.stats.haircut import haircut
from luckbar.stats.max_sharpe import max_sharpe_test
from luckbar.stats.sharpe import sharpe_ratios
from luckbar.stats.steering import shows_steering
from luckbar.stats.superiority_family import bootstrap_tests

_DRAWN_AT_ONCE = 8
_PERIODS = {"type": "integer", "minimum": 250}
_MARKET = kinds.group(
    n_assets=kinds.COUNT,
    drift={"type": "number"},
    shocks={"enum": ["normal", "student", "skewed", "crashes"]},
    reaction=kinds.PROBABILITY,
    leverage=kinds.PROBABILITY,
    persistence=kinds.PROBABILITY,
    regime_drift=kinds.NON_NEGATIVE,
    flip_probability=kinds.PROBABILITY,
)
_WORLD = kinds.group(
    rule={"enum": list(RULES)},
    market=_MARKET | {"required": []},
    n_repetitions=kinds.SIZE,
    n_periods=_PERIODS,
    n_trials=kinds.SIZE,
)
SCHEMA = kinds.group(
    alpha=kinds.LEVEL,
    n_periods=_PERIODS,
    n_trials=kinds.SIZE,
    n_repetitions=kinds.SIZE,
    rival_repetitions=kinds.SIZE,
    rival_resamples=kinds.RESAMPLES,
    block_length=kinds.BLOCK_LENGTH,
    worlds={"type": "object", "additionalProperties": _WORLD | {"required": ["rule"]}},
)


def run(config: Settings, context: Context) -> Settings:
    """By world: each method's rate of passes, and the placebo's reruns and look-ahead warnings."""
    results = {}
    for name, own in config["worlds"].items():
        world, seed = config | own, [config["seed"], crc32(name.encode())]
        n = min(world["n_repetitions"], config["n_repetitions"])
        ours = context.repeat(partial(_placebo, world), n, seed=seed, label=name)
        # The same seed, so the rivals meet the first searches of each of our streams.
        rivals = context.repeat(
            partial(_rivals, world), config["rival_repetitions"], seed=seed, label=f"{name}, rivals"
        )
        outcomes, n_reruns = zip(*ours, strict=True)
        results[name] = {
            "placebo": rate([outcome == "significant" for outcome in outcomes]),
            "warned": rate([outcome == "looks_ahead" for outcome in outcomes]),
            "n_reruns": mean(n_reruns),
        } | {method: rate([one[method] for one in rivals]) for method in rivals[0]}
    return results


def _search(world: Settings, rng: np.random.Generator) -> tuple[HillClimb, Floats, int]:
    """A search, its prices, and a seed for its tests that leaves the next search unchanged."""
    market = draw_market(rng, n_periods=world["n_periods"], **world.get("market", {}))
    search = HillClimb.draw(rng, world["rule"], market, world["n_trials"])
    return search, market.prices, int(rng.integers(2**63))


def _placebo(world: Settings, rng: np.random.Generator) -> tuple[str, int]:
    """The placebos and the stopping rule of `luckbar.placebo_test`, at its defaults."""
    search, prices, seed = _search(world, rng)
    moves, rng, alpha = log_returns(prices), np.random.default_rng(seed), world["alpha"]
    reruns = (_run(search, placebo) for placebo in _placebos(moves, rng))
    found = compare(_run(search, moves), reruns, most=reruns_needed(alpha), alpha=alpha)
    return found.outcome(moves.T), len(found.reruns)


def _placebos(moves: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    shuffle = DirectionShuffle.of(moves)
    parts = shuffle.split(moves)
    while True:
        yield from moves + shuffle.changes(shuffle.draw_signs(rng, _DRAWN_AT_ONCE), parts)


def _run(search: HillClimb, moves: Floats) -> RunOutcome:
    """The winner's Sharpe ratio on these log returns, assets x periods."""
    returns = search.winner(moves)
    deviations = returns - (average := returns.sum() / len(returns))
    deviation = math.sqrt(deviations @ deviations / len(returns))
    return {"score": average / (deviation or 1.0), "n_returns": len(returns)}


def _rivals(world: Settings, rng: np.random.Generator) -> dict[str, bool]:
    search, prices, seed = _search(world, rng)
    returns, rng = search.trials(prices), np.random.default_rng(seed)
    trials, n_resamples, alpha = sharpe_ratios(returns), world["rival_resamples"], world["alpha"]
    cuts = haircut(trials)
    family = bootstrap_tests(
        returns, n_resamples=n_resamples, block_length=world["block_length"], rng=rng
    )
    p_values = {
        "dsr": deflated_sharpe(trials).p_value,
        "bonferroni": cuts.bonferroni.p_value,
        "bhy": cuts.bhy.p_value,
        "reality_check": family.reality_check.p_value,
        "spa": family.spa.p_value,
        "max_sharpe": max_sharpe_test(returns, n_resamples=n_resamples, rng=rng).p_value,
    }
    passes = {method: p <= alpha for method, p in p_values.items()}
    is_steered = shows_steering(trials.sharpe, lambda positions: returns[:, positions])
    return passes | {
        "audit": passes["max_sharpe"] and not is_steered,
        "shuffled_days": _beats_shuffled_days(search, prices, reruns_needed(alpha, 1), rng),
    }


def _beats_shuffled_days(
    search: HillClimb, prices: Floats, n_shuffles: int, rng: np.random.Generator
) -> bool:
    """The usual permutation test: whether the search does worse on every plain shuffle."""
    real = _run(search, moves := log_returns(prices))["score"]
    shuffles = (moves.take(rng.permutation(moves.shape[1]), axis=1) for _ in range(n_shuffles))
    return all(_run(search, shuffled)["score"] < real for shuffled in shuffles)
