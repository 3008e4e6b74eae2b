"""Placebo returns: each period keeps the size of its move, and gets another period's direction.

Shuffled days lose the clustering of volatility, so a rule that only times volatility beats its
placebos. Random signs keep the clustering, but forget that large moves are more often falls and
that falls raise volatility, so a long-only trend rule beats them in a rising market. This placebo
keeps all three.

Every array here has the periods on its last axis. The module uses NumPy alone, since each worker
would take longer to load compiled code than to draw a hundred placebos of ordinary size.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from luckbar.stats.checks import Flags, Floats, Ints

_STRATUM_SIZE = 15
_MOST_STRATA = 1000
_JUMP_SHARE = 0.02
_FAST, _MIDDLE, _SLOW = 5, 16, 50  # memories of the trailing variances, in periods
_LEAST_VARIANCE = 0.01  # as a share of the whole sample's
_SLACK = 0.5
_TREND_MEMORIES = (3, 20)
_N_PILOTS = 16
_DAMPING = 2.0
_TINY = 1e-300
_BATCH_VALUES = 2**14  # placebos are drawn together while they fit in the processor's cache
_BLOCK = 50  # periods


class SignDraws(NamedTuple):
    """The random part of some placebos, one a row.

    Attributes
    ----------
    signs
        -1 where a period's moves are turned round, and otherwise 1.
    coins
        Independent fair signs, for the slack.
    are_damped
        Whether each has the placebos' own trend taken off.
    """

    signs: Floats
    coins: Floats
    are_damped: Flags


class SplitReturns(NamedTuple):
    """Returns as the market's part and the assets' own parts, each less its mean."""

    market: Floats
    own: Floats | None


@dataclass(frozen=True, eq=False)
class DirectionShuffle:
    """Draws placebos of log returns, assets x periods.

    Notes
    -----
    *The parts.* Each asset's return is :math:`\\beta_i m_t + u_{it}`. The market :math:`m` is the
    first principal component of the standardised returns; one asset is its own market. With
    :math:`e_t` a part less its mean, the placebo has :math:`s_t e_t + c_t` in its place.

    *The signs.* With :math:`d_t` the market's direction, :math:`s_t = d_t d_{\\pi(t)}`. All parts
    share it, so their covariance in every period is the real one. The permutation :math:`\\pi`
    stays within strata of periods that are alike in the size of the move against the volatility
    before it, and in the change of volatility from before to after. Where returns cannot be
    predicted, these carry nearly all that the sizes of the moves tell about a period's direction.
    The largest 2% of those sizes stay in place, since a crash has no like among ordinary periods.

    *The correction.* :math:`c_t` is the smallest change, in units of the part's volatility, that
    restores the real values of :math:`\\sum_t x_t e_t`. The exposures :math:`x_t` are a constant
    and inverses of trailing volatility. So the placebo ends at the real last price, and holding
    more in calm times earns about what it did. This conditions the test on the drift, which a
    sample measures poorly. The market is corrected once for all assets: correcting each asset's
    whole return would give it a slow drift against the others, which is something to predict.

    *The slack.* If those sums were restored exactly, a rule that times volatility would score
    nearly the same on every placebo, and the least error in the strata would decide its verdict.
    So all but the constant's also get half of the noise that fair random signs would give them.
    For the :math:`N` assets' own parts it is divided by :math:`\\sqrt N`, since it would add
    up to a trend among them.

    *The damping.* Where falls raise volatility or tails are heavy, these placebos trend a little,
    and a rule that bets on reversal would beat them. Each part's trend is estimated by regressing a
    few pilot placebos on their own trailing means. Taking it off every placebo would favour trend
    rules instead, so a random half lose twice their trend. The real prices then lie between the two
    halves, and luck gets a wider range in both directions.

    A return that is missing or exactly zero, as a stale price gives, stays as it is. An asset
    with such periods therefore keeps its drift against the market, and not its last price.

    The real returns and these placebos are exchangeable only approximately. The experiment
    ``steered_searches`` measures the level that results.
    """

    moving: Flags
    weights: Floats
    betas: Floats
    falls: Flags
    strata: Ints
    places: Ints  # of the periods, once they are sorted by stratum
    market: _Part
    own: _Part | None

    @classmethod
    def of(cls, returns: Floats) -> DirectionShuffle:
        """The shuffle for these returns, which have NaN where an asset has none."""
        returns = np.ascontiguousarray(returns)
        moving = ~np.isnan(returns) & (returns != 0)
        centred, active = _centred(returns, moving), moving.any(axis=0, keepdims=True)
        weights = _market_weights(centred, moving)
        market = _portfolio(weights, returns)
        seen, shocks = _centred(market, moving), _centred(market, active)
        betas = (np.vecdot(seen, centred) / (np.vecdot(seen, seen) + _TINY))[:, None]

        squares = _as_shares(shocks**2, active)
        fast, middle, slow = (_trailing_mean(squares, n) for n in (_FAST, _MIDDLE, _SLOW))
        calm = [1 / np.sqrt(fast), 1 / np.sqrt(middle), 1 / np.sqrt(slow), 1 / middle]
        common, own = _Part.of(active, middle, calm, _SLACK), None
        if (n_assets := len(betas)) > 1:
            residuals = centred - betas * seen
            # A variance would heap the correction for a jump on the periods right after it.
            size = _trailing_mean(_as_shares(np.abs(residuals), moving), _SLOW)
            own = _Part.of(moving, size, [1 / size], _SLACK / math.sqrt(n_assets))

        strata = _strata(shocks[0])
        places = _ranks(np.argsort(strata, kind="stable"))
        undamped = cls(moving, weights, betas, shocks[0] < 0, strata, places, common, own)
        own = own.with_trend(undamped._pilots(residuals.size), residuals) if own else None
        common = common.with_trend(undamped._pilots(shocks.size), shocks)
        return replace(undamped, market=common, own=own)

    def split(self, returns: Floats) -> SplitReturns:
        """The parts of the returns, or of a share of them such as that from open to close."""
        market = _portfolio(self.weights, returns := np.ascontiguousarray(returns))
        own = _centred(returns - self.betas * market, self.moving) if self.own else None
        return SplitReturns(_centred(market, self.market.moving), own)

    def draw_signs(self, rng: np.random.Generator, n_placebos: int = 1) -> SignDraws:
        """The signs of some placebos, which are the same however many are drawn at a time."""
        n_periods = len(self.strata)
        uniform = rng.random((n_placebos, 2 * n_periods + 1))
        # A period's direction rides in the last bit of its key, as sort is faster than argsort.
        keys = self.strata + uniform[:, :n_periods]
        bits = keys.view(np.int64)
        bits &= ~1
        bits |= self.falls
        keys.sort()
        turned = (bits & 1).astype(bool).take(self.places, axis=1) ^ self.falls
        tails = uniform[:, n_periods:] < 0.5
        return SignDraws(1.0 - 2.0 * turned, 1.0 - 2.0 * tails[:, :-1], tails[:, -1])

    def changes(self, draws: SignDraws, parts: SplitReturns) -> Floats:
        """The placebos less the returns: placebos x assets x periods, and 0 where nothing moves.

        They are linear in the returns, so those of the shares add up to those of the whole.
        """
        changes = self.betas * self.market.changes(draws, parts.market)
        if self.own and parts.own is not None:
            changes *= self.moving
            changes += self.own.changes(draws, parts.own)
        return changes

    def _pilots(self, n_values: int) -> Iterator[SignDraws]:
        """The same undamped draws at every call, in batches for a part with so many values."""
        rng, at_once = np.random.default_rng(0), max(_BATCH_VALUES // n_values, 1)
        for first in range(0, _N_PILOTS, at_once):
            draws = self.draw_signs(rng, min(at_once, _N_PILOTS - first))
            yield draws._replace(are_damped=np.zeros_like(draws.are_damped))


@dataclass(frozen=True, eq=False)
class _Part:
    """The market or the assets' own returns, with a weighted least-squares fit for each row."""

    moving: Flags
    variances: Floats
    total_variances: Floats
    exposures: Floats  # rows x exposures x periods; the first is the constant
    inverse_grams: Floats
    slack: float
    trend: _Filter | None = None  # the placebos' own autoregression

    @classmethod
    def of(cls, moving: Flags, variances: Floats, calm: list[Floats], slack: float) -> _Part:
        exposures = np.stack([moving, *calm], axis=1)
        exposures *= moving[:, None]
        variances = variances * moving
        grams = (exposures * variances[:, None]) @ exposures.mT
        inverse_grams = np.linalg.pinv(grams, rtol=1e-12, hermitian=True)
        return cls(moving, variances, grams[:, 0, 0] + _TINY, exposures, inverse_grams, slack)

    def with_trend(self, pilots: Iterator[SignDraws], centred: Floats) -> _Part:
        """Fit the trend of the pilot placebos by weighted least squares, pooling the rows."""
        filters = [_decay(memory, 5 * max(_TREND_MEMORIES)) for memory in _TREND_MEMORIES]
        counts = np.maximum(self.moving.sum(axis=1), 1)
        precisions = self.moving / (self.variances * _means(centred**2, self.moving) + _TINY)
        gram, moments = np.zeros((len(filters), len(filters))), np.zeros(len(filters))
        for draws in pilots:
            placebos = centred + self.changes(draws, centred)
            means, weighted = [one(placebos) for one in filters], precisions * placebos
            for k, mean in enumerate(means):
                weighted_mean = precisions * mean
                gram[k] += [np.vecdot(weighted_mean, other).sum() for other in means]
                moments[k] += np.vecdot(weighted, mean).sum()
            # Centring takes this much from the autocovariances of any series.
            moments += (np.vecdot(weighted, placebos) / counts).sum()
        slopes = np.linalg.lstsq(gram, moments)[0]
        return replace(self, trend=_Filter(slopes @ [one.by_lag for one in filters]))

    def changes(self, draws: SignDraws, centred: Floats) -> Floats:
        """The placebos less the returns, placebos x rows x periods. Each row sums to zero."""
        losses, slacks = 1 - draws.signs, self.slack * draws.coins
        shortfalls = np.matvec(self.exposures, (losses + slacks)[:, None] * centred)
        slopes = np.matvec(self.inverse_grams, shortfalls)
        slopes[..., 0] -= slacks @ centred.T / self.total_variances  # the constant gets no slack
        changes: Floats = np.vecmat(slopes, self.exposures)
        changes *= self.variances
        changes -= losses[:, None] * centred
        if self.trend and draws.are_damped.any():
            trend = self.trend(centred + changes[draws.are_damped])
            trend *= self.moving
            trend -= self.variances * (trend.sum(axis=-1) / self.total_variances)[..., None]
            changes[draws.are_damped] -= _DAMPING * trend
        return changes


