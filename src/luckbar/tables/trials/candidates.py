"""The columns of a matrix that may be trials, and what is known of them so far."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from luckbar.errors import InputError
from luckbar.support.threads import map_threads
from luckbar.support.wording import counted, quote
from luckbar.tables.batches.arrow_numpy import Flags, Floats, Ints
from luckbar.tables.batches.missing_codes import MISSING_CODES
from luckbar.tables.batches.selection import choose, find_name
from luckbar.tables.batches.store import group_bounds
from luckbar.tables.calendar import order_rows
from luckbar.tables.conversion import Conversion
from luckbar.tables.layouts.matrix import Matrix
from luckbar.tables.trials.profile import Profile, profile_columns


class Candidates:
    """What the steps of `interpretation.interpret` share. Each narrows or converts the columns.

    Attributes
    ----------
    columns, profile
        The positions of the candidate trials in the matrix, and their figures.
    conversion
        What is known so far of how the matrix's rows become returns.
    set_aside
        The source's other columns, each with the reason that it is no trial.
    is_beside
        Whether the matrix stands beside the trials, as a file of factors does.
    """

    def __init__(self, matrix: Matrix, is_beside: bool) -> None:
        self.matrix, self.options, self.is_beside = matrix, matrix.options, is_beside
        self.assume, self.set_aside = matrix.origin.assume, dict(matrix.set_aside)
        self.columns = self._candidates()
        timeline = order_rows(matrix.times, matrix.place, matrix.origin)
        title = [float(x) for x in re.findall(r"-99+(?:\.9+)?(?!\d)", matrix.origin.title)]
        declared = tuple(code for code in title if code in MISSING_CODES)
        self.conversion = Conversion(timeline, declared_codes=declared)
        if declared:
            self.assume(
                f"Read {' and '.join(f'{c:g}' for c in declared)} as a gap, as the file says."
            )
        self.profile = self.survey()

    def names(self, flags: Flags | slice = slice(None)) -> list[str]:
        names, columns = self.matrix.names, self.columns[flags]
        return list(names) if len(columns) == len(names) else [names[j] for j in columns.tolist()]

    def read(self, columns: Ints) -> Floats:
        """Periods x these columns of the matrix, in their own units."""
        conversion = self.conversion
        if conversion.timeline.repeats == "compound":  # the units are not known yet
            conversion = replace(conversion, timeline=replace(conversion.timeline, repeats="last"))
        return conversion.by_period(self.matrix.store.read(columns))

    def groups(self, columns: Ints) -> list[Ints]:
        bounds = group_bounds(self.matrix.n_rows, len(columns), in_eights=True)
        return [columns[a:b] for a, b in bounds]

    def present(self, columns: Ints) -> Flags:
        """The periods in which any of ``columns`` has a value."""
        flags = [~np.isnan(self.read(group)).all(axis=1) for group in self.groups(columns)]
        return np.logical_or.reduce(flags)

    def survey(self) -> Profile:
        groups = self.groups(self.columns)

        def survey(group: Ints) -> Profile:
            return profile_columns(self.read(group))

        profile = Profile.join(map_threads(survey, groups) if groups[1:] else [survey(groups[0])])
        if not profile.n.any():
            raise InputError("Every cell is empty.", self.matrix.source, "Check the export.")
        for j in np.flatnonzero(np.fmax(-profile.low, profile.high) > 1e100):
            name, value, where = self.find_cell(j, lambda raw: np.abs(raw) > 1e100)
            mend = (
                f"Correct it, or pass {self.options.spell('missing', str(value))} if it is a gap."
            )
            raise InputError(f"{quote(name)} has the value {value}.", where, mend)
        return profile

    def find_cell(
        self, j: int | np.integer, test: Callable[[Floats], Flags]
    ) -> tuple[str, float, str]:
        """Candidate ``j``'s name, its first value that passes ``test``, and that value's place."""
        raw = self.conversion.without_codes(self.matrix.store.read(self.columns[[int(j)]]))[:, 0]
        row = int(np.argmax(test(raw)))
        return self.matrix.names[self.columns[j]], float(raw[row]), self.matrix.place(row)

    def _candidates(self) -> Ints:
        """The columns that the options keep, without those that they name for another use."""
        matrix, options = self.matrix, self.options
        wanted = choose(matrix.names, matrix.source, options, list(matrix.set_aside))
        asked = [name for name, reason in self.set_aside.items() if reason == "as asked"]
        self.set_aside = {n: why for n, why in self.set_aside.items() if why != "as asked"}
        if (n_left_out := int(np.sum(~wanted)) + len(asked)) and not self.is_beside:
            self.assume(f"Left out {counted(n_left_out, 'column')}, as asked.")
        for given in (*options.references, options.flows):
            if (column := find_name(matrix.names, given)) is not None:
                wanted[column] = False
        if self.set_aside:
            wanted &= [name not in self.set_aside for name in matrix.names]
        if not wanted.any():
            raise InputError("No column is left beside the benchmark or rate.", matrix.source)
        return np.flatnonzero(wanted)
