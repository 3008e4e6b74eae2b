"""The model of Harvey, Liu and Zhu (2016), as Appendix D of Chen (2024) states it, and its fit.

Notes
-----
A share p of factors is null. The true t-statistic of each other factor is exponential with mean s,
and the observed one adds a standard normal. With phi and Phi the normal density and distribution,
``|t|`` has the density::

    f(x) = 2 p phi(x) + (1 - p) (a(x) + a(-x)) / s,
    a(x) = exp(1 / (2 s^2) - x / s) Phi(x - 1 / s).

The false-discovery rate at a hurdle h is 2 p Phi(-h) / Pr(|t| > h). A factor is published with the
chance w(x) of `publication_probability`. `fit_hlz` maximises over p and s the log likelihood::

    sum over the published x of  log(f(x) / E w),

and takes the interval for p from the profile likelihood.

References
----------
Harvey, C. R., Liu, Y. and Zhu, H. (2016). ... and the cross-section of expected returns. Review of
Financial Studies 29, 5-68.

Chen, A. Y. (2024). Most claimed statistical findings in cross-sectional return predictability are
likely true. arXiv:2206.15365.
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr, ndtri
lazy from scipy.integrate import quad
lazy from scipy.optimize import brentq, minimize_scalar

from luckbar.errors import InputError
from luckbar.stats.checks import (
    Flags,
    Floats,
    Ints,
    Seed,
    as_generator,
    check_count,
    check_level,
    check_number,
    check_positive,
)
from luckbar.stats.record import as_figures
from luckbar.support.keywords import checks_keywords
from luckbar.zoo.formulas import USUAL_HURDLE, normal_tail

MARGINAL, CLEAR = 1.96, 2.57
"""Half of the results between these two values of ``|t|`` are published, and all above."""

_MAX_FACTORS = 50_000_000
_MAX_HURDLE = 30.0
_LEAST_PUBLISHED = 20
_MOST_NULL = 0.9999
_MEAN_T_RANGE = (0.1, 200.0)
_TINY = np.finfo(float).tiny


def publication_probability(t_stats: ArrayLike) -> Floats:
    """The chance of publication: 0 up to a ``|t|`` of 1.96, a half up to 2.57, and 1 above."""
    abs_t = np.abs(t_stats)
    return 0.5 * (abs_t > MARGINAL) + 0.5 * (abs_t > CLEAR)


def true_density(abs_t: Floats, scale: float) -> Floats:
    """The density of ``|t|`` when t is an exponential of mean ``scale`` plus a standard normal."""
    return (_convolution_term(abs_t, scale) + _convolution_term(-abs_t, scale)) / scale


def true_tail(hurdle: float, scale: float) -> float:
    """The integral of `true_density` above the hurdle."""
    return float(
        normal_tail(hurdle) + _convolution_term(hurdle, scale) - _convolution_term(-hurdle, scale)
    )


def _convolution_term(t: Floats | float, scale: float) -> Floats:
    """The chance that the normal is below ``t`` and the exponential carries it past."""
    return np.exp(0.5 / scale**2 - t / scale + log_ndtr(t - 1 / scale))


def _share_above(hurdle: float, null_share: float, scale: float) -> float:
    return null_share * float(normal_tail(hurdle)) + (1 - null_share) * true_tail(hurdle, scale)


def _share_published(null_share: float, scale: float) -> float:
    return sum(_share_above(hurdle, null_share, scale) for hurdle in (MARGINAL, CLEAR)) / 2


@dataclass(frozen=True)
class HlzDraw:
    """One simulated literature: each factor's true return, its t-statistic, and if published."""

    true_returns: Floats
    t_stats: Floats
    published: Flags