class _Filter:
    """Weighted sums of a series' values by lag, from lag 0.

    The series is cut into blocks, so that the sums are products with a few Toeplitz matrices: one
    for the block itself, and one for each earlier block that the lags reach.
    """

    def __init__(self, by_lag: Floats) -> None:
        self.by_lag = by_lag
        rows, columns = np.ogrid[:_BLOCK, :_BLOCK]
        lags = np.arange(0, len(by_lag) + _BLOCK - 1, _BLOCK)[:, None, None] + columns - rows
        self._matrices = np.concatenate([by_lag, np.zeros(2 * _BLOCK)])[lags]

    def __call__(self, values: Floats) -> Floats:
        *rows, n_periods = values.shape
        n_before = _BLOCK * (len(self._matrices) - 1)  # zeros, which keep the series apart
        padded = np.zeros((*rows, n_before + n_periods + -n_periods % _BLOCK))
        periods = slice(n_before, n_before + n_periods)
        padded[..., periods] = values
        blocks = padded.reshape(-1, _BLOCK)
        sums = blocks @ self._matrices[0]
        for back, matrix in enumerate(self._matrices[1:], 1):
            sums[back:] += blocks[:-back] @ matrix
        return np.asarray(sums.reshape(padded.shape)[..., periods])


@cache
def _decay(memory: int, n_lags: int) -> _Filter:
    """Exponential weights, which sum to 1. Lag 0 has none."""
    weights = np.exp(-np.arange(n_lags) / memory)
    return _Filter(np.concatenate([[0.0], weights / weights.sum()]))


