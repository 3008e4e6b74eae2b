"""`placebo_test`: run a whole search again on prices that hold nothing to predict."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from luckbar.errors import InputError
from luckbar.placebo.prices import PlaceboPrices
from luckbar.placebo.rerun import RunOutcome
from luckbar.placebo.result import PlaceboResult
from luckbar.placebo.runs import LoadedSearch, Runs
from luckbar.placebo.sequential import compare, reruns_needed
from luckbar.placebo.tables import read_prices
from luckbar.stats.checks import MAX_RESAMPLES, Seed, as_generator, check_count, check_level
from luckbar.support.keywords import checks_keywords
from luckbar.support.loading import import_function, importable, own_modules
from luckbar.support.pool import open_pool
from luckbar.support.source import SourceTree
from luckbar.support.threads import thread_count
from luckbar.support.wording import level_text, listing
from luckbar.tables.options import ReadOptions
lazy from luckbar.tables.calendar import infer_frequency

type PlaceboProgress = Callable[[int, int], object]

_FOR_FRAMES = ("periods_per_year", "date_column", "date_order")
_FOR_FILES = ("where", "missing", "sheet", "header_line", "delimiter", "decimal", "encoding")
_OWN_PROCESSES = (
    "\nIf the search starts processes of its own, turn them off, since luckbar uses the cores. "
    "For backtesting.py, set `backtesting.Pool = multiprocessing.pool.ThreadPool` in the search."
)


@checks_keywords(ReadOptions)
def placebo_test(
    search: Callable[[Any], Any] | str,
    prices: Any,
    *,
    n_reruns: int | None = None,
    alpha: float = 0.05,
    rng: Seed = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    keep: bool = True,
    fresh: bool = False,
    progress: PlaceboProgress | None = None,
    **reading: Any,
) -> PlaceboResult:
    """Tell whether a search finds more in the real prices than in placebos of them.

    This holds for any search, also one that steers by its own scores, because all of it is run
    again. A placebo keeps the calendar, the gaps, the size of every move, the last price and the
    links between assets. Only the directions of the moves are shuffled.

    Parameters
    ----------
    search
        The whole search as a function of prices, or its name as ``"module:function"``. It returns
        the chosen strategy's returns, which are judged by their Sharpe ratio, or one score of which
        more is better. It must compute all that comes from the prices by itself.
    prices
        One series, several assets or bars, one row a period: a NumPy array, a pandas or polars
        series or frame, or a dict of those. The search gets a new object of the same kind each
        time. The path of a file gives it a pandas frame, indexed by date.
    n_reruns
        The most reruns; 99 at the default level. They stop once the winner can no longer pass.
    alpha
        The accepted chance of calling luck skill.
    rng
        The seed of the placebos, and of `random` and `numpy.random` in each run.
    jobs, scheduler
        The number of local workers (one a core), or the address of a Dask scheduler. Neither
        changes the result.
    keep, fresh
        Whether to keep the scores in ``.luckbar/placebo``, so that a call that is repeated goes on
        where it stopped; and whether to ignore those kept so far. They are used only while the
        prices, the search and all that it reads are unchanged.
    progress
        Called with the reruns done and the most that are allowed; `print` will do.
    **reading
        ``periods_per_year``, ``date_column`` and ``date_order``; and for a file, the options that
        say how to read a table, such as ``sheet``.

    Returns
    -------
    PlaceboResult
        With ``p_value``, ``significant``, ``n_reruns`` and ``luck_bar``.

    See Also
    --------
    luckbar.placebo.directions.DirectionShuffle : how a placebo is drawn.
    luckbar.placebo.sequential.compare : the p-value.
    """
    alpha = check_level("alpha", alpha)
    most = _most_reruns(n_reruns, alpha)
    n_jobs = min(thread_count() if jobs is None else check_count("jobs", jobs), most + 1)
    seed = int(as_generator(rng).integers(2**63))
    options = ReadOptions(**reading)
    search_importable, load_search = _search_loader(search)
    with ExitStack() as stack:
        workers = stack.enter_context(ExitStack())
        if not scheduler:  # local workers start while the prices are read
            with search_importable():
                pool = workers.enter_context(open_pool(n_jobs, preload=_needed_by_workers(prices)))
        source, panel, told = _read(prices, options, 0 if scheduler or n_jobs == 1 else n_jobs)
        # Only now, or a file such as the user's calendar.py would hide a module from the reader.
        stack.enter_context(search_importable())
        runs = stack.enter_context(Runs(load_search(), panel, seed))
        if keep:
            runs.keep(fresh=fresh)
        if scheduler:
            pool = workers.enter_context(open_pool(scheduler=scheduler, code=runs.own_modules()))
        stack.callback(workers.close)  # first, so that no rerun goes on while the scores are saved
        outcomes = stack.enter_context(closing(runs.outcomes(pool, most)))
        if progress:
            progress(0, most)
        if "error" in (real := next(outcomes)):
            hint = _OWN_PROCESSES if "PicklingError" in real["error"] else ""
            raise InputError(f"The search failed on the real prices:\n{real['error']}{hint}")
        found = compare(real, _reported(outcomes, most, progress), most=most, alpha=alpha)
    return PlaceboResult.of(
        found,
        panel,
        periods_per_year=options.periods_per_year or _periods_per_year(real, panel),
        assumptions=[*told, *runs.told],
        source=source,
        max_reruns=most,
        n_resumed=runs.n_resumed,
    )


def _most_reruns(n_reruns: int | None, alpha: float) -> int:
    most = check_count("n_reruns", reruns_needed(alpha) if n_reruns is None else n_reruns)
    if most > MAX_RESAMPLES:
        cause = f"The test would take up to {most:,} reruns, and the limit is {MAX_RESAMPLES:,}."
        raise InputError(cause, mend="Lower `n_reruns`, or raise `alpha`.")
    if most < (fewest := reruns_needed(alpha, 1)):
        cause = f"With `n_reruns` at {most:,}, no search could pass at {level_text(alpha)}."
        raise InputError(cause, mend=f"Allow {fewest:,} or more.")
    return most


def _read(
    prices: Any, options: ReadOptions, n_workers: int
) -> tuple[str, PlaceboPrices, list[str]]:
    """The prices' name, the prices, and what was assumed of them."""
    unused = vars(options).keys() - {*_FOR_FRAMES, *_FOR_FILES, "shell"}
    options.refuse(sorted(unused), "to a placebo test")
    if isinstance(prices, str | os.PathLike):
        frame, assumed = read_prices(prices, options)
        source = str(prices)
        panel, told = PlaceboPrices(frame, source, n_workers=n_workers), list(assumed)
    else:
        options.refuse(_FOR_FILES, "to prices that are not in a file")
        source, panel, told = "", PlaceboPrices(prices, "prices", options, n_workers), []
    if others := list(dict.fromkeys(name for table in panel.tables for name in table.others)):
        told.append(
            f"These columns are the same in every placebo: {listing(others)}. If one is computed "
            "from the prices, compute it inside the search, or the p-value does not hold."
        )
    return source, panel, told


