"""The report of a false-discovery analysis. Each other file here holds a section, or wording."""

from luckbar.reports.model import AnalysisReport
from luckbar.reports.sections import build_sections
from luckbar.support.folders import without_folders
from luckbar.zoo.findings import FdrFindings

_STATISTICS = frozendict(t="t-statistics", p="p-values", returns="series of returns")
_QUESTION = "How many findings are true?"


def fdr_report(result: FdrFindings, *, for_page: bool) -> AnalysisReport:
    """The sections of this folder, under a line that says what was analysed."""
    result = without_folders(result) if for_page else result
    sections = build_sections(__name__, result, for_page=for_page)
    return AnalysisReport(
        title=_QUESTION, question=_QUESTION, subject=_subject(result), sections=sections
    )


def _subject(result: FdrFindings) -> str:
    """What was analysed, in one line."""
    if result.n is None:
        return f"Summary figures of {result.kind} signals"
    source = f"{result.source}: " if result.source else ""
    factors = "all the factors" if result.model == "all" else result.model
    model = "" if result.model in ("", "raw") else f", alphas on {factors}"
    kind = "" if result.kind == "unknown" else f"{result.kind} "
    return f"{source}{result.n:,} {kind}{_STATISTICS[result.statistic]}{model}"
