"""Factor models, from the columns of one or more factor files."""

from collections.abc import Collection, Sequence

import numpy as np

from luckbar.errors import InputError
from luckbar.stats.checks import Floats
from luckbar.stats.sharpe import column_moments
from luckbar.support.wording import listing, quote, squeeze
from luckbar.tables.factors import MOST_FACTORS
from luckbar.tables.returns import Returns
from luckbar.zoo.signals import RAW

MODELS = {
    "capm": ("market",),
    "ff3": ("market", "size", "value"),
    "ff4": ("market", "size", "value", "momentum"),
}

_ALIASES = {
    "market": ("mktrf", "rmrf", "mktminusrf", "marketrf", "mktexcess", "rmkt", "mkt", "market"),
    "size": ("smb", "size"),
    "value": ("hml", "value"),
    "momentum": ("mom", "umd", "wml", "pr1yr", "momentum"),
}


def market_factor(columns: dict[str, Floats]) -> Floats | None:
    """The market factor, if there is one."""
    name = _column_for("market", columns)
    return None if name is None else columns[name]


def choose_models(
    columns: Collection[str], wanted: Sequence[str], option: str
) -> dict[str, list[str]]:
    """Each model's factors by name, always with none for `RAW`; the one to quote is last."""
    models: dict[str, list[str]] = {RAW: []}
    for model in wanted or _available(columns):
        if model.casefold() == RAW:
            models[RAW] = models.pop(RAW)
            continue
        names = models[model] = _columns_of(model, columns, option)
        if len(names) > MOST_FACTORS:
            cause = f"Model {quote(model)} has {len(names):,} factors."
            raise InputError(cause, mend=f"Name at most {MOST_FACTORS} of the columns.")
    return models


def factor_models(
    returns: Returns, columns: dict[str, Floats], chosen: dict[str, list[str]], notes: list[str]
) -> dict[str, Floats | None]:
    """The periods x factors of each model from `choose_models`, and None for `RAW`."""
    models: dict[str, Floats | None] = dict.fromkeys(chosen)
    for model, names in chosen.items():
        if not names:
            continue
        factors = models[model] = _checked(model, np.column_stack([columns[n] for n in names]))
        n_known = int(np.count_nonzero(~np.isnan(factors).any(axis=1)))
        reach = "" if n_known == returns.n_periods else f", known in {n_known:,} of the periods"
        notes.append(f"Model {model} regresses on {listing(names, MOST_FACTORS)}{reach}.")
    return models


def _column_for(role: str, columns: Collection[str]) -> str | None:
    squeezed = {squeeze(name): name for name in columns}
    return next((squeezed[alias] for alias in _ALIASES[role] if alias in squeezed), None)


def _available(columns: Collection[str]) -> list[str]:
    """The standard models that the columns allow, and all the columns if those leave some out."""
    models = [m for m, roles in MODELS.items() if all(_column_for(role, columns) for role in roles)]
    n_used = len(MODELS[models[-1]]) if models else 0
    return [*models, "all"] if n_used < len(columns) else models


def _columns_of(model: str, columns: Collection[str], option: str) -> list[str]:
    if not columns:
        raise InputError(f"Model {quote(model)} needs factors.", mend=f"Pass {option}.")
    if model.casefold() == "all":
        return list(columns)
    if roles := MODELS.get(model.casefold()):
        found = {
            f"{role} factor, such as {_ALIASES[role][0].upper()}": _column_for(role, columns)
            for role in roles
        }
    else:
        squeezed = {squeeze(name): name for name in columns}
        found = {
            f"column {quote(part.strip())}": squeezed.get(squeeze(part))
            for part in model.split(",")
        }
    for what, name in found.items():
        if name is None:
            raise InputError(
                f"Model {quote(model)} needs a {what}; "
                f"the factors are {listing(list(columns), 20)}.",
                mend=f"Add a file with {option}, or choose raw, {', '.join(MODELS)}, all, "
                "or column names with commas between.",
            )
    return [name for name in found.values() if name]


def _checked(model: str, factors: Floats) -> Floats:
    known = factors[~np.isnan(factors).any(axis=1)]
    if len(known) <= factors.shape[1] + 2:
        cause = (
            f"The factors of model {quote(model)} cover only {len(known)} of the returns' periods."
        )
        raise InputError(cause, mend="Check the dates of both files.")
    moments = column_moments(known)
    if moments.dead.any() or np.linalg.cond((known - moments.mean) / moments.sd) > 1e4:
        cause = f"A factor of model {quote(model)} is constant, or a combination of the others."
        raise InputError(cause, mend="Name the columns to use as the model.")
    return factors
