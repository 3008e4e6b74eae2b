"""Returns that have been read: periods x trials, to be loaded whole or a group at a time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import quote, squeeze
from luckbar.tables.batches.arrow_numpy import Dates, Floats, Ints
from luckbar.tables.batches.names import Levels
from luckbar.tables.batches.parameters import Parameters, from_labels, from_levels
from luckbar.tables.batches.store import Store, group_bounds, take_columns
from luckbar.tables.conversion import Conversion
from luckbar.tables.options import DEFAULTS, ReadOptions

INCREDIBLE_SHARPE = 8.0
"""The annual Sharpe ratio past which a column is more likely misread than a strategy's returns."""

_LEAST_GAINS_IN_A_ROW = 12
_MOST_RECORD_COLUMNS = 30  # in a wider table, "Cash" and "Leverage" are predictors
# These patterns are for names without their case and punctuation.
_YARDSTICK = re.compile(r"(benchmark|bench|bmk|buy(and)?hold)(rets?|returns?|equity|pnl)?")
_OTHER_METRIC = re.compile(
    r"(net|gross|avg|total|daily|target|rolling)?"
    r"(pos|position|exposure|weight|side|direction|delta|leverage|turnover|cash|fees?|costs?"
    r"|mfe|runup|sharpe|sortino|calmar|prediction|forecast)(ratio|size|pct)?"
    r"|gross(rets?|returns?|pnl|profit)?|(rets?|returns?|pnl|profit)gross"
)


@dataclass(frozen=True, eq=False)
class Group:
    """The trials from ``start`` up to ``stop``. It pickles, so a worker can load them itself."""

    start: int
    stop: int
    store: Store
    positions: Ints
    divisors: Floats
    conversion: Conversion

    def load(self) -> Floats:
        """Periods x the group's trials, each contiguous. Callers must not write to it."""
        raw = self.store.read(self.positions)
        return take_columns(self.conversion.to_returns(raw, self.divisors))

    def part(self, start: int, stop: int) -> Group:
        """Some of the trials, without what only the others need."""
        positions, divisors = self.positions[start:stop], self.divisors[start:stop]
        store = self.store.narrowed(positions)
        return Group(start, stop, store, positions, divisors, self.conversion)


