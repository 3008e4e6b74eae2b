"""A user's array, frame or file of prices as numbers, and the way back to its kind of object."""

from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw
lazy import pandas as pd

from luckbar.errors import InputError
from luckbar.placebo.columns import BarColumns, find_assets, find_unnamed_assets, is_volume
from luckbar.placebo.derived import follow_prices
from luckbar.stats.checks import Floats, Ints
from luckbar.support.wording import listing, quote
from luckbar.tables.options import ReadOptions
lazy from luckbar.tables.batches.names import is_unnamed
lazy from luckbar.tables.batches.table import Table
lazy from luckbar.tables.batches.times import find_time_columns, require_times, spell_time
lazy from luckbar.tables.reader import read_table

type _Times = NDArray[Any] | None


@dataclass(frozen=True, eq=False)
class PriceTable:
    """One array or frame.

    Attributes
    ----------
    given, positions
        The user's object, and which of its columns are prices.
    values, names
        Rows x those columns, and their names.
    assets
        The columns of ``values`` that belong together.
    times, symbols
        Each row's time, if the table tells; and the rows of each symbol, if it stacks several.
    others
        The names of the other columns of numbers, except volumes.
    """

    given: Any
    positions: list[int]
    values: Floats
    names: list[str]
    assets: list[BarColumns]
    times: _Times
    symbols: list[Ints]
    others: list[str]

    def rebuilt(self, values: Floats) -> Any:
        """A new object like the user's, which takes ``values`` as its prices."""
        given = self.given
        if not hasattr(given, "to_frame") and not hasattr(given, "columns"):
            array = np.array(given, dtype=np.float64)
            array.reshape(len(array), -1)[:, self.positions] = values
            return array if isinstance(given, np.ndarray) else array.tolist()
        if hasattr(given, "iloc"):
            return _rebuilt_pandas(given, self.positions, values)
        native = nw.from_native(given, eager_only=True, allow_series=True)
        frame = native.to_frame() if isinstance(native, nw.Series) else native
        frame, names, backend = frame.clone(), frame.columns, frame.implementation
        for position, column in zip(self.positions, values.T, strict=True):
            series = nw.new_series(names[position], column, nw.Float64, backend=backend)
            has_nulls = frame[names[position]].null_count()
            frame = frame.with_columns(series.fill_nan(None) if has_nulls else series)
        return (frame[names[0]] if isinstance(native, nw.Series) else frame).to_native()


def _rebuilt_pandas(given: Any, positions: list[int], values: Floats) -> Any:
    if given.ndim == 1:
        new = pd.Series(values[:, 0], given.index.copy(), name=given.name)
    elif len(positions) == given.shape[1]:
        new = pd.DataFrame(values, given.index.copy(), given.columns.copy())
    else:
        new = given.copy()
        new.isetitem(positions, values)
    new.attrs = deepcopy(given.attrs)
    return new


def price_table(given: Any, where: str, options: ReadOptions) -> PriceTable:
    """Find the prices in an array or a frame, and check them."""
    given = given.collect() if hasattr(type(given), "collect") else given
    if hasattr(type(given), "to_frame") or hasattr(type(given), "columns"):
        table = read_table(given, options)
        n_index = table.origin.n_index if hasattr(given, "iloc") else 0
        columns, time_columns = table.names[n_index:], find_time_columns(table)
        names = [name for name in columns if not table.is_text(name) and table.is_numeric(name)]
        names = [n for n in names if n not in time_columns and not _counts_rows(table, n)]
        assets = find_assets(names, values := table.matrix(names))
        times = require_times(table, time_columns) if time_columns else None
        symbols = _rows_by_symbol(table, times, where)
    else:
        options.refuse(["date_column", "date_order"], "to an array")
        values = _as_matrix(given, where)
        columns = tuple(names := [f"column {j}" for j in range(values.shape[1])])
        assets, times, symbols = find_unnamed_assets(values), None, [np.arange(len(values))]
    if not assets:
        raise InputError("No column holds prices.", where, "Name the column of prices 'close'.")
    used = sorted(j for fields in assets for j in fields.values())
    renumbered = {old: new for new, old in enumerate(used)}
    others = [j for j, name in enumerate(names) if j not in renumbered and not is_volume(name)]
    position = {name: j for j, name in enumerate(columns)}
    found = PriceTable(
        given=copy(given),  # a search that runs in this process may change the user's own
        positions=[position[names[j]] for j in used],
        values=values[:, used],
        names=[names[j] for j in used],
        assets=[{field: renumbered[j] for field, j in fields.items()} for fields in assets],
        times=times,
        symbols=symbols,
        others=[names[j] for j in others],
    )
    _require_positive(found.values, found.names, where)
    _refuse_derived(found, values[:, others], where)
    return found


