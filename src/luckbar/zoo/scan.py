"""One pass over a panel of returns: every model's regressions and resamples, in bounded memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from luckbar.stats.checks import Floats, Ints
from luckbar.support.threads import map_in_turns, scan_and_merge, thread_count
from luckbar.zoo.cluster_bootstrap import (
    BootstrapCounts,
    ClusterResamples,
    count_resamples,
    resample_nulls,
)
from luckbar.zoo.regression import Regressions, join_regressions, regress

_CELLS_AT_ONCE = 250_000
_MOST_COLUMNS = 512


@dataclass(frozen=True)
class ModelScan:
    """One model's regressions and, if there were resamples, the counts that they gave."""

    fits: Regressions
    bootstrap: BootstrapCounts | None


@dataclass(frozen=True, kw_only=True)
class ScanSettings:
    """What to do with every signal.

    Attributes
    ----------
    models
        Each model's factors, periods x factors; None for the mean return.
    codes
        Each signal's group, from 0.
    windows
        Each signal's first period and the one after its last, 2 x signals.
    """

    models: Mapping[str, Floats | None]
    codes: Ints
    hurdle: float
    min_periods: int
    clusters: ClusterResamples | None = None
    windows: Ints | None = None
    serial: bool = False


def scan_returns(blocks: Iterable[Floats], settings: ScanSettings) -> dict[str, ModelScan]:
    """Scan consecutive blocks of columns. The result does not depend on the thread count."""
    scan = partial(_scan_piece, settings, int(settings.codes.max()) + 1)
    few_at_once = partial(map_in_turns, at_once=4 * thread_count())  # each one's counts are large
    return scan_and_merge(_pieces(blocks), scan, _merge, mapper=few_at_once)


def _pieces(blocks: Iterable[Floats]) -> Iterator[tuple[int, Floats]]:
    """A few columns at a time, each time with the position of the first."""
    first = 0
    for block in blocks:
        width = min(_MOST_COLUMNS, max(8, _CELLS_AT_ONCE // len(block)))
        for start in range(0, block.shape[1], width):
            yield first + start, block[:, start : start + width]
        first += block.shape[1]


def _merge(pieces: list[dict[str, ModelScan]]) -> dict[str, ModelScan]:
    merged = {}
    for model in pieces[0]:
        fits = join_regressions([piece[model].fits for piece in pieces])
        counts = [found for piece in pieces if (found := piece[model].bootstrap) is not None]
        merged[model] = ModelScan(fits, reduce(add, counts) if counts else None)
    return merged


def _scan_piece(
    settings: ScanSettings, n_groups: int, piece: tuple[int, Floats]
) -> dict[str, ModelScan]:
    first, values = piece
    columns = slice(first, first + values.shape[1])
    values = np.ascontiguousarray(values)
    if settings.windows is not None:
        start, stop = settings.windows[:, columns]
        periods = np.arange(len(values))[:, None]
        values = np.where((start <= periods) & (periods < stop), values, np.nan)
    scans = {}
    for model, factors in settings.models.items():
        fits, influences, present = regress(
            values, factors, min_periods=settings.min_periods, serial=settings.serial
        )
        bootstrap = None
        if settings.clusters is not None:
            bootstrap = count_resamples(
                resample_nulls(settings.clusters, fits, influences, present),
                fits.normal_scores,
                codes=settings.codes[columns],
                n_groups=n_groups,
                hurdle=settings.hurdle,
            )
        scans[model] = ModelScan(fits, bootstrap)
    return scans
