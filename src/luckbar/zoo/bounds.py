"""Bounds on the share of a zoo of findings that is false."""

from collections.abc import Sequence
from typing import Any, cast

from luckbar.errors import InputError
from luckbar.stats.checks import Seed, check_choice, check_count, check_level, check_number
from luckbar.stats.sharpe import MIN_PERIODS
from luckbar.support.keywords import checks_keywords
from luckbar.support.refusals import refuse_if_set
from luckbar.tables.options import ReadOptions
from luckbar.zoo.cluster_bootstrap import MAX_RESAMPLES, MIN_RESAMPLES
from luckbar.zoo.estimate import KINDS
from luckbar.zoo.formulas import FIRST_BIN, USUAL_HURDLE
from luckbar.zoo.inputs.from_summary import from_summary
from luckbar.zoo.result import FdrBounds
lazy from luckbar.tables.factors import align_factors, factor_names, read_factor_tables
lazy from luckbar.tables.reader import open_input
lazy from luckbar.tables.returns import Returns
lazy from luckbar.zoo.analysis import analyse
lazy from luckbar.zoo.inputs.factors import choose_models, factor_models
lazy from luckbar.zoo.inputs.from_returns import from_returns
lazy from luckbar.zoo.inputs.long_only import check_excess
lazy from luckbar.zoo.inputs.reading import find_zoo
lazy from luckbar.zoo.inputs.signal_table import check_groups, join_signal_facts, read_signal_table
lazy from luckbar.zoo.signals import Zoo

_MAX_HURDLE = 20.0


