"""The runs of a search: on the workers, or from an earlier call that was interrupted."""

import pickle
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from luckbar.errors import InputError
from luckbar.placebo.prices import PlaceboPrices
from luckbar.placebo.rerun import REAL, Rerun, RunOutcome
from luckbar.support.files import private_folder
from luckbar.support.pickling import dumps
from luckbar.support.resuming.fingerprint import fingerprint
from luckbar.support.resuming.kept_cells import KeptCells
from luckbar.support.source import PACKAGE, own_source
from luckbar.support.tasks import Pool

_UNPICKLABLE = (pickle.PicklingError, TypeError, RecursionError)
# Short runs must keep the workers busy while the record of what the search reads is saved.
_QUEUED_BYTES, _MOST_QUEUED = 2**20, 12  # for each worker


class LoadedSearch(NamedTuple):
    """The user's function and, if it was named, its module and the files that a cluster needs."""

    function: Callable[[Any], Any]
    named_in: ModuleType | None = None
    files: Mapping[str, Path] = frozendict()


class Runs(ExitStack):
    """The kept scores of one test and its runs on the workers, for the length of a ``with`` block.

    Attributes
    ----------
    n_resumed
        How many of the reruns given so far came from an earlier call.
    told
        Sentences for the result.
    """

    def __init__(self, search: LoadedSearch, prices: PlaceboPrices, seed: int) -> None:
        super().__init__()
        self._search, self._prices, self._seed = search, prices, seed
        self._kept: KeptCells | None = None
        self.n_resumed = 0
        self.told: list[str] = []
        try:
            size = len(dumps(search.function))
        except _UNPICKLABLE as error:
            cause = f"The search holds something that cannot be copied for each run: {error}."
            raise InputError(cause, mend="Open or create that inside the function.") from None
        self._per_worker = min(2 + _QUEUED_BYTES // size, _MOST_QUEUED)

    def keep(self, *, fresh: bool) -> None:
        """Keep each score in ``.luckbar/placebo``, and use those kept before unless ``fresh``."""
        home = Path.cwd()
        method = own_source().digest((PACKAGE / "placebo").glob("*.py"))
        basis = (method, self._seed, self._prices.real())
        try:
            folder = private_folder(home / ".luckbar" / "placebo")
        except OSError as error:
            self.told.append(f"The reruns were not kept, as {home} cannot be written to: {error}.")
            return
        self._kept = kept = self.enter_context(
            closing(KeptCells(home, folder, self._search.function, basis))
        )
        if kept.journal.path is None:
            self.told.append("The reruns were not kept, as the search cannot be fingerprinted.")
        if fresh:
            kept.start_afresh()
        elif reason := kept.why_stale():
            self._discard(reason)

    def own_modules(self) -> dict[str, Path]:
        """The user's modules that a cluster needs, by their path from an import root."""
        used = self._kept.modules if self._kept else fingerprint(self._search.function).files
        return {**self._search.files, **used}

    def outcomes(self, pool: Pool, n_reruns: int) -> Generator[RunOutcome]:
        """The outcome on the real prices, and then those of the reruns in order.

        The real run is never taken from an earlier call. It must give the same score again, or the
        kept reruns may be those of another search.
        """
        search, self._pool = self._search, pool
        self._rerun = Rerun(search.named_in, search.function, pool.share(self._prices), self._seed)
        earlier = dict(self._kept.journal.cells) if self._kept else {}
        first = REAL
        if earlier:
            (real,), first = self._run([REAL]), REAL + 1
            if "score" in real and real != earlier.get(str(REAL)):
                self._discard(
                    "the search gave another score on the real prices: it reads something that "
                    "has changed, or its optimiser has no seed"
                )
                earlier = {}
                self._save(REAL, real)
            yield real
        numbers = range(first, n_reruns + 1)
        with closing(self._run(n for n in numbers if str(n) not in earlier)) as computed:
            for number in numbers:
                if str(number) in earlier:
                    self.n_resumed += 1
                    yield earlier[str(number)]
                else:
                    self._save(number, outcome := next(computed))
                    yield outcome

    def _run(self, numbers: Iterable[int]) -> Generator[RunOutcome]:
        on_workers = partial(self._pool.map, per_worker=self._per_worker)
        if self._kept is None:
            yield from on_workers(self._rerun, numbers)
            return
        tracker = self._kept.tracker
        for report in on_workers(tracker.session.task(self._rerun), map(dumps, numbers)):
            tracker.absorb(report.trace, is_remote=self._pool.is_remote)
            yield report.outcome()

    def _save(self, number: int, outcome: RunOutcome) -> None:
        """A run that failed is not kept, since the cause may pass."""
        if self._kept and "score" in outcome:
            self._kept.add(str(number), outcome)

    def _discard(self, reason: str) -> None:
        assert self._kept is not None
        self._kept.start_afresh()
        self.told.append(f"No kept rerun was used, as {reason}.")
