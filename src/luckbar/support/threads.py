"""Threads for large inputs.

Callers cut their work into pieces whose sizes depend on the input alone, and each piece runs with
single-threaded linear algebra, so the thread count never changes a result.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import batched

from threadpoolctl import ThreadpoolController
lazy import numpy as np

from luckbar.errors import InputError

_PIECES_PER_THREAD = 32  # in one turn: enough that threads seldom wait for the slowest piece
_SUMMARIES_PER_MERGE = 16

_local = threading.local()
_lock = threading.Lock()
_pinned = ExitStack()
_pinned_blas: set[ThreadpoolController] = set()
_n_pins = 0


def thread_count() -> int:
    """``LUCKBAR_THREADS``, else the cores this process may use; 1 inside `single_threaded`."""
    if getattr(_local, "single", False):
        return 1
    if setting := os.environ.get("LUCKBAR_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"LUCKBAR_THREADS is {setting!r}.", mend="Set it to 1 or more.")
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=1)
def _libraries(_n_modules: int) -> tuple[ThreadpoolController, ThreadpoolController]:
    """The loaded BLAS and OpenMP libraries, looked for again whenever more has been imported."""
    _ = np.ndarray  # loads NumPy
    loaded = ThreadpoolController()
    return loaded.select(user_api="blas"), loaded.select(user_api="openmp")


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep `map_threads`, linear algebra and OpenMP to the calling thread.

    BLAS has one limit for the process, which the last thread to leave lifts. OpenMP has one for
    each thread. A library that is first loaded inside the block is limited from the next block on.
    """
    global _n_pins
    blas, openmp = _libraries(len(sys.modules))
    before, _local.single = getattr(_local, "single", False), True
    with _lock:
        if blas not in _pinned_blas:
            _pinned.enter_context(blas.limit(limits=1))
            _pinned_blas.add(blas)
        _n_pins += 1
    try:
        with openmp.limit(limits=1):
            yield
    finally:
        _local.single = before
        with _lock:
            _n_pins -= 1
            if _n_pins == 0:
                _pinned.close()
                _pinned_blas.clear()


def map_threads[Piece, Outcome](
    function: Callable[[Piece], Outcome], pieces: Sequence[Piece]
) -> list[Outcome]:
    """``function`` of every piece, in order, on up to `thread_count` threads."""

    def run(piece: Piece) -> Outcome:
        with single_threaded():
            return function(piece)

    n_threads = min(thread_count(), len(pieces))
    with single_threaded():
        if n_threads <= 1:
            return [function(piece) for piece in pieces]
        with ThreadPoolExecutor(n_threads) as pool:
            return list(pool.map(run, pieces))


def map_in_turns[Piece, Outcome](
    function: Callable[[Piece], Outcome], pieces: Iterable[Piece], at_once: int | None = None
) -> Iterator[Outcome]:
    """`map_threads` in bounded memory: at most ``at_once`` pieces are in hand at any time."""
    usual = _PIECES_PER_THREAD * thread_count()
    size = usual if at_once is None else max(1, min(usual, at_once))
    for turn in batched(pieces, size, strict=False):
        yield from map_threads(function, turn)


def scan_and_merge[Piece, Summary](
    pieces: Iterable[Piece],
    scan: Callable[[Piece], Summary],
    merge: Callable[[list[Summary]], Summary],
    *,
    mapper: Callable[..., Iterable[Summary]] = map_in_turns,
) -> Summary:
    """Reduce each piece of a large input to a summary, and merge the summaries as they arrive.

    Parameters
    ----------
    pieces
        The input, cut in a way that does not depend on the number of threads.
    scan
        Gives the summary of one piece.
    merge
        Gives the summary of consecutive pieces from theirs, which it gets in order. The first may
        be the result of an earlier merge. It gets an empty list if there are no pieces.
    mapper
        Applies ``scan`` to the pieces and yields the summaries in order, as `map` does. The default
        works on threads; a pool's ``map`` works on a cluster.

    Examples
    --------
    >>> scan_and_merge([[3, 1], [4, 1], [5]], max, max)
    5
    """
    merged: list[Summary] = []
    for summaries in batched(mapper(scan, pieces), _SUMMARIES_PER_MERGE, strict=False):
        merged = [merge([*merged, *summaries])]
    return merged[0] if merged else merge([])
