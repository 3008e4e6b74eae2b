"""Factor returns from one or more sources, on the periods of the trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import listing, quote, squeeze
from luckbar.tables.align import align
from luckbar.tables.batches.arrow_numpy import Floats
from luckbar.tables.options import ReadOptions
from luckbar.tables.reader import read_beside
from luckbar.tables.returns import Returns
from luckbar.tables.trials.kinds import BILL

MOST_FACTORS = 20
"""The factors in one regression."""

_RISK_FREE = ("rf", "rfree", "riskfree", "riskfreerate", "tbill")


class BillRate(NamedTuple):
    """A risk-free return on the trials' periods, with its table and that table's path."""

    values: Floats
    panel: Returns
    path: str


@dataclass(frozen=True)
class Factors:
    """Each factor by name, any bill rate beside them, and what was assumed in reading them."""

    series: dict[str, Floats]
    bill_rate: BillRate | None
    assumptions: tuple[str, ...]


class FactorTable(NamedTuple):
    """One source as it was read, and which of its columns are factors and which a bill rate."""

    panel: Returns
    path: str
    factors: list[str]
    bill_rates: list[str]


def read_factor_tables(sources: Sequence[Any], options: ReadOptions) -> list[FactorTable]:
    """Each of ``sources`` is as for `open_input`, or ``"FILE:A,B"``. No trials are needed yet."""
    tables = [_read_table(given, options) for given in sources]
    if tables and not factor_names(tables):
        cause = f"{options.spell('factors')} gives no factor."
        raise InputError(cause, mend="It needs more than a bill rate.")
    return tables


def factor_names(tables: Sequence[FactorTable]) -> list[str]:
    """Each factor's name, once."""
    return list(dict.fromkeys(name for table in tables for name in table.factors))


def align_factors(tables: Sequence[FactorTable], trials: Returns) -> Factors:
    """The tables' factors on the periods of ``trials``."""
    series: dict[str, Floats] = {}
    bill_rate, told = None, list[str]()
    for panel, path, factors, bill_rates in tables:
        told += panel.assumptions
        found = dict(zip(panel.names, align(panel, panel.values, trials).T, strict=True))
        if bill_rates:
            bill_rate = BillRate(found[bill_rates[-1]], panel, path)
        for name in factors:
            if name in series and not np.array_equal(series[name], found[name], equal_nan=True):
                cause = f"Two different factors are called {quote(name)}."
                raise InputError(cause, panel.source, "Pass one of them, or rename one.")
            series[name] = found[name]
    return Factors(series, bill_rate, tuple(told))


def _read_table(given: Any, options: ReadOptions) -> FactorTable:
    source, chosen = _source_and_columns(given, options)
    panel = read_beside(source, options)
    columns = zip(panel.names, panel.values.T, strict=True)
    bill_rates = [name for name, own in columns if name not in chosen and _is_bill_rate(name, own)]
    factors = [name for name in panel.names if name not in bill_rates]
    for name in chosen:
        if name not in factors:
            mend = f"Its factors are {listing(factors, MOST_FACTORS)}."
            raise InputError(f"There is no factor {quote(name)}.", panel.source, mend)
    path = str(source) if isinstance(source, str | Path) else ""
    return FactorTable(panel, path, chosen or factors, bill_rates)


def _source_and_columns(given: Any, options: ReadOptions) -> tuple[Any, list[str]]:
    """A source and its chosen columns, from "FILE:A,B"; any other source stands for them all."""
    if not isinstance(given, str) or given == "-" or Path(given).expanduser().exists():
        return given, []
    path, _, columns = given.rpartition(":")
    if not (path and Path(path).expanduser().exists()):
        cause = f"{options.spell('factors', given)} is not a file."
        raise InputError(cause, mend="Give FILE, or FILE:A,B for some of its columns.")
    return path, [name.strip() for name in columns.split(",")]


def _is_bill_rate(name: str, values: Floats) -> bool:
    """Whether a column is called risk-free, or is called like a bill and is as steady as one.

    "Cash flow" and "1m reversal" are factors.
    """
    if squeeze(name) in _RISK_FREE:
        return True
    known = values[~np.isnan(values)]
    if not BILL.match(name) or len(known) < 2:
        return False
    return bool(np.diff(known).std() <= max(known.std(), abs(known.mean())))
