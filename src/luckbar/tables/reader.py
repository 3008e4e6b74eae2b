"""The one way from what a user gives to returns, scores or a plain table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa

from luckbar.tables.batches.store import Scratch
from luckbar.tables.batches.table import Table
from luckbar.tables.inputs import Members, chain, list_members, naming_damage
from luckbar.tables.layouts.dispatch import collect, read_matrix
from luckbar.tables.layouts.matrix import Matrix
from luckbar.tables.layouts.scores import Scores
from luckbar.tables.options import DEFAULTS, ReadOptions
from luckbar.tables.references import add_references, side_options
from luckbar.tables.returns import Returns
from luckbar.tables.trials.interpretation import interpret


@contextmanager
def open_input(source: Any, options: ReadOptions = DEFAULTS) -> Iterator[Returns | Scores]:
    """Read the trials of one search, as what they are.

    Parameters
    ----------
    source
        A path to a file or a folder, ``"-"`` for standard input, an open file, an array, a data
        frame, a mapping of columns, or an optimiser's own object; or a list or mapping of those.
    options
        What the data themselves cannot tell.

    Yields
    ------
    Returns or Scores
        A large file's returns stay in the temporary folder, and only until the block ends.
    """
    given = source if isinstance(source, Members) else list_members(source, options)
    with Scratch(may_spill=any(member.is_file for member in given.members)) as scratch:
        found = collect(given, scratch)
        pa.default_memory_pool().release_unused()
        yield _as_returns(found) if isinstance(found, Matrix) else found


def read_returns(source: Any, options: ReadOptions = DEFAULTS) -> Returns:
    """The returns in ``source``, which is as for `open_input`, all in memory."""
    return _as_returns(read_matrix(source, options))


def read_table(source: Any, options: ReadOptions = DEFAULTS) -> Table:
    """The rows of ``source`` that ``options.where`` keeps, whatever they mean."""
    given = source if isinstance(source, Members) else list_members(source, options)
    with naming_damage(given.name):
        return chain(given).whole()


def first_rows(given: Members) -> Table:
    """The first rows of the first source, for a caller that looks before it reads."""
    with naming_damage(given.name):
        return given.members[0].open().head


def read_beside(source: Any, options: ReadOptions = DEFAULTS) -> Returns:
    """Other series, such as factors, with any risk-free one; ``options`` are the trials'."""
    found = interpret(read_matrix(source, side_options(options)), is_beside=True)
    told = tuple(f"{found.source}: {sentence}" for sentence in found.assumptions)
    return replace(found, assumptions=told)


def _as_returns(matrix: Matrix) -> Returns:
    options = matrix.options
    if matrix.times is None and options.benchmark is None and options.risk_free is None:
        options.refuse(["date_order", "repeats"], "to a table without dates", matrix.source)
    return add_references(interpret(matrix), matrix)
