"""An audit's options and their checks, with messages that spell each as its user typed it."""

import math
import numbers
import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from luckbar.errors import InputError
from luckbar.stats.checks import (
    MAX_RESAMPLES,
    Seed,
    as_generator,
    check_choice,
    check_count,
    check_level,
    check_number,
    check_resamples,
)
from luckbar.stats.max_sharpe import DEFAULT_RESAMPLES
from luckbar.stats.pbo import check_blocks
from luckbar.stats.sharpe import MOST_NAMES_COMPARED
from luckbar.support.text import did_you_mean
from luckbar.support.wording import listing, quote
from luckbar.tables.layouts.scores import Scores
from luckbar.tables.options import ReadOptions
from luckbar.tables.returns import Returns

RESAMPLES_IN_THE_TAIL = 20
"""A default count of resamples leaves at least this many beyond the critical value."""

_MANY_RETURNS = 10**8
_RESAMPLES_OF_MANY_RETURNS = 1999
_MOST_SCORES = 10**11
_FLAGS = frozendict(sharpe_annual="sharpe", rng="seed")


@dataclass(frozen=True, kw_only=True, eq=False)
class AuditOptions:
    """The options of `luckbar.audit`, which describes them. ``factors`` has one entry a source."""

    reading: ReadOptions
    winner: Hashable | None
    n_trials: int | None
    alpha: float
    steered: bool | None
    holdout_from: Any
    beta: float | None
    factors: tuple[Any, ...]
    n_resamples: int | None
    block_length: float | None
    n_blocks: int | None
    rng: Seed
    scheduler: str | None
    sharpe_annual: float | None
    years: float | None
    n_periods: int | None
    skewness: float | None
    kurtosis: float | None
    score_units: str | None

    def __post_init__(self) -> None:
        check_level("alpha", self.alpha)
        if self.n_trials is not None:
            check_count("n_trials", self.n_trials, most=10**15)
        if self.n_blocks is not None:
            check_blocks(self.n_blocks)
        if self.block_length is not None:
            check_number("block_length", self.block_length, least=1)
        as_generator(self.rng)
        if self.score_units is not None:
            check_choice("score_units", self.score_units, ("annual", "period"))
        if self.steered not in (None, True, False):
            raise InputError(f"`steered` is {self.steered!r}.", mend="Pass True, False or None.")
        if self.beta is not None:
            check_number("beta", self.beta)
        if self.reading.benchmark is None:
            self.refuse(["beta"], f"without {self.spell('benchmark')}")
        if self.n_resamples is not None and check_resamples(self.n_resamples) + 1 < 1 / self.alpha:
            enough = math.ceil(RESAMPLES_IN_THE_TAIL / self.alpha)
            raise InputError(
                f"With {self.n_resamples:,} resamples no p-value can reach {self.alpha:g}.",
                mend=f"Pass {self.spell('n_resamples', enough)} or more.",
            )

    def spell(self, name: str, value: object = None) -> str:
        """An option as its user would type it: ``--trials 200`` or ``n_trials=200``."""
        if self.reading.shell:
            name = _FLAGS.get(name, name.removeprefix("n_"))
        return self.reading.spell(name, value)

    def spell_fixed(self) -> str:
        """The option that says that the search was not steered."""
        return "--fixed" if self.reading.shell else "steered=False"

    def given(self) -> dict[str, Any]:
        """The options that have a value, with those for reading the data."""
        values = {
            each.name: getattr(owner, each.name)
            for owner in (self, self.reading)
            for each in fields(owner)
            if each.name not in ("reading", "shell")
        }
        return {
            name: value
            for name, value in values.items()
            if value is not None and not (isinstance(value, tuple) and not value)
        }

    def settings(self) -> dict[str, Any]:
        """`given` as plain data. A series or a generator is only said to have been given."""
        return {name: _plain(value) for name, value in self.given().items() if name != "scheduler"}

    def refuse(
        self, names: Iterable[str], why: str, where: str = "", mend: str = "Leave it out."
    ) -> None:
        """Refuse any of these options that is set, since it would be ignored without a word."""
        for name in filter(self.given().__contains__, names):
            is_fixed = name == "steered" and not self.steered
            option = self.spell_fixed() if is_fixed else self.spell(name)
            raise InputError(f"{option} does not apply {why}.", where, mend)

    @property
    def asks_for_many_resamples(self) -> bool:
        """Whether the options call for more resamples than a small search gets by default."""
        return self._resamples(DEFAULT_RESAMPLES) > DEFAULT_RESAMPLES

    def _resamples(self, usual: int) -> int:
        for_level = math.ceil(min(RESAMPLES_IN_THE_TAIL / self.alpha, 1e18)) - 1
        return int(self.n_resamples or max(usual, for_level))

    def resamples_for(self, n_periods: int, n_trials: int) -> int:
        """The resamples asked for, or a default that suits the input's size and the level."""
        is_large = n_periods * n_trials >= _MANY_RETURNS
        n_resamples = self._resamples(_RESAMPLES_OF_MANY_RETURNS if is_large else DEFAULT_RESAMPLES)
        if n_resamples > MAX_RESAMPLES:
            raise InputError(
                f"Level {self.alpha:g} needs over {MAX_RESAMPLES:,} resamples, the limit.",
                mend=f"Pass {self.spell('alpha', RESAMPLES_IN_THE_TAIL / MAX_RESAMPLES)} or more.",
            )
        if n_resamples * n_trials > _MOST_SCORES:
            raise InputError(
                f"{n_resamples:,} resamples of {n_trials:,} trials are past the limit of "
                f"{_MOST_SCORES:,} in all.",
                mend=f"Pass {self.spell('n_resamples', _MOST_SCORES // n_trials)} or fewer.",
            )
        return n_resamples

    def unseen_trials(self, data: Returns | Scores) -> int:
        """How many of the ``n_trials`` that were run are not among those given."""
        n_trials, n_given = self.n_trials, len(data.names)
        if n_trials is None:
            return 0
        if n_trials < n_given:
            raise InputError(
                f"{self.spell('n_trials', n_trials)} is fewer than the {n_given:,} given.",
                data.source,
                f"Count every trial that was run: if {n_trials:,} more were not kept, pass "
                f"{self.spell('n_trials', n_given + n_trials)}.",
            )
        return int(n_trials) - n_given

    def named_trial(self, data: Returns | Scores) -> int | None:
        """The position of the trial that the user named as the winner, if any."""
        if self.winner is None:
            return None
        if isinstance(self.winner, tuple):  # a column of a MultiIndex
            settings = list(zip(*data.parameters.values(), strict=True))
            if self.winner in settings:
                return settings.index(self.winner)
        wanted = str(self.winner)
        if wanted in data.names:
            return data.names.index(wanted)
        raise InputError(
            f"No trial is named {quote(wanted)}.",
            data.source,
            did_you_mean(wanted, data.names[:MOST_NAMES_COMPARED])
            or f"Give {self.spell('winner')} one of {listing(data.names)}.",
        )


def _plain(value: Any) -> Any:
    match value:
        case str() | numbers.Real():
            return value
        case os.PathLike():
            return os.fspath(value)
        case tuple():
            return [_plain(item) for item in value]
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
    return str(value) if hasattr(value, "isoformat") else "given in Python"
