"""Whether the winner's Sharpe ratio after selection is centred on the truth and covers it."""

import numpy as np
from scipy.special import ndtri

from luckbar.experiments.grid_settings import grid_of
from luckbar.experiments.settings import Settings
from luckbar.experiments.true_sharpes import TRUTH_SCHEMA, check_truth_is_known, misses_by_world
from luckbar.experiments.worlds.calibration import draw_search
from luckbar.harness.context import Context
from luckbar.harness.estimates import median, rate
from luckbar.stats.checks import Floats
from luckbar.stats.selected_sharpe import selected_sharpe
from luckbar.stats.sharpe import annualize

SCHEMA = TRUTH_SCHEMA
check = check_truth_is_known


def run(config: Settings, context: Context) -> Settings:
    """By world: coverage, width and centring, beside those of the in-sample figure."""
    results = {}
    for name, runs in misses_by_world(config, context, _misses):
        in_sample, error, estimate, low, high = np.transpose(runs)
        results[name] = {
            "coverage": rate((low <= 0) & (high >= 0)),
            "naive_coverage": rate(np.abs(in_sample) <= -ndtri(config["alpha"] / 2) * error),
            "above_truth": rate(estimate > 0),
            "bias_annual": median(estimate),
            "naive_bias_annual": median(in_sample),
            "width_annual": median(high - low),
        }
    return results


def _misses(world: Settings, truth: Floats, rng: np.random.Generator) -> Floats:
    """A year: the in-sample figure, its error, the estimate and its ends, less the truth."""
    returns = draw_search(rng, world, grid_of(world))
    chosen = selected_sharpe(
        returns, alpha=world["alpha"], n_resamples=world["n_resamples"], rng=rng
    )
    true = truth[chosen.winner]
    misses = [end - true for end in (chosen.estimate, chosen.low, chosen.high)]
    per_period = np.array([chosen.sharpe - true, chosen.standard_error, *misses])
    return annualize(per_period, world["periods_per_year"])
