"""Markets with and without something to predict, and searches that steer by their own scores.

A world is a mapping of settings. Its ``market`` is passed to `draw_market`, and its ``rule`` names
the signals whose weights `HillClimb` tunes.

Examples
--------
>>> rng = np.random.default_rng(0)
>>> market = draw_market(rng, n_periods=300)
>>> search = HillClimb.draw(rng, "momentum", market, n_trials=50)
>>> search.trials(market.prices).shape
(300, 50)
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.signal import lfilter

from luckbar.experiments.worlds.crossover import regime_series
from luckbar.stats.checks import Floats, Ints
from luckbar.support.jit import kernel

type Singles = NDArray[np.float32]

WINDOWS = np.array([2, 3, 5, 8, 12, 20, 30, 45, 65, 100, 140, 200])
RULES = (
    "momentum",
    "long_only",
    "look_ahead",
    "volatility",
    "reversal",
    "outside",
    "outside_look_ahead",
    "real_averages",
    "valuation",
)

_VOLATILITY = 0.01
_BURN_IN = 200
_CRASH_SIZE, _CRASH_PROBABILITY = 7.0, 0.008
_VALUATION_PERSISTENCE = 0.995
_N_RANDOM, _PER_ROUND, _STEP = 30, 10, 0.35
_TILE = 512  # periods whose signals fit in the processor's first cache


class Market(NamedTuple):
    """Prices, (periods + 1) x assets, and each period's true volatility, periods x assets."""

    prices: Floats
    volatility: Floats


