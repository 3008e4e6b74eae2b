"""How often `audit` errs on steered searches, on alpha and on holdouts. It takes minutes.

Every audit has the default options, and gets no hint of how its trials were made. The cross-checks
never change a verdict and take most of the time, so they are left out.
"""

import argparse
import itertools
import math
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import _searches as searches
import numpy as np
import optuna
import pandas as pd
from measure import Table

import luckbar
from luckbar.experiments.worlds.crossover import regime_series
from luckbar.experiments.worlds.steered import HillClimb, draw_market
from luckbar.search.findings import CrossChecks

N_PERIODS, N_BEFORE = 756, 504
audit = partial(luckbar.audit, periods_per_year=252)

type Audits = dict[str, luckbar.Audit]
type Outcomes = dict[str, Counter[str]]
type Repeat = Callable[[Callable[..., Audits], str], Outcomes]


def sharpe(returns: np.ndarray) -> np.ndarray:
    return returns.mean(axis=0) / returns.std(axis=0, ddof=1) * math.sqrt(252)


def draw_legs(rng: np.random.Generator, n_weights: int, edge: float = 0.0) -> np.ndarray:
    """Returns to be weighted. Their best mix has a true annual Sharpe ratio of ``edge``."""
    means = rng.exponential(size=n_weights)
    means *= edge / math.sqrt(252) / np.linalg.norm(means)
    return 0.003 * (means + rng.standard_t(6, (N_PERIODS, n_weights)) / math.sqrt(1.5))


def run_search(
    rng: np.random.Generator, search: Any, legs: np.ndarray, n_seen: int = N_PERIODS
) -> np.ndarray:
    """Periods x trials of a search that scores its trials on the first ``n_seen`` periods."""
    weights = search(rng, lambda tried: sharpe(legs[:n_seen] @ tried.T), legs.shape[1])
    return legs @ (weights / np.linalg.norm(weights, axis=1, keepdims=True)).T


def in_each_form(trials: np.ndarray) -> Audits:
    """Sorting by score, as a leaderboard does, loses the order of the run."""
    scores = pd.DataFrame({"sharpe": sharpe(trials)})
    ranking = np.argsort(-scores.sharpe.to_numpy())
    return {
        "returns": audit(trials),
        "scores": audit(scores, years=len(trials) / 252),
        "sorted returns": audit(trials[:, ranking]),
        "sorted scores": audit(
            scores.iloc[ranking].reset_index(drop=True), years=len(trials) / 252
        ),
    }


def weighted(search: Any, n_weights: int, edge: float, rng: np.random.Generator) -> Audits:
    return in_each_form(run_search(rng, search, draw_legs(rng, n_weights, edge)))


def climbed_rule(rng: np.random.Generator) -> Audits:
    market = draw_market(rng, n_periods=1000)
    return in_each_form(HillClimb.draw(rng, "momentum", market, 200).trials(market.prices))


