"""The variance that a faint, slow drift adds to every trial's total return, pooled over trials.

Notes
-----
Equation numbers are those of docs/verdict.md.

A mean that wanders slowly can add a tenth to the variance of a total return and still show at no
single lag, so `long_run_variance` misses it. The coarse block sums and the products of neighbouring
ones catch it, but one trial's estimate from them has a relative error of a third. The average of
many trials' estimates is precise, as far as the trials are independent (14). It is shrunk according
to its own standard error (15), and `luckbar.max_sharpe_test` widens the scores of luck by its root.
This step is luckbar's own.
"""

import math
from dataclasses import dataclass

import numpy as np

from luckbar.stats.checks import Floats
from luckbar.stats.long_run_variance import N_COARSE, BlockSums
from luckbar.support.jit import kernel

# The leaders are pooled, since they set the verdict. This many independent ones leave a standard
# error of 0.01, and more would only cost memory.
_MOST_POOLED = 1000
# Tuning constant: the prior standard deviation of the share of variance that is missed. A higher
# one holds the level with fewer trials, and costs power where the trials are highly correlated.
_PRIOR_SD = 0.07
# A guard. Centring removes more than 30% of the estimate only if the trades lie in about ten
# coarse blocks or fewer, which say little about slow changes.
_LEAST_KEPT = 0.7
# Trials that agree to so many decimals, in Sharpe ratio and in variance ratio, are copies.
_DECIMALS = 7


@dataclass(frozen=True)
class DriftEvidence:
    """What some trials show of a slow drift, one row a trial.

    Attributes
    ----------
    sharpe
        The Sharpe ratio.
    ratio
        The variance of the total return from coarse blocks, over the trial's long-run variance.
    products
        The terms of that ratio that come from each pair of neighbouring blocks.
    """

    sharpe: Floats
    ratio: Floats
    products: Floats

    @classmethod
    def of(cls, blocks: BlockSums, sharpe: Floats, variance: Floats) -> DriftEvidence:
        """From some trials' block sums, Sharpe ratios and long-run variances (14)."""
        kept, ratio = np.empty((2, len(sharpe)))
        products = np.empty((len(sharpe), N_COARSE - 1))
        _compare_variances(blocks.coarse, blocks.coarse_trades, variance, kept, ratio, products)
        usable = kept >= _LEAST_KEPT
        return cls(sharpe[usable], ratio[usable], products[usable])

    def leaders(self) -> DriftEvidence:
        """The distinct trials that are pooled, in an order that does not depend on the input's."""
        # Complex numbers sort by their real part, and then by their imaginary part.
        keys = -self.sharpe.round(_DECIMALS) + 1j * self.ratio.round(_DECIMALS)
        rows = np.unique(keys, return_index=True)[1][:_MOST_POOLED]
        return DriftEvidence(self.sharpe[rows], self.ratio[rows], self.products[rows])

    def factor(self) -> float:
        """What the drift multiplies standard errors by, which is at least 1 (15)."""
        pooled = self.leaders()
        if not len(pooled.ratio):
            return 1.0
        # The average products are uncorrelated, so their squares add up to their sum's variance,
        # however alike the trials are. The squared block sums add half as much again.
        variance = 1.5 * np.square(pooled.products.mean(axis=0)).sum()
        excess = max(float(pooled.ratio.mean()) - 1, 0)
        return math.sqrt(1 + excess * _PRIOR_SD**2 / (_PRIOR_SD**2 + variance))


@kernel(fastmath={"reassoc", "contract"})
def _compare_variances(
    sums: Floats, trades: Floats, variance: Floats, kept: Floats, ratio: Floats, products: Floats
) -> None:
    """Fill the last three, which are ``kept``, X and Y of (14).

    ``kept`` is the share of the estimate that centring leaves, if returns are uncorrelated.
    """
    for k in range(len(sums)):
        total = n_trades = overlap = squares = neighbours = 0.0
        for j in range(N_COARSE):
            total += sums[k, j]
            n_trades += trades[k, j]
            overlap += trades[k, j] * trades[k, j]
        for j in range(N_COARSE - 1):
            overlap += 2 * trades[k, j] * trades[k, j + 1]
        kept[k] = 1 - overlap / (n_trades * n_trades)
        mean, scale = total / n_trades, 1 / (kept[k] * variance[k])
        for j in range(N_COARSE):
            centred = sums[k, j] - mean * trades[k, j]
            squares += centred * centred * scale
        for j in range(N_COARSE - 1):
            here, ahead = sums[k, j] - mean * trades[k, j], sums[k, j + 1] - mean * trades[k, j + 1]
            products[k, j] = 2 * here * ahead * scale
            neighbours += products[k, j]
        ratio[k] = squares + neighbours
