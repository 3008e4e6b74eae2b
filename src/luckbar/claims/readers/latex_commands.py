"""What LaTeX's macros print, and which of their arguments print nothing.

A signature lists the arguments to pass over: ``*`` a star, ``[`` and ``(`` optional arguments,
``{`` a required one and ``=`` a bare length or count. Later arguments are read as text.
"""

import re

from luckbar.claims.readers.parsed import NON_TEXT


def _each(names: str, value: str = "") -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


BINDINGS = frozendict({"val": "v", "holds": "holds", "cited": "cited", "exempt": "exempt"})
BOLD = re.compile(r"\\(?:textbf|mathbf|bm|boldsymbol|pmb|bfseries|boldmath|bf|fontseries\{b)")
INPUTS = _each("input include subfile InputIfFileExists variable", "{") | _each(
    "import subimport", "{{"
)
READS_A_FILE = re.compile(
    r"(?!.*(?:verbatim|listing|minted|encoding))(?:.*input|csv\w+|pgfplotstabletypeset)", re.I
)
"""The names of other packages' commands that print a file's contents."""

COMPUTED = _each(
    "Sexpr py pyc sage directlua fpeval inteval pgfmathprintnumber pgfkeysvalueof "
    "DTLdisplaydb DTLdisplaylongdb DTLfetch CatchFileDef",
    "[{",
)
"""Commands whose output is only known when LaTeX runs."""

DEFINITIONS = {
    **_each("newcommand renewcommand providecommand DeclareRobustCommand", "*{[[{"),
    **_each("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", "{{{"),
    **_each("newenvironment renewenvironment", "*{[[{{"),
    **_each("def gdef edef xdef", "{"),
}
CONDITIONALS = frozenset({"iftrue", "ifx", "ifnum", "ifdim", "ifdefined", "ifmmode"})
RANGES = frozenset({"numrange", "SIrange", "qtyrange"})
QUANTITIES = frozendict(
    dict.fromkeys(("si", "unit"), 0)
    | dict.fromkeys(("num", "SI", "qty", "ang", "tablenum", "numlist", "SIlist", "qtylist"), 1)
    | dict.fromkeys(RANGES, 2)
)
"""The commands of siunitx, and how many numbers each takes before its unit."""

FRACTIONS = frozenset({"frac", "tfrac", "dfrac", "nicefrac", "sfrac"})
TITLES = frozenset({"title", "subtitle", "abstract", "Abstract", "significancestatement"})
LITERAL = frozenset({"mintinline", "url", "path"})
BIBITEM = re.compile(r"\\bibitem\s*(?:\[.*?\])?[\s%]*\{([^}]*)\}", re.DOTALL)
VERBATIM = frozenset({"verb", "lstinline"})
INERT = VERBATIM | {"mintinline", "iffalse"}
"""Commands in whose argument no markup has any effect."""

DRAWINGS = frozenset({"tikzpicture", "picture"})

BYLINE = _each("author date address affil affiliation institute email orcid orcidlink", "*[{")
RUNNING_TEXT = _each(
    "keywords Keywords fancyhead fancyfoot lhead chead rhead lfoot cfoot rfoot shorttitle "
    "runningtitle titlerunning"
)
"""Commands that are given in the preamble, and print their argument on the page."""

CAPTIONS = _each("caption tablecaption figcaption topcaption bottomcaption tbl processtable")
HEADINGS = ("chapter", "section", "subsection", "subsubsection")
COUNTERS = frozendict(
    {name: f"heading {level}" for level, name in enumerate(HEADINGS)}
    | {"table": "table caption", "figure": "figure caption"}
)
"""LaTeX's counters, under their names in `ParsedFile.counts`."""

LABEL_REFERENCES = _each("ref eqref pageref autoref cref Cref vref nameref subref", "*{")
CITATIONS = {
    **_each("cite citep citet citealp citealt citeauthor citeyear citeyearpar citenum", "*[[{"),
    **_each("Citet Citep parencite textcite autocite footcite fullcite Textcite", "*[[{"),
    **_each("Parencite Autocite supercite citeA citeNP shortcite", "*[[{"),
}
REFERENCES = {
    **LABEL_REFERENCES,
    **CITATIONS,
    **_each("url path nolinkurl doi gls Gls glspl ac acs acl acp", "*{"),
    **_each("crefrange Crefrange", "*{{"),
    "mintinline": "[{{",
}

