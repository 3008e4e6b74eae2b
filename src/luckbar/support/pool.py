"""Choosing where tasks run: in this process, in local worker processes or on a Dask cluster."""

import ctypes
import gc
import importlib
import os
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

lazy from loky import ProcessPoolExecutor

from luckbar.errors import InputError
from luckbar.support.tasks import Pool, WorkerPool, execute
from luckbar.support.threads import thread_count
lazy from luckbar.support.cluster import ClusterPool

_PR_SET_PDEATHSIG = 1
# glibc otherwise hands each large temporary array back to the system, and faults it in again.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
# That memory and the libraries pass the 300 MB at which loky restarts a worker as leaking.
_LEAK_SIZE = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**30)}
# A limit set from Python cannot reach a library that the task itself loads.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class _ProcessPool(WorkerPool):
    """Worker processes on this machine, which are started again after a crash."""

    def __init__(self, n_workers: int, preload: Sequence[str]) -> None:
        self.n_workers, self._preload = n_workers, preload
        self._shared: dict[str, Path] = {}
        # Workers end by being killed, so their temporary files are removed for them.
        self._temporary = tempfile.TemporaryDirectory(prefix="luckbar-", ignore_cleanup_errors=True)
        self._executor = self._new_executor()
        # Linux ties a worker's life to the thread that started it, so one thread starts them all.
        self._starter = ThreadPoolExecutor(1)
        # loky replaces a worker whose memory has grown, which loses nothing.
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while some jobs")
        if preload:
            self._starter.submit(self._executor.submit, int).result()  # any task starts them all

    def send(self, key: str, pickled: bytes) -> None:
        file = Path(self._temporary.name, key)
        try:
            file.write_bytes(pickled)
        except OSError as error:
            cause = f"The workers' copy of the data cannot be written: {error.strerror}."
            mend = "Set TMPDIR to a folder with more room, or use --jobs 1."
            raise InputError(cause, tempfile.gettempdir(), mend) from None
        self._shared = self._shared | {key: file}

    def submit(self, task: bytes) -> Future[bytes]:
        return self._starter.submit(self._start, task).result()

    def collect(self, future: Future[bytes]) -> bytes:
        try:
            return future.result()
        except BrokenExecutor:
            raise InputError(
                "A worker process died: it crashed, was killed, or ran out of memory.",
                mend="Try fewer --jobs; with --jobs 1 the work runs in this process.",
            ) from None

    def close(self) -> None:
        self._starter.shutdown()
        self._executor.shutdown(kill_workers=True)
        self._temporary.cleanup()

    def _start(self, task: bytes) -> Future[bytes]:
        try:
            return self._executor.submit(execute, task, self._shared)
        except BrokenExecutor:
            self._executor = self._new_executor()
            return self._executor.submit(execute, task, self._shared)

    def _new_executor(self) -> Any:
        defaults = _KEEP_FREED_MEMORY | _LEAK_SIZE
        env = {name: os.environ.get(name, value) for name, value in defaults.items()}
        env |= _ONE_THREAD | {"TMPDIR": self._temporary.name}
        return ProcessPoolExecutor(
            self.n_workers, initializer=_set_up, initargs=(os.getpid(), self._preload), env=env
        )


@contextmanager
def open_pool(
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    code: Mapping[str, Path] | None = None,
    preload: Sequence[str] = (),
) -> Iterator[Pool]:
    """A pool that lasts for the ``with`` block.

    Parameters
    ----------
    jobs
        Local worker processes: one for each core by default. With 1, tasks run in this process.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    code
        The user's own modules, which a cluster's workers do not have: each file under its path
        from the import root, such as ``"experiments/coverage.py"``.
    preload
        Installed modules that the tasks will need. Local workers then start at once and import
        them while the caller prepares the tasks. Otherwise the first task starts the workers.
    """
    pool: Pool
    if scheduler:
        pool = ClusterPool(scheduler, code or {})
    else:
        n_workers = thread_count() if jobs is None else jobs
        pool = _ProcessPool(n_workers, preload) if n_workers > 1 else Pool()
    with closing(pool):
        yield pool


def _set_up(parent: int, preload: Sequence[str]) -> None:
    _follow_parent(parent)
    gc.disable()  # modules are never garbage, and looking through them takes a tenth of the start
    for name in preload:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end this worker when the parent is gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # works even while compiled code holds the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
