"""How far each forecast of the winner's Sharpe ratio falls from the truth."""

import math

import numpy as np

from luckbar.experiments.grid_settings import grid_of
from luckbar.experiments.settings import Settings
from luckbar.experiments.true_sharpes import TRUTH_SCHEMA, check_truth_is_known, misses_by_world
from luckbar.experiments.worlds.calibration import draw_search
from luckbar.harness.context import Context
from luckbar.harness.estimates import MonteCarloEstimate, mean
from luckbar.stats.checks import Floats
from luckbar.stats.expected_sharpe import expected_sharpe, forecast_from_scores
from luckbar.stats.matrix import as_matrix
from luckbar.stats.selected_sharpe import selected_sharpe
from luckbar.stats.sharpe import annualize

SCHEMA = TRUTH_SCHEMA
check = check_truth_is_known


def run(config: Settings, context: Context) -> Settings:
    """By world: each method's root mean squared error, and the forecast's bias, in annual terms."""
    results = {}
    for name, runs in misses_by_world(config, context, _misses):
        errors = {method: _root_mean_square([run[method] for run in runs]) for method in runs[0]}
        results[name] = errors | {"bias": mean([run["forecast"] for run in runs])}
    return results


def _misses(world: Settings, truth: Floats, rng: np.random.Generator) -> dict[str, float]:
    """Each method's annual figure for the winner of one search, less the truth."""
    matrix = as_matrix(draw_search(rng, world, grid_of(world)))
    trials = matrix.moments
    hybrid = selected_sharpe(
        matrix, alpha=world["alpha"], n_resamples=world["n_resamples"], rng=rng
    )
    from_scores = forecast_from_scores(trials.sharpe, trials.n_periods, winner=trials.winner)
    figures = {
        "in_sample": trials.best,
        "hybrid": hybrid.estimate,
        "forecast": expected_sharpe(matrix).estimate,
        "from_scores": from_scores.estimate,
    }
    return {
        method: annualize(figure - float(truth[trials.winner]), world["periods_per_year"])
        for method, figure in figures.items()
    }


def _root_mean_square(misses: list[float]) -> MonteCarloEstimate:
    """Its standard error is that of the mean square, by the delta method."""
    square = mean(np.square(misses))
    root = math.sqrt(square["value"])
    return MonteCarloEstimate(value=root, mc_error=square["mc_error"] / (2 * root), n=square["n"])