def _trailing_mean(values: Floats, memory: int) -> Floats:
    """The exponentially weighted mean of the earlier periods, in rows whose overall mean is 1."""
    return 1 + _LEAST_VARIANCE + _decay(memory, 5 * memory)(values - 1)


def _market_weights(centred: Floats, moving: Flags) -> Floats:
    """The first principal component, from the assets that move in each period."""
    deviations = np.sqrt(np.maximum(_means(centred**2, moving), 1e-24))
    standard, loadings = centred / deviations, np.linspace(1, 2, len(centred))
    for _ in range(20 if len(loadings) > 1 else 0):  # power iteration
        loadings = standard @ (loadings @ standard)
        loadings /= np.linalg.norm(loadings) or 1.0
    present = np.maximum(loadings**2 @ moving, 1 / len(loadings))
    return np.asarray(moving * (loadings[:, None] / deviations) / present)


def _portfolio(weights: Floats, returns: Floats) -> Floats:
    """One row."""
    return np.where(np.isnan(returns), 0.0, weights * returns).sum(axis=0, keepdims=True)


def _centred(returns: Floats, moving: Flags) -> Floats:
    """Each row less its mean, and zero where it does not move."""
    return np.where(moving, returns - _means(returns, moving), 0.0)


def _means(values: Floats, moving: Flags) -> Floats:
    """One column."""
    sums = np.where(moving, values, 0.0).sum(axis=1, keepdims=True)
    return np.asarray(sums / np.maximum(moving.sum(axis=1, keepdims=True), 1))


