"""The compiled inner loops of `luckbar.zoo.cluster_bootstrap`, which gives their equations.

They have a file of their own so that numba is loaded only when there are returns to resample.
"""

import math

import numpy as np

from luckbar.stats.checks import Floats, Ints
from luckbar.support.jit import kernel


@kernel()
def studentize(sums: Floats, squares: Floats, counts: Floats, scales: Floats) -> None:
    """Overwrite signals x resamples ``sums`` with scaled t-statistics; NaN where there is none."""
    for signal in range(sums.shape[0]):
        scale = scales[signal]
        for resample in range(sums.shape[1]):
            total, count = sums[signal, resample], counts[signal, resample]
            whole = count * squares[signal, resample]
            spread = whole - total * total
            t = total * math.sqrt((count - 1) / spread) * scale
            sums[signal, resample] = t if spread > 1e-12 * whole else math.nan


@kernel()
def tally(
    nulls: Floats,
    observed: Floats,
    codes: Ints,
    perturbation: float,
    edges: tuple[float, float, float],
    figures: Floats,
) -> None:
    """Add signals x resamples ``nulls`` to ``figures``: signs x groups x six x resamples.

    The first two of the six count the null t-statistics, and those above the hurdle. The rest are
    the fields of `PerturbedCounts`. ``edges`` is the hurdle, the first bin's end and the cutoff.
    """
    hurdle, first_bin, cutoff = edges
    for signal, t in enumerate(observed):
        if math.isnan(t):
            continue
        noise, own = nulls[signal], figures[1 if t > 0 else 0, codes[signal]]
        centre = t if abs(t) > cutoff else 0.0
        # The loops are short, so that each is compiled to vector instructions.
        for i in range(len(noise)):
            own[0, i] += 1.0 if abs(noise[i]) >= 0 else 0.0
            own[1, i] += 1.0 if abs(noise[i]) > hurdle else 0.0
        for i in range(len(noise)):
            size = abs(t + perturbation * _or_zero(noise[i]))
            own[2, i] += 1.0 if size > hurdle else 0.0
            own[3, i] += 1.0 if size <= first_bin else 0.0
        for i in range(len(noise)):
            size = abs(centre + _or_zero(noise[i]))
            own[4, i] += 1.0 if size > cutoff else 0.0
            own[5, i] += size if size > cutoff else 0.0


@kernel(inline="always")
def _or_zero(value: float) -> float:
    return 0.0 if math.isnan(value) else value


@kernel()
def count_bins(nulls: Floats, width: float, n_bins: int) -> Ints:
    """The histogram of ``|t|``; the last bin takes all beyond it."""
    counts, bins = np.zeros(n_bins + 1, np.int64), np.empty(nulls.shape[1], np.int32)
    for signal in range(nulls.shape[0]):
        for i in range(len(bins)):
            place = abs(nulls[signal, i]) / width
            bins[i] = np.int32(min(place, n_bins - 1.0) if place >= 0 else n_bins)
        for i in range(len(bins)):
            counts[np.uint32(bins[i])] += 1
    return counts[:n_bins]
