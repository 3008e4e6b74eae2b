"""The correlation matrix of trials that each differ from the one before in few periods.

Neighbouring rules of a grid hold the same position most of the time, and so have the same return.

Notes
-----
Let x_j be trial j's returns, and u_k trial k's, centred and scaled to length one. As u_k sums to
zero, their correlation is x_j . u_k / (sd_j sqrt(T - 1)). And::

    x_j . u_k = x_(j-1) . u_k + (x_j - x_(j-1)) . u_k,

whose last term is a sum over only the periods in which the two trials differ.
"""

import numpy as np

from luckbar.stats.checks import Floats
from luckbar.support.jit import kernel


def correlate_by_changes(returns: Floats, unit: Floats, sd: Floats) -> Floats:
    """``unit.T @ unit``, where ``unit`` is the complete ``returns`` as columns of length one."""
    correlations = np.empty((len(sd), len(sd)))
    _fill(returns, np.ascontiguousarray(unit), sd * np.sqrt(len(returns) - 1), correlations)
    return correlations


@kernel(fastmath={"contract"})
def _fill(returns: Floats, unit: Floats, lengths: Floats, correlations: Floats) -> None:
    n_periods, n_trials = returns.shape
    steps = correlations  # row j holds (x_j - x_(j-1)) . u_k for k >= j, until it is summed
    steps[:] = 0.0
    for period in range(n_periods):
        before = 0.0
        for j in range(n_trials):
            change, before = returns[period, j] - before, returns[period, j]
            if change:
                step, others = steps[j, j:], unit[period, j:]
                for k in range(len(step)):
                    step[k] += change * others[k]
    products = np.zeros(n_trials)
    for j in range(n_trials):
        for k in range(j, n_trials):
            products[k] += steps[j, k]
            correlations[j, k] = correlations[k, j] = products[k] / lengths[j]
