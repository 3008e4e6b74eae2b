"""The audit of one search: is its winner skill or luck?"""

from collections.abc import Hashable
from typing import Any, overload

from luckbar.errors import InputError
from luckbar.search.options import AuditOptions
from luckbar.search.references import read_factors
from luckbar.search.result import Audit
from luckbar.search.returns_audit import audit_returns
from luckbar.search.scores_audit import audit_figures, audit_scores
from luckbar.stats.checks import Seed
from luckbar.support.keywords import checks_keywords
from luckbar.tables.batches.times import find_time_columns
from luckbar.tables.inputs import Members, list_members, naming_damage
from luckbar.tables.layouts.detection import find_layout
from luckbar.tables.layouts.scores import Scores
from luckbar.tables.options import ReadOptions
from luckbar.tables.reader import open_input
lazy from luckbar.search.planning import SearchPlan, plan_search

# Each kind of input has options of its own, and refuses those of the others.
_OF_RETURNS = (
    *("benchmark", "risk_free", "beta", "factors", "holdout_from"),
    *("n_resamples", "block_length", "n_blocks", "scheduler"),
)
_OF_SCORES = ("years", "n_periods", "skewness", "kurtosis", "score_units")
_OF_A_PLAN = ("years", "n_periods", "periods_per_year", "n_trials", "alpha", "rng")
_OF_FIGURES = (*_OF_A_PLAN, "sharpe_annual", "skewness", "kurtosis", "steered")


@overload
def audit(returns: Any, **options: Any) -> Audit: ...
@overload
def audit(*, sharpe_annual: float, **options: Any) -> Audit: ...
@overload
def audit(*, n_trials: int, **options: Any) -> SearchPlan: ...
@checks_keywords(ReadOptions)
def audit(
    returns: Any = None,
    *,
    winner: Hashable | None = None,
    n_trials: int | None = None,
    alpha: float = 0.05,
    steered: bool | None = None,
    holdout_from: Any = None,
    beta: float | None = None,
    factors: Any = None,
    n_resamples: int | None = None,
    block_length: float | None = None,
    n_blocks: int | None = None,
    rng: Seed = 0,
    scheduler: str | None = None,
    sharpe_annual: float | None = None,
    years: float | None = None,
    n_periods: int | None = None,
    skewness: float | None = None,
    kurtosis: float | None = None,
    score_units: str | None = None,
    **reading: Any,
) -> Audit | SearchPlan:
    """Tell whether the winner of a search is distinguishable from luck.

    The verdict is the winner's adjusted p-value from `max_sharpe_test`. The deflated Sharpe ratio,
    the haircuts, the Reality Check, SPA and PBO are run beside it as cross-checks.

    Parameters
    ----------
    returns
        Every trial's returns, as periods x trials or in long form, or one Sharpe ratio a trial: a
        NumPy array, a pandas or polars frame, or the path of a file or folder. Leave it out to
        judge ``sharpe_annual`` alone or, without that too, to plan a search of ``n_trials`` over
        ``years``.
    winner
        The name of the trial to judge; by default that of the highest Sharpe ratio.
    n_trials
        All the trials that were run, if some were not kept. Each missing one counts as one more
        independent try.
    alpha
        The accepted chance of calling luck skill.
    steered
        Whether the search chose its later trials by its earlier scores, as an optimiser does. Such
        a search cannot pass on its trials alone. By default the input is examined for signs of it.
    holdout_from
        A date or, without dates, the number of a period from 1. The winner is picked before it, and
        judged alone from it on.
    beta
        The multiple of ``benchmark`` that is taken from every trial. By default each trial's beta
        is estimated, and its alpha is judged.
    factors
        Factor returns against which alpha is judged: a frame, a file, ``"file:A,B"`` for some of
        its columns, or a list of those.
    n_resamples, rng
        Resamples behind the verdict, and their seed. The default is 9999, or 1999 from a hundred
        million returns up.
    block_length, n_blocks
        For the cross-checks: the mean block length of the Reality Check and SPA, chosen from the
        data by default, and PBO's number of blocks.
    scheduler
        The address of a Dask scheduler, whose workers then scan the trials.
    sharpe_annual, skewness, kurtosis
        The winner's figures, in place of ``returns``. The last two are optional.
    years, n_periods
        The length of the backtests behind Sharpe ratios that come without their returns.
    score_units
        ``"annual"``, the default, or ``"period"``: the unit of a table's Sharpe ratios.
    **reading
        How to read the data: ``periods_per_year``, ``benchmark``, ``risk_free``, ``include``,
        ``exclude`` and the other fields of `luckbar.tables.options.ReadOptions`.

    Returns
    -------
    Audit
        Or a `SearchPlan`, if there is neither data nor a Sharpe ratio.

    Examples
    --------
    >>> import numpy as np
    >>> returns = np.random.default_rng(0).normal(0, 0.01, (750, 50))
    >>> audit(returns, periods_per_year=252).significant
    False
    >>> audit(sharpe_annual=2.0, years=5, n_trials=100).significant
    True
    >>> round(audit(years=5, n_trials=200).needed_annual, 2)
    1.56
    """
    sources = [] if factors is None else factors if isinstance(factors, list | tuple) else [factors]
    options = AuditOptions(
        reading=ReadOptions(**reading),
        winner=winner,
        n_trials=n_trials,
        alpha=alpha,
        steered=steered,
        holdout_from=holdout_from,
        beta=beta,
        factors=tuple(sources),
        n_resamples=n_resamples,
        block_length=block_length,
        n_blocks=n_blocks,
        rng=rng,
        scheduler=scheduler,
        sharpe_annual=sharpe_annual,
        years=years,
        n_periods=n_periods,
        skewness=skewness,
        kurtosis=kurtosis,
        score_units=score_units,
    )
    if returns is None:
        return _without_data(options)
    given = list_members(returns, options.reading)
    if options.asks_for_many_resamples and given.members[0].is_file:
        _check_resamples_early(given, options)
    factor_tables = read_factors(options)
    with open_input(given, options.reading) as data:
        if isinstance(data, Scores):
            options.refuse([*_OF_RETURNS, "sharpe_annual"], "to a table of scores", data.source)
            return audit_scores(data, options)
        as_scores = options.spell("layout", "scores")
        mend = f"If these are Sharpe ratios, pass {as_scores}. Else leave it out."
        options.refuse(["sharpe_annual", *_OF_SCORES], "to a table of returns", data.source, mend)
        return audit_returns(data, factor_tables, options)


