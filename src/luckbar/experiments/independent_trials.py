"""Every test on independent normal trials: exact draws where a test allows, else matrices.

Scenarios of one call share their noise, so each figure's own error holds, but the figures of
different scenarios are not independent.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from luckbar.experiments import planted_power
from luckbar.experiments import settings as kinds
from luckbar.experiments.settings import Settings
from luckbar.experiments.winners import SearchWinners, describe_winner, stack, winners_of
from luckbar.experiments.worlds.exact import exact_searches
from luckbar.experiments.worlds.normal import normal_returns
from luckbar.harness.config import require_memory
from luckbar.harness.context import Context
from luckbar.harness.estimates import mean, rate
from luckbar.stats.checks import Flags
from luckbar.stats.curtailment import bootstrap_decisions
from luckbar.stats.matrix import as_matrix
from luckbar.stats.max_sharpe import max_sharpe_test

SETTINGS: dict[str, Settings] = {
    "n_periods": kinds.PERIODS,
    "n_trials": kinds.SIZE,
    "n_repetitions": kinds.SIZE,
    "batch_size": kinds.COUNT,
    "alpha": kinds.LEVEL,
    "periods_per_year": kinds.POSITIVE,
    "benchmark_mean": kinds.BENCHMARK_MEAN,
    "matrix_repetitions": kinds.SIZE,
    "n_resamples": kinds.RESAMPLES,
    "block_length": kinds.BLOCK_LENGTH,
}


class Scenario(NamedTuple):
    """How many trials have an edge, and their true Sharpe ratio per period."""

    n_planted: int
    sharpe: float


type Draws = tuple[SearchWinners, Flags]


def check_sizes(config: Settings, n_scenarios: int) -> None:
    """Refuse blocks longer than the sample, and draws that do not fit in memory."""
    kinds.require_at_most(config, "block_length", config["n_periods"], "periods")
    larger = max(("n_trials", "n_periods"), key=config.__getitem__)
    require_memory(larger, 32 * config["n_periods"] * config["n_trials"])
    require_memory("batch_size", 64 * config["batch_size"] * config["n_trials"])
    require_memory("n_repetitions", 300 * config["n_repetitions"] * n_scenarios)


def draw_exactly(config: Settings, scenarios: Sequence[Scenario], context: Context) -> list[Draws]:
    """For each scenario, every repetition's winner and whether it was planted."""
    n = config["n_repetitions"]
    batches = context.repeat(
        partial(_exact_batch, config, scenarios),
        math.ceil(n / config["batch_size"]),
        n_streams=8,
        label="exact draws",
    )
    draws = []
    for scenario in zip(*batches, strict=True):
        winners, planted = zip(*scenario, strict=True)
        draws.append((SearchWinners(*np.array(stack(winners))[:, :n]), np.concatenate(planted)[:n]))
    return draws


def exact_test(config: Settings, winners: SearchWinners) -> Flags:
    """The test of the maximum that is told that the trials are independent and normal.

    It is Sidak's correction of Student's test, and its error rate is exactly ``alpha``. A bootstrap
    test has to learn this distribution from the data.
    """
    tail = -math.expm1(math.log1p(-config["alpha"]) / config["n_trials"])
    critical = -stdtrit(config["n_periods"] - 1, tail) / math.sqrt(config["n_periods"])
    return np.greater_equal(winners.sharpe, critical)


def draw_matrices(
    config: Settings, scenarios: Sequence[Scenario], context: Context
) -> list[Settings]:
    """For each scenario, how often every test makes a discovery on the same return matrices.

    ``shortfall`` is the exact test's rate less the default test's, paired matrix by matrix.
    """
    repetitions = context.repeat(
        partial(_judge_matrix, config, scenarios),
        config["matrix_repetitions"],
        n_streams=8,
        label="matrices",
    )
    return [
        {
            "matrices": {name: rate([each[name] for each in scenario]) for name in scenario[0]},
            "shortfall": mean([each["exact"] - each["max_sharpe"] for each in scenario]),
        }
        for scenario in zip(*repetitions, strict=True)
    ]


def _exact_batch(
    config: Settings, scenarios: Sequence[Scenario], rng: np.random.Generator
) -> list[Draws]:
    n_periods = config["n_periods"]
    searches = exact_searches(rng, config["batch_size"], n_periods, config["n_trials"])
    draws = []
    for scenario in scenarios:
        sharpes = searches.sharpes(*scenario)
        winners = winners_of(sharpes, n_periods, searches.skewness, searches.kurtosis)
        draws.append((winners, sharpes.argmax(axis=1) < scenario.n_planted))
    return draws


def _judge_matrix(
    config: Settings, scenarios: Sequence[Scenario], rng: np.random.Generator
) -> list[dict[str, bool]]:
    noise = normal_returns(rng, config["n_periods"], config["n_trials"])
    alpha, options = config["alpha"], {"n_resamples": config["n_resamples"], "rng": rng}
    outcomes = []
    for n_planted, sharpe in scenarios:
        returns = as_matrix(noise + sharpe * (np.arange(config["n_trials"]) < n_planted))
        winner = describe_winner(returns.moments)
        verdicts = {
            **winner.discoveries(config["n_trials"], config["benchmark_mean"], alpha),
            "exact": exact_test(config, winner),
            **bootstrap_decisions(
                returns, alpha=alpha, block_length=config["block_length"], **options
            ),
            "max_sharpe": max_sharpe_test(returns, **options).p_value <= alpha,
        }
        outcomes.append({name: bool(verdict) for name, verdict in verdicts.items()})
    return outcomes


def planted_records(
    config: Settings, scenarios: Sequence[Scenario], context: Context
) -> list[Settings]:
    """`planted_power`'s record of each scenario, with the exact test's rate among ``fires``."""
    records = []
    draws = draw_exactly(config, scenarios, context)
    for scenario, (winners, planted) in zip(scenarios, draws, strict=True):
        record = planted_power.summarise(config, scenario.sharpe, winners, planted)
        record["fires"]["exact"] = rate(exact_test(config, winners))
        records.append(record)
    return records
