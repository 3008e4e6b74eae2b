"""Finds, for each claim of an earlier manuscript, the claim that it has become."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import product

from luckbar.claims.check import Claim

type Pair = tuple[Claim | None, Claim | None]

_LEAST_LIKENESS = 0.7


def pair_claims(earlier: list[Claim], later: list[Claim]) -> list[Pair]:
    """Each later claim with its earlier form, in order, and then the earlier ones that are gone.

    Claims are paired by their expression. Of the rest, those in like words are taken for one
    claim that was bound anew, as a statement is when it is turned round.
    """
    context, was = cache(_context), dict[Claim, Claim]()

    def likeness(one: Claim, other: Claim) -> float:
        words, others = context(one), context(other)
        return 2 * len(words & others) / (len(words) + len(others) or 1)

    def pair_within(key: Callable[[Claim], Hashable], least: float) -> None:
        taken = set(was.values())
        unpaired = [c for c in earlier if c not in taken], [c for c in later if c not in was]
        for olds, news in _grouped(*unpaired, key):
            scored = [(likeness(old, new), old, new) for old, new in product(olds, news)]
            for score, old, new in sorted(scored, key=lambda found: -found[0]):
                if score >= least and old not in taken and new not in was:
                    was[new] = old
                    taken.add(old)

    pair_within(lambda claim: (_expression(claim), context(claim)), 0)
    pair_within(_expression, 0)
    # The same words come first, as to compare every two claims is slow after a renaming.
    pair_within(lambda claim: (_rivals(claim), context(claim)), _LEAST_LIKENESS)
    pair_within(_rivals, _LEAST_LIKENESS)
    kept = set(was.values())
    pairs: list[Pair] = [(was.get(claim), claim) for claim in later]
    return pairs + [(claim, None) for claim in earlier if claim not in kept]


def _grouped(
    earlier: list[Claim], later: list[Claim], key: Callable[[Claim], Hashable]
) -> Iterator[tuple[list[Claim], list[Claim]]]:
    groups: dict[Hashable, tuple[list[Claim], list[Claim]]] = defaultdict(lambda: ([], []))
    for side, claims in enumerate((earlier, later)):
        for claim in claims:
            groups[key(claim)][side].append(claim)
    yield from groups.values()


def _expression(claim: Claim) -> tuple[str, str]:
    return claim.binding.kind, "".join(claim.binding.argument.split())


def _rivals(claim: Claim) -> Hashable:
    """Cells of a table have no words to go by, and a cell under another key is another claim."""
    return claim if "|" in claim.sentence else claim.binding.kind


def _context(claim: Claim) -> frozenset[tuple[int, str]]:
    """The words before it, in it and after it in its sentence, without the numbers, which move."""
    parsed, (start, end) = claim.parsed, claim.binding.shown
    first, last = parsed.sentence_span(start)
    sides = parsed.prose[first:start], parsed.prose[start:end], parsed.prose[end:last]
    words = (re.findall(r"[^\W\d]+", side.casefold()) for side in sides)
    return frozenset((side, word) for side, found in enumerate(words) for word in found)
