"""The yardstick that an audit's options ask for, and what is assumed in building it."""

from collections.abc import Iterator, Sequence

import numpy as np

from luckbar.errors import InputError
from luckbar.search.options import AuditOptions
from luckbar.search.yardstick import Baseline, Yardstick
from luckbar.stats.sharpe import MIN_PERIODS
from luckbar.support.wording import counted, listing, quote
from luckbar.tables.factors import (
    MOST_FACTORS,
    FactorTable,
    align_factors,
    factor_names,
    read_factor_tables,
)
from luckbar.tables.references import require_units
from luckbar.tables.returns import Returns

# A series with a higher annual Sharpe ratio is a rate of interest. It has too little risk to have
# a beta on, and a regression could not tell it from alpha.
_HIGHEST_SHARPE = 8.0


def read_factors(options: AuditOptions) -> list[FactorTable]:
    """The tables of factors. They are small, so they are read and checked before the trials."""
    tables = read_factor_tables(options.factors, options.reading)
    if (n_factors := len(factor_names(tables))) > MOST_FACTORS:
        raise InputError(
            f"{options.spell('factors')} gives {counted(n_factors, 'factor')}.",
            mend=f"Give 1 to {MOST_FACTORS}, as in {options.spell('factors', 'ff.csv:SMB,HML')}.",
        )
    return tables


def build_yardstick(
    data: Returns, factor_tables: Sequence[FactorTable], options: AuditOptions
) -> tuple[Yardstick, tuple[str, ...]]:
    """The yardstick, and sentences on it for the list of assumptions."""
    found = align_factors(factor_tables, data)
    factors, bill_rate, told = found.series, found.bill_rate, list(found.assumptions)
    risk_free, benchmarks = data.risk_free, data.benchmarks
    if risk_free is None and bill_rate is not None:
        require_units(bill_rate.panel, "units")
        require_units(data, "units")
        risk_free = bill_rate.values
        told.append(
            "The factors' risk-free return is taken from every trial; if the trials are long-short "
            f"or already in excess of it, pass {options.spell('risk_free', 0)}."
        )
    if benchmarks is not None and risk_free is not None:
        if options.beta == 1:
            risk_free = None
            told.append("The risk-free rate cancels out of the difference from a benchmark.")
        else:
            benchmarks = benchmarks - risk_free[:, None]

    baseline, title = _name(data, options, list(factors))
    yardstick = Yardstick(
        baseline=baseline,
        title=title,
        risk_free=risk_free,
        benchmarks=benchmarks,
        benchmark_of=data.benchmark_of.astype(np.int64),
        beta=options.beta,
        factors=factors,
    )
    if yardstick.regressor_names:
        _check_regressors(data, options, yardstick)
    return yardstick, (*told, *_on_the_yardstick(yardstick, options))


def _name(data: Returns, options: AuditOptions, factors: list[str]) -> tuple[Baseline, str]:
    """The yardstick's kind and title."""
    parts = []
    if names := data.benchmark_names:
        times = "" if options.beta in (None, 1) else f"{options.beta:g} times "
        named = f"the benchmark {quote(names[0])}" if len(names) == 1 else "its own benchmark"
        parts.append(times + named)
    if factors:
        parts.append(f"the factor{'s' if factors[1:] else ''} {listing(factors)}")
    if parts:
        return "factors" if factors else "benchmark", " and ".join(parts)
    if data.risk_free is None:
        return "zero", Yardstick.title
    return "risk_free", "the risk-free rate"


def _check_regressors(data: Returns, options: AuditOptions, yardstick: Yardstick) -> None:
    """Refuse series on which no beta can be estimated."""
    n_covered = int(yardstick.covers(data.n_periods).sum())
    if 2 * n_covered < data.n_periods:
        raise InputError(
            f"The factors cover only {n_covered:,} of the {data.n_periods:,} periods.",
            data.source,
            f"Pass longer series, or keep their dates with {options.spell('where')}.",
        )
    series = dict(yardstick.factors)
    if yardstick.benchmarks is not None and yardstick.beta is None:
        series |= dict(zip(data.benchmark_names, yardstick.benchmarks.T, strict=True))
    for name, values in series.items():
        mean, sd = abs(np.nanmean(values)), np.nanstd(values)
        is_steady = mean * data.require_frequency() ** 0.5 >= _HIGHEST_SHARPE * sd and mean >= sd
        if is_steady and n_covered >= MIN_PERIODS:
            raise InputError(
                f"{quote(name)} hardly varies, so no beta on it can be estimated.",
                data.source,
                f"If it is a return to beat, give it as {options.spell('risk_free')}, or as "
                f"{options.spell('benchmark')} with {options.spell('beta', 1)}.",
            )


def _on_the_yardstick(yardstick: Yardstick, options: AuditOptions) -> Iterator[str]:
    spell = options.spell
    if yardstick.baseline == "zero":
        asks = f"{spell('benchmark')} or {spell('risk_free')} asks for more"
        yield f"A pass means beating a return of zero; {asks}."
    elif yardstick.regressor_names:
        plain = "" if yardstick.factors else f"; {spell('beta', 1)} judges the plain difference"
        yield f"Alpha is judged, allowing for the error in each trial's estimated beta{plain}."
    if yardstick.baseline != "zero" and yardstick.risk_free is None and yardstick.beta != 1:
        yield (
            "Returns are taken to be in excess of cash. If they are not, pass "
            f"{spell('risk_free')}, or a trial with a low beta is credited with interest as alpha."
        )
