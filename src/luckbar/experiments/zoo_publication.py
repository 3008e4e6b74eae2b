"""The publication simulation of Chen (2024), Appendix B.2: where the extrapolation holds."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from luckbar.experiments import zoo_panel
from luckbar.harness.config import require_memory
from luckbar.harness.context import Context
from luckbar.stats.checks import Floats
from luckbar.zoo import formulas
from luckbar.zoo.cluster_bootstrap import draw_weights, resampled_sums
from luckbar.zoo.hlz import publication_probability

SCHEMA = {
    "properties": zoo_panel.SETTINGS
    | {
        "n_predictors": zoo_panel.COUNT,
        "noise_weight": zoo_panel.POSITIVE | {"maximum": 1},
        "noise_volatility_bps": zoo_panel.POSITIVE,
    }
}


def check(config: Mapping[str, Any]) -> None:
    """Refuse sizes that cannot fit in memory."""
    zoo_panel.check_panel(config)
    require_memory("n_predictors", 20 * 8 * config["n_predictors"])


def run(config: Mapping[str, Any], context: Context) -> dict[str, Any]:
    """The false share of published findings, and the bound extrapolated from them alone."""
    panel = zoo_panel.residual_panel(config, context, np.random.default_rng(config["seed"]))
    simulate = partial(_publish, config, panel)
    outcomes = np.array(
        context.repeat(simulate, config["n_simulations"], n_streams=8, label="literatures")
    )
    return {
        "panel": zoo_panel.describe_panel(panel, config),
        "cells": zoo_panel.compare_with_actual(
            config, outcomes[..., 0], extrapolation=outcomes[..., 1]
        ),
    }


def draw_predictors(
    config: Mapping[str, Any], panel: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The mean residual and its standard error for predictors that mix a signal with noise.

    No month of noise is drawn. Given the signal's months, the mixture's mean is normal and its sum
    of squared deviations is an independent noncentral chi-square.
    """
    weights = draw_weights(len(panel), config["n_months"], 1, rng)
    moments = resampled_sums(weights, np.nan_to_num(panel), ~np.isnan(panel))
    signals = rng.choice(np.flatnonzero(moments[2][:, 0] > 2), config["n_predictors"])
    sums, squares, n = (moment[signals, 0] for moment in moments)
    kept = 1 - config["noise_weight"]
    noise = config["noise_weight"] * config["noise_volatility_bps"]
    means = kept * sums / n + noise / np.sqrt(n) * rng.standard_normal(n.size)
    spread = np.maximum(squares - sums**2 / n, 0) * (kept / noise) ** 2
    deviations = noise**2 * rng.noncentral_chisquare(n - 1, spread)
    return means, np.sqrt(deviations / (n * (n - 1)))


def _publish(config: Mapping[str, Any], panel: Floats, rng: np.random.Generator) -> Floats:
    """One literature's false share and bound: true returns x null shares x 2."""
    means, errors = draw_predictors(config, panel, rng)
    luck = rng.random(means.size)
    hurdle = config["hurdle"]
    cutoff = formulas.usual_cutoff(hurdle)
    n_null = np.rint(np.multiply(config["null_shares"], means.size)).astype(np.int64)

    def running_totals(true_return: float) -> Floats:
        sizes = np.abs(means + true_return) / errors
        published = luck < publication_probability(sizes)
        fitted = published & (sizes > cutoff)
        terms = np.array([published & (sizes > hurdle), fitted, fitted * sizes])
        return np.cumsum(np.pad(terms, ((0, 0), (1, 0))), axis=1)

    null = running_totals(0)[:, n_null]
    outcomes = []
    for true_return in config["true_returns_bps"]:
        totals = running_totals(true_return)
        n_findings, n_fitted, total = null + totals[:, -1:] - totals[:, n_null]
        bound = formulas.extrapolation_bound(total / np.maximum(n_fitted, 1), hurdle=hurdle)
        outcomes.append(np.column_stack([null[0] / np.maximum(n_findings, 1), bound]))
    return np.array(outcomes)
