"""Telling t-statistics and p-values from returns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from luckbar.errors import InputError
from luckbar.support.refusals import refuse_if_set
from luckbar.tables.inputs import Members, list_members
from luckbar.tables.layouts.detection import find_layout
from luckbar.tables.options import ReadOptions
from luckbar.tables.reader import first_rows, read_table
from luckbar.zoo.inputs.from_statistics import (
    from_list,
    from_table,
    statistic_columns,
    without_less_than,
)
from luckbar.zoo.signals import Zoo


def find_zoo(
    data: Any, options: ReadOptions, *, statistic: str | None, column: str | None, group: Any
) -> Zoo | Members:
    """The t-statistics that the data hold, or else the sources of returns, still unread."""

    def statistics_in(source: Any) -> Zoo:
        table = without_less_than(read_table(source, options))
        return from_table(table, options, statistic, column, group)

    if statistic == "returns":
        why = "names a column of t-statistics or p-values"
        refuse_if_set(options.spell, {"column": column}, why)
    elif _is_flat(data):
        return from_list(data, options, statistic, column, group)
    elif statistic is not None or column is not None:
        return statistics_in(data)

    if options.layout is None and _is_bare_matrix(data):
        # The reader suspects means that differ widely of being transposed. In a zoo they do differ.
        options = replace(options, layout="wide")
    members = list_members(data, options)
    head = first_rows(members)
    is_guessed = statistic is None and options.layout is None
    has_statistics = is_guessed and statistic_columns(without_less_than(head))
    if not has_statistics and find_layout(head) not in ("scores", "grid"):
        return members
    if statistic == "returns":
        mend = f"Say how they are arranged with {options.spell('layout')}."
        raise InputError("The table does not look like returns.", head.source, mend)
    return statistics_in(members)


def _is_bare_matrix(data: Any) -> bool:
    """Whether this is a NumPy matrix, in memory or in a file; those are periods x signals."""
    if isinstance(data, str | Path) and Path(data).suffix == ".npy":
        with suppress(OSError, ValueError, EOFError):  # the reader has the message for those
            data = np.load(data, mmap_mode="r")
    return isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] > 1


def _is_flat(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return not data or not (isinstance(data[0], Mapping) or np.ndim(data[0]))
    return len(getattr(data, "shape", ())) == 1 and not getattr(data.dtype, "names", None)