@checks_keywords(ReadOptions)
def fdr_bounds(
    data: Any = None,
    *,
    kind: str | None = None,
    hurdle: float = USUAL_HURDLE,
    alpha: float = 0.05,
    statistic: str | None = None,
    column: str | None = None,
    group: Any = None,
    factors: Any = None,
    excess: bool = False,
    model: str | Sequence[str] = (),
    signals: Any = None,
    signals_where: str | Sequence[str] = (),
    window: Sequence[str] | None = None,
    min_periods: int = MIN_PERIODS,
    errors: str | None = None,
    n_resamples: int = 1000,
    fit_model: bool = False,
    mean_t: float | None = None,
    share_above: float | None = None,
    share_near_zero: float | None = None,
    rng: Seed = 0,
    **reading: Any,
) -> FdrBounds:
    """Bound the false-discovery rate of the signals whose ``|t|`` clears a hurdle.

    Parameters
    ----------
    data
        A flat list of t-statistics or p-values; or a file, frame or array with a column of them,
        or with returns as periods x signals.
    kind
        ``"mined"`` if this is every signal that was tried, which allows the easy and visual bounds.
        ``"published"`` if results were selected, which allows the extrapolation. If the data
        contradict it, that is an error. Without it, the larger of the two bounds is quoted.
    hurdle
        What ``|t|`` must exceed to count as a finding.
    alpha
        The limits have confidence ``1 - alpha``, and the hurdles hold the rate at ``alpha``.
    statistic, column
        What the data are (``"t"``, ``"p"`` or ``"returns"``) and which column holds them, where
        the names do not tell.
    group
        Also bound each group: a column of ``data`` or of ``signals``, or one label a signal.
    factors
        A file, frame or array of factor returns, ``"file:A,B"`` for some of its columns, or a
        list of those.
    excess
        The returns are long-short, or net of the risk-free rate already. Returns that look
        long-only need either this or ``risk_free``.
    model
        ``"raw"``, ``"capm"``, ``"ff3"``, ``"ff4"``, ``"all"``, factor names with commas between,
        or several of these; the last is quoted. By default, all that the factors allow.
    signals, signals_where
        A table with a row for each signal of the returns, and conditions that its rows must meet.
        Signals without a row are left out.
    window
        The two columns of ``signals`` that hold each signal's first and last year, month or day.
    min_periods
        Signals with fewer returns are left out.
    errors
        ``"plain"``, or ``"serial"`` to widen each for its AR(1) term. By default they are plain
        unless the returns are strongly autocorrelated.
    n_resamples
        Of the periods, for the null and the limits. With 0, the limits assume a correlation of 0.5.
    fit_model
        Also fit the Harvey-Liu-Zhu model to published t-statistics.
    mean_t, share_above, share_near_zero
        In place of ``data``: the mean published ``|t|``; or the shares of a whole search with
        ``|t|`` above the hurdle and, optionally, at most 0.5.
    rng
        A seed or a generator.
    **reading
        The options of `luckbar.tables.options.ReadOptions`, such as ``where`` and ``risk_free``.

    Returns
    -------
    FdrBounds
        ``bound`` and ``upper_limit`` are the figures to quote, as fractions, and ``gains`` has them
        for the gains alone.

    References
    ----------
    Chen, A. Y. (2024). Most claimed statistical findings in cross-sectional return predictability
    are likely true. arXiv:2206.15365.

    Examples
    --------
    >>> fdr_bounds(share_above=0.2).bounds
    {'easy': 0.25}
    >>> round(fdr_bounds(mean_t=4.2).bounds["extrapolation"], 4)
    0.1241
    """
    options = ReadOptions(**reading)
    kind = _one_of("kind", kind, KINDS)
    hurdle = check_number("hurdle", hurdle, least=FIRST_BIN, most=_MAX_HURDLE)
    alpha = check_number("alpha", check_level("alpha", alpha), most=0.5)
    statistic = _one_of("statistic", statistic, ("t", "p", "returns"))
    factors, model, signals_where = _several(factors), _several(model), _several(signals_where)
    window = _pair(window)
    min_periods = check_count("min_periods", min_periods, least=3)
    errors = _one_of("errors", errors, ("plain", "serial"))
    n_resamples = _resamples(n_resamples)
    summary = {"mean_t": mean_t, "share_above": share_above, "share_near_zero": share_near_zero}
    for_returns = {
        "factors": factors,
        "model": model,
        "signals": signals,
        "signals_where": signals_where,
        "window": window,
        "errors": errors,
        "excess": excess or None,
        "risk_free": options.risk_free,
        "benchmark": options.benchmark,
    }

    if data is None:
        refuse_if_set(options.spell, for_returns, "needs returns")
        for_signals = {
            "column": column,
            "group": group,
            "statistic": statistic,
            "where": options.where,
            "fit_model": fit_model or None,
        }
        refuse_if_set(options.spell, for_signals, "needs each signal's figures")
        return FdrBounds(**vars(from_summary(options, kind, hurdle, alpha, **summary)))

    refuse_if_set(options.spell, summary, "stands in for the data, which are given too")
    found = find_zoo(data, options, statistic=statistic, column=column, group=group)
    if isinstance(found, Zoo):
        refuse_if_set(options.spell, for_returns, "needs returns, not t-statistics or p-values")
        zoo = found
    else:
        # The small inputs come first, so that a request past a limit is refused at once.
        signal_table = read_signal_table(signals, signals_where, window, options)
        check_groups(found, signal_table, group)
        factor_tables = read_factor_tables(factors, options)
        chosen = choose_models(factor_names(factor_tables), model, options.spell("factors"))
        with open_input(found) as returns:
            opened = cast(Returns, returns)
            notes = list(opened.assumptions)
            facts = join_signal_facts(opened, signal_table, window, group, notes)
            columns = align_factors(factor_tables, opened)
            notes += columns.assumptions
            models = factor_models(opened, columns.series, chosen, notes)
            check_excess(opened, facts.listed, columns, notes, stated=excess)
            zoo = from_returns(
                opened,
                facts,
                models,
                notes,
                hurdle=hurdle,
                min_periods=min_periods,
                errors=errors,
                n_resamples=n_resamples,
                rng=rng,
            )
    kind = kind or "unknown"
    findings = analyse(zoo, options, kind=kind, hurdle=hurdle, alpha=alpha, fit_model=fit_model)
    return FdrBounds(**vars(findings))


def _one_of(name: str, value: Any, choices: Sequence[str]) -> str | None:
    return None if value is None else check_choice(name, value, choices)


def _several(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, list | tuple) else (given,)


def _pair(window: Any) -> tuple[str, ...] | None:
    if window is not None and len(_several(window)) != 2:
        raise InputError(
            f"`window` is {window!r}.", mend="Name two columns: the start and the end."
        )
    return _several(window) or None


def _resamples(n_resamples: Any) -> int:
    if n_resamples == 0:
        return 0
    return check_count("n_resamples", n_resamples, least=MIN_RESAMPLES, most=MAX_RESAMPLES)
