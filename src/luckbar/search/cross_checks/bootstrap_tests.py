"""White's Reality Check and Hansen's SPA test, which share their resamples."""

from collections.abc import Iterator

from luckbar.errors import InputError
from luckbar.search.budget import is_plain
from luckbar.search.evidence import Evidence
from luckbar.search.findings import CrossCheck, attributes, mark_of
from luckbar.stats.resampling_scan import MaximumTestResult
from luckbar.stats.superiority_family import conclude_tests
from luckbar.support.wording import p_equals, trial_name

ORDER = 30
TITLES = frozendict(reality_check="Reality Check", spa="SPA")

_QUESTIONS = frozendict(
    reality_check="Does any trial have a positive mean return?",
    spa="The same, with each trial on its own scale",
)
_IN_A_SENTENCE = frozendict(reality_check="the Reality Check", spa="SPA")
_WHY_STRICTER = frozendict(
    reality_check=(
        "the Reality Check compares mean returns, so the most volatile trials set its bar"
    ),
    spa="SPA resamples long blocks, which costs power",
)
_KEYS = ("p_value", "mc_error", "significant", "leader", "n_resamples", "block_length")


def run(evidence: Evidence) -> Iterator[CrossCheck]:
    """The resampling was done in the audit's pass, so these also cover a search of any size."""
    scan, alpha = evidence.require_scan(), evidence.verdict.alpha
    if isinstance(scan.rounds, str) or scan.summary.bootstrap is None:
        raise InputError(str(scan.rounds))
    family = conclude_tests(scan.summary.bootstrap, alpha=alpha, labels=evidence.trials.names)
    tests: dict[str, MaximumTestResult] = attributes(family, TITLES)
    for key, test in tests.items():
        summary, mark = p_equals(test.p_value), mark_of([test.significant])
        if test.n_resamples < scan.rounds.usual:
            summary += f" ({test.n_resamples:,} resamples, Monte Carlo error {test.mc_error:.1g})"
            mark = mark if is_plain(test.p_value, test.n_resamples, alpha) else "close"
        if test.significant and test.leader != evidence.winner.name:
            summary += f", led by {trial_name(str(test.leader))}"
        disagreement = None
        if mark != "close" and test.significant != evidence.verdict.significant:
            disagreement = _why_milder(evidence, tests) if test.significant else _WHY_STRICTER[key]
        yield CrossCheck(
            key=key,
            title=TITLES[key],
            question=_QUESTIONS[key],
            mark=mark,
            summary=summary,
            disagreement=disagreement,
            result=test,
            json=attributes(test, _KEYS),
        )


def _why_milder(evidence: Evidence, tests: dict[str, MaximumTestResult]) -> str:
    """One clause for whichever of the two pass a winner that failed."""
    passed = [key for key, test in tests.items() if test.significant]
    subject = " and ".join(_IN_A_SENTENCE[key] for key in passed)
    s = "s" if len(passed) == 1 else ""
    if evidence.counts.unseen:
        return f"{subject} see{s} only the trials that were kept"
    if any(tests[key].leader != evidence.winner.name for key in passed):
        return f"{subject} ask{s} whether any trial has skill, and another trial leads there"
    return f"{subject} allow{s} differently for volatility and autocorrelation"
