"""The crossover search over many simulated series: how often each verdict is right."""

from functools import partial
from typing import NamedTuple

import numpy as np

from luckbar.experiments import settings as kinds
from luckbar.experiments.grid_settings import GRID_KEYS, check_grid, grid_of
from luckbar.experiments.settings import Settings
from luckbar.experiments.winners import SearchWinners, describe_winner, stack
from luckbar.experiments.worlds.crossover import regime_series
from luckbar.harness.config import require_memory
from luckbar.harness.context import Context
from luckbar.harness.estimates import median, rate
from luckbar.stats.checks import Flags
from luckbar.stats.effective_trials import effective_trials
from luckbar.stats.matrix import as_matrix
from luckbar.stats.max_sharpe import max_sharpe_test
from luckbar.stats.sharpe import annualize

SCHEMA = kinds.group(
    **GRID_KEYS,
    n_periods=kinds.PERIODS,
    volatility=kinds.POSITIVE,
    drifts=kinds.list_of(kinds.NON_NEGATIVE),
    flip_probability=kinds.PROBABILITY,
    n_repetitions=kinds.SIZE,
    n_streams=kinds.COUNT,
    n_lucky_maxima=kinds.RESAMPLES | {"minimum": 4},
    cluster_correlation=kinds.LEVEL,
)


class SearchOutcome(NamedTuple):
    """What one repetition leaves behind."""

    winner: SearchWinners
    counts: dict[str, float]
    max_sharpe_p: float


def check(config: Settings) -> None:
    """Refuse a grid that the series is too short for."""
    check_grid(config, config["n_periods"])
    kinds.require_rising(config, "drifts")
    require_memory("n_repetitions", 2000 * config["n_repetitions"])


def run(config: Settings, context: Context) -> Settings:
    """One record for each drift. To retain the winner is right unless the drift is zero."""
    records = []
    for drift in config["drifts"]:
        searches = context.repeat(
            partial(_search, config, drift),
            config["n_repetitions"],
            n_streams=config["n_streams"],
            label=f"drift {drift}",
        )
        records.append({"drift": drift, **_summarise(config, searches)})
    return {"drifts": records}


def _search(config: Settings, drift: float, rng: np.random.Generator) -> SearchOutcome:
    series = regime_series(
        rng,
        config["n_periods"],
        volatility=config["volatility"],
        drift=drift,
        flip_probability=config["flip_probability"],
    )
    # The tests get streams of their own, so that a change to one cannot move the later series.
    count_seed, test_seed = rng.integers(2**62, size=2).tolist()
    returns = as_matrix(grid_of(config).returns(series))
    effective = effective_trials(
        returns,
        n_resamples=config["n_lucky_maxima"],
        cluster_correlation=config["cluster_correlation"],
        rng=count_seed,
    )
    return SearchOutcome(
        describe_winner(returns.moments),
        effective.counts | {"raw": effective.n_trials},
        max_sharpe_test(returns, n_resamples=config["n_resamples"], rng=test_seed).p_value,
    )


def _summarise(config: Settings, searches: list[SearchOutcome]) -> Settings:
    alpha, winners = config["alpha"], stack([search.winner for search in searches])
    counts = {
        name: np.array([search.counts[name] for search in searches]) for name in searches[0].counts
    }
    p_values = winners.p_values()
    p_values["max_sharpe"] = np.array([search.max_sharpe_p for search in searches])

    def deflated(benchmark_mean: str) -> dict[str, Flags]:
        return {name: 1 - winners.dsr(n, benchmark_mean) <= alpha for name, n in counts.items()}

    def rates(verdicts: dict[str, Flags]) -> Settings:
        return {name: rate(flags) for name, flags in verdicts.items()}

    sharpe_annual = annualize(np.asarray(winners.sharpe), config["periods_per_year"])
    return {
        "median_sharpe_annual": median(sharpe_annual),
        "median_count": {name: median(count) for name, count in counts.items()},
        "retained": {
            "trial_mean": rates(deflated("trials")),
            "zero_mean": rates(deflated("zero")),
            "tests": rates({name: p <= alpha for name, p in p_values.items()}),
        },
        "bhy_below_bonferroni": rate(p_values["bhy"] < p_values["bonferroni"]),
    }