@dataclass(frozen=True, kw_only=True)
class HlzModel:
    """Null factors mixed with factors whose true returns are exponential.

    The defaults are the authors' preferred estimates, with returns in basis points a month.

    Attributes
    ----------
    null_share
        The share of factors whose true return is zero.
    mean_return
        The mean true return of the others.
    standard_error
        That of every factor's sample mean, in the unit of ``mean_return``.
    correlation
        Between any two t-statistics. It moves single histories and no rate.
    n_factors
        How many factors were tried.
    """

    null_share: float = 0.444
    mean_return: float = 55.5
    standard_error: float = 1500 / math.sqrt(12 * 240)
    correlation: float = 0.2
    n_factors: int = 1378

    def __post_init__(self) -> None:
        check_number("null_share", self.null_share, least=0, most=1)
        check_positive("mean_return", self.mean_return)
        check_positive("standard_error", self.standard_error)
        check_number("correlation", self.correlation, least=0, most=1)
        check_count("n_factors", self.n_factors)

    @property
    def mean_true_t(self) -> float:
        """The mean t-statistic of the factors that are not null."""
        return self.mean_return / self.standard_error

    def share_above(self, hurdle: float = USUAL_HURDLE) -> float:
        """The share of all factors with ``|t|`` above the hurdle."""
        check_number("hurdle", hurdle, least=0, most=_MAX_HURDLE)
        return _share_above(hurdle, self.null_share, self.mean_true_t)

    def share_published(self) -> float:
        """The share of all factors that are published."""
        return _share_published(self.null_share, self.mean_true_t)

    def fdr(self, hurdle: float = USUAL_HURDLE) -> float:
        """The share of null factors among all with ``|t|`` above the hurdle, exactly."""
        return self.null_share / self.share_above(hurdle) * float(normal_tail(hurdle))

    def hurdle(self, fdr: float) -> float:
        """The lowest hurdle whose `fdr` is at most this; infinite when all factors are null."""
        if self.null_share <= check_level("fdr", fdr):
            return 0.0
        if self.fdr(_MAX_HURDLE) > fdr:
            return math.inf
        return float(brentq(lambda hurdle: self.fdr(hurdle) - fdr, 0, _MAX_HURDLE, xtol=1e-13))

    def share_earning(self, least_return: float, hurdle: float = USUAL_HURDLE) -> float:
        """The share of the findings whose true return exceeds ``least_return``."""
        start = check_number("least_return", least_return, least=0) / self.standard_error
        return self._mean_among_findings(0, start, hurdle)

    def mean_finding_return(self, hurdle: float = USUAL_HURDLE) -> float:
        """The mean true return of the findings, the null ones included."""
        return self.standard_error * self._mean_among_findings(1, 0.0, hurdle)

    def _mean_among_findings(self, power: int, start: float, hurdle: float) -> float:
        """The mean, given ``|t| > hurdle``, of ``true t ** power`` where it exceeds ``start``."""

        def integrand(mean: float) -> float:
            found = ndtr(mean - hurdle) + ndtr(-mean - hurdle)
            return mean**power * found * math.exp(-mean / self.mean_true_t) / self.mean_true_t

        total = quad(integrand, start, math.inf, epsabs=0, epsrel=1e-11)[0]
        return (1 - self.null_share) * total / self.share_above(hurdle)

    def simulate(self, *, rng: Seed = 0) -> HlzDraw:
        """Draw every factor once, and publish by `publication_probability`."""
        n = check_count("n_factors", self.n_factors, most=_MAX_FACTORS)
        generator = as_generator(rng)
        is_true = generator.random(n) >= self.null_share
        true_returns = is_true * generator.exponential(self.mean_return, n)
        common = math.sqrt(self.correlation) * generator.standard_normal()
        own = math.sqrt(1 - self.correlation) * generator.standard_normal(n)
        t_stats = true_returns / self.standard_error + common + own
        published = generator.random(n) < publication_probability(t_stats)
        return HlzDraw(true_returns, t_stats, published)


