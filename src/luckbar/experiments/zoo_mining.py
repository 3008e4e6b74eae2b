"""The data-mining simulation of Chen (2024): its Figure 4, and the null of its Figure 2."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from luckbar.experiments import zoo_panel
from luckbar.harness.config import require_memory
from luckbar.harness.context import Context
from luckbar.harness.estimates import mean
from luckbar.stats.checks import Floats
from luckbar.zoo import formulas
from luckbar.zoo.cluster_bootstrap import draw_weights, resampled_sums

SCHEMA = {"properties": zoo_panel.SETTINGS}

_SIGNALS_A_TASK = 2000
_SIGNALS_AT_ONCE = 100


def check(config: Mapping[str, Any]) -> None:
    """Refuse sizes that cannot fit in memory."""
    zoo_panel.check_panel(config)
    n_cells = len(config["true_returns_bps"]) * len(config["null_shares"])
    per_simulation = config["synthetic"]["n_months"] + 10 * _SIGNALS_AT_ONCE + 100 * n_cells
    require_memory("n_simulations", 8 * config["n_simulations"] * per_simulation)


def run(config: Mapping[str, Any], context: Context) -> dict[str, Any]:
    """The actual false-discovery rate and both bounds, on months resampled from the panel."""
    rng = np.random.default_rng(config["seed"])
    panel = zoo_panel.residual_panel(config, context, rng)
    n_months, n_signals = panel.shape
    weights = draw_weights(n_months, config["n_months"], config["n_simulations"], rng)
    places = (rng.permutation(n_signals) + 0.5) / n_signals  # null where below the null share
    tasks = [
        (panel[:, start : start + _SIGNALS_A_TASK], places[start : start + _SIGNALS_A_TASK])
        for start in range(0, n_signals, _SIGNALS_A_TASK)
    ]
    counts = sum(context.map(partial(_count_task, config, weights), tasks, label="signals"))
    return {
        "panel": zoo_panel.describe_panel(panel, config),
        **_summarise(config, np.array(counts)),
    }


def _count_task(config: Mapping[str, Any], weights: Floats, task: tuple[Floats, Floats]) -> Floats:
    residuals, places = task
    parts = [slice(i, i + _SIGNALS_AT_ONCE) for i in range(0, len(places), _SIGNALS_AT_ONCE)]
    return np.sum([_count(config, weights, residuals[:, p], places[p]) for p in parts], axis=0)


def _count(config: Mapping[str, Any], weights: Floats, residuals: Floats, places: Floats) -> Floats:
    """Signals that have a t-statistic, are findings or are near zero, with each true return.

    The axes are those three counts, simulations, true returns after a leading zero, and null
    shares. The zero counts the null signals and the others the true ones; a last share, of 1,
    makes every signal null.
    """
    sums, squares, n = resampled_sums(weights, np.nan_to_num(residuals), ~np.isnan(residuals))
    with np.errstate(divide="ignore", invalid="ignore"):
        means = sums / n
        precisions = np.sqrt(n * (n - 1) / (squares - sums * means))
    is_null = places[:, None] < [*config["null_shares"], 1]
    counts = []
    for true_return in (0, *config["true_returns_bps"]):
        sizes = np.abs(means + true_return) * precisions
        flags = np.array([sizes >= 0, sizes > config["hurdle"], sizes <= formulas.FIRST_BIN])
        members = ~is_null if true_return else is_null
        counts.append(flags.astype(np.float32).mT @ members.astype(np.float32))
    return np.stack(counts, axis=2).astype(np.float64)


def _summarise(config: Mapping[str, Any], counts: Floats) -> dict[str, Any]:
    null, true = counts[:, :, :1, :-1], counts[:, :, 1:, :-1]
    n, n_above, n_near_zero = null + true
    hurdle = config["hurdle"]
    cells = zoo_panel.compare_with_actual(
        config,
        null[1] / np.maximum(n_above, 1),
        easy=formulas.easy_bound(n_above / n, hurdle=hurdle),
        visual=formulas.visual_bound(n_above / n, n_near_zero / n, hurdle=hurdle),
    )
    all_null = counts[:, :, 0, -1]
    tails = all_null[1] / all_null[0]
    return {
        "cells": cells,
        "null": {
            "tail": mean(tails),
            "tail_sd": np.std(tails, ddof=1),
            "near_zero": mean(all_null[2] / all_null[0]),
        },
    }
