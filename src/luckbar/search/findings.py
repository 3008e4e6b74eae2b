"""What an audit found: the data behind its text, its HTML report and its JSON."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
lazy import pandas as pd

from luckbar.search.trials import Trials
from luckbar.search.yardstick import Baseline, Yardstick
from luckbar.stats.checks import Floats
from luckbar.stats.sharpe import SharpeRatios
from luckbar.support.json_data import json_data

type Outcome = Literal["significant", "not_significant", "unsettled", "withheld", "too_short"]
JSON_VERSION = 1
MOST_LISTED = 10_000
"""Trials in each list of the JSON, best first. `Audit.to_frame` has them all."""


@dataclass(frozen=True)
class Winner:
    """The trial that is judged.

    Attributes
    ----------
    rank
        Its place by Sharpe ratio among the trials that can win; 1 unless the user named it.
    n_periods, years
        Its own history.
    naive_p_value
        The single test, which ignores the search.
    """

    name: str
    rank: int
    sharpe: float
    sharpe_annual: float
    n_periods: int
    years: float
    skewness: float
    kurtosis: float
    naive_p_value: float


@dataclass(frozen=True)
class Verdict:
    """Whether the winner is distinguishable from luck.

    Attributes
    ----------
    outcome
        With ``"too_short"`` there is no verdict, and every p-value is None. With ``"withheld"``
        the p-value would pass, but the data may be misread or the winner was ruined. With
        ``"unsettled"`` it would pass, but the search was steered, so it is too small.
    p_value, mc_error
        The winner's p-value, adjusted for the whole search, and its Monte Carlo error.
    any_skill_p_value
        The test of whether any trial has skill.
    n_survivors
        Trials that pass at ``alpha``, the winner included.
    withheld
        Why there is no pass despite the p-value, in sentences; otherwise None.
    """

    outcome: Outcome
    significant: bool
    alpha: float
    method: str
    p_value: float | None = None
    mc_error: float | None = None
    any_skill_p_value: float | None = None
    n_resamples: int | None = None
    n_survivors: int = 0
    withheld: str | None = None

    @classmethod
    def of(
        cls,
        trials: Trials,
        position: int,
        alpha: float,
        method: str,
        n_resamples: int | None = None,
        doubt: str | None = None,
        unsettled: str | None = None,
    ) -> Verdict:
        """The verdict on the trial at ``position``.

        A ``doubt`` about the data, or a reason that the search is ``unsettled``, takes its pass.
        """
        p_value, error = float(trials.p_values[position]), float(trials.mc_errors[position])
        n_survivors = int(trials.significant.sum())
        if math.isnan(p_value):
            return cls("too_short", False, alpha, method, n_survivors=n_survivors)
        passes = bool(trials.significant[position])
        withheld = (doubt or unsettled) if p_value <= alpha else None
        outcome: Outcome = "significant" if passes else "not_significant"
        if withheld:
            outcome = "withheld" if doubt else "unsettled"
        return cls(
            outcome,
            passes,
            alpha,
            method,
            p_value=p_value,
            mc_error=None if math.isnan(error) else error,
            any_skill_p_value=float(np.nanmin(trials.p_values)),
            n_resamples=n_resamples,
            n_survivors=n_survivors,
            withheld=withheld,
        )

    def by_p_value(self) -> Verdict:
        """The verdict as the test alone gives it, which is what a cross-check is compared with."""
        if not self.withheld:
            return self
        return replace(self, outcome="significant", significant=True, withheld=None)


@dataclass(frozen=True)
class Steering:
    """Whether the search chose its later trials by its earlier scores.

    Attributes
    ----------
    evidence, reason
        What decided it, in a word and as a clause.
    """

    steered: bool
    evidence: Literal["stated", "sampler", "grid", "tool", "order", "sorted", "blend"]
    reason: str


@dataclass(frozen=True)
class LuckBar:
    """Annual Sharpe ratios that the search reaches without skill.

    Attributes
    ----------
    median_annual, critical_annual
        Reached half of the time, and with probability ``alpha``.
    winner_hurdle_annual
        What the winner needs to pass, given its own length and autocorrelation. This is the bar
        that decides, and the one that is shown.
    """

    median_annual: float
    critical_annual: float
    winner_hurdle_annual: float


@dataclass(frozen=True)
class AfterSelection:
    """The winner's true annual Sharpe ratio, allowing for its having been picked as the best.

    Attributes
    ----------
    expected_annual
        The forecast of `luckbar.expected_sharpe`. None for a steered search.
    estimate_annual, low_annual, high_annual
        The median-unbiased estimate of `luckbar.selected_sharpe`, and its interval. They need
        returns.
    """

    expected_annual: float | None
    estimate_annual: float | None = None
    low_annual: float | None = None
    high_annual: float | None = None


@dataclass(frozen=True)
class YearResult:
    """The winner's return and deepest drawdown in one calendar year."""

    year: int
    n_periods: int
    total_return: float
    max_drawdown: float


