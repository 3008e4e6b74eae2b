"""Argument checks and array types that every estimator shares."""

import math
import numbers
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from luckbar.errors import InputError

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Numbers = float | Floats | Ints
type Flags = NDArray[np.bool_]
type Seed = int | np.random.SeedSequence | np.random.Generator | None
type Labels = Sequence[Hashable]

MAX_RESAMPLES = 1_000_000
MAX_TRIALS = 1e300
TIE = 1e-10
"""Statistics this close, relative to their scale, are equal but for rounding."""


def as_returns(returns: ArrayLike, name: str = "returns") -> tuple[Floats, Labels]:
    """A periods x trials float array, NaN where a trial has no return, and the trials' labels.

    Labels are a frame's column names, else positions. A single series is one trial. The array may
    share memory with the argument, in either memory order, so callers must not write to it.
    """
    values, labels = as_table(returns, name)
    refuse_infinite(values, labels, name)
    return values, labels


def as_table(returns: ArrayLike, name: str = "returns") -> tuple[Floats, Labels]:
    """`as_returns` without its pass over the values, for a caller that makes one anyway."""
    raw: Any = returns
    if isinstance(raw, np.ma.MaskedArray):
        raw = np.ma.filled(raw.astype(np.float64), np.nan)
    try:
        values = np.asarray(raw)
        if values.dtype.kind == "O" and hasattr(raw, "isna"):  # pandas' nullable columns
            values = np.where(np.asarray(raw.isna()), np.nan, values)
        if values.dtype.kind in "cmM" or _has_dates(raw):
            raise TypeError("it has dates or complex numbers")
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"`{name}` must hold real numbers only ({error}).",
            mend="Keep dates and names out of the columns, or call luckbar.audit.",
        ) from None
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or values.shape[0] < 2 or values.shape[1] < 1:
        raise InputError(
            f"`{name}` has shape {values.shape}.",
            mend="Pass periods x trials, with at least two periods and one trial.",
        )
    if _is_dated(raw, "columns") and not _is_dated(raw, "index"):
        raise InputError(f"`{name}` has dates for columns.", mend="Pass periods x trials: frame.T.")
    return values, tuple(raw.columns) if hasattr(raw, "columns") else range(values.shape[1])


def refuse_infinite(values: Floats, labels: Labels, name: str = "returns") -> None:
    """Name the first infinite value, if there is one."""
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"`{name}` is infinite in row {row} of trial {labels[column]!r}.",
            mend="Correct the value, or mark it as missing with NaN.",
        )


def _is_dated(frame: Any, axis: str) -> bool:
    """Whether an axis of a pandas frame is labelled with dates."""
    kind = getattr(getattr(frame, axis, None), "inferred_type", None)
    return kind in ("datetime64", "datetime", "date", "period")


def _has_dates(frame: Any) -> bool:
    """Whether a polars frame has a temporal column, which it would hand over as day counts."""
    schema = getattr(frame, "schema", None)
    return isinstance(schema, dict) and any(kind.is_temporal() for kind in schema.values())


def check_number(
    name: str, value: Any, *, least: float = -math.inf, most: float = math.inf
) -> float:
    """``value`` as a finite float in [least, most]."""
    if not _is_real(value) or not least <= value <= most:
        raise _refusal(name, value, "a finite number" + _limits(least, most))
    return float(value)


def check_positive(name: str, value: Any) -> float:
    """``value`` as a finite float above zero."""
    if not _is_real(value) or value <= 0:
        raise _refusal(name, value, "a number above 0")
    return float(value)


def check_frequency(periods_per_year: Any) -> None:
    """Refuse a ``periods_per_year`` that is given and is not above zero."""
    if periods_per_year is not None:
        check_positive("periods_per_year", periods_per_year)


def check_count(name: str, value: Any, *, least: int = 1, most: float = math.inf) -> int:
    """``value`` as a whole number in [least, most]."""
    if not _is_real(value) or value != int(value) or not least <= value <= most:
        raise _refusal(name, value, "a whole number" + _limits(least, most))
    return int(value)


def check_level(name: str, value: Any) -> float:
    """``value`` as a probability strictly between 0 and 1."""
    if not _is_real(value) or not 0 < value < 1:
        raise _refusal(name, value, "a fraction between 0 and 1, such as 0.05")
    return float(value)


def check_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    """``value`` as one of ``choices``."""
    if value not in choices:
        raise _refusal(name, value, "one of " + ", ".join(map(repr, choices)))
    return str(value)


def check_resamples(n_resamples: Any) -> int:
    """``n_resamples`` as a whole number within the stated limit."""
    return check_count("n_resamples", n_resamples, most=MAX_RESAMPLES)


def as_generator(rng: Seed) -> np.random.Generator:
    """``rng`` through ``default_rng``."""
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise _refusal("rng", rng, "a whole number from 0 up, a NumPy generator, or None") from None


def _is_real(value: Any) -> bool:
    """Whether it is a finite number that a float can hold."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    try:
        return is_number and math.isfinite(value)
    except OverflowError:
        return False


def _limits(least: float, most: float) -> str:
    bounds = (("at least", least), ("at most", most))
    parts = [f"{word} {bound:,}" for word, bound in bounds if math.isfinite(bound)]
    return ", " + " and ".join(parts) if parts else ""


def _refusal(name: str, value: Any, rule: str) -> InputError:
    return InputError(f"`{name}` is {value!r}.", mend=f"It must be {rule}.")