@dataclass(frozen=True)
class HlzFit:
    """The model that makes the published t-statistics likeliest.

    Attributes
    ----------
    model
        The fit. Published t-statistics reveal neither its standard error nor its correlation,
        which keep the authors' values; they scale returns and change no rate.
    n_published
        How many ``|t|`` exceed 1.96 and were used.
    null_share_range
        The profile-likelihood interval, for independent factors. It is usually wide: few null
        factors are ever published.
    fdr, fdr_range
        The model's false-discovery rate at the hurdle, and its values at that interval's ends.
    """

    model: HlzModel
    n_published: int
    null_share_range: tuple[float, float]
    fdr: float
    fdr_range: tuple[float, float]


@checks_keywords()
def fit_hlz(t_stats: ArrayLike, *, hurdle: float = USUAL_HURDLE, alpha: float = 0.05) -> HlzFit:
    """Fit the null share, the mean true return and the number of factors tried.

    The authors match quantiles of simulated samples. This maximises the exact likelihood of the
    published values under the same chances of publication.

    Parameters
    ----------
    t_stats
        Published t-statistics. Those within 1.96 of zero are not used.
    hurdle
        Where the false-discovery rate is reported.
    alpha
        The intervals have confidence ``1 - alpha``.
    """
    drop = float(ndtri(check_level("alpha", alpha) / 2)) ** 2 / 2
    abs_t = np.abs(as_figures("t_stats", t_stats)[0])
    abs_t = abs_t[abs_t > MARGINAL]
    if abs_t.size < _LEAST_PUBLISHED:
        raise InputError(
            f"Only {abs_t.size} t-statistics exceed {MARGINAL}.",
            mend=f"The Harvey-Liu-Zhu model needs at least {_LEAST_PUBLISHED}.",
        )
    profile = _ProfileLikelihood(*np.unique(abs_t.round(3), return_counts=True))
    best = profile.best_null_share()
    model = profile.at(best)[1]
    low, high = (profile.interval_end(best, end, drop) for end in (0.0, _MOST_NULL))
    return HlzFit(
        model=replace(model, n_factors=round(abs_t.size / model.share_published())),
        n_published=abs_t.size,
        null_share_range=(low, high),
        fdr=model.fdr(hurdle),
        fdr_range=(profile.at(low)[1].fdr(hurdle), profile.at(high)[1].fdr(hurdle)),
    )


class _ProfileLikelihood:
    """Minus the log likelihood, with the mean true return fitted for each null share."""

    def __init__(self, abs_t: Floats, counts: Ints) -> None:
        self.abs_t, self.counts = abs_t, counts
        self.null_density = 2 * np.exp(-0.5 * abs_t**2) / math.sqrt(2 * math.pi)
        self.at = cache(self._fit)

    def loss(self, null_share: float, mean_true_t: float) -> float:
        true = true_density(self.abs_t, mean_true_t)
        density = null_share * self.null_density + (1 - null_share) * true
        published = _share_published(null_share, mean_true_t)
        logs = np.log(np.maximum(density, _TINY) / published)
        return -float((self.counts * logs).sum())

    def _fit(self, null_share: float) -> tuple[float, HlzModel]:
        found = minimize_scalar(
            lambda log_mean_t: self.loss(null_share, math.exp(log_mean_t)),
            bounds=np.log(_MEAN_T_RANGE),
        )
        mean_return = math.exp(found.x) * HlzModel.standard_error
        return float(found.fun), HlzModel(null_share=null_share, mean_return=mean_return)

    def best_null_share(self) -> float:
        inner = minimize_scalar(lambda share: self.at(share)[0], bounds=(0, _MOST_NULL)).x
        return min((0.0, float(inner)), key=lambda share: self.at(share)[0])

    def interval_end(self, best: float, end: float, drop: float) -> float:
        """How far towards ``end`` the null share can go before the likelihood drops by ``drop``."""
        most = self.at(best)[0] + drop
        if self.at(end)[0] <= most:
            return end
        return float(brentq(lambda share: self.at(share)[0] - most, best, end, xtol=1e-6))
