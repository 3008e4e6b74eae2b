"""The real prices and their placebos, each as the kind of object that the user passed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from luckbar.errors import InputError
from luckbar.placebo.columns import BAR, QUOTES
from luckbar.placebo.directions import DirectionShuffle, SignDraws
from luckbar.placebo.tables import PriceTable, price_table
from luckbar.stats.checks import Floats, Ints
from luckbar.support.memory import available_bytes, in_words
from luckbar.support.threads import single_threaded
from luckbar.support.wording import counted
from luckbar.tables.options import DEFAULTS, ReadOptions

MIN_RETURNS = 30

# Measured: what a process needs at its peak for each period, each asset's period, and each price.
_BYTES_PER_PERIOD, _BYTES_PER_RETURN, _BYTES_PER_PRICE = 160, 130, 60


class PlaceboPrices:
    """Prices of one or more assets on one calendar.

    Parameters
    ----------
    given
        An array, a series or a frame, or a mapping from names to those.
    where
        Their name in messages.
    n_workers
        The processes on this machine that will each hold a copy, beside this one.

    Attributes
    ----------
    times
        The periods' times, oldest first, or None.
    returns
        Log returns since the last close, periods x assets, with NaN where there is none.
    """

    def __init__(
        self, given: Any, where: str = "", options: ReadOptions = DEFAULTS, n_workers: int = 0
    ) -> None:
        self._keys = list(given) if isinstance(given, Mapping) and given else None
        parts = {f"{where}[{key!r}]": given[key] for key in self._keys or ()} or {where: given}
        self.tables = [price_table(part, name, options) for name, part in parts.items()]
        self.times, periods = _calendar(self.tables, where)
        self.n_periods = 1 + max(int(one.max()) for one in periods)
        self._fields, n_assets, self._places = _layout(self.tables, periods, self.n_periods)
        _require_memory(shape := (len(self._fields), n_assets, self.n_periods), n_workers, where)
        real = np.full(shape, np.nan)
        for table, places in zip(self.tables, self._places, strict=True):
            real.reshape(-1)[places] = table.values
        self._real, closes = real, real[0]
        returns = np.diff(np.log(_filled(closes)), prepend=np.nan)
        returns[np.isnan(closes)] = np.nan
        self.returns = returns.T
        with single_threaded():
            self._shuffle = DirectionShuffle.of(returns)
        if (n_moves := int(self._shuffle.moving.sum(axis=1).max())) < MIN_RETURNS:
            cause = f"The prices move in {counted(n_moves, 'period')}."
            raise InputError(cause, where, f"A placebo takes {MIN_RETURNS}, one row a period.")
        self._parts = self._shuffle.split(returns)
        self._bars = _BarShapes(self._shuffle, self._fields, real) if len(real) > 1 else None

    def real(self) -> Any:
        """A copy of the real prices."""
        return self._as_given([table.values.copy() for table in self.tables])

    def draw(self, rng: np.random.Generator) -> Any:
        """One placebo."""
        draws = self._shuffle.draw_signs(rng)
        changes = self._shuffle.changes(draws, self._parts)[0]
        # A bar without a close keeps the scale of the bar before it.
        placebo = self._real * np.exp(np.cumsum(changes, axis=1, out=changes), out=changes)
        if self._bars:
            self._bars.reshape(dict(zip(self._fields, placebo, strict=True)), draws)
        return self._as_given([placebo.take(places) for places in self._places])

    def _as_given(self, values: list[Floats]) -> Any:
        parts = [table.rebuilt(one) for table, one in zip(self.tables, values, strict=True)]
        return dict(zip(self._keys, parts, strict=True)) if self._keys else parts[0]


class _BarShapes:
    """The shapes of the real bars. One that is turned round has its two wicks exchanged."""

    def __init__(self, shuffle: DirectionShuffle, fields: list[str], prices: Floats) -> None:
        real = dict(zip(fields, prices, strict=True))
        missing = np.full_like(closes := real["close"], np.nan)
        opens, highs, lows = (real.get(field, missing) for field in BAR[:3])
        opens = np.where(np.isnan(opens), closes, opens)
        self._shuffle, self._bodies = shuffle, np.log(closes / opens)
        self._parts = shuffle.split(self._bodies)
        self._upper = np.fmax(highs / np.fmax(opens, closes), 1.0)
        self._lower = np.fmax(np.fmin(opens, closes) / lows, 1.0)

    def reshape(self, prices: dict[str, Floats], draws: SignDraws) -> None:
        """Give the placebo's bodies and wicks to real prices that were scaled with its closes."""
        closes = prices["close"]
        opens = closes / np.exp(self._bodies + self._shuffle.changes(draws, self._parts)[0])
        if "open" in prices:
            np.copyto(opens, prices["open"], where=np.isnan(closes))
        kept = (draws.signs > 0) | ~self._shuffle.moving
        highs = np.fmax(opens, closes) * np.where(kept, self._upper, self._lower)
        lows = np.fmin(opens, closes) / np.where(kept, self._lower, self._upper)
        for field, new in zip(BAR, (opens, highs, lows), strict=False):
            if field in prices:
                np.copyto(prices[field], new, where=~np.isnan(new + prices[field]))
        if prices.keys() >= {"vwap", "high", "low"}:
            within = np.clip(prices["vwap"], prices["low"], prices["high"])
            np.copyto(prices["vwap"], within, where=~np.isnan(within))