def draw_market(
    rng: np.random.Generator,
    *,
    n_periods: int,
    n_assets: int = 1,
    drift: float = 0.0,
    shocks: str = "normal",
    reaction: float = 0.0,
    leverage: float = 0.0,
    persistence: float = 0.0,
    regime_drift: float = 0.0,
    flip_probability: float = 0.0,
) -> Market:
    """Log returns with a constant mean ``drift`` and a GJR-GARCH(1, 1) volatility of about 1%.

    ``shocks`` are "normal", "student" (5 degrees of freedom), "skewed" (a constant less a gamma
    variable; skewness -1) or "crashes" (normal, with a fall of seven deviations twice a year).
    A fall adds ``leverage`` to the variance's ``reaction``. Several assets have
    half of their variance from a common factor, and the rest has its own volatility.

    Only ``regime_drift`` gives something to predict: `regime_series` then replaces all the above.
    """
    if regime_drift:
        regimes = {"drift": regime_drift, "flip_probability": flip_probability}
        moves = regime_series(rng, n_periods, volatility=_VOLATILITY, **regimes)[:, None]
        variance = np.ones_like(moves)
    else:
        noise = _shocks(rng, shocks, (_BURN_IN + n_periods, n_assets + (n_assets > 1)))
        variance = _gjr_variance(noise, reaction, leverage, persistence)[_BURN_IN:]
        moves = noise[_BURN_IN:] * np.sqrt(variance)
        if n_assets > 1:
            moves = (moves[:, :1] + moves[:, 1:]) / math.sqrt(2)
            variance = (variance[:, :1] + variance[:, 1:]) / 2
        moves = drift + _VOLATILITY * moves
    log_prices = np.vstack([np.zeros(moves.shape[1]), np.cumsum(moves, axis=0)])
    return Market(100 * np.exp(log_prices), _VOLATILITY * np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class HillClimb:
    """A search for the weights of twelve signals that give the highest Sharpe ratio.

    It tries 30 random weight vectors, and then rounds of 10 steps from the best so far. It holds
    its random numbers, so it is a fixed function of the prices. Each asset's position comes from
    the weighted sum of its signals, by one of `RULES`:

    - momentum: the sign of the sum. A signal is the sign of the return over one of `WINDOWS`.
    - long_only: the same, but out of the market in place of short.
    - look_ahead: as momentum, but the signals see the close of the day that they trade.
    - volatility: long in proportion to the sum. A signal is the inverse of a trailing variance.
    - reversal: against momentum, with weights that cannot be negative. Of several assets, it trades
      each against their mean.
    - outside: as volatility, with signals that the search holds: the inverse of the true variance,
      as an index of implied volatility would give it, and the momentum of an unrelated market.
    - outside_look_ahead: as look_ahead, but it holds signals made once from the real prices.
    - real_averages: long above moving averages that were made once from the real prices, and short
      below them, with weights that cannot be negative.
    - valuation: likewise, long while a held slow ratio is above fixed levels. The ratio falls as
      the real price rises, and predicts nothing.
    """

    rule: str
    steps: Singles
    held: Singles | None

    @classmethod
    def draw(cls, rng: np.random.Generator, rule: str, market: Market, n_trials: int) -> HillClimb:
        """One search for this market."""
        held = None
        if rule == "outside":
            unrelated = rng.standard_normal(market.volatility.T.shape)
            held = _momentum(unrelated, WINDOWS, 0)
            held[0] = (_VOLATILITY / market.volatility.T) ** 2
        elif rule == "outside_look_ahead":
            held = _momentum(log_returns(market.prices), WINDOWS, 1)
        elif rule == "real_averages":
            levels = _log_levels(log_returns(market.prices))
            averages = [lfilter([1 / n], [1, 1 / n - 1], levels) for n in WINDOWS]
            held = np.array(averages, np.float32)
        elif rule == "valuation":
            moves = log_returns(market.prices) / _VOLATILITY
            news = 0.3 * rng.standard_normal(moves.shape) - 0.95 * moves
            ratio = lfilter([0, 1], [1, -_VALUATION_PERSISTENCE], news)
            held = np.sign(ratio - np.linspace(-11, 11, len(WINDOWS))[:, None, None]).astype(
                np.float32
            )
        return cls(rule, rng.standard_normal((n_trials, len(WINDOWS)), np.float32), held)

    def winner(self, moves: Floats) -> Floats:
        """The winner's returns, from the market's log returns, assets x periods."""
        return self._run(moves, _PER_ROUND)[1].astype(np.float64)

    def trials(self, prices: Floats) -> Floats:
        """Every trial's returns, periods x trials, in the order in which they were tried."""
        return self._run(log_returns(prices), len(self.steps))[0].T.astype(np.float64)

    def _run(self, moves: Floats, n_kept: int) -> tuple[Singles, Singles]:
        if self.rule == "reversal":
            moves = moves - moves.mean(axis=0) if len(moves) > 1 else moves
            signals = -_momentum(moves, WINDOWS, 0)
        elif self.held is not None:
            signals = self.held
            if self.rule == "real_averages":
                signals = np.sign(_log_levels(moves) - signals).astype(np.float32)
        elif self.rule == "volatility":
            signals = _inverse_variances(moves, WINDOWS)
        else:
            signals = _momentum(moves, WINDOWS, int(self.rule == "look_ahead"))
        is_sized = self.rule in ("volatility", "outside")
        short = 0.0 if is_sized or self.rule == "long_only" else -1.0
        is_one_sided = self.rule in ("reversal", "real_averages", "valuation")
        earned = np.empty((n_kept, moves.shape[1]), np.float32)
        rule = np.float32(short), is_sized, is_one_sided
        return earned, _climb(signals, moves.astype(np.float32), self.steps, *rule, earned)


def log_returns(prices: Floats) -> Floats:
    """Assets x periods."""
    return np.ascontiguousarray(np.diff(np.log(prices.reshape(len(prices), -1)), axis=0).T)


def _log_levels(moves: Floats) -> Floats:
    """The log price before each move, from 0."""
    return np.cumsum(moves, axis=1) - moves


def _shocks(rng: np.random.Generator, kind: str, shape: tuple[int, int]) -> Floats:
    """Independent, with mean 0 and variance 1."""
    match kind:
        case "student":
            return rng.standard_t(5, shape) * math.sqrt(3 / 5)
        case "skewed":
            return (4 - rng.standard_gamma(4, shape)) / 2
        case "crashes":
            falls = _CRASH_SIZE * ((rng.random(shape) < _CRASH_PROBABILITY) - _CRASH_PROBABILITY)
            variance = 1 + _CRASH_SIZE**2 * _CRASH_PROBABILITY * (1 - _CRASH_PROBABILITY)
            return (rng.standard_normal(shape) - falls) / math.sqrt(variance)
        case _:
            return rng.standard_normal(shape)


@kernel()
def _gjr_variance(noise: Floats, reaction: float, leverage: float, persistence: float) -> Floats:
    variance = np.ones(noise.shape)
    floor = 1 - reaction - leverage / 2 - persistence
    for period in range(1, len(noise)):
        for j in range(noise.shape[1]):
            shock = noise[period - 1, j]
            carried = (reaction + leverage * (shock < 0)) * shock**2 + persistence
            variance[period, j] = floor + carried * variance[period - 1, j]
    return variance


@kernel()
def _momentum(moves: Floats, windows: Ints, lead: int) -> Singles:
    """Windows x assets x periods. With a ``lead`` of 1, a signal sees the move that it earns."""
    n_assets, n_periods = moves.shape
    signals = np.zeros((len(windows), n_assets, n_periods), np.float32)
    level = np.zeros(n_periods + 1)
    for j in range(n_assets):
        level[1:] = np.cumsum(moves[j])
        for k, window in enumerate(windows):
            now, then, row = level[window + lead :], level[lead:], signals[k, j, window:]
            for t in range(len(row)):
                row[t] = 1.0 if now[t] > then[t] else -1.0
    return signals


@kernel()
def _inverse_variances(moves: Floats, windows: Ints) -> Singles:
    """Windows x assets x periods, from exponentially weighted means of the earlier squares."""
    n_assets, n_periods = moves.shape
    signals = np.empty((len(windows), n_assets, n_periods), np.float32)
    for j in range(n_assets):
        variance = np.ones(len(windows))
        for t in range(n_periods):
            square = (moves[j, t] / _VOLATILITY) ** 2
            for k, window in enumerate(windows):
                signals[k, j, t] = 1 / variance[k]
                variance[k] += (square - variance[k]) / (window + 2)
    return signals


@kernel(fastmath=True)
def _climb(
    signals: Singles,
    moves: Singles,
    steps: Singles,
    short: np.float32,
    is_sized: bool,
    is_one_sided: bool,
    earned: Singles,
) -> Singles:
    """The winner's returns. Each trial's go to ``earned``, which has a row for all or a round."""
    n_signals, _, n_periods = signals.shape
    tried, leading = np.empty_like(steps), np.empty(n_periods, np.float32)
    winner, best = 0, -1e30
    for first in range(0, len(steps), _PER_ROUND):
        trials = range(first, min(first + _PER_ROUND, len(steps)))
        for trial in trials:
            norm = 0.0
            for k in range(n_signals):
                step = steps[trial, k]
                tried[trial, k] = step if trial < _N_RANDOM else tried[winner, k] + _STEP * step
                if is_one_sided:
                    tried[trial, k] = abs(tried[trial, k])
                norm += tried[trial, k] ** 2
            for k in range(n_signals):
                tried[trial, k] *= np.float32(math.sqrt(n_signals / norm))
        rows = earned[first % len(earned) :][: len(trials)]
        _trade(signals, moves, tried[first:], short, is_sized, rows)
        for trial in trials:
            summed = squared = np.float32(0)
            for t in range(n_periods):
                summed += rows[trial - first, t]
                squared += rows[trial - first, t] * rows[trial - first, t]
            score = summed / math.sqrt(squared + 1e-30)  # rises with the Sharpe ratio
            if score > best:
                winner, best = trial, float(score)
        if winner >= first:
            for t in range(n_periods):
                leading[t] = rows[winner - first, t]
    return leading


@kernel(fastmath=True)
def _trade(
    signals: Singles,
    moves: Singles,
    weights: Singles,
    short: np.float32,
    is_sized: bool,
    earned: Singles,
) -> None:
    """Fill each row of ``earned`` with the returns of that row of weights."""
    n_assets, n_periods = moves.shape
    total = np.empty(_TILE, np.float32)
    earned[:] = 0
    for j in range(n_assets):
        for first in range(0, n_periods, _TILE):
            start, size = np.uint64(first), np.uint64(min(_TILE, n_periods - first))
            for trial in range(len(earned)):
                for t in range(size):  # unsigned, so that no index is checked for a minus sign
                    weighted = np.float32(0)
                    for k in range(len(WINDOWS)):  # a constant count, which the compiler unrolls
                        weighted += weights[trial, k] * signals[k, j, start + t]
                    total[t] = weighted
                for t in range(size):
                    long = total[t] if is_sized else np.float32(1)
                    position = long if total[t] > 0 else short * (total[t] < 0)
                    earned[trial, start + t] += moves[j, start + t] * position
