"""The deflated Sharpe ratio, at every count of the trials that the evidence allows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from luckbar.errors import InputError
from luckbar.search.budget import affordable_counts, resamples_for_counts
from luckbar.search.evidence import Evidence
from luckbar.search.findings import CrossCheck, Skipped, attributes, mark_of
from luckbar.stats.deflated_sharpe import DeflatedSharpe, deflated_sharpe
from luckbar.stats.effective_trials import METHODS, conclude_counts, effective_trials
from luckbar.support.wording import count_text

ORDER = 10
TITLES = frozendict(deflated_sharpe="Deflated Sharpe (DSR)")

_COUNT_TITLES = frozendict(
    all="every trial",
    average_correlation="average correlation",
    pca_95="95% of variance",
    kaiser="Kaiser",
    cheverud_nyholt="Cheverud-Nyholt",
    maximum="fit to the maximum",
)
_TOO_SLOW = "Counting the trials that way is too slow at this size."
_BAND_KEYS = ("count", "n_trials", "probability", "significant", "benchmark_sharpe_annual")


@dataclass(frozen=True)
class DeflatedAtCount(DeflatedSharpe):
    """A `DeflatedSharpe`, with the way that its trials were counted.

    Attributes
    ----------
    count
        A method of `luckbar.effective_trials`, or ``"all"``.
    """

    count: str

    @property
    def title(self) -> str:
        """The count's name in a report."""
        return _count_title(self.count)


@dataclass(frozen=True)
class DeflationBand:
    """The deflated Sharpe ratio at each count of the trials, from the lowest to the highest."""

    band: tuple[DeflatedAtCount, ...]

    @property
    def survival_crossing(self) -> float | None:
        """N*: the winner passes for every count below it. None if not even for two."""
        return self.band[-1].survival_crossing

    @property
    def sharpe_sd(self) -> float:
        """The per-period spread of Sharpe ratios that is taken for luck."""
        return self.band[-1].sharpe_sd


def run(evidence: Evidence) -> Iterator[CrossCheck | Skipped]:
    """The effective counts need returns. Without them the band has the plain count alone."""
    counts: Mapping[str, float] = {}
    try:
        counts = _effective_counts(evidence)
    except InputError as refusal:
        yield Skipped("effective_trials", "effective counts", refusal.cause)
    else:
        left_out = [method for method in METHODS if method not in counts]
        yield from (Skipped(method, _count_title(method), _TOO_SLOW) for method in left_out)

    found = _deflate(evidence, {**counts, "all": evidence.counts.live})
    passes = [at.significant for at in found.band]
    yield CrossCheck(
        key="deflated_sharpe",
        title=TITLES["deflated_sharpe"],
        question="How sure is it that the winner beats luck's expected best?",
        mark=mark_of(passes),
        summary=_summary(found),
        disagreement=_disagreement(evidence, passes),
        result=found,
        json={
            "band": [attributes(at, _BAND_KEYS) for at in found.band],
            **attributes(found, ("survival_crossing", "sharpe_sd")),
        },
    )


def _effective_counts(evidence: Evidence) -> dict[str, float]:
    scan = evidence.require_scan()
    if scan.plan.counts is not None and scan.summary.counts is not None:
        return conclude_counts(
            scan.summary.counts, scan.plan.counts, evidence.trials.moments
        ).counts
    shape = evidence.returns.values.shape
    return effective_trials(
        evidence.returns,
        methods=affordable_counts(*shape, is_held=True),
        n_resamples=resamples_for_counts(*shape),
        rng=evidence.rng,
    ).counts


def _count_title(count: str) -> str:
    return _COUNT_TITLES.get(count, count)


def _deflate(evidence: Evidence, counts: Mapping[str, float]) -> DeflationBand:
    """Trials that were not kept add to every count."""
    band = []
    for name in sorted(counts, key=counts.__getitem__):
        n_trials = counts[name] + evidence.counts.without_results
        at = deflated_sharpe(evidence.trials.moments, n_trials=n_trials, **evidence.winner_options)
        band.append(DeflatedAtCount(**vars(at), count=name))
    return DeflationBand(tuple(band))


def _summary(found: DeflationBand) -> str:
    first, last = found.band[0], found.band[-1]
    levels = _from_to(f"{first.probability:.2f}", f"{last.probability:.2f}")
    if last.n_trials == 1:
        return f"{levels} for one trial"
    counts = _from_to(count_text(first.n_trials), count_text(last.n_trials))
    kind = "effective trials" if first.n_trials < last.n_trials else "trials"
    if found.survival_crossing is None:
        limit = "no N*: fails even at 2"
    elif found.survival_crossing < 1e9:
        limit = f"passes below N* = {count_text(found.survival_crossing)}"
    else:
        limit = "N* is over a billion"
    return f"{levels} at {counts} {kind}; {limit}"


def _from_to(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _disagreement(evidence: Evidence, passes: list[bool]) -> str | None:
    if evidence.verdict.significant:
        if all(passes):
            return None
        if evidence.counts.live > 1:
            return "DSR takes all spread between trials for luck, though real edges widen it too"
        return "DSR asks for a margin over luck's usual best, which few real edges have"
    if all(passes):
        return evidence.why_a_pass_differs(
            "DSR measures luck by the spread between trials, which understates it here"
        )
    if any(passes):
        return "DSR passes only at counts that understate how many tries luck had"
    return None
