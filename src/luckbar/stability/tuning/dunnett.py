"""Dunnett's one-sided comparison of several treatments with one control.

Notes
-----
The t statistics of m treatments against one control have correlation 1/2. With Z standard normal,
and S the square root of an independent chi-squared variable over its degrees of freedom::

    Pr(largest statistic > t) = 1 - E[Phi(Z + sqrt(2) t S) ** m].

The expectation is a sum over a grid in Z and log S. With m = 1 it is Student's tail probability.

References
----------
Dunnett, C. W. (1955). A multiple comparison procedure for comparing several treatments with a
control. Journal of the American Statistical Association 50, 1096-1121.
"""

import math
from functools import lru_cache

import numpy as np
from scipy.special import chdtri, log_ndtr, softmax, stdtr, stdtrit
lazy from scipy.optimize import brentq

from luckbar.stats.checks import Floats

_Z = np.linspace(-8, 8, 49)
_Z_WEIGHTS = softmax(-(_Z**2) / 2)
_N_SCALES = 160
_TAIL = 1e-12  # the probability of S that the grid leaves out at either end


def dunnett_tail(t: float, n_treatments: int, df: float) -> float:
    """The chance that the largest of the statistics exceeds ``t`` if no treatment has an effect."""
    scales, weights = _scales(df)
    tails = -np.expm1(n_treatments * log_ndtr(_Z + t * scales[:, None]))
    return min(float(weights @ tails @ _Z_WEIGHTS), 1.0)


@lru_cache
def dunnett_critical_value(alpha: float, n_treatments: int, df: float) -> float:
    """The statistic whose tail probability is ``alpha``.

    The root is sought in the log of Student's tail, in which the log of Dunnett's is nearly linear.
    """

    def statistic(log_tail: float) -> float:
        return -float(stdtrit(df, math.exp(log_tail)))

    def excess(log_tail: float) -> float:
        tail = dunnett_tail(statistic(log_tail), n_treatments, df)
        return math.log(max(tail, math.ulp(0)) / alpha)

    bonferroni = statistic(math.log(alpha / n_treatments))
    return statistic(brentq(excess, *np.log(stdtr(df, [-2 * bonferroni - 1, 1]))))


@lru_cache(maxsize=1)
def _scales(df: float) -> tuple[Floats, Floats]:
    """The grid of sqrt(2) S, and its weights."""
    squares = np.geomspace(chdtri(df, 1 - _TAIL), chdtri(df, _TAIL), _N_SCALES)
    return np.sqrt(2 * squares / df), softmax(df / 2 * np.log(squares) - squares / 2)
