"""Asking about returns that may still hold the risk-free rate.

A long-only portfolio earns the risk-free rate with no skill at all, and a regression counts that
as alpha. Its returns cannot show whether the rate has been taken off already, so luckbar asks.
"""

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import Floats, Ints
from luckbar.support.refusals import refuse_if_set
from luckbar.tables.factors import Factors
from luckbar.tables.returns import Returns
from luckbar.zoo.formulas import USUAL_HURDLE
from luckbar.zoo.inputs.factors import market_factor

_MOST_SIGNALS, _LEAST_SIGNALS, _MOST_CELLS = 200, 10, 2_000_000  # of the sample that is looked at
_LONG_BETA = 0.5  # halfway from a long-short portfolio's market beta to a long-only one's
_CLEAR_Z = 3.0  # so that a short history's beta does not count by chance
_LEAST_LONG_SHARE = 0.2  # real long-short zoos have a few signals with such a beta
_LONG_CORRELATION = 0.75  # with their average, as industry portfolios have


def check_excess(
    returns: Returns, listed: Ints, factors: Factors, notes: list[str], *, stated: bool
) -> None:
    """Raise if the ``listed`` signals look long-only and no rate is given, unless ``stated``."""
    spell = returns.options.spell
    if returns.baseline is not None:
        refuse_if_set(spell, {"excess": stated or None}, "says that there is no rate to take off")
        baseline = "risk-free rate" if returns.benchmark is None else "benchmark"
        notes.append(f"Returns are taken net of the {baseline}.")
        return
    if not stated and (reason := _looks_long_only(returns, listed, market_factor(factors.series))):
        rate = (
            spell("risk_free", factors.bill_rate.path)
            if factors.bill_rate and factors.bill_rate.path
            else f"{spell('risk_free')} with a column, a file or an annual rate"
        )
        excess = spell("excess", None if returns.options.shell else True)
        raise InputError(
            f"These look like long-only portfolios: {reason}. "
            "The risk-free rate would count as a gain.",
            returns.source,
            f"Pass {rate} to take it off, or {excess} if they are long-short or excess returns.",
        )
    notes.append("Returns are taken as long-short or excess: no risk-free rate is subtracted.")


def _looks_long_only(returns: Returns, listed: Ints, market: Floats | None) -> str:
    if returns.units == "currency":
        return ""
    size = min(_MOST_SIGNALS, max(_LEAST_SIGNALS, _MOST_CELLS // returns.n_periods), len(listed))
    sample = returns.columns(listed[np.linspace(0, len(listed) - 1, size).astype(np.int64)])
    with np.errstate(divide="ignore", invalid="ignore"):
        return _move_together(sample) if market is None else _follow_market(sample, market)


def _follow_market(sample: Floats, market: Floats) -> str:
    betas, correlations, n_periods = _regress_on(sample, market)
    are_long = (betas > _LONG_BETA) & (correlations * np.sqrt(n_periods) > _CLEAR_Z)
    if are_long.mean() < _LEAST_LONG_SHARE:
        return ""
    return f"{are_long.mean():.0%} of them have a market beta above {_LONG_BETA}"


def _move_together(sample: Floats) -> str:
    """With no market factor, the signals' own average stands in for it."""
    average = np.nansum(sample, axis=1) / np.count_nonzero(~np.isnan(sample), axis=1)
    correlations = np.nan_to_num(_regress_on(sample, average)[1])
    known = average[~np.isnan(average)]
    if sample.shape[1] < _LEAST_SIGNALS or known.size < 2:
        return ""
    gains = known.mean() * np.sqrt(known.size) > USUAL_HURDLE * known.std()
    if not gains or (typical := np.median(correlations)) < _LONG_CORRELATION:
        return ""
    return f"they gain together, with a typical correlation of {typical:.2f} with their average"


def _regress_on(sample: Floats, series: Floats) -> tuple[Floats, Floats, Ints]:
    """Each column's slope on the series, its correlation with it, and the periods they share."""
    shared = ~np.isnan(sample) & ~np.isnan(series)[:, None]
    n_periods = shared.sum(axis=0)
    x, y = (np.where(shared, values, 0.0) for values in (series[:, None], sample))
    x, y = ((values - values.sum(axis=0) / n_periods) * shared for values in (x, y))
    products, x_squares, y_squares = (x * y).sum(axis=0), (x * x).sum(axis=0), (y * y).sum(axis=0)
    return products / x_squares, products / np.sqrt(x_squares * y_squares), n_periods
