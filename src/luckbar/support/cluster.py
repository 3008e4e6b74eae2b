"""The pool on a Dask cluster."""

import importlib
import logging
import pickle
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy from distributed import Client, KilledWorker

from luckbar.errors import InputError
from luckbar.support.source import PACKAGE, own_source
from luckbar.support.tasks import WorkerPool, execute
from luckbar.support.tracking.places import SHIPPED

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 60

_one_task_at_a_time = threading.Lock()
_installed: dict[bytes, tempfile.TemporaryDirectory[str]] = {}


class ClusterPool(WorkerPool):
    """Each task carries the user's modules, so workers may join and leave at any time."""

    is_remote = True

    def __init__(self, address: str, code: Mapping[str, Path]) -> None:
        self._address = address
        self._code = pickle.dumps({name: path.read_bytes() for name, path in code.items()})
        self._task = _remote_task()
        self._shared: dict[str, Any] = {}
        self._workers_seen = time.monotonic()
        self._client = _connect(address)
        self._executor = self._client.get_executor(pure=False)
        try:
            while not self._count_workers():
                time.sleep(0.2)
                self.check_alive()
            faults = self._client.run(self._task, identity(), b"", b"", {}, on_error="ignore")
            for worker, fault in faults.items():
                self._require_match(fault, f"The worker {worker}")
        except BaseException:
            self.close()
            raise

    def send(self, key: str, pickled: bytes) -> None:
        self._require_scheduler()
        # Unlike scattered data, a task's result is made again if the workers that hold it die.
        self._shared = self._shared | {key: self._client.submit(bytes, pickled, pure=False)}

    def submit(self, task: bytes) -> Future[bytes]:
        self._require_scheduler()
        return self._executor.submit(self._task, identity(), self._code, task, self._shared)

    def collect(self, future: Future[bytes]) -> bytes:
        try:
            outcome = future.result()
        except KilledWorker:
            cause = "A task killed every worker that took it: it crashes or runs out of memory."
            raise InputError(cause, self._address, "Try it without --scheduler.") from None
        except CancelledError:
            raise self._scheduler_lost() from None
        self._require_match(outcome, "A worker")
        return outcome

    def abandon(self, futures: Iterable[Future[bytes]]) -> None:
        for future in futures:
            future.cancel()

    def check_alive(self) -> None:
        if not self._count_workers() and time.monotonic() - self._workers_seen > WORKERLESS_SECONDS:
            cause = f"The scheduler has had no workers for {WORKERLESS_SECONDS} s."
            raise InputError(cause, self._address, f"Start some: `dask worker {self._address}`.")

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)

    def _count_workers(self) -> int:
        self._require_scheduler()
        try:
            n_threads = sum(self._client.nthreads().values())
        except OSError:
            raise self._scheduler_lost() from None
        if n_threads:
            self.n_workers, self._workers_seen = n_threads, time.monotonic()
        return n_threads

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._scheduler_lost()

    def _scheduler_lost(self) -> InputError:
        return InputError("The scheduler went away.", self._address, "Restart it and run again.")

    def _require_match(self, outcome: object, who: str) -> None:
        if isinstance(outcome, str):
            mend = "Install the same versions there as here, and restart the workers."
            raise InputError(
                f"{who} has another version of the code: {outcome}.", self._address, mend
            )


@cache
def identity() -> dict[str, str]:
    """What must be equal on both sides for results to be equal."""
    source = own_source().digest(PACKAGE.rglob("*.py"))
    return {
        "Python": "{}.{}".format(*sys.version_info),
        "luckbar": f"{version('luckbar')} (source {source[:8]})",
        **{library: version(library) for library in ("numpy", "scipy", "numba")},
    }


def execute_with(code: bytes, task: bytes, shared: dict[str, bytes]) -> bytes:
    """On a worker: make the user's modules importable, then run the task."""
    with _one_task_at_a_time:  # modules, random generators and traces belong to the whole process
        if code not in _installed:
            _replace_modules(code)
        return execute(task, shared)


def _replace_modules(code: bytes) -> None:
    files = pickle.loads(code)
    tops = {Path(name).parts[0].removesuffix(".py") for name in files}
    for old in list(_installed):
        if not tops.isdisjoint(path.stem for path in Path(_installed[old].name).iterdir()):
            sys.path.remove(_installed[old].name)
            _installed.pop(old).cleanup()
    for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
        del sys.modules[name]
    folder = _installed[code] = tempfile.TemporaryDirectory(prefix=SHIPPED)
    for name, content in files.items():
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    sys.path.insert(0, folder.name)
    importlib.invalidate_caches()


def _remote_task() -> Callable[..., bytes | str]:
    """A nested function travels by value, so it runs even where luckbar is not installed."""

    def luckbar_task(
        expected: dict[str, str], code: bytes, task: bytes, shared: dict[str, bytes]
    ) -> bytes | str:
        try:
            cluster = importlib.import_module("luckbar.support.cluster")
        except ImportError as error:
            return f"it cannot import {error.name}"
        for name, found in cluster.identity().items():
            if found != expected.get(name):
                return f"{name} is {found} there and {expected.get(name)} here"
        return cluster.execute_with(code, task, shared) if task else b""

    return luckbar_task


def _connect(address: str) -> Any:
    if not find_spec("distributed"):
        mend = "Install it: pip install 'luckbar[cluster]'."
        raise InputError("--scheduler needs Dask.", mend=mend)
    connect = Client  # importing Dask sets its loggers' levels
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # faults are raised instead
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        return connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        mend = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        raise InputError("No Dask scheduler answers at this address.", address, mend) from None