def read_prices(path: Any, options: ReadOptions) -> tuple[Any, tuple[str, ...]]:
    """A file as a pandas frame, indexed by time and oldest first, and what was assumed of it."""
    table = read_table(path, options)
    time_columns = find_time_columns(table)
    columns = {
        name: table.numbers(name) if table.is_numeric(name) else table.texts(name)
        for name in table.names
        if name not in time_columns and not _counts_rows(table, name)
    }
    frame = pd.DataFrame(columns)
    if time_columns:
        frame.index = pd.Index(require_times(table, time_columns), name=time_columns[0])
    return frame.sort_index(kind="stable"), table.assumptions


def _as_matrix(given: Any, where: str) -> Floats:
    try:
        values = np.asarray(given, dtype=np.float64)
    except TypeError, ValueError:
        values = np.empty(())
    if values.ndim not in (1, 2) or not values.size or np.ma.is_masked(given):
        mend = "Pass a series or a table of prices, one row a period, with NaN in any gaps."
        raise InputError(f"This {type(given).__name__} cannot be read as prices.", where, mend)
    return values.reshape(len(values), -1)


def _counts_rows(table: Table, name: str) -> bool:
    if not (is_unnamed(name) or name.lower() in ("index", "id")) or not table.is_numeric(name):
        return False
    return bool((np.diff(table.numbers(name)) == 1).all())


def _rows_by_symbol(table: Table, times: _Times, where: str) -> list[Ints]:
    """Where dates repeat, some column of text must tell the rows of one date apart."""
    if times is None:
        return [np.arange(table.n_rows)]
    distinct, period, counts = np.unique(times, return_inverse=True, return_counts=True)
    if counts.max() == 1:
        return [np.arange(table.n_rows)]
    texts = [table.labels(name) for name in table.names if table.is_text(name)]
    for codes, labels in sorted(texts, key=lambda found: len(found[1])):
        if np.diff(np.sort(period * len(labels) + codes)).all():
            return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    cause = f"The date {spell_time(distinct[np.argmax(counts > 1)])} is repeated."
    raise InputError(cause, where, "Remove the repeats, or add a column with each row's symbol.")


def _refuse_derived(table: PriceTable, others: Floats, where: str) -> None:
    are_derived = np.zeros(len(table.others), bool)
    for rows in table.symbols if table.others else ():
        in_order = rows if table.times is None else rows[np.argsort(table.times[rows])]
        closes = table.values[in_order][:, [asset["close"] for asset in table.assets]]
        are_derived |= follow_prices(others[in_order], closes)
    if derived := [table.others[j] for j in np.flatnonzero(are_derived)]:
        raise InputError(
            f"These columns seem to be computed from the prices: {listing(derived)}. They would "
            "keep their real values beside placebo prices, and that can let luck pass.",
            where,
            "Drop them, and compute them inside the search.",
        )


def _require_positive(values: Floats, names: Sequence[str], where: str) -> None:
    if (bad := (values <= 0) | np.isinf(values)).any():
        row, j = np.argwhere(bad)[0]
        raise InputError(
            f"{quote(names[j])} is {values[row, j]:g} in row {row + 1:,}, which is not a price.",
            where,
            "Pass prices above zero, with gaps left empty. Turn returns into prices by "
            "(1 + returns).cumprod(), and let the search itself hold any other signal.",
        )