@dataclass(frozen=True, eq=False, kw_only=True)
class Returns:
    """Simple returns in decimals, oldest first, with NaN where a trial has none.

    Attributes
    ----------
    source, tool
        The file's name or a word for a frame, and the program that wrote it if the source tells.
    names
        The trials' distinct names, in the source's order.
    n_periods, dates
        The number of periods, and their dates if they have any.
    frequency, periods_per_year
        A word for the spacing of the dates, and the periods in a year; "" and None if unknown.
    units
        The scale as found. Only "currency" is not converted: such profits add, and do not compound.
    benchmarks, risk_free
        Periods x benchmarks, and the risk-free return. They have not been subtracted.
    benchmark_names, benchmark_of
        Each benchmark's name, and each trial's benchmark as a position among them.
    set_aside
        The columns that are not trials, each with the reason.
    assumptions
        All that was assumed or set aside, as sentences.
    """

    source: str
    names: tuple[str, ...]
    n_periods: int
    content: Group = field(repr=False)
    tool: str = ""
    dates: Dates | None = None
    frequency: str = ""
    periods_per_year: float | None = None
    units: str = "decimal"
    benchmarks: Floats | None = None
    benchmark_names: tuple[str, ...] = ()
    benchmark_of: Ints = field(default_factory=lambda: np.empty(0, np.int64), repr=False)
    risk_free: Floats | None = None
    set_aside: dict[str, str] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
    levels: Levels = field(default=(), repr=False)
    options: ReadOptions = field(default=DEFAULTS, repr=False)
    units_certain: bool = field(default=True, repr=False)
    from_levels: bool = field(default=False, repr=False)
    source_doubt: str | None = field(default=None, repr=False)

    @property
    def n_trials(self) -> int:
        """The number of trials."""
        return len(self.names)

    @property
    def benchmark(self) -> Floats | None:
        """The one benchmark of all the trials, for an analysis that cannot take several."""
        if self.benchmark_names[1:]:
            cause = "Only an audit takes a benchmark for each trial."
            raise InputError(cause, self.source, f"Give {self.options.spell('benchmark')} one.")
        return None if self.benchmarks is None else self.benchmarks[:, 0]

    @property
    def baseline(self) -> Floats | None:
        """What to subtract for excess returns: the benchmark, else the risk-free return."""
        return self.risk_free if self.benchmark is None else self.benchmark

    @cached_property
    def parameters(self) -> Parameters:
        """Each parameter that the headers or the names carry, with its value for every trial."""
        return from_levels(self.levels) if self.levels else from_labels(self.names)

    @cached_property
    def values(self) -> Floats:
        """Periods x trials, all at once. Callers must not write to it."""
        return self.content.load()

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """The trials in groups of about 32 MB, cut by the panel's shape alone."""
        bounds = group_bounds(self.n_periods, self.n_trials, in_eights=True)
        return tuple(self.content.part(start, stop) for start, stop in bounds)

    def columns(self, trials: Sequence[int] | Ints) -> Floats:
        """Periods x the trials at these positions. Callers must not write to it."""
        distinct, places = np.unique(np.asarray(trials, np.intp), return_inverse=True)
        content = self.content
        raw = content.store.read(content.positions[distinct])
        returns = content.conversion.to_returns(raw, content.divisors[distinct])
        return take_columns(returns, slice(None) if np.array_equal(distinct, trials) else places)

    def require_frequency(self) -> float:
        """``periods_per_year``, or the error that asks for it."""
        if self.periods_per_year is not None:
            return self.periods_per_year
        cause = "There are no dates" if self.dates is None else "The dates cover less than two days"
        spell = self.options.spell
        mend = (
            f"Pass {spell('periods_per_year', 252)} for trading days, 365 for all days, "
            f"52 for weeks or 12 for months, or name a column of dates with {spell('date_column')}."
        )
        raise InputError(f"{cause}, so the frequency is unknown.", self.source, mend)

    def doubt(self, trial: int) -> str | None:
        """Why the trial at this position must not pass, whatever its p-value; None if it may."""
        own = self.columns([trial])[:, 0]
        known = own[~np.isnan(own)]
        if self.units != "currency" and (known <= -1).any():
            row = int(np.argmax(own <= -1))
            when = (
                f"in period {row + 1:,}"
                if self.dates is None
                else f"on {self.dates[row].astype('M8[D]')}"
            )
            return (
                f"The winner lost everything {when}, with a return of {own[row]:.0%}. If the "
                f"values are profits in money, pass {self.options.spell('values', 'pnl')}."
            )
        if doubt := self.source_doubt or self._doubt_about_name(self.names[trial]):
            return doubt
        if self.options.values or len(known) < 2 or not known.std() > 0:
            return None
        sharpe = known.mean() / known.std(ddof=1) * math.sqrt(self.periods_per_year or 1)
        if known.min() >= 0 and np.count_nonzero(known) >= _LEAST_GAINS_IN_A_ROW:
            sign = "never has a loss"
        elif sharpe > INCREDIBLE_SHARPE:
            sign = f"has an annual Sharpe ratio of {sharpe:.1f}"
        else:
            return None
        stated = "pnl" if self.units == "currency" else self.content.conversion.values
        return (
            f"The winner {sign}, which is more often a misread column than a strategy. "
            f"If the values were read rightly, say so with {self.options.spell('values', stated)}."
        )

    def _doubt_about_name(self, name: str) -> str | None:
        """A sentence if the winner is called as a column that is no trial usually is."""
        spell = self.options.spell
        if self.n_trials == 1 or self.options.include:
            return None
        if _YARDSTICK.fullmatch(squeeze(name)):
            mend = f"If it is the yardstick, pass {spell('benchmark', name)}"
        elif self.n_trials <= _MOST_RECORD_COLUMNS and _OTHER_METRIC.fullmatch(squeeze(name)):
            mend = f"If this is one strategy, name its net returns with {spell('value_column')}"
        else:
            return None
        insist = f"if it is a trial, pass {spell('include', '*')}"
        return f"The winner is called {quote(name)}. {mend}; {insist}."