@dataclass(frozen=True, kw_only=True)
class Performance:
    """What the winner earned in the periods that are judged, with nothing taken from its returns.

    Attributes
    ----------
    in_money, compounded
        Whether the figures are amounts of money and not fractions, and whether returns were
        compounded and not added.
    max_drawdown
        The deepest fall from a peak, as a positive number.
    by_year
        Empty without dates.
    betas, alpha_annual
        From the regression on the benchmark or the factors, if there was one.
    """

    in_money: bool
    compounded: bool
    return_annual: float
    volatility_annual: float
    max_drawdown: float
    by_year: tuple[YearResult, ...]
    betas: dict[str, float]
    alpha_annual: float | None


@dataclass(frozen=True)
class MoreHistory:
    """Further years after which a winner that failed would pass; None if it never would.

    Attributes
    ----------
    years_at_sample_sharpe, years_at_expected, years_at_estimate
        If it goes on to earn its in-sample Sharpe ratio, or either point of `AfterSelection`.
    """

    years_at_sample_sharpe: float | None
    years_at_expected: float | None
    years_at_estimate: float | None


@dataclass(frozen=True, kw_only=True)
class CrossCheck:
    """One other method's answer on the same evidence.

    Attributes
    ----------
    key
        Its name in the JSON, and as an attribute of `CrossChecks`.
    title, question, summary
        Its line in the report: what it is called, what it asks, and its figures.
    mark
        Its own verdict in a word: "pass", "fail", "mixed", "close", "low", "usual", "high" or "".
    disagreement
        If it disagrees with the verdict, a clause that says why.
    result, json
        The method's own result, and the part of that which goes into the JSON.
    """

    key: str
    title: str
    question: str
    mark: str
    summary: str
    disagreement: str | None
    result: Any = field(repr=False, compare=False)
    json: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Skipped:
    """A cross-check, or a part of one, that was not run, with the reason as a sentence."""

    key: str
    title: str
    reason: str


@dataclass(frozen=True)
class CrossChecks:
    """The other methods. Each one's own result is an attribute, which is None if it was not run.

    Attributes
    ----------
    names
        Those attributes' names, such as ``spa`` and ``pbo``.
    completed
        The checks that were run, in the report's order.
    skipped, why_skipped
        The reason why a check was not run, by its key; and the same in sentences.
    disagreement
        Why some checks disagree with the verdict; None if none does.
    """

    names: tuple[str, ...]
    completed: tuple[CrossCheck, ...] = ()
    skipped: dict[str, str] = field(default_factory=dict)
    why_skipped: tuple[str, ...] = ()
    disagreement: str | None = None

    def __getattr__(self, key: str) -> Any:
        if key not in vars(self).get("names", ()):  # unpickling asks before the fields are set
            raise AttributeError(f"There is no cross-check named {key!r}.", name=key, obj=self)
        return next((check.result for check in self.completed if check.key == key), None)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.names]

    @property
    def notes(self) -> tuple[str, ...]:
        """The sentences that follow the checks' lines in a report."""
        return (self.disagreement, *self.why_skipped) if self.disagreement else self.why_skipped

    def to_dict(self) -> dict[str, Any]:
        """The object ``cross_checks`` of the JSON."""
        found = dict.fromkeys(self.names) | {check.key: check.json for check in self.completed}
        return {**found, "skipped": self.skipped, "disagreement": self.disagreement}


def mark_of(passes: list[bool]) -> str:
    """The mark of a cross-check that is made of one or more tests."""
    return "pass" if all(passes) else "mixed" if any(passes) else "fail"


def attributes(result: object, names: Iterable[str]) -> dict[str, Any]:
    """Some attributes of a result, by name."""
    return {name: getattr(result, name) for name in names}


@dataclass(frozen=True)
class Counts:
    """How the trials divide up.

    Attributes
    ----------
    given, unseen
        In the input; and run but not kept.
    dead, too_short
        Given, but unable to win.
    duplicates
        Given, and identical to an earlier trial.
    unfinished
        Among the dead: those that were pruned or failed. They still count as tries.
    """

    given: int
    unseen: int
    dead: int
    too_short: int
    duplicates: int
    unfinished: int = 0

    @classmethod
    def of(
        cls, moments: SharpeRatios, n_unseen: int, *, n_duplicates: int = 0, n_unfinished: int = 0
    ) -> Counts:
        """The counts of a search that ran ``n_unseen`` trials besides those given."""
        dead, too_short = int(moments.dead.sum()), int(moments.too_short.sum())
        return cls(len(moments.dead), n_unseen, dead, too_short, n_duplicates, n_unfinished)

    @property
    def live(self) -> int:
        """The trials given that have a Sharpe ratio."""
        return self.given - self.dead

    @property
    def without_results(self) -> int:
        """The tries that left no Sharpe ratio: those not kept, pruned or failed."""
        return self.unseen + self.unfinished