def _as_shares(sizes: Floats, moving: Flags) -> Floats:
    """Each row as a share of its mean, and 1 where it does not move."""
    return np.where(moving, sizes / (_means(sizes, moving) + _TINY), 1.0)


def _ranks(order: Ints) -> Ints:
    """Each element's place in this order."""
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks


def _strata(shocks: Floats) -> Ints:
    """Each period's stratum. Each jump has its own, and so have the periods without a move."""
    strata = np.full(len(shocks), -1)
    if not (active := shocks != 0).any():
        return strata
    squares = shocks[active] ** 2
    squares /= squares.mean()
    # Variance has a short and a long memory and returns to its mean, as GARCH models find.
    before = 0.45 * _trailing_mean(squares, 6) + 0.4 * _trailing_mean(squares, 20) + 0.15
    after = _trailing_mean(squares[::-1], 12)[::-1] + 0.2
    n_periods = len(squares)
    n_strata = min(max(n_periods // _STRATUM_SIZE, 1), _MOST_STRATA)
    n_changes = round(n_strata ** (1 / 3))
    n_sizes = n_strata // n_changes
    by_size = _ranks(np.argsort(squares / before))
    by_change = _ranks(np.argsort(after / before))
    by_both = _ranks(np.argsort(by_size * n_sizes // n_periods * n_periods + by_change))
    is_jump = by_size >= (1 - _JUMP_SHARE) * n_periods
    ordinary = by_both * (n_sizes * n_changes) // n_periods
    strata[active] = np.where(is_jump, n_strata + by_size, ordinary)
    return strata
