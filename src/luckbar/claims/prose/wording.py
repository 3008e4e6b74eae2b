"""The words that a claim's truth turns on: verdicts, negations and bounds."""

import re

from luckbar.claims.expressions.values import ClaimError

VERDICTS = [
    (["retain", "keep", "kept", "accept", "survive"], ["reject", "discard", "drop"]),
    (["pass", "succeed", "hold", "held", "clear", "meet", "met"], ["fail"]),
    (["detect", "find", "found", "flag"], ["miss"]),
    (["significant"], ["insignificant", "nonsignificant"]),
    (["robust", "stable"], ["fragile", "unstable"]),
    (["agree", "match", "reproduce", "replicate", "confirm"], ["disagree", "differ", "contradict"]),
    (["valid", "calibrated"], ["invalid", "miscalibrated"]),
    (["converge"], ["diverge"]),
    (["win", "won", "beat"], ["lose", "lost"]),
    (["skill"], ["luck"]),
    (["yes", "true", "✓", "✔"], ["no", "false", "✗", "✘"]),
]
"""Families of words: those that say true, and those that say false."""

NEGATION = re.compile(
    r"\b(?:not|never|cannot|non(?=-)|no\s+longer|neither|nor|hardly|scarcely"
    r"|(?:fail(?:s|ed|ing)?|unable)\s+to)\b|n['’]t\b",
    re.IGNORECASE,
)
"""Words that reverse what follows them."""

DENIAL = re.compile(rf"{NEGATION.pattern}|\b(?:no|none|nothing|without)\b", re.IGNORECASE)
"""Words after which a sentence's other words cannot be taken as they stand."""

_RELATIONS = {
    "<=": "at most|no more than|not more than|no greater than|no higher than|no larger than"
    "|not above|never above|up to|within|≤|<=",
    ">=": "at least|no less than|not less than|no fewer than|no lower than|no smaller than"
    "|not below|never below|≥|>=",
    "<": "below|under|less than|fewer than|lower than|smaller than|<",
    ">": "above|over|more than|greater than|higher than|larger than"
    "|exceeds|exceed|exceeded|exceeding|>",
    "about": "about|around|roughly|approximately|nearly|almost|some|circa|≈|~|∼",
}
_QUALIFIER = re.compile(
    "(?:"
    + "|".join(
        "(" + re.sub(r"(^|\|)(?=[a-z])", r"\1\\b", words).replace(" ", r"\s+") + ")"
        for words in _RELATIONS.values()
    )
    + r")\s*[$€£]?\Z",
    re.IGNORECASE,
)
_LAST_WORDS = tuple({one.split()[-1] for words in _RELATIONS.values() for one in words.split("|")})
_TRAILING = re.compile(r"\bor\s+(?:(less|fewer|below|lower)|more|above|higher|greater)\b")
_WORD = re.compile(r"[a-z]+|[✓✔✗✘<>≤≥]")
_PAIRS = "below:above under:over less:more most:least lower:higher lowest:highest <:> ≤:≥"
_OPPOSITES = dict(pair.split(":")[::step] for pair in _PAIRS.split() for step in (1, -1))


def _inflections(stem: str) -> set[str]:
    if stem == "no":
        return {stem}
    roots = (stem, stem.removesuffix("e"), stem + stem[-1])
    return {stem, stem + "s", stem + "ly"} | {r + e for r in roots for e in ("es", "ed", "ing")}


_MEANINGS = {
    form: (family, side == 0)
    for family, sides in enumerate(VERDICTS)
    for side, stems in enumerate(sides)
    for stem in stems
    for form in _inflections(stem)
}


def qualifier(before: str, after: str = "") -> tuple[str, int]:
    """The relation (or ``about``) that the words around a number give it, and where they start."""
    may_qualify = before.rstrip("$€£").rstrip().casefold().endswith(_LAST_WORDS)  # a quicker test
    if found := may_qualify and _QUALIFIER.search(before, max(len(before) - 30, 0)):
        return list(_RELATIONS)[(found.lastindex or 1) - 1], found.start()
    trailing = _TRAILING.search(after)
    return ("<=" if trailing[1] else ">=") if trailing else "", len(before)


def verdict(words: str, key_name: str = "") -> bool:
    """The truth value that ``words`` state of a boolean whose key ends in ``key_name``."""
    rest, n_negations = NEGATION.subn(" ", re.sub(r"\bwithout\b", "not", words.lower()))
    meanings = [_MEANINGS[word] for word in _WORD.findall(rest) if word in _MEANINGS]
    if len(meanings) > 1 and re.search(r"\bno\b", rest):  # "finds no skill"
        meanings, n_negations = [meanings[-1]], n_negations + 1
    if (
        not meanings
        and n_negations
        and not _WORD.findall(re.sub(r"\b(does|do|did|is)\b", "", rest))
    ):
        return False
    if len({says for _, says in meanings}) != 1:
        cause = "no verdict word" if not meanings else "verdict words of both kinds"
        raise ClaimError(
            f"{words!r} is bound to true or false, and has {cause}. "
            "Use one such as retains, rejects, passes or fails, or bind it with holds."
        )
    family, says = meanings[0]
    return says ^ ((family, False) in _meanings(key_name)) ^ bool(n_negations % 2)


def contradicts(words: str, key_name: str) -> bool:
    """Whether plain ``words`` have the opposite of the verdict that a true key is named after."""
    said = _meanings(words)
    opposed = any((family, not says) in said for family, says in _meanings(key_name))
    return opposed and len(said) == 1 and not DENIAL.search(words)


def _meanings(text: str) -> set[tuple[int, bool]]:
    words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {_MEANINGS[word] for word in words if word in _MEANINGS}


def reversal(words: str) -> tuple[int, int, str]:
    """A stretch of ``words``, and the text for it that turns their verdict or bound round."""
    if found := NEGATION.search(words):
        return *found.span(), "can" if found[0] == "cannot" else ""
    for found in _WORD.finditer(words.lower()):
        if found[0] in _OPPOSITES:
            return *found.span(), _OPPOSITES[found[0]]
        if found[0] in _MEANINGS:
            family, says = _MEANINGS[found[0]]
            return *found.span(), VERDICTS[family][says][0]
    return 0, 0, "not "
