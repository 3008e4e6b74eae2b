"""A source's numbers as rows x columns, before anything is assumed about what they mean."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from luckbar.tables.batches.arrow_numpy import Flags
from luckbar.tables.batches.dates import Place
from luckbar.tables.batches.names import Levels
from luckbar.tables.batches.store import Store
from luckbar.tables.batches.table import Origin, Sourced
from luckbar.tables.batches.times import Times
from luckbar.tables.calendar import Frequency


@dataclass(eq=False, kw_only=True)
class Matrix(Sourced):
    """One column a candidate trial, whatever the layout of the source.

    Attributes
    ----------
    names, levels
        Each column's name, and its entries in a stacked header.
    times, place
        Each row's time, in the source's order, and where a row came from.
    percent
        The columns that were written with % signs, and are already divided by 100.
    set_aside
        The source's other columns, each with the reason that it is not here.
    value_name
        The heading over the numbers, if they all came from one column of the source.
    values, frequency
        What the numbers are, as the option ``values`` would say, and how often they come, if the
        layout settles those.
    shared
        A long table's benchmark and risk-free columns, which all trials share.
    seams
        For a table in dated parts, the time at which each part but the first begins.
    doubt
        Why no trial may pass until the user has said more, as a sentence.
    """

    origin: Origin
    store: Store
    names: Sequence[str]
    times: Times | None
    place: Place
    percent: Flags
    levels: Levels = ()
    set_aside: dict[str, str] = field(default_factory=dict)
    value_name: str = ""
    values: str | None = None
    frequency: Frequency | None = None
    shared: Matrix | None = None
    seams: Times | None = None
    doubt: str | None = None

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return self.store.n_rows
