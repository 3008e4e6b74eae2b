"""The test that a table is a set of trials: its columns must be alike in kind.

A column of prices, positions or excursions would win any search by a mile. Each column's kind is
told by its numbers. One that differs from the rest stops the audit, unless its name and its numbers
agree that it is a usual companion of returns, such as a row number, a bill rate or a price bar.
A name alone decides nothing: a predictor may well be called "Price".
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from luckbar.errors import InputError
from luckbar.support.wording import listing
from luckbar.tables.batches.arrow_numpy import Flags, Floats
from luckbar.tables.batches.names import words
from luckbar.tables.options import ReadOptions
from luckbar.tables.trials.profile import Profile

BILL = words(r"rf|risk.?free|t.?bills?|bills?|cash|libor|sofr|euribor|fed.?funds|[13].?m(onth)?")
INDEX = words(
    r"bench(mark)?|buy.?(and|&)?.?hold|s&p|sp.?500|spx|msci|russell|stoxx|ftse|edhec|hfr[ix]"
)
_YIELD = words(r"^rf$|risk.?free|t.?bills?|libor|sofr|euribor|fed.?funds|yield$")
_EQUITY = words("equity|nav|balance|wealth|capital|portfolio|cum(ulative)?")
_PRICE = words("open|high|low|close|price|px|vwap|bid|ask|mid")
_RETURN = words("ret|returns?|pnl")
_BY_PRODUCT = words(r"(volume|draw.?down(pct)?|dividends|splits)(?![=_]?\d|=)")
_ROW_NUMBER = re.compile(r"(?i)column 1|unnamed: 0|index|idx|row|id|no?\.?|#|obs|x")

BILL_RATE = "a bill rate"
FAR_LARGER = "is far larger than the others"
_LARGEST_SIZE_GAP = 20
_MOST_RECORD_RETURNS = 3  # columns of returns; with more, a table is a sweep and not one record


class ColumnKinds:
    """One flag a column for each thing that its numbers look like.

    ``read(flags)`` gives periods x the flagged columns, for the few tests that compare two.

    Attributes
    ----------
    live
        It varies. A constant or empty column fits any kind.
    counter
        It rises by the same step in every row.
    steady
        It is positive, and its changes are small beside its size.
    level
        It is a price or an equity curve.
    gross
        It is noise around 1.
    running
        It wanders from zero, as a running total does.
    noise
        None of those: it may be returns.
    """

    def __init__(
        self, names: Sequence[str], profile: Profile, read: Callable[[Flags], Floats]
    ) -> None:
        self.names, self.profile, self.read, self.live = names, profile, read, profile.varies
        p, persistence, n = profile, profile.persistence, np.maximum(profile.n, 1)
        self.positive = self.live & (p.low >= 0)
        self.persistent = persistence > np.maximum(0.7, 4 / np.sqrt(n))
        # A random walk of n steps has a persistence above 1 - 30 / n nearly always.
        wanders = self.live & (persistence > np.clip(1 - 30 / n, 0.85, 0.95)) & (n >= 24)
        is_ramp = (np.abs(p.drift) > 0.999 * p.step) & (p.whole | (p.low > 1000)) & (n > 2)
        self.counter = self.live & is_ramp
        self.steady = self._steady()
        from_zero = self.positive & self.persistent & (p.opening > 0.2) & (p.first < 5 * p.step)
        level = ~from_zero & (self.steady | (self.positive & self.persistent))
        overdrawn = wanders & (p.first > 5 * p.step) & (p.first >= 1)
        self.near_one = level & self.steady & (np.abs(p.mean - 1) < 0.1) & (p.first != 1)
        self.gross = self.near_one & (n >= 20) & (persistence < np.where(n < 60, 0.15, 0.4))
        self.level = (level | overdrawn) & ~self.gross
        self.running = (wanders | from_zero) & ~self.level & ~self.gross
        self.noise = self.live & ~(self.level | self.gross | self.running)

    def _steady(self) -> Flags:
        p, persistence = self.profile, self.profile.persistence
        steady = self.positive & (p.mean > 0.5) & (p.step < 0.25 * p.mean)
        steady |= self.positive & (p.step < 0.05 * p.mean) & (persistence > 0.3)
        if 2 * steady.sum() < self.live.sum():  # a few gains may be alike by chance
            steady &= (p.n >= 12) | (p.step < 0.03 * p.mean) | (p.mean > 30)
        is_noise = (p.n >= 30) & (persistence < 0.2) & (p.low > 0) & (np.abs(p.mean - 1) > 0.1)
        return steady & ~is_noise

    def named(self, pattern: re.Pattern[str], among: Flags, whole: bool = False) -> Flags:
        """Which of the columns ``among`` have a name that fits ``pattern``."""
        test = pattern.fullmatch if whole else pattern.search
        flags = np.zeros(len(self.names), bool)
        flags[[j for j in np.flatnonzero(among).tolist() if test(self.names[j])]] = True
        return flags

    def listed(self, flags: Flags, most: int = 3) -> str:
        """The first few of the flagged names."""
        return listing([self.names[j] for j in np.flatnonzero(flags).tolist()], most)

    def companions(self, values: str | None) -> dict[str, Flags]:
        """The columns whose name and numbers agree that they are no trials, by what they are."""
        p = self.profile
        is_index = self.named(_ROW_NUMBER, self.positive & p.whole, whole=True)
        rarely_loses = self.live & (p.n_negative <= 0.1 * p.n) & (p.mean > 0) & (p.high < 25)
        earns = rarely_loses & ~self.steady & (self.persistent | (p.mean > p.sd))
        accrues = self.steady & (p.drift > 0.7 * p.step)
        quoted = self.steady & rarely_loses & (p.first != 1)
        one_signed = self.live & ((p.low >= 0) | (p.high <= 0)) & (p.n >= 12)
        found = {
            "row numbers": self.counter | (is_index & (len(self.names) > 1)),
            BILL_RATE: self.named(BILL, earns | accrues) | self.named(_YIELD, quoted),
            "volumes, drawdowns or dividends": self.named(_BY_PRODUCT, one_signed & ~self.level)
            | self.named(re.compile("(?i)volume"), one_signed, whole=True),
        }
        rest = ~np.any(list(found.values()), axis=0)
        curves, returns = (self.level | self.running) & rest, self.noise & rest & ~one_signed
        usual = self.named(_PRICE, curves) | self.named(_EQUITY, curves)
        is_ledger = returns.sum() >= usual.sum() or self.named(_RETURN, returns).any()
        if values == "levels":
            named = self.named(_RETURN, returns & usual.any())
            found["returns beside prices or equity"] = named
        elif returns.any() and is_ledger and not (values or "").startswith("cumulative"):
            if returns.sum() <= _MOST_RECORD_RETURNS:  # the equity may be the only trial here
                equity = self.named(_EQUITY, usual)
                usual &= ~equity | self._are_totals_of(equity, returns).any()
            return found | {"prices or equity beside returns": usual}
        return found | {"other prices beside the equity or the close": self._spare(curves)}

    def _are_totals_of(self, curves: Flags, returns: Flags, least: float = 0.95) -> Flags:
        """The ``returns`` that correlate above ``least`` with the changes in one of ``curves``."""
        flags = np.zeros_like(returns)
        if curves.any():
            levels, own = self.read(curves & (curves.cumsum() <= 50)), self.read(returns)[1:]
            steps = np.diff(levels, axis=0)
            changes = np.hstack([steps, steps / levels[:-1], steps / (1 + levels[:-1])])
            changes, own = (np.nan_to_num(x, posinf=0, neginf=0) for x in (changes, own))
            matrix = np.corrcoef(own, changes, rowvar=False)
            flags[returns] = (matrix[: own.shape[1], own.shape[1] :] > least).any(axis=1)
        return flags

    def market_returns(self, among: Flags) -> Flags:
        """In one strategy's record, the returns ``among`` that are just those of its price."""
        returns = among & self.noise
        if not 2 <= returns.sum() <= _MOST_RECORD_RETURNS:
            return np.zeros_like(among)
        flags = self._are_totals_of(self.named(_PRICE, self.level & ~among), returns, 0.999)
        return flags & (flags != returns).any()

    def _spare(self, curves: Flags) -> Flags:
        """The open, high and low beside a close; market prices and a balance beside the equity."""
        prices, closes = self.named(_PRICE, curves), self.named(words("close"), curves)
        if (self.named(_EQUITY, curves) & ~prices).any():
            has_equity = self.named(re.compile(r"(?i)\W*equity\W*"), curves, whole=True).any()
            balance = self.named(re.compile(r"(?i)\W*balance\W*"), curves & has_equity, whole=True)
            last = self.named(words("close(.?(price|px))?$|^price$|^px$"), prices)
            return last | balance | self._in_bars(prices & ~last, last)
        adjusted = self.named(words("adj(usted)?"), closes)
        return self._in_bars(prices & ~closes, closes) | (closes & ~adjusted & adjusted.any())

    def _in_bars(self, prices: Flags, closes: Flags) -> Flags:
        """The ``prices`` that keep within a few periods' moves of one of ``closes``.

        Portfolios that are merely called "low" and "high" drift apart.
        """
        p, flags = self.profile, np.zeros_like(prices)
        for j in np.flatnonzero(prices if closes.any() else flags):
            nearest = np.argmin(np.where(closes, np.abs(p.mean - p.mean[j]), np.inf))
            pair = self.read(np.isin(np.arange(len(prices)), [j, nearest]))
            distance = np.nanmedian(np.abs(pair[:, 0] - pair[:, 1]))
            flags[j] = distance <= max(2 * p.step[nearest], 0.25 * p.sd[nearest])
        return flags

    def choose_values(self, among: Flags, source: str, options: ReadOptions) -> str:
        """What most of the columns ``among`` hold, or the error that asks."""
        p, among = self.profile, among & self.live
        if not among.any():
            return "returns"
        n_levels, n = (self.level & among).sum(), np.median(p.n[among])
        if 2 * (self.near_one & among).sum() > among.sum():
            if np.median(p.persistence[self.near_one & among]) > 0.5:
                return "levels"
            if 2 * (self.gross & among).sum() > (self.near_one & among).sum():
                return "gross"
            cause = "The values lie around 1, and are too few to tell equity from gross returns."
            raise InputError(cause, source, f"Pass {options.either('values', 'levels', 'gross')}.")
        are_tiny = self.level & among & (p.high < 0.2)
        are_tiny &= ~self.named(_PRICE, are_tiny) & ~self.named(_EQUITY, are_tiny)
        if 2 * (n_levels - are_tiny.sum()) >= among.sum():
            return "levels"
        # Between the persistence that n returns reach by chance and that which their total has.
        by_chance = (1.9 if among.sum() >= 5 else 2.6) / np.sqrt(n)
        bar = max(min(1 - 15 / n, 0.95), min(1 - 7 / n, 0.7), by_chance)
        are_totals = n >= 10 and np.nanmedian(np.r_[p.persistence[among], bar]) > bar
        if are_totals or 2 * (among & ~self.noise).sum() > among.sum():
            raise InputError(
                f"Each value of {self.listed(among)} stays near the one before, "
                "as running totals, prices and rates do and returns do not.",
                source,
                f"Pass {options.spell('values', 'cumulative')} for compounded returns that start "
                f"at 0, {options.spell('values', 'cumulative-pnl')} for summed returns or profit, "
                f"{options.spell('values', 'levels')} for prices, or "
                f"{options.spell('values', 'returns')} if they are each period's own.",
            )
        if (
            (p.low[among] > 0).all()
            and (p.mean[among] > 0.5).all()
            and n >= 8
            and not options.values
        ):
            cause = f"{self.listed(among)}: never a loss, yet too unsteady for prices."
            raise InputError(
                cause, source, f"Pass {options.either('values', 'levels', 'returns')}."
            )
        return "returns"

    def misfits(self, among: Flags, values: str) -> dict[str, Flags]:
        """The columns ``among`` that differ from the rest, by how they differ."""
        p = self.profile
        is_occasional = among & (p.n > 0) & (p.n_pairs < 0.2 * p.n) & (p.n < 0.5 * p.n.max())
        among = (among & self.live) | (is_occasional & (values == "levels"))
        is_long_noise = self.noise & (p.persistence < 0.3) & (p.n >= 20)
        if values == "levels":
            jumps_about = ~self.steady & (p.persistence < 0.7) & (p.n >= 100)
            is_unsteady = is_long_noise | jumps_about | (self.noise & (p.low < 0))
            found = {
                "moves like returns, counts or flows": is_unsteady
                | is_occasional
                | (~(p.first > 0) & (p.low < 0))
            }
        elif values.startswith("cumulative"):
            found = {"is not a running total": is_long_noise & (p.n >= 50)}
        elif values == "gross":
            found = {"does not lie around 1": ~(np.abs(p.mean - 1) < 0.2) | (p.persistence > 0.9)}
        else:
            found = self._unlike_returns(among)
        odd = {how: flags & among for how, flags in found.items()}
        return {} if (np.any(list(odd.values()), axis=0) == among).all() and len(odd) == 1 else odd

    def _unlike_returns(self, among: Flags) -> dict[str, Flags]:
        p = self.profile
        returns = among & self.noise
        if not returns.any() or among.sum() < 2:
            return {"": np.zeros_like(among)}
        is_smooth = _median(p.persistence[among & (p.n_pairs > 0)], 0) > 0.5
        has_plain_noise = (returns & (p.persistence < 0.3) & (p.n >= 30)).any()
        curves = self.level | self.gross | self.running
        if is_smooth:  # overlapping returns wander too, though not as far as their totals
            curves = (self.level & self.steady & has_plain_noise) | (
                curves & (p.persistence > 0.97) & has_plain_noise
            )
        # One sign throughout must be beyond chance, given the table's usual share of gains.
        n_moves = p.n_positive + p.n_negative
        gains = _median((p.n_positive / np.maximum(n_moves, 1))[returns & (p.low < 0)], 1)
        least = np.log(1e-4 / among.sum())
        never_loses = (p.low >= 0) & (n_moves * np.log(max(gains, 0.7)) < least)
        never_gains = (p.high <= 0) & (n_moves * np.log(max(1 - gains, 0.9)) < least)
        # Overlapping returns keep their sign for long, so there it tells nothing.
        sign_tells = (has_plain_noise or not is_smooth) and (
            p.low[returns] * p.high[returns] < 0
        ).any()
        is_position = p.whole & (p.high - p.low <= 10)
        is_count = is_position & (returns & ~is_position).any()
        is_count |= p.whole & (p.low >= 0) & (returns & ~p.whole).any()
        is_count &= (p.n >= 8) & (n_moves >= 5)
        return {
            "stays near its last value, as prices, totals and exposures do": curves,
            "never changes sign": (never_loses | never_gains) & sign_tells,
            "holds whole numbers, as counts and positions do": is_count,
            FAR_LARGER: _far_larger(p.size, among & (n_moves >= 10) & ~is_count),
        }


def _median(values: Floats, of_none: float) -> float:
    return float(np.median(values)) if len(values) else of_none


def _far_larger(sizes: Floats, among: Flags) -> Flags:
    """The columns ``among`` beyond a wide gap in size. The smallest fifth may be cash-like."""
    ordered = np.sort(sizes[among])[int(among.sum()) // 5 :]
    gaps = np.flatnonzero(ordered[1:] > _LARGEST_SIZE_GAP * ordered[:-1])
    return among & (sizes > ordered[gaps[0]]) if len(gaps) else np.zeros_like(among)