def _needed_by_workers(prices: Any) -> list[str]:
    modules = ["luckbar.placebo.rerun", "luckbar.support.tracking.session", "numpy.random"]
    is_pandas = isinstance(prices, str | os.PathLike) or hasattr(prices, "iloc")
    return [*modules, "pandas"] if is_pandas else modules


def _search_loader(
    search: Any,
) -> tuple[Callable[[], AbstractContextManager[None]], Callable[[], LoadedSearch]]:
    """A block in which the search can be imported, also by workers started there; its loader."""
    if callable(search):
        return nullcontext, partial(LoadedSearch, search)
    if not isinstance(search, str) or ":" not in search:
        cause = f"`search` is {search if isinstance(search, str) else type(search).__name__}."
        raise InputError(cause, mend="It must be a function of prices, or module:function.")
    module, _, name = search.rpartition(":")
    home = Path.cwd()
    roots = [home, home / "src"]
    if module.endswith(".py"):
        roots, module = [*roots, Path(module).resolve().parent], Path(module).stem
    code, named = SourceTree(home, list(dict.fromkeys(roots))), f"{module}:{name}"

    def load() -> LoadedSearch:
        named_in, function = import_function(code, named, search)
        return LoadedSearch(function, named_in, own_modules(code, [named]))

    return partial(importable, code), load


def _reported(
    outcomes: Iterable[RunOutcome], most: int, progress: PlaceboProgress | None
) -> Iterator[RunOutcome]:
    for n_done, outcome in enumerate(outcomes, 1):
        if progress:
            progress(n_done, most)
        yield outcome


def _periods_per_year(real: RunOutcome, prices: PlaceboPrices) -> float | None:
    """By the dates of the search's returns, or by the prices' if there are about as many."""
    if "periods_per_year" in real:
        return real["periods_per_year"]
    is_dated = prices.times is not None and prices.times.dtype.kind == "M"
    if (
        is_dated
        and prices.n_periods >= real.get("n_returns", prices.n_periods) > prices.n_periods / 2
    ):
        return infer_frequency(prices.times).periods_per_year
    return None
