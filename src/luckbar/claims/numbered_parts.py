"""The numbers that a manuscript's subsections, appendices, theorems and algorithms have."""

import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_uppercase

from luckbar.claims.manuscript import Manuscript
from luckbar.claims.readers.parsed import ParsedFile

STATEMENTS = frozendict(
    theorem="thm|theo", lemma="lem", proposition="prp|prop", corollary="cor", algorithm="alg"
)
"""Each kind, with the beginnings of the names that its environments and labels usually have."""

_ANY_STATEMENT = re.compile("thm|theo|lem|pro[pb]|cor|def|rem|ex[ae]|assum|conj|claim|fact|obs")
_NEW_THEOREM = re.compile(
    r"\\(?:sp)?newtheorem\s*\{(?P<name>[^{}]+)\}\s*(?:\[(?P<counter>[^]]*)\])?\s*\{(?P<title>[^{}]*)\}"
)
_OPENING = re.compile(r"(?:\\begin\s*\{|^:::+ *\{? *[.#]?|^```+\{)([A-Za-z]+)", re.MULTILINE)
_APPENDICES_BEGIN = re.compile(
    r"\\appendi(?:x|ces)\b|\\begin\{appendi|^#+ +\(?(?i:appendix|appendices)\)?(?! +[A-Z]\b)"
    r"|^#.*\.appendix\b",
    re.MULTILINE,
)
_HEADING = re.compile(r"^(#+) |\\(section|chapter)\b(?!\*)", re.MULTILINE)
_TYPED_APPENDIX = re.compile(
    r"(?:^#+ +|\\(?:\w*section|chapter|paragraph)\*?\{|^\*\*|^\\textbf\{)"
    r"(?:(?i:appendix)[\s~]+(?P<named>[A-Z]|\d+)\b"
    r"|(?P<letter>[A-Z])(?:[.:]\s|\.\d)|(?P<bare>[A-Z]) +[A-Z])",
    re.MULTILINE,
)


def subsection_numbers(manuscript: Manuscript) -> set[str] | None:
    """Every number such as 2.3. None if a macro or a counter that is set may make others."""
    levels = list(_levels(manuscript.files[0], manuscript))
    counts = (n for file in manuscript.files for name, n in file.counts.items() if "head" in name)
    if not levels or len(levels) != sum(counts):
        return None
    numbers = set(_numbered(levels))
    if levels.count(min(levels)) == 1 and not manuscript.files[0].latex:
        numbers.update(_numbered([n for n in levels if n > min(levels)]))  # It may be the title.
    return numbers


def _levels(parsed: ParsedFile, manuscript: Manuscript) -> Iterator[int]:
    """The level of each heading in the order printed, through the included files."""
    files = {file.source.path.resolve(): file for file in manuscript.files}
    parts = [(at, [level]) for at, level in parsed.headings]
    for included in parsed.includes:
        file = included.path and files.get(included.path.resolve())
        if file and file.source.path.suffix != ".sty":
            parts.append((included.span[0], list(_levels(file, manuscript))))
    for _, levels in sorted(parts):
        yield from levels


def _numbered(levels: list[int]) -> Iterator[str]:
    depths, number = sorted(set(levels)), [0]
    for depth in map(depths.index, levels):
        number = [*number, *[0] * depth][: depth + 1]
        number[-1] += 1
        yield ".".join(map(str, number))


def appendix_names(manuscript: Manuscript) -> set[str]:
    """The letters and numbers that the appendices can have, typed or automatic."""
    source = manuscript.markup
    headings = list(_TYPED_APPENDIX.finditer(source))
    typed = {found["named"] or found["letter"] for found in headings if not found["bare"]}
    bare = {found["bare"] for found in headings} - {None}
    # The A of "A Simple Model" is a word, unless other headings have a letter or a number.
    if "B" in typed | bare or any(parsed.heading_numbers for parsed in manuscript.files):
        typed |= bare
    beginning = _APPENDICES_BEGIN.search(source)
    if not beginning:
        return typed
    ranks = [len(h[1] or h[2]) for h in _HEADING.finditer(source, beginning.end())]
    is_heading = beginning[0].startswith("#")  # It may be the first appendix, or stand over all.
    n = len(ranks) + 1 if is_heading else max(Counter(ranks).values(), default=1)
    return typed | set(ascii_uppercase[:n]) | {str(number + 1) for number in range(n)}


def highest_statement(kind: str, manuscript: Manuscript) -> int:
    """The highest number that a theorem, or another of `STATEMENTS`, can get automatically."""
    source = manuscript.markup
    used = Counter(name.lower() for name in _OPENING.findall(source))
    defined = {found["name"].lower(): found for found in _NEW_THEOREM.finditer(source)}
    counters = {name: (found["counter"] or name).lower() for name, found in defined.items()}
    own = [name for name in used if name in defined and kind in defined[name]["title"].lower()]
    if own:
        shared = {counters[name] for name in own}
        return sum(used[name] for name in counters if counters[name] in shared)
    alike = [name for name in used if re.match(STATEMENTS[kind], name)]
    if kind == "algorithm":
        return sum(used[name] for name in alike if not name.startswith("algorithmic"))
    # The document's class defines it, and may number all statements in one sequence.
    if alike and manuscript.files[0].latex:
        alike = [name for name in used if name in defined or _ANY_STATEMENT.match(name)]
    return sum(used[name] for name in alike)
