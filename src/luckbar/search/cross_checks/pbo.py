"""The probability of backtest overfitting, beside the range that it takes without skill."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from luckbar.errors import InputError
from luckbar.search.evidence import Evidence
from luckbar.search.findings import CrossCheck, Skipped, attributes
from luckbar.stats.pbo import PboResult
from luckbar.stats.pbo_scan import conclude_pbo_scan

ORDER = 40
TITLES = frozendict(pbo="Overfitting (PBO)")

_KEYS = (
    "probability",
    "no_skill_low",
    "no_skill_high",
    "probability_of_loss",
    "degradation_slope",
    "n_blocks",
    "n_splits",
    "n_ranked",
    "mc_error",
)


@dataclass(frozen=True)
class PboWithRange(PboResult):
    """A `PboResult` whose range without skill has been computed; None where that was skipped.

    Attributes
    ----------
    n_ranked
        The trials among which the winners were ranked: all, or a random sample.
    mc_error
        The standard error from trying a sample of the splits; 0 if all were tried.
    """

    n_ranked: int
    mc_error: float
    no_skill_low: float | None = None
    no_skill_high: float | None = None


def run(evidence: Evidence) -> Iterator[CrossCheck | Skipped]:
    """PBO has no pass or fail. Its mark says where it lies against its range without skill."""
    scan, moments = evidence.require_scan(), evidence.trials.moments
    plan = scan.plan.pbo
    splits = conclude_pbo_scan(scan.summary.pbo, plan, moments)
    n_ranked = int((plan.is_ranked & moments.testable).sum())
    found = PboWithRange(**vars(splits), n_ranked=n_ranked, mc_error=plan.mc_error(splits))
    mark, summary, samples = "", f"{found.probability:.2f}", []
    if plan.sampled_splits is not None:
        samples.append(f"{found.n_splits:,} random splits, Monte Carlo error {found.mc_error:.2f}")
    if not plan.is_ranked.all():
        samples.append(f"ranks among {n_ranked:,} random trials")
    if samples:
        summary += f" ({'; '.join(samples)})"
    try:
        low, high = splits.no_skill_range
    except InputError as refusal:
        yield Skipped("pbo_range", "PBO's range without skill", refusal.cause)
    else:
        found = replace(found, no_skill_low=low, no_skill_high=high)
        mark = "low" if found.probability < low else "high" if found.probability > high else "usual"
        summary += f"; without skill, about {low:.2f} to {high:.2f}"

    disagreement = None
    if evidence.verdict.significant and found.probability > 0.5:
        disagreement = "PBO asks whether the winner keeps its rank, not whether it makes money"
    elif not evidence.verdict.significant and mark == "low":
        disagreement = "a low PBO shows that ranks persist, not that the winner makes money"
    yield CrossCheck(
        key="pbo",
        title=TITLES["pbo"],
        question="How often does a winner fall below the median out of sample?",
        mark=mark,
        summary=summary,
        disagreement=disagreement,
        result=found,
        json=attributes(found, _KEYS),
    )
