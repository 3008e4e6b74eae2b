"""Factor returns from one or more sources, on the periods of the trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import listing, quote, squeeze
from luckbar.tables.batches.arrow_numpy import Floats
from luckbar.tables.reader import read_aligned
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


def read_factors(sources: Sequence[Any], trials: Returns) -> Factors:
    """The factors in ``sources``, each of which is as for `open_input`, or ``"FILE:A,B"``."""
    series: dict[str, Floats] = {}
    bill_rate, told = None, list[str]()
    for given in sources:
        source, chosen = _source_and_columns(given, trials)
        panel, aligned = read_aligned(source, trials, trials.options)
        told += panel.assumptions
        found = dict(zip(panel.names, aligned.T, strict=True))
        for name, own in zip(panel.names, panel.values.T, strict=True):
            if name not in chosen and _is_bill_rate(name, own):
                path = str(source) if isinstance(source, str | Path) else ""
                bill_rate = BillRate(found.pop(name), panel, path)
        for name in chosen or found:
            if name not in found:
                mend = f"Its factors are {listing(list(found), MOST_FACTORS)}."
                raise InputError(f"There is no factor {quote(name)}.", panel.source, mend)
            if name in series and not np.array_equal(series[name], found[name], equal_nan=True):
                cause = f"Two different factors are called {quote(name)}."
                raise InputError(cause, panel.source, "Pass one of them, or rename one.")
            series[name] = found[name]
    if sources and not series:
        cause = f"{trials.options.spell('factors')} gives no factor."
        raise InputError(cause, mend="It needs more than a bill rate.")
    return Factors(series, bill_rate, tuple(told))


def _source_and_columns(given: Any, trials: Returns) -> tuple[Any, list[str]]:
    """A source and its chosen columns, from "FILE:A,B"; any other source stands for them all."""
    if not isinstance(given, str) or given == "-" or Path(given).expanduser().exists():
        return given, []
    path, _, columns = given.rpartition(":")
    if not (path and Path(path).expanduser().exists()):
        cause = f"{trials.options.spell('factors', given)} is not a file."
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
