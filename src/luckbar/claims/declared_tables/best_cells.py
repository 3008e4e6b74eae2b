"""Ranks the cells of a declared table by its rules for bold type."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from luckbar.claims.declared_tables.axes import AxisEntry
from luckbar.claims.declared_tables.cells import DeclaredCell, DeclaredTable
from luckbar.claims.declared_tables.declaration import BestRule, DeclarationError
from luckbar.claims.expressions.evaluate import evaluate
from luckbar.claims.expressions.operations import compare
from luckbar.claims.expressions.values import (
    ClaimError,
    UncertainNumber,
    as_number,
)
from luckbar.claims.numerals import find_numerals
from luckbar.claims.prose.printed import is_in_percent, number_at


def best_cells(table: DeclaredTable) -> dict[DeclaredCell, bool]:
    """Whether each cell that a rule ranks is among the best, be its result shown or not."""
    declaration = table.declaration
    contests: dict[tuple[BestRule, AxisEntry], list[DeclaredCell]] = defaultdict(list)
    for cell in table.cells + table.covered:
        for entry in (cell.row, cell.column):
            if entry.line.best:
                contests[entry.line.best, entry].append(cell)
        within = cell.row if declaration.best_within == "row" else cell.column
        if declaration.best and not within.line.best and declaration.cells in (None, cell.line):
            contests[declaration.best, within].append(cell)
    is_best: dict[DeclaredCell, bool] = {}
    obeyed: set[BestRule] = set()
    for (rule, _), cells in contests.items():
        scores = dict(_scores(table, rule, cells))
        best = max(scores.values(), key=lambda score: score.value, default=None)
        obeyed |= {rule} if scores else set()
        for cell, score in scores.items():
            is_behind = compare(">", best, score)
            is_tied = not is_behind.value or bool(is_behind.uncertainty)
            is_best[cell] = is_best.get(cell, False) or is_tied
    rules = [declaration.best, *(line.best for line in declaration.rows + declaration.columns)]
    for rule in filter(None, rules):
        if rule not in obeyed:
            raise DeclarationError(rule.at, "This rule for bold cells has no numbers to rank.")
    return is_best


def _scores(
    table: DeclaredTable, rule: BestRule, cells: Sequence[DeclaredCell]
) -> Iterator[tuple[DeclaredCell, UncertainNumber]]:
    """The cells that compete, each with a score of which more is better."""
    try:
        as_number(evaluate(rule.target or "0", table.results).value)
    except ClaimError as error:
        raise DeclarationError(rule.at, str(error)) from None
    for cell in cells:
        if not (expression := _competing_value(table, cell)):
            continue
        value = f"({expression})"
        score = {"highest": value, "lowest": f"-{value}"}.get(rule.goal)
        score = score or f"-abs({value} - ({rule.target}))"
        try:
            number = as_number(evaluate(score, table.results).value)
        except ClaimError:
            continue  # It is a word, or has no result.
        yield cell, UncertainNumber(number.value) if rule.is_observed else number


def _competing_value(table: DeclaredTable, cell: DeclaredCell) -> str:
    """An expression for the number that a cell shows, or else for the result that it leaves out.

    It is "" if the author has given a reason to leave the result out, in an exemption.
    """
    if not cell.is_own:
        return cell.expressions[0]
    numeral = next(find_numerals(cell.typed.printed), None)
    own = table.own_bindings(cell.typed)[0]
    if not numeral:
        return "" if own.kind == "exempt" else cell.expressions[0]
    if own.kind == "v":
        return own.argument
    printed = number_at(cell.typed.printed, numeral)
    return str(numeral.value if is_in_percent(cell.expressions[0], is_key=True) else printed.value)