@dataclass(frozen=True, kw_only=True)
class Holdout:
    """How the winner was picked before a holdout. The other findings are of the holdout alone.

    Attributes
    ----------
    start
        The holdout's first date, or the number of its first period.
    n_periods_before, sharpe_annual_before, rank_before
        The winner's record before that, and its place among the trials.
    was_seen
        Whether the search seems to have been steered by the holdout too.
    n_given, n_unseen
        The trials that it was picked from, and those that were run but not kept.
    """

    start: str
    n_periods_before: int
    sharpe_annual_before: float
    rank_before: int
    was_seen: bool
    n_given: int
    n_unseen: int


@dataclass(frozen=True)
class Curves:
    """Cumulative returns of the winner (the first column) and of others, at a few hundred times."""

    times: Any
    levels: Floats
    compounded: bool


@dataclass(frozen=True)
class Pictures:
    """What the report draws besides the findings."""

    curves: Curves | None = None
    lucky_maxima_annual: Floats | None = None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AuditFindings:
    """What `luckbar.audit` found.

    Attributes
    ----------
    evidence
        What was given: every trial's returns, one score a trial, or the winner's figures.
    n_trials
        All trials, given or not; ``counts`` divides them up.
    n_periods, periods_per_year, start, end
        The sample. ``start`` and ``end`` are None without dates.
    baseline, baseline_title
        What the trials must beat: its kind, and its name in a sentence.
    one_exposure
        Whether there is no benchmark, and nearly all the trials move together.
    winner, verdict, steering, luck_bar, after_selection, more_history, performance, cross_checks
        The findings. One that the evidence cannot give is None.
    holdout
        How the winner was picked, if only a holdout is judged.
    settings
        The options that had a value, by their names in Python.
    assumptions
        What was assumed or set aside, in sentences.
    trials, winner_position
        Every trial's figures, in the input's order, and the winner's place among them.
    pictures
        What the HTML report draws.
    """

    source: str
    evidence: Literal["returns", "scores", "figures"]
    n_trials: int
    n_periods: int
    periods_per_year: float
    start: str | None = None
    end: str | None = None
    baseline: Baseline = Yardstick.baseline
    baseline_title: str = Yardstick.title
    one_exposure: bool = False
    winner: Winner
    verdict: Verdict
    steering: Steering
    holdout: Holdout | None = None
    luck_bar: LuckBar | None = None
    after_selection: AfterSelection | None = None
    more_history: MoreHistory | None = None
    performance: Performance | None = None
    cross_checks: CrossChecks
    counts: Counts
    assumptions: tuple[str, ...]
    settings: dict[str, Any]
    trials: Trials
    winner_position: int
    pictures: Pictures = field(default_factory=Pictures)

    @property
    def p_value(self) -> float | None:
        """The winner's p-value, adjusted for the search; None if the sample is too short."""
        return self.verdict.p_value

    @property
    def significant(self) -> bool:
        """Whether the winner is distinguishable from luck."""
        return self.verdict.significant

    @property
    def survivors(self) -> list[str]:
        """The names of the trials that pass, best first."""
        ranking = self.trials.ranking
        return self.trials.names_at(ranking[self.trials.significant[ranking]])

    def to_frame(self) -> pd.DataFrame:
        """One row a trial, best first, indexed by name, with a column for each parameter."""
        columns = self.trials.columns(self.trials.ranking)
        for name, values in self.trials.parameters_at(self.trials.ranking).items():
            columns[f"parameter_{name}" if name in columns else name] = values
        return pd.DataFrame(columns).set_index("name")

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        hidden = ("trials", "winner_position", "pictures")
        found = attributes(self, (f.name for f in fields(self) if f.name not in hidden))
        found["cross_checks"] = self.cross_checks.to_dict()
        trials, moments = self.trials, self.trials.moments
        flagged = {
            "dead": moments.dead,
            "too_short": moments.too_short,
            "duplicates": trials.duplicates,
        }
        set_aside = {
            kind: trials.names_at(np.flatnonzero(flags)[:MOST_LISTED])
            for kind, flags in flagged.items()
        }
        listed = {"survivors": self.survivors[:MOST_LISTED], "set_aside": set_aside}
        return json_data({"version": JSON_VERSION, **found, **listed, "trials": self._rows()})

    def _rows(self) -> list[dict[str, Any]]:
        best = self.trials.ranking[:MOST_LISTED]
        columns, parameters = self.trials.columns(best), self.trials.parameters_at(best)
        return [
            {key: values[row] for key, values in columns.items()}
            | {"parameters": {key: values[row] for key, values in parameters.items()}}
            for row in range(len(best))
        ]
