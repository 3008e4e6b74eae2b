"""A matrix of any size, kept as tiles in memory or on disk and read a few columns at a time.

Files are read and never mapped, as mapped pages count as memory in use.
"""

import io
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from luckbar.errors import InputError
from luckbar.tables.batches.arrow_numpy import Floats, Ints, run_starts

GROUP_CELLS = 4_000_000
"""The numbers in one batch or one group of columns: 32 MB."""

MEMORY_CELLS = 12_000_000
"""The numbers of a file that stay in memory before the rest go to the temporary folder."""

_MOST_SKIPPED = 1000  # numbers; reading over fewer is quicker than seeking past them
_MOST_SKIPPED_AT_ONCE = 30_000  # the same where each read opens the file anew
_BAND_CELLS = 32_768  # as many numbers as stay in the cache


def group_bounds(
    n_rows: int, n_columns: int, cells: int = 0, *, in_eights: bool = False
) -> list[tuple[int, int]]:
    """Columns cut into groups of about ``cells`` numbers, by default `GROUP_CELLS`.

    Compiled code takes eight columns at once, so groups that are rounded ``in_eights`` suit it.
    """
    width = max(1, (cells or GROUP_CELLS) // max(1, n_rows))
    if in_eights and width >= 4:
        width = (width + 4) // 8 * 8
    return [(start, min(start + width, n_columns)) for start in range(0, n_columns, width)]


def take_columns(numbers: NDArray[Any], columns: Ints | slice = slice(None)) -> NDArray[Any]:
    """``numbers[:, columns]`` with each column contiguous. Rows are passed over only once."""
    if numbers.flags.f_contiguous:
        return np.asfortranarray(numbers[:, columns])
    taken = np.empty((len(numbers), numbers[:0, columns].shape[1]), numbers.dtype, order="F")
    for start, stop in group_bounds(min(taken.shape[1], 256), len(numbers), _BAND_CELLS):
        taken[start:stop] = numbers[start:stop, columns]
    return taken


@dataclass(frozen=True)
class FileArray:
    """A matrix of bare numbers in a file, which run down the columns or along the rows."""

    path: str
    shape: tuple[int, int]
    dtype: str
    offset: int
    by_column: bool = True

    @property
    def T(self) -> FileArray:
        """The same numbers, transposed."""
        return replace(self, shape=self.shape[::-1], by_column=not self.by_column)

    def __getitem__(self, index: tuple[slice, slice]) -> NDArray[Any]:
        rows, columns = (range(size)[part] for size, part in zip(self.shape, index, strict=True))
        outer, inner = (columns, rows) if self.by_column else (rows, columns)
        stride = self.shape[0 if self.by_column else 1]
        raw = np.empty((len(outer), len(inner)), self.dtype)
        pieces = [raw.reshape(-1)] if len(inner) == stride else raw
        try:
            # The buffer fills itself after every seek, however little is wanted, so it is small.
            with io.BufferedReader(io.FileIO(self.path), buffer_size=512) as file:
                for i, piece in zip(outer, pieces, strict=False):
                    file.seek(self.offset + (i * stride + inner.start) * raw.itemsize)
                    if file.readinto(piece.data) != piece.nbytes:
                        raise InputError("The file is cut short.", self.path, "Write it again.")
        except FileNotFoundError:
            mend = "Workers must see the input and the temporary folder (TMPDIR) at the same paths."
            raise InputError("The file is not there.", self.path, mend) from None
        return raw.T if self.by_column else raw


type Numbers = NDArray[Any] | FileArray


class Scratch:
    """A place for arrays: in memory up to a limit, and then in a temporary file until closed."""

    def __init__(self, may_spill: bool = True) -> None:
        self.may_spill, self._n_cells = may_spill, 0
        self._folder: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def expect(self, n_cells: int) -> None:
        """If so many more numbers will not all fit in memory, keep none of them there."""
        if self._n_cells + n_cells > MEMORY_CELLS:
            self._n_cells = MEMORY_CELLS

    def keep(self, block: NDArray[Any]) -> Numbers:
        """The matrix ``block``, or its copy on disk."""
        self._n_cells += block.size
        if not self.may_spill or self._n_cells <= MEMORY_CELLS:
            return block
        try:
            self._folder = self._folder or tempfile.mkdtemp(prefix="luckbar-")
            with (path := Path(self._folder, "numbers")).open("ab") as file:
                offset = file.tell()
                file.write(np.ascontiguousarray(block.T).data)
        except OSError as error:
            cause = f"The temporary folder cannot hold this input ({error.strerror})."
            mend = "Set TMPDIR to a folder on a larger disk."
            raise InputError(cause, tempfile.gettempdir(), mend) from None
        return FileArray(str(path), (block.shape[0], block.shape[1]), block.dtype.str, offset)


@dataclass(frozen=True, eq=False)
class Tile:
    """Numbers that belong in these ``rows`` of a matrix, from column ``start`` on."""

    numbers: Numbers
    rows: slice | Ints
    start: int = 0

    def span(self, columns: Ints) -> slice:
        """Which of the ascending ``columns`` the tile covers."""
        return slice(*np.searchsorted(columns, [self.start, self.start + self.numbers.shape[1]]))

    def read(self, columns: Ints) -> NDArray[Any]:
        """The tile's part of these columns, all of which it covers."""
        numbers, columns = self.numbers, columns - self.start
        if columns[-1] - columns[0] == len(columns) - 1:
            return numbers[:, columns[0] : columns[-1] + 1]
        if not isinstance(numbers, FileArray):
            return take_columns(numbers, columns)
        n_rows = numbers.shape[0]
        skip = max(1, _MOST_SKIPPED_AT_ONCE // n_rows) if numbers.by_column else _MOST_SKIPPED
        runs = np.r_[0, np.cumsum(np.diff(columns) > skip)] + columns // -(-GROUP_CELLS // n_rows)
        spans = np.split(columns, run_starts(runs)[1:])
        return np.concatenate([numbers[:, s[0] : s[-1] + 1].T[s - s[0]] for s in spans]).T


@dataclass(frozen=True, eq=False)
class Store:
    """A matrix of ``n_rows`` rows that is NaN wherever no tile lies."""

    n_rows: int
    tiles: tuple[Tile, ...]

    @classmethod
    def of(cls, numbers: Numbers) -> Store:
        """The store of one whole matrix."""
        return cls(numbers.shape[0], (Tile(numbers, slice(0, numbers.shape[0])),))

    def read(self, columns: Ints) -> Floats:
        """Rows x the ascending ``columns``. Callers must not write to it."""
        covering = [(tile, s) for tile in self.tiles if (s := tile.span(columns)).stop > s.start]
        if len(covering) == 1:
            tile, span = covering[0]
            is_whole = isinstance(tile.rows, slice) and tile.numbers.shape[0] == self.n_rows
            if is_whole and span.stop - span.start == len(columns):
                return np.asarray(tile.read(columns), np.float64)
        block = np.empty((self.n_rows, len(columns)), order="F")
        if sum(t.numbers.shape[0] * (s.stop - s.start) for t, s in covering) < block.size:
            block.fill(np.nan)
        for tile, span in covering:
            block[tile.rows, span] = tile.read(columns[span])
        return block

    def narrowed(self, columns: Ints) -> Store:
        """As little of the store as a worker needs to read the ascending ``columns``."""
        tiles = []
        for tile in self.tiles:
            if not len(own := columns[tile.span(columns)]):
                continue
            if not isinstance(tile.numbers, FileArray):
                tile = Tile(tile.read(np.arange(own[0], own[-1] + 1)), tile.rows, int(own[0]))
            tiles.append(tile)
        return Store(self.n_rows, tuple(tiles))

    def transposed(self, n_columns: int) -> Store:
        """Rows for columns, in a store whose tiles have not been `moved`."""
        tiles = []
        for tile in self.tiles:
            assert isinstance(tile.rows, slice)
            rows = slice(tile.start, tile.start + tile.numbers.shape[1])
            tiles.append(Tile(tile.numbers.T, rows, tile.rows.start))
        return Store(n_columns, tuple(tiles))

    def moved(self, rows: Ints, first_column: int) -> Iterable[Tile]:
        """The tiles as part of a larger matrix, in which the store's rows become ``rows``."""
        for tile in self.tiles:
            own = rows[tile.rows]
            is_run = (np.diff(own) == 1).all()
            place = slice(int(own[0]), int(own[-1]) + 1) if is_run else own
            yield Tile(tile.numbers, place, tile.start + first_column)