def _check_resamples_early(given: Members, options: AuditOptions) -> None:
    """Refuse too many resamples from a table's first rows, so that nobody waits for the rest."""
    with naming_damage(given.name):
        source, reading = given.members[0].open(), options.reading
        head, n_columns = source.outline()
    if find_layout(head) == "periods":
        is_narrowed = reading.include or reading.exclude or reading.value_column
        options.resamples_for(1, 1 if is_narrowed else n_columns - len(find_time_columns(head)))


def _without_data(options: AuditOptions) -> Audit | SearchPlan:
    """The audit of a winner's figures, or the plan of a search."""
    sharpe_annual, n_trials = options.sharpe_annual, options.n_trials
    has_length = options.years is not None or options.n_periods is not None
    if n_trials is None or (sharpe_annual is None and not has_length):
        figures = {"sharpe_annual": 1.5, "years": 3, "n_trials": 200}
        separator = " " if options.reading.shell else ", "
        example = separator.join(options.spell(name, value) for name, value in figures.items())
        raise InputError(
            "There is nothing to audit."
            if sharpe_annual is None
            else "A Sharpe ratio cannot be judged without the number of trials that were run.",
            mend=f"Give the search's returns, or its figures, as in {example}. "
            "The last two alone plan a search.",
        )
    if sharpe_annual is None:
        options.refuse([name for name in options.given() if name not in _OF_A_PLAN], "to a plan")
        return plan_search(options, n_trials)
    options.refuse([name for name in options.given() if name not in _OF_FIGURES], "to figures")
    return audit_figures(sharpe_annual, options)
