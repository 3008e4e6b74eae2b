"""One ordered, streaming map of tasks, wherever they run.

Every task is pickled and runs single-threaded, so the place never changes a result.
"""

import pickle
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from luckbar.support.pickling import dumps
from luckbar.support.threads import single_threaded

_RUNNING_PER_WORKER = 2
_HELD_PER_WORKER = 16


class SharedValue[Value]:
    """What `Pool.share` gives. A task that holds it carries only its key."""

    def __init__(self, value: Value, key: str) -> None:
        self.value, self.key = value, key
        _shared[key] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_shared, (self.key,)


_shared: WeakValueDictionary[str, SharedValue[Any]] = WeakValueDictionary()
_received: list[SharedValue[Any]] = []  # keeps a worker's values alive between tasks


def _find_shared(key: str) -> SharedValue[Any]:
    return _shared[key]


class Pool:
    """Runs tasks in the calling thread. Its subclasses send them elsewhere."""

    n_workers = 1
    is_remote = False

    def map[Item, Outcome](
        self,
        function: Callable[[Item], Outcome],
        items: Iterable[Item],
        *,
        in_order: bool = True,
        per_worker: int = _RUNNING_PER_WORKER,
    ) -> Iterator[Outcome]:
        """Yield ``function(item)`` for every item, in order or else as they finish.

        Items are taken only ``per_worker`` ahead of each worker, so they may come from a generator
        that is larger than memory. ``function`` travels with every item; lambdas and closures will
        do. Several threads may map at once.
        """
        for item in items:
            yield pickle.loads(execute(dumps((function, item))))

    def share[Value](self, value: Value) -> SharedValue[Value]:
        """Make a large value reach each worker once, and not with every task.

        A worker's tasks all get the same object, so they must not change it.
        """
        return SharedValue(value, secrets.token_hex(8))

    def close(self) -> None:
        """Stop whatever still runs."""


class WorkerPool(Pool):
    """A pool whose tasks run elsewhere."""

    def map[Item, Outcome](
        self,
        function: Callable[[Item], Outcome],
        items: Iterable[Item],
        *,
        in_order: bool = True,
        per_worker: int = _RUNNING_PER_WORKER,
    ) -> Iterator[Outcome]:
        waiting = iter(items)
        held: deque[Future[bytes]] = deque()
        try:
            while True:
                running = [future for future in held if not future.done()]
                room = min(
                    per_worker * self.n_workers - len(running),
                    _HELD_PER_WORKER * self.n_workers - len(held),
                )
                for item in islice(waiting, max(room, 0)):
                    held.append(self.submit(dumps((function, item))))
                    running.append(held[-1])
                if not held:
                    return
                if ready := next(filter(Future.done, islice(held, 1 if in_order else None)), None):
                    held.remove(ready)
                    yield pickle.loads(self.collect(ready))
                elif not wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    self.check_alive()
        finally:
            self.abandon(held)

    def share[Value](self, value: Value) -> SharedValue[Value]:
        shared = super().share(value)
        self.send(shared.key, dumps(value))
        return shared

    def send(self, key: str, pickled: bytes) -> None:
        """See to it that every later task is given this among its ``shared``."""
        raise NotImplementedError

    def submit(self, task: bytes) -> Future[bytes]:
        """Have a worker `execute` the task."""
        raise NotImplementedError

    def collect(self, future: Future[bytes]) -> bytes:
        """The outcome of a finished task."""
        return future.result()

    def abandon(self, futures: Iterable[Future[bytes]]) -> None:
        """Let go of tasks whose outcomes nobody will read."""

    def check_alive(self) -> None:
        """Raise if no task can finish any more."""


def execute(task: bytes, shared: Mapping[str, bytes | Path] = frozendict()) -> bytes:
    """Run a pickled ``(function, item)`` and pickle the outcome.

    ``shared`` has the pickle of each shared value, or the file that holds it, by its key.
    """
    _received[:] = [_shared.get(key) or _receive(key, sent) for key, sent in shared.items()]
    function, item = pickle.loads(task)
    with single_threaded():
        outcome: Any = function(item)
    return dumps(outcome)


def _receive(key: str, sent: bytes | Path) -> SharedValue[Any]:
    if not isinstance(sent, Path):
        return SharedValue(pickle.loads(sent), key)
    with sent.open("rb") as file:
        return SharedValue(pickle.load(file), key)