def _layout(
    tables: list[PriceTable], periods: list[Ints], n_periods: int
) -> tuple[list[str], int, list[Ints]]:
    """All prices as one array of fields x assets x periods, with the closes first.

    Gives the fields, the number of assets, and the flat index there of each table's values.
    """
    present = {field for table in tables for columns in table.assets for field in columns}
    fields = [field for field in ("close", *BAR[:3], *QUOTES) if field in present]
    n_assets = sum(len(table.symbols) * len(table.assets) for table in tables)
    places, first = [], 0
    for table, of_rows in zip(tables, periods, strict=True):
        by_row, by_column = of_rows.copy(), np.empty(table.values.shape[1], np.int64)
        for rows in table.symbols:
            by_row[rows] += first * n_periods
            first += len(table.assets)
        for asset, columns in enumerate(table.assets):
            for field, column in columns.items():
                by_column[column] = (fields.index(field) * n_assets + asset) * n_periods
        places.append(by_row[:, None] + by_column)
    return fields, n_assets, places


def _require_memory(shape: tuple[int, int, int], n_workers: int, where: str) -> None:
    n_fields, n_assets, n_periods = shape
    per_asset = _BYTES_PER_RETURN + n_fields * _BYTES_PER_PRICE
    each, available = n_periods * (_BYTES_PER_PERIOD + n_assets * per_asset), available_bytes()
    if (needed := each * (1 + n_workers)) > available:
        cause = (
            f"Placebos of {counted(n_assets, 'asset')} over {counted(n_periods, 'period')} would "
            f"take about {in_words(needed)}, and this machine has {in_words(available)}."
        )
        mend = "Use longer bars, or fewer assets."
        if each <= available:
            mend = f"Each worker holds a copy: set `jobs` to {max(available // each - 1, 1)}."
        raise InputError(cause, where, mend)


def _calendar(tables: list[PriceTable], where: str) -> tuple[Any, list[Ints]]:
    """The distinct times of all tables, and the period of each table's rows."""
    times = [table.times for table in tables if table.times is not None]
    if len(times) == len(tables) and len({one.dtype.kind for one in times}) == 1:
        distinct, periods = np.unique(np.concatenate(times), return_inverse=True)
        return distinct, np.split(periods, np.cumsum([len(one) for one in times])[:-1])
    if times or len({len(table.values) for table in tables}) > 1:
        mend = "Give them all dates, or give them all the same rows."
        raise InputError("The tables of prices cannot be lined up.", where, mend)
    return None, [np.arange(len(table.values)) for table in tables]


def _filled(closes: Floats) -> Floats:
    """The last close so far."""
    periods = np.where(np.isnan(closes), 0, np.arange(closes.shape[1]))
    return np.take_along_axis(closes, np.maximum.accumulate(periods, axis=1), axis=1)