def voting_rule(moves: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Periods x trials: each row of windows trades by the vote of its trends, from day 100 on."""
    level, days = np.cumsum(moves), np.arange(99, len(moves) - 1)[:, None, None]
    return np.sign(np.sign(level[days] - level[days - windows]).sum(axis=2)) * moves[100:, None]


def swept_rule(rng: np.random.Generator) -> Audits:
    """Each of seven windows in turn is swept over 12 values, and the best is kept; twice over."""
    moves, best, rows = rng.normal(0, 0.01, N_PERIODS + 100), rng.integers(1, 100, 7), []
    for sweep in range(14):
        windows = np.tile(best, (12, 1))
        windows[:, sweep % 7] = [1, 2, 3, 5, 8, 12, 18, 26, 36, 50, 70, 99]
        rows.append(voting_rule(moves, windows))
        best = windows[sharpe(rows[-1]).argmax()]
    return in_each_form(np.hstack(rows))


def voting_grid(rng: np.random.Generator) -> Audits:
    """The same rule on a grid of three windows, in a market with trends."""
    moves = regime_series(rng, N_PERIODS + 100, volatility=0.01, drift=0.003, flip_probability=0.02)
    windows = itertools.product(range(95, 40, -10), range(40, 10, -5), (1, 2, 4, 8, 16, 32, 64))
    return in_each_form(voting_rule(moves, np.array(list(windows))))


def breakout_grid(rng: np.random.Generator) -> Audits:
    """Windows x thresholds of a trend rule, without labels, in a market with trends."""
    moves = regime_series(rng, N_PERIODS + 100, volatility=0.01, drift=0.003, flip_probability=0.02)
    level, trials = np.cumsum(moves), []
    for window in range(4, 100, 5):
        trend = (level[99:-1] - level[99 - window : -1 - window]) / (0.01 * math.sqrt(window))
        trials += [np.sign(trend) * (abs(trend) > k) * moves[100:] for k in np.arange(8) / 8]
    return in_each_form(np.column_stack(trials))


def random_study(rng: np.random.Generator) -> Audits:
    """Optuna's table does not name the sampler."""
    legs, sampler = draw_legs(rng, 4, 3), optuna.samplers.RandomSampler(int(rng.integers(2**31)))
    study = searches.optuna_study(sampler, lambda tried: sharpe(legs @ tried.T), 4, 100)
    table = study.trials_dataframe()
    return {"scores": audit(table, score_column="value", direction="maximize", years=3)}


def exposed(kind: str, n_periods: int, frequency: int, rng: np.random.Generator) -> Audits:
    """30 trials with betas and no alpha, on rising markets whose volatility clusters."""
    garch = {"shocks": "student", "reaction": 0.05, "leverage": 0.08, "persistence": 0.88}
    drift = 0.01 / math.sqrt(frequency)  # an annual Sharpe ratio of 1
    market = draw_market(rng, n_periods=n_periods, n_assets=3, drift=drift, **garch)
    moves, own = np.diff(np.log(market.prices), axis=0), np.arange(30) % 3
    noise = 0.4 * market.volatility[:, own] * rng.standard_t(6, (n_periods, 30))
    betas, columns = rng.uniform(0.2, 2, 30), pd.DataFrame(moves, columns=list("abc"))
    match kind:
        case "a benchmark":
            trials, options = moves[:, :1] * betas + noise, {"benchmark": columns.a}
        case "a benchmark, held at random times":
            is_held = np.cumsum(rng.random((n_periods, 30)) < 0.2, axis=0) % 2
            trials, options = moves[:, :1] * is_held, {"benchmark": columns.a}
        case "three factors":
            trials, options = moves @ rng.uniform(-0.3, 1, (3, 30)) + noise, {"factors": columns}
        case "a benchmark for each trial":
            trials = moves[:, own] * betas + noise
            options = {"benchmark": {f"{name}_*": columns[name] for name in "abc"}}
    frame = pd.DataFrame(trials, columns=[f"{'abc'[k]}_{j}" for j, k in enumerate(own)])
    return {"returns": luckbar.audit(frame, periods_per_year=frequency, **options)}


def held_out(search: Any, n_seen: int, edge: float, rng: np.random.Generator) -> Audits:
    trials = run_search(rng, search, draw_legs(rng, 12, edge), n_seen)
    return {"returns": audit(trials, holdout_from=N_BEFORE + 1)}


def of_weights(search: Any, *sizes: int) -> dict[str, Any]:
    name = search.__name__.replace("_", " ")
    return {f"{name}, {n} weights": partial(weighted, search, n, 0) for n in sizes}


def false_passes(worlds: dict[str, Any], target: float | None, repeat: Repeat) -> Table:
    table = Table("Steered searches of noise that pass")
    for name, world in worlds.items():
        for form, seen in repeat(world, name).items():
            note = f"by the p-value alone {percent(seen, 'significant', 'unsettled'):.1f}%"
            passed, most = percent(seen, "significant"), None if "sorted" in form else target
            table.add(f"{name}: {form}", passed, "%", at_most=most, note=note)
    return table


def fixed_with_an_edge(repeat: Repeat) -> Table:
    table = Table("Fixed searches with a real edge: the share of passes that become unsettled")
    worlds = {
        "grid of a trend rule": breakout_grid,
        "grid of 3 weights": partial(weighted, searches.grid_of_weights, 3, 3),
        "grid of 5 weights": partial(weighted, searches.grid_of_weights, 5, 3),
        "grid of a voting rule": voting_grid,
        "winding grid, 2 weights": partial(weighted, searches.winding_grid, 2, 3),
        "winding grid, 4 weights": partial(weighted, searches.winding_grid, 4, 3),
        "grid of 4 shares": partial(weighted, searches.grid_of_shares, 4, 3),
        "sensitivity to 10 weights": partial(weighted, searches.sensitivity_sweeps, 10, 3),
        "Sobol, 5 weights": partial(weighted, searches.sobol_weights, 5, 3),
        "random, 3 weights": partial(weighted, searches.random_weights, 3, 3),
        "random, 12 weights": partial(weighted, searches.random_weights, 12, 3),
        "random long-only, 8 weights": partial(weighted, searches.random_long_weights, 8, 3),
        "Optuna's random sampler": random_study,
    }
    known_to_lose = {  # their scores rise, and they have no rows
        "all subsets of 7": partial(weighted, searches.all_subsets, 7, 3),
        "random in order, 4 weights": partial(weighted, searches.ordered_draws, 4, 3),
    }
    for name, world in (worlds | known_to_lose).items():
        for form, seen in repeat(world, name).items():
            n_passes = seen["significant"] + seen["unsettled"]
            lost = 100 * seen["unsettled"] / n_passes
            most = None if "sorted" in form or name in known_to_lose else 3
            table.add(f"{name}: {form}", lost, "%", at_most=most, note=f"of {n_passes}")
    return table


def beta_without_alpha(repeat: Repeat) -> Table:
    table = Table("Searches with beta and no alpha that pass")
    kinds = ("a benchmark", "a benchmark, held at random times", "three factors")
    for kind in (*kinds, "a benchmark for each trial"):
        for length, n_periods, frequency in (("756 days", 756, 252), ("60 months", 60, 12)):
            name = f"{kind}, {length}"
            seen = repeat(partial(exposed, kind, n_periods, frequency), name)["returns"]
            table.add(name, percent(seen, "significant"), "%", at_most=6.5)
    return table


def holdouts(repeat: Repeat) -> Table:
    table = Table("Holdouts of one year that pass, after a search of 12 weights over two")
    for name, search, n_seen, edge in (
        ("noise, random search", searches.random_weights, N_BEFORE, 0),
        ("noise, hill climbing", searches.hill_climbing, N_BEFORE, 0),
        ("noise, climbing that saw the holdout", searches.hill_climbing, N_PERIODS, 0),
        ("noise, genetic search that saw it", searches.genetic_algorithm, N_PERIODS, 0),
        ("an edge, hill climbing", searches.hill_climbing, N_BEFORE, 3),
        ("an edge, genetic search", searches.genetic_algorithm, N_BEFORE, 3),
    ):
        seen = repeat(partial(held_out, search, n_seen, edge), name)["returns"]
        note = f"unsettled {percent(seen, 'unsettled'):.1f}%"
        table.add(name, percent(seen, "significant"), "%", at_most=None if edge else 6.5, note=note)
    return table


CLIMBED = of_weights(searches.hill_climbing, 3, 6, 12, 30) | {"climbed momentum rule": climbed_rule}
BRED = of_weights(searches.genetic_algorithm, 3, 6, 12, 30)
OTHERS = of_weights(searches.scipy_evolution, 12) | of_weights(searches.particle_swarm, 12)
SWEPT = (
    of_weights(searches.one_at_a_time, 5, 12, 30)
    | of_weights(searches.random_sweeps, 15)
    | of_weights(searches.compass_search, 15)
    | of_weights(searches.scipy_powell, 15)
    | of_weights(searches.forward_selection, 30)
    | {"swept voting rule": swept_rule}
)
PARTS = {
    "steered": (partial(false_passes, CLIMBED | BRED, 8), 100),
    "tpe": (partial(false_passes, of_weights(searches.tpe, 3, 10, 30), 8), 100),
    "others": (partial(false_passes, OTHERS, None), 100),
    "swept": (partial(false_passes, SWEPT, None), 100),
    "fixed": (fixed_with_an_edge, 200),
    "alpha": (beta_without_alpha, 500),
    "holdout": (holdouts, 1500),
}


def percent(seen: Counter[str], *outcomes: str) -> float:
    return 100 * sum(seen[outcome] for outcome in outcomes) / seen.total()


def count_outcomes(seed: int, n_searches: int, world: Any, name: str) -> Outcomes:
    """Each world has its own random numbers, so a part gives the same figures when run alone."""
    rng, outcomes = np.random.default_rng([seed, zlib.crc32(name.encode())]), defaultdict(Counter)
    for _ in range(n_searches):
        for form, found in world(rng).items():
            outcomes[form][found.verdict.outcome] += 1
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--searches", type=int, help="in each world; by default 100 to 1500")
    parser.add_argument("--seed", type=int, default=2027)
    options, status = parser.parse_args(), 0
    with (
        mock.patch("luckbar.search.returns_audit.run_cross_checks", lambda _: CrossChecks(())),
        mock.patch("luckbar.search.scores_audit.run_cross_checks", lambda _: CrossChecks(())),
        mock.patch(
            "luckbar.search.budget.bootstrap_rounds", side_effect=luckbar.InputError("Left out.")
        ),
    ):
        for part in options.parts or PARTS:
            measure, usual = PARTS[part]
            repeat = partial(count_outcomes, options.seed, options.searches or usual)
            status |= measure(repeat).status
    return status


if __name__ == "__main__":
    sys.exit(main())