SIGNATURES = {
    **REFERENCES,
    **INPUTS,
    **DEFINITIONS,
    **COMPUTED,
    **dict.fromkeys(QUANTITIES, "["),
    **dict.fromkeys(BINDINGS, "[{"),
    **_each("documentclass usepackage RequirePackage", "[{["),
    **_each("label nocite bibliographystyle bibliography addbibresource bibitem href", "[{"),
    **_each("includegraphics includepdf includesvg lstinputlisting graphicspath", "*[[{"),
    **_each("vspace hspace mspace enlargethispage phantom hphantom vphantom tag index", "*{"),
    **_each("color textcolor colorbox cellcolor rowcolor columncolor arrayrulecolor", "[{"),
    **BYLINE,
    **_each("pagestyle thispagestyle pagenumbering linespread setstretch cline hhline", "{"),
    **_each("hypersetup sisetup captionsetup geometry lstset tikzset pgfplotsset setlist", "[{"),
    **_each("noalign tnote inst ding subjclass includeonly rotatebox", "[{"),
    **_each("setlength addtolength setcounter addtocounter fontsize resizebox multicolumn", "*{{"),
    **_each("definecolor rowcolors specialrule addcontentsline", "[{{{"),
    **_each("newcolumntype newtheorem DeclareMathOperator", "*{[{["),
    **_each("toprule midrule bottomrule addlinespace footnote footnotemark footnotetext", "["),
    **_each("linebreak pagebreak nopagebreak hyperref makecell shortstack printbibliography", "["),
    **_each("makebox framebox", "[["),
    **_each("vskip hskip kern mkern parindent parskip tabcolsep baselineskip itemsep", "="),
    **_each("looseness penalty tolerance arraycolsep spaceskip emergencystretch", "="),
    **_each("lower raise", "="),
    **_each("received revised accepted published pacs jel JEL acmYear copyrightyear", "[{"),
    **_each("acmDOI acmISBN acmVolume acmNumber acmArticle acmMonth acmPrice ccsdesc", "[{"),
    **_each("newgeometry hypertarget hyperlink mathbb mathbbm mathds newif", "{"),
    **_each("icmlauthor icmlaffiliation", "{{"),
    "acmConference": "[{{{",
    "titlespacing": "*{{{{",
    "\\": "*[",
    "cmidrule": "[({",
    "multirow": "[{[{[",
    "parbox": "[[[{",
    "raisebox": "{[[",
    "rule": "[{{",
    "scalebox": "{[",
    "adjustbox": "{",
    "title": "[",
    "captionof": "*{",
}

TABLES = {
    **_each("tabular longtable array supertabular tblr NiceTabular", "[{"),
    **_each("tabular* tabularx tabulary xltabular", "{[{"),
}
ENVIRONMENTS = {
    **TABLES,
    **_each("figure figure* table table* sidewaystable algorithm algorithmic", "["),
    **_each("itemize enumerate description tcolorbox mdframed", "["),
    **_each("minipage subfigure subtable", "[[[{"),
    **_each("wrapfigure wraptable", "[{[{"),
    **_each("multicols spacing adjustbox alignat alignat* alignedat exempted", "{"),
}
UNREAD = _each(
    "verbatim verbatim* Verbatim lstlisting minted comment filecontents filecontents* "
    "tikzpicture picture thebibliography CCSXML",
)
DISPLAYS = frozenset(
    name + star
    for name in _each("equation align alignat flalign gather multline eqnarray displaymath math")
    for star in ("", "*")
)

HOLDS_EQUATIONS = re.compile("eq|math|align|gather|multline")
"""Found in the name of any package's environment for displayed math."""

STYLES = _each(
    "textbf textit emph textsc textsf textrm texttt textup textnormal underline mbox text "
    "mathbf mathrm mathit mathsf mathcal boldsymbol bm operatorname ensuremath textcolor "
    "hat widehat bar overline tilde widetilde vec left right big Big bigl bigr Bigl Bigr bigg "
    "bfseries itshape bf it em rm boldmath displaystyle xspace protect phantom ! / - @",
)
"""Macros that change the look of what follows, and leave it joined to what came before."""

JOINED = frozenset({*STYLES, *FRACTIONS, *QUANTITIES, "textsuperscript", "textsubscript"})
"""Macros that print nothing themselves, not even a space."""

SYMBOL = "ƒ"
"""Stands in the prose for any mathematical symbol that has no character in `PRINTED`."""

PRINTED = {
    **dict.fromkeys(REFERENCES, NON_TEXT),
    **{character: character for character in "%$&#_{}"},
    **_each("quad qquad ; : enspace", " "),
    **_each(", thinspace", "\u2009"),
    **_each("le leq leqslant", "≤"),
    **_each("ge geq geqslant", "≥"),
    **_each("lt textless ll", "<"),
    **_each("gt textgreater gg", ">"),
    **_each("approx sim simeq textasciitilde", "≈"),
    **_each("times texttimes", "×"),
    **_each("pm mp textpm", "±"),
    **_each("dots ldots cdots", "…"),
    **_each("checkmark cmark", "✓"),
    **_each("to rightarrow mapsto Rightarrow", "→"),
    **_each("ne neq", "≠"),
    **_each("mid | vert lvert rvert", "∣"),
    **_each("mathbb mathbbm mathds", SYMBOL),
    " ": " ",
    "\n": "\n",
    "in": "∈",
    "equiv": "≡",
    "cdot": "·",
    "sqrt": "√",
    "sum": "Σ",
    "prod": "Π",
    "infty": "∞",
    "xmark": "✗",
    "percent": "%",
    "textminus": "−",
    "textendash": "–",
    "textemdash": "—",
    "S": "§",
    "par": "\n\n",
    **_each("todo missingfigure", " TODO "),
} | {
    name: letter
    for names, letters in [
        ("alpha beta gamma delta epsilon varepsilon eta theta kappa lambda mu nu", "αβγδεεηθκλμν"),
        ("pi rho sigma tau phi varphi chi psi omega Delta Phi Sigma", "πρστφφχψωΔΦΣ"),
    ]
    for name, letter in zip(names.split(), letters, strict=True)
}


def around_argument(macro: str | None, index: int) -> tuple[str, str]:
    """What to show before and after the braced group at ``index`` among those after ``macro``."""
    if macro is None or macro in STYLES or macro in PRINTED:
        return "", ""
    if macro in ("sp", "sb"):
        return "{", "}"
    if macro in ("textsuperscript", "textsubscript"):
        return "^{" if macro == "textsuperscript" else "_{", "}"
    if macro in FRACTIONS:
        return "/" * index, ""
    if macro in RANGES:
        return ("", " to ", " ")[min(index, 2)], ""
    if macro in QUANTITIES:
        return " " * index, ""
    if macro.endswith(("section", "title", "caption", "paragraph", "chapter")):
        return "\n\n", "\n\n"
    return " ", " "
