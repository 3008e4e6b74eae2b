"""The returns that an audit judges: the reader's, over some periods and against a yardstick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from luckbar.search.yardstick import Yardstick
from luckbar.stats.checks import Floats, Ints
from luckbar.support.threads import single_threaded
from luckbar.tables.batches.arrow_numpy import Dates
from luckbar.tables.batches.store import group_bounds
from luckbar.tables.returns import Group, Returns

MOST_HELD = 20_000_000
"""Returns up to which all the trials are held at once, which some cross-checks need."""

_BAND_CELLS = 100_000  # as many returns as stay in the cache


@dataclass(frozen=True, eq=False)
class JudgedGroup:
    """Some consecutive trials. It pickles, so a worker can load them itself."""

    group: Group
    rows: slice
    yardstick: Yardstick

    def load(self) -> tuple[Floats, Floats]:
        """Periods x trials, as they were read and as they are judged."""
        values = self.group.load()[self.rows]
        return values, self.yardstick.judged(values, np.arange(self.group.start, self.group.stop))


@dataclass(frozen=True, eq=False)
class JudgedReturns:
    """A search's returns in the periods ``rows``. The yardstick is on those periods."""

    data: Returns
    yardstick: Yardstick
    rows: slice = slice(None)

    @property
    def n_periods(self) -> int:
        """The number of periods."""
        return len(range(self.data.n_periods)[self.rows])

    @property
    def dates(self) -> Dates | None:
        """The periods' dates, if they have any."""
        return None if self.data.dates is None else self.data.dates[self.rows]

    @property
    def most_columns(self) -> int:
        """The number of trials that may be in memory at once."""
        return max(2, MOST_HELD // self.data.n_periods)

    @property
    def groups(self) -> list[JudgedGroup]:
        """All the trials, in groups that fit in memory."""
        return [JudgedGroup(group, self.rows, self.yardstick) for group in self.data.groups]

    def as_read(self, positions: Sequence[int] | Ints) -> Floats:
        """Periods x some trials, with nothing taken from them."""
        return self.data.columns(positions)[self.rows]

    def columns(self, positions: Ints, *, hedged: bool = False) -> Floats:
        """Periods x some trials, as `Yardstick.judged` gives them."""
        return self.yardstick.judged(self.as_read(positions), positions, hedged=hedged)

    def during(self, rows: slice) -> JudgedReturns:
        """Some periods of the whole sample. Betas are then estimated on those alone."""
        return JudgedReturns(self.data, self.yardstick.during(rows), rows)

    def only(self, position: int) -> JudgedReturns:
        """A search that has this one trial."""
        content = self.data.content.part(position, position + 1)
        data = replace(self.data, names=(self.data.names[position],), content=content, levels=())
        return JudgedReturns(data, self.yardstick.for_trial(position), self.rows)


@dataclass(frozen=True, eq=False)
class Leaders:
    """The trials at some rising ``positions``, which are read once for all who need them."""

    sample: JudgedReturns
    positions: Ints

    @cached_property
    def _as_read(self) -> Floats:
        return self.sample.as_read(self.positions)

    def judged(self) -> Floats:
        """Periods x these trials, as `Yardstick.judged` gives them."""
        return self.sample.yardstick.judged(self._as_read, self.positions)

    def products(self, chosen: Ints) -> Floats:
        """The sums of products of the returns, as read, of those at the positions ``chosen``."""
        places, products = self.positions.searchsorted(chosen), np.zeros((len(chosen),) * 2)
        with single_threaded():
            for start, stop in group_bounds(len(chosen), len(self._as_read), _BAND_CELLS):
                band = self._as_read[start:stop, places]
                band[np.isnan(band)] = 0
                products += band.T @ band
        return products
