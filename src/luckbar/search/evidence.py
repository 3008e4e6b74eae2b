"""What a cross-check is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from luckbar.errors import InputError
from luckbar.search.findings import Counts, Verdict, Winner
from luckbar.search.sample import MOST_HELD
from luckbar.search.scan import SearchScan
from luckbar.search.trials import Trials
from luckbar.stats.checks import Seed
from luckbar.stats.matrix import ReturnsMatrix

NEEDS_RETURNS = "It needs every trial's returns."


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A search on which the verdict has been passed.

    Asking for what the input cannot give raises an `InputError`, whose cause is then shown as the
    reason why the cross-check was skipped.

    Attributes
    ----------
    trials, counts, winner, winner_position, verdict
        As in the audit's findings.
    scan
        The pass over the returns; None if only Sharpe ratios were given.
    is_capped
        Whether the winner failed because its trades do not bear out its Sharpe ratio.
    is_steered
        Whether the trials were chosen by their scores on these periods.
    rng
        The user's seed.
    """

    trials: Trials
    counts: Counts
    winner: Winner
    winner_position: int
    verdict: Verdict
    scan: SearchScan | None = None
    is_capped: bool = False
    is_steered: bool = False
    rng: Seed = 0

    @property
    def winner_options(self) -> dict[str, Any]:
        """The keywords that make a closed-form method judge this winner, at this level."""
        return {
            "winner": self.winner_position,
            "alpha": self.verdict.alpha,
            "periods_per_year": self.trials.periods_per_year,
        }

    def require_scan(self) -> SearchScan:
        """The pass over the returns."""
        if self.scan is None:
            raise InputError(NEEDS_RETURNS)
        return self.scan

    @cached_property
    def returns(self) -> ReturnsMatrix:
        """The excess returns of the trials that can win, in the form that the methods take."""
        if (held := self.require_scan().held) is None:
            raise InputError(
                f"Past {MOST_HELD:,} returns the trials are never all in memory at once."
            )
        return held.eligible()

    def why_a_pass_differs(self, usual_reason: str) -> str:
        """Why a method that sees only Sharpe ratios passes a winner that failed."""
        if self.is_capped:
            return (
                "these take the Sharpe ratio at face value, "
                "which the winner's trades do not bear out"
            )
        return usual_reason
