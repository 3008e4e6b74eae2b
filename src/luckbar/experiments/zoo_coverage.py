"""How often the upper confidence limits cover their bounds, and a stated kind is refused."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from luckbar.experiments.worlds.zoo import SyntheticZoo, synthetic_zoo
from luckbar.experiments.zoo_panel import COUNT, MONTHS, POSITIVE, SHARE, STRENGTHS
from luckbar.harness.config import require_memory
from luckbar.harness.context import Context
from luckbar.harness.estimates import median, rate
from luckbar.stats.checks import Flags, Floats
from luckbar.stats.sharpe import MIN_PERIODS
from luckbar.zoo import formulas
from luckbar.zoo.cluster_bootstrap import (
    MAX_RESAMPLES,
    count_resamples,
    draw_clusters,
    resample_nulls,
)
from luckbar.zoo.confidence_limits import PerturbedCounts, common_shock_counts, extrapolation_limit
from luckbar.zoo.estimate import extrapolate, mined_estimate
from luckbar.zoo.hlz import publication_probability
from luckbar.zoo.kind import too_many_nulls
from luckbar.zoo.regression import regress
from luckbar.zoo.truncation import selection_evidence

_WORLD = {
    "n_signals": COUNT,
    "n_runs": COUNT,
    "factor_strengths": STRENGTHS,
    "aligned": {"type": "boolean"},
    "late_share": SHARE,
}
_TRUTH = {"null_share": SHARE, "true_return_bps": POSITIVE}
SCHEMA = {
    "properties": {
        "n_months": MONTHS | {"minimum": 2 * MIN_PERIODS},
        "volatility_bps": POSITIVE,
        "hurdle": {"type": "number", "minimum": formulas.USUAL_HURDLE, "maximum": 10},
        "alpha": POSITIVE | {"exclusiveMaximum": 1},
        "n_resamples": COUNT | {"maximum": MAX_RESAMPLES},
        "run_share": POSITIVE,
        "truths": {"type": "array", "items": {"type": "object", "properties": _TRUTH}},
        "worlds": {
            "type": "object",
            "additionalProperties": {"type": "object", "properties": _WORLD},
        },
    }
}
_BOUNDS = ("easy", "visual", "extrapolation")
_ROUTES = ("from_returns", "from_t_stats", "if_independent")
_CASES = ("honest_mined", "honest_published", "published_as_mined")
_LEAST_PUBLISHED = 10  # as the command needs


def check(config: Mapping[str, Any]) -> None:
    """Refuse a world that cannot fit in memory."""
    for world in config["worlds"].values():
        per_signal = 6 * config["n_months"] + 3 * config["n_resamples"]
        require_memory("worlds", 8 * per_signal * world["n_signals"])


def run(config: Mapping[str, Any], context: Context) -> dict[str, Any]:
    """Coverage in every world and under every truth, from returns and from t-statistics alone."""
    rng = np.random.default_rng(config["seed"])
    results = {}
    for name, world in config["worlds"].items():
        zoo = synthetic_zoo(
            rng,
            config["n_months"],
            volatility_bps=config["volatility_bps"],
            **{key: value for key, value in world.items() if key != "n_runs"},
        )
        n_runs = max(2, round(world["n_runs"] * config["run_share"]))
        histories = context.repeat(partial(_one_history, config, zoo), n_runs, label=name)
        runs, stops = (np.array(part) for part in zip(*histories, strict=True))
        findings, gains = (
            [_summarise(runs[:, i, part], config["hurdle"]) for i in range(runs.shape[1])]
            for part in (0, 1)
        )
        results[name] = {"truths": findings, "gains": _lowest(gains)} | _lowest(findings)
        results[name]["stopped"] = {
            case: rate(flags[~np.isnan(flags)] > 0)
            for case, flags in zip(_CASES, stops.T, strict=True)
        }
    return {"worlds": results}


def _one_history(
    config: Mapping[str, Any], zoo: SyntheticZoo, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """For each truth, `_figures` of all findings and of the gains alone; and `_stops`.

    A true return moves only the estimate, so the truths share the residuals and their resamples.
    """
    residuals, hurdle = zoo.history(rng), config["hurdle"]
    n = residuals.shape[1]
    clusters = draw_clusters(len(residuals), config["n_resamples"], rng)
    fits, influences, present = regress(residuals, None, min_periods=MIN_PERIODS)
    nulls = list(resample_nulls(clusters, fits, influences, present))
    rows, stops = [], []
    for truth in config["truths"]:
        is_true = np.arange(n) >= truth["null_share"] * n
        estimates = fits.estimates + is_true * truth["true_return_bps"]
        t_stats = replace(fits, estimates=estimates).normal_scores
        counts = count_resamples(
            nulls, t_stats, codes=np.zeros(n, np.int64), n_groups=1, hurdle=hurdle
        )
        rows.append(
            [
                _figures(config, np.abs(t_stats), is_true, counts.perturbed(), False),
                _figures(config, t_stats, is_true, counts.perturbed_gains(), True),
            ]
        )
        stops.append(_stops(t_stats, hurdle, rng))
    return np.array(rows), np.array(stops)


def _stops(t_stats: Floats, hurdle: float, rng: np.random.Generator) -> list[float]:
    """Whether each of `_CASES` is refused; NaN if too little is published to be analysed."""
    published = t_stats[rng.random(t_stats.size) < publication_probability(t_stats)]
    whole = bool(selection_evidence(t_stats))
    if published.size < _LEAST_PUBLISHED:
        return [whole, np.nan, np.nan]
    honest = bool(too_many_nulls(np.abs(published), hurdle))
    return [whole, honest, bool(selection_evidence(published))]


def _figures(
    config: Mapping[str, Any],
    t_stats: Floats,
    is_true: Flags,
    resampled: PerturbedCounts,
    gains_only: bool,
) -> list[float]:
    """The three means that the bounds are made of, the false share, then each route's limits."""
    hurdle, alpha, abs_t = config["hurdle"], config["alpha"], np.abs(t_stats)
    found, (_, cutoff, above) = t_stats > hurdle, extrapolate(t_stats, hurdle)
    weights = found * (2 if gains_only else 1)
    row = [weights.mean(), np.mean(abs_t <= formulas.FIRST_BIN), np.mean(abs_t * weights)]
    row.append(np.sum(found & ~is_true) / max(found.sum(), 1))
    for perturbed in (resampled, common_shock_counts(t_stats, hurdle), None):
        mined = mined_estimate(t_stats, hurdle, alpha, perturbed, gains_only=gains_only)
        row += mined.upper_limits.values()
        row.append(extrapolation_limit(above, cutoff, perturbed, hurdle, alpha))
    return row


def _summarise(runs: Floats, hurdle: float) -> dict[str, Any]:
    """The targets are the bounds of the shares averaged over all runs."""
    above, near_zero, total = runs[:, :3].mean(axis=0)
    targets = (
        formulas.easy_bound(above, hurdle=hurdle),
        formulas.visual_bound(above, near_zero, hurdle=hurdle),
        formulas.extrapolation_bound(total / above, hurdle=hurdle),
    )
    by_bound = runs[:, 4:].reshape(-1, len(_ROUTES), len(_BOUNDS)).T
    return {
        name: {
            "target": target,
            "median_limit": median(limits[0]),
            "median_limit_from_t_stats": median(limits[1]),
            **{route: rate(own >= target) for route, own in zip(_ROUTES, limits, strict=True)},
            "above_false_share": rate(limits[0] >= runs[:, 3]),
        }
        for name, target, limits in zip(_BOUNDS, targets, by_bound, strict=True)
    }


def _lowest(cells: list[dict[str, Any]]) -> dict[str, Any]:
    """Each rate under the truth that is worst for it."""
    return {
        name: {
            key: min((cell[name][key] for cell in cells), key=lambda found: found["value"])
            for key in (*_ROUTES, "above_false_share")
        }
        for name in _BOUNDS
    }
