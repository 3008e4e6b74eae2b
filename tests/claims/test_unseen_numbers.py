"""Manuscripts that print a wrong or unchecked number, and right ones that look like them."""

import shutil
from pathlib import Path

import pytest

from luckbar.claims.verify import verify
from luckbar.errors import InputError

CASES = Path(__file__).with_name("wrong_manuscripts")
MARKDOWN = 'The score was [0.912]{v="x"}.\n\n'
LATEX = r"The score was \val{x}{0.912}. "


@pytest.fixture
def found(tmp_path, monkeypatch):
    """The kind of each finding in a text that follows a right sentence, or its unbound number."""
    monkeypatch.chdir(tmp_path)

    def run(text, suffix=".md", preamble="", **files):
        for name, content in files.items():
            Path(name.replace("_", ".")).write_text(content)
        if suffix == ".tex":
            text = rf"\documentclass{{article}}{preamble}\begin{{document}}{LATEX}{text}"
            text += "\n\\end{document}"
        Path("paper" + suffix).write_text(text if suffix == ".tex" else preamble + MARKDOWN + text)
        findings = verify("paper" + suffix, results={"x": 0.912, "kept": True}).findings
        return [f.message.split()[0] if "not bound" in f.message else f.kind for f in findings]

    return run


@pytest.mark.parametrize(
    ("name", "place", "kind"),
    [
        ("include.qmd", "_part.qmd:1:16", "value"),
        ("caption.qmd", "caption.qmd:8:25", "unbound"),
        ("variable.tex", "score.txt:1:1", "unbound"),
        ("macro.tex", "macro.tex:2:29", "unbound"),
        ("list.md", "list.md:5:19", "unbound"),
        ("spaced-minus.md", "spaced-minus.md:1:21", "sign"),
        ("placeholder.md", "placeholder.md:1:46", "placeholder"),
    ],
)
def test_the_wrong_manuscripts_fail(monkeypatch, name, place, kind):
    monkeypatch.chdir(CASES)
    first = verify(name, results="results.json").findings[0]
    assert (str(first.place), first.kind) == (place, kind)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```\nIt was 93.", ["93"]), ("```\nIt was 93.\n", ["93"]), ("So\n~~~\n93\n~~~\n", ["93"]),
        ("```r\nx\n\nIt was 93.\n\n```r\ny\n```\n", ["malformed"]),
        ("<code>88.2</code>", ["88.2"]), ("x <y 93 and z> w", ["93"]), ("recall @0.5", ["0.5"]),
        ("i. So.\n\n    It was 93.", ["93"]), (r"\textbf{so% of 93}", ["93"]),
        ("| a | b |\n|-|-|\n| c | d | [0.912]{v='x'} |", ["malformed"]),
        ("\\newcommand{\\best}{93}\n\nSo $\\best$.", ["93"]), ("`93`{=html}", ["93"]),
        ('![](a.png){fig-cap="Of 93"}', ["93"]), ('::: {.note title="Of 93"}\nSo.\n:::', ["93"]),
        ("```{r a, fig.cap='Of 93'}\nf(7)\n```", ["93"]), ("It is `r f(x)`.", ["unbound"]),
        ("```{r}\n#| fig-cap: |\n#|   Of 93\n#|   and 94\n#| fig-width: 7\n```", ["93", "94"]),
        ("It is {{< var best >}}.", ["unbound"]),
        ('It was - [0.912]{v="x"}.', ["sign"]), ('It was\n- [0.912]{v="x"}.', ["sign"]),
        ('| a |\n|-|\n| – [0.912]{v="x"} |', ["sign"]),
        *((f"It is {mark}.", ["placeholder"]) for mark in ["XX", "xx%", "X.XX", "TODO", "??"]),
        ("\tThe accuracy was 93.", ["93"]), ("`p = 0.03`", ["0.03"]), ("`9 ± 2`", ["9", "2"]),
        ("# 93 Runs Were Enough", ["93"]), ("93. That was it.", ["93"]), ("⅘ of it", ["⅘"]),
        ('[0.912]{v="x"}e3', ["malformed"]), ('It is .[912]{v="1000 * x"}', ["malformed"]),
        ('It is far from [significant]{v="kept"}.', ["verdict"]),
        ('[93]{exempt="todo"}', ["malformed"]),
        ('[0.912]{v="x"}k', ["malformed"]), ('[0.0]{v="x"}M', ["malformed"]),
        ("It doubled, and then halved.", ["doubled", "halved"]),
        ('It [more than halved]{v="x"}.', ["false"]), ('It [tripled]{v="x"}.', ["value"]),
        *((f"```{{r}}\n{code}\n```", ["unbound"])
          for code in ["knitr::kable(a)", "a <- 1\nsummary(a)", "#| label: tbl-a\nb <- f()"]),
        ("```{python}\nfor a in b:\n    print(a)\n```", ["unbound"]),
        *((f"```{{r}}\n{code}\n```", ["unbound"]) for code in [
            "a <- 1; a", "(a <- 1)", "a <- 1\n  summary(a)", "if (a) {\n  summary(b)\n}",
            "with(a, t.test(b, mu = 0))", "#| label: fig-a\nplot(a)\nprint(summary(a))"]),
        ("- So\n\n  ```{r}\n  summary(a)\n  ```", ["unbound"]),
        *((f'[0.912]{{v="x"}}{after}', ["malformed"])
          for after in [" k runs", " M users", " bn", '[912]{v="1000 * x"}']),
        ('\\$[0.912]{v="x"}m', ["malformed"]),
        ("It halves the cost, and the error doubles.", ["halves", "doubles"]),
        *((f"It is {mark} here.", ["placeholder"])
          for mark in ["___", "[number]", "n = ?", "in Figure ?", "X.X."]),
        ("It is 0.XX.", ["placeholder", "0"]),
        ("It is $n = XX$.", ["placeholder"]), ("It is [citation needed].", ["placeholder"]),
    ],
)  # fmt: skip
def test_markdown_that_hides_a_number(found, text, expected):
    assert found(text, ".qmd") == expected


@pytest.mark.parametrize(
    "text",
    [
        "(a) So.\n\n    ```\n    seed = 7\n    ```", "(1) So.\n(2) And so.", "```\n```",
        "<code>seed = 7</code>", "| a | b |\n|-|-|\n| $|x|$ | `a|b` \\| |  |",
        '```{r}\n#| fig-cap: "Of [0.912]{v=\'x\'}"\n#| fig-width: 7\nplot(1)\n```\n\nSee Figure 1.',
        'It is [`r version`]{exempt="software"}.', "{{< pagebreak >}}", "{{{< include a.qmd >}}}",
        'Scores:\n\n- [0.912]{v="x"} here', 'It rose - [0.912]{v="x"} is high.',
        '- The scores are\n  - [0.912]{v="x"} here', '> - [0.912]{v="x"} here',
        '[912]{v="1e6 * x / 1000"}k and [0.912]{v="x"} K', 'It [more than halved]{v="x / 2"}.',
        'It [doubled]{holds="2 * x > x"}. Really?? See their Thm. 2.',
        *(f"```{{r}}\n{code}\n```" for code in [
            "library(a)\nset.seed(1)\nb <- f(\n  c\n)", "a |>\n  ggplot() +\ngeom_point()",
            "#| include: false\nsummary(a)", "#| exempt: the raw data\nkable(a)"]),
        *(f"```{{r}}\n{code}\n```" for code in [
            "a %>%\n  f() -> b\nnames(b) <- c\nwrite.csv(b, 'b.csv')", "plot(a)\nabline(h = 0)",
            "f <- function(a) {\n  a + 1\n}\nif (a) {\n  b <- 1\n} else {\n  b <- 2\n}"]),
        "```{python}\na: int = 3\nif a:\n    f(a)\nelse:\n    g(a)\nb.to_csv('b')  # So.\n```",
        '[0.912]{v="x"} M NaCl, [0.912]{v="x"}m long and [0.912]{v="x"}[K]{exempt="kelvin"}.',
        "Both halves the test uses are stored as doubles, in double precision.",
        "X.X. and Y.Y. wrote it. See the [value](a.html) and ___this___.",
        "```{r, eval=FALSE}\nkable(a)\n```",
        "XX and XY mice, the top X% of x.y.z, and $XX^T$.", "Why? See #intro.",
        '[TODO]{exempt="the name of a list"} `TODO` <!-- TODO -->', r"\noindent So \LaTeX{} is.",
    ],
)  # fmt: skip
def test_right_markdown(found, text):
    assert found(text, ".qmd") == []


@pytest.mark.parametrize(
    ("preamble", "text", "expected"),
    [
        *((rf"\newcommand{{\a{word}}}{{93}}", rf"\a{word}", ["93"]) for word in ("year", "scale")),
        (r"\expandafter\def\csname a\endcsname{93}", r"\a", ["93"]),
        (r"\author{A\thanks{It was 93\%, with $p = 0.03$.}}", "", ["93", "0.03"]),
        (r"\date{Based on 1,200 runs, TODO}\keywords{$n = 40$}", "",
         ["1,200", "placeholder", "40"]),
        (r"\newcommand{\a}{93\%}\title[94\%]{So}\date{With \a}", "", ["93", "94"]),
        (r"\def\a{2.5pt}", r"It gained 5pt, or \a.", ["2.5", "5"]),
        (r"\def\a{\b}\def\b{93}", r"\a", ["93"]),
        (r"\newcommand\a[1]{#1 of 93}", r"\a{so}", ["93"]),
        (r"\NewDocumentCommand{\a}{m}{#1 93}", r"\a{94}", ["93", "94"]),
        (r"\newenvironment{a}{Of 93}{}", r"\begin{a}\end{a}", ["93"]),
        (r"\newcommand{\a}{\val{x}{0.912}}", r"It is $-\a$.", ["sign"]),
        (r"\newcommand{\a}{\val{x}{0.912}}", r"It is \a\%.", ["value"]),
        (r"\newcommand{\a}[1]{#1\%}", r"\a{\val{x}{0.912}}", ["value"]),
        (r"\newcommand{\a}{not}", r"It is \a{} \val{kept}{retained}.", ["verdict"]),
        ("", r"\cite[who found 93]{a}", ["93"]), ("", r"$\ell = 5mm$", ["5"]),
        ("", r"\begin{tcolorbox}[title={Of 93},width=3cm]\end{tcolorbox}", ["93"]),
        ("", r"\Sexpr{x}", ["unbound"]), ("", r"\todo{check}", ["placeholder"]),
        ("", r"\verb|93.1|", ["93.1"]), ("", r"\cite{}", ["placeholder"]),
        ("", r"\val{100 * x}{91}% of them", ["malformed"]),
        ("", r"\begin{tikzpicture}\node[a={b}] at (1.5,2) {Kept, $n=93$};"
         r"\node {0.5}; \node {Layer 1};"
         r"\end{tikzpicture}", ["93"]),
        ("", r"See \ref{tab:a}.", ["reference"]),
        ("", r"\num[round-mode=places,round-precision=1]{\val{x}{0.912}}", ["malformed"]),
        (r"\sisetup{round-mode=figures}", r"\val{x}{\num{0.912}}", ["malformed"]),
        (r"\usepackage[round-mode=places,round-precision=5]{siunitx}",
         r"\qty{\val{x}{0.912}}{m}", ["malformed"]),
        ("", r"\begin{tabular}{l*{2}{S[round-mode=places]}}a&\val{x}{0.91}&\val{x}{0.912}"
         r"\end{tabular}", ["malformed"]),
    ],
)  # fmt: skip
def test_latex_that_hides_a_number(found, preamble, text, expected):
    assert found(text, ".tex", preamble) == expected


@pytest.mark.parametrize(
    ("preamble", "text"),
    [
        (r"\newcommand{\size}{0.8}", r"\includegraphics[scale=\size]{a}"),
        (r"\newcommand{\fig}[2]{\begin{figure}\includegraphics[width=#1\linewidth]{a}"
         r"\caption{#2}\end{figure}}", r"\fig{0.5}{So}\fig{0.7}{So} See Figure~2."),
        (r"\author{A\\[0.5em] Room 3.14\thanks{Grant 12.5, of \val{x}{91\%}.}}% on 0.5" "\n"
         r"\date{5.1.2027, version 1.2}", r"\cite[Thm.~2.1]{a} \cite[page 12]{a}"),
        (r"\newcommand{\ra}[1]{\renewcommand{\arraystretch}{#1}}\def\a{\hrule height 1pt}",
         r"\ra{1.3}\a"),
        (r"\author{Y.Y. Li$^{1,2}$\thanks{We thank two referees at the 2019 meetings. NSF award "
         r"1234 supports this. Tel. +1 617 555 0100.}}\address{12 rue des Martyrs, 75009 Paris}"
         r"\date{Version 1.2, of 3 March 2027}", ""),
        (r"\newcommand{\hide}[1]{}\def\a{\a}", r"\hide{93}\a"),
        (r"\newcommand{\sq}[1]{#1^2}\newcommand{\a}{\val{x}{0.912}}", r"$\sq{y} - \a$ \a"),
        (r"\sisetup{round-mode=places,round-precision=3}", r"\num{\val{x}{0.912}} \val{x}{0.9}"),
        (r"\sisetup{round-mode=places}", r"\begin{tabular}{rS}\val{x}{0.9}&\val{x}{0.91}\\"
         r"\val{x}{0.912}\end{tabular}"),
        ("", r"\label{a b}\ref{a b} \pageref{LastPage} \citep[see][12--14]{a} \cite[Table~7]{a}"),
    ],
)  # fmt: skip
def test_right_latex(found, preamble, text):
    assert found(text, ".tex", preamble) == []


def test_numbers_in_other_files(found):
    style = r"\newcommand{\best}{93}\newcommand{\rule@a}{\hrule height 4pt}"
    assert found(r"\best", ".tex", r"\usepackage{numbers}", numbers_sty=style) == ["93"]
    assert found(r"\csvautotabular{t.csv}", ".tex", t_csv="a\n94") == ["94"]
    assert found(r"\tab{t}", ".tex", r"\newcommand{\tab}[1]{\input{#1}}", t_tex="95") == ["95"]
    assert found(r"\input{t}") == ["95"]
    assert found("```{r child='c.Rmd'}\n```\n", ".Rmd", c_Rmd="96") == ["96"]
    assert found(r"$\best$", preamble="---\nheader-includes: \\def\\best{97}\n---\n") == ["97"]
    with pytest.raises(InputError, match=r"absent\.qmd does not exist"):
        found("{{< include absent.qmd >}}", ".qmd")


def test_a_shared_macro_is_checked_for_each_manuscript_that_uses_it(tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\best}{93}")
    for name, text in (("a", ""), ("b", r"\best"), ("c", "")):
        (tmp_path / f"{name}.tex").write_text(rf"\input{{macros}}{LATEX}{text}")
    [finding] = verify([tmp_path / f"{name}.tex" for name in "abc"], results={"x": 0.912}).findings
    assert finding.message.startswith("93 is not bound")


def test_an_included_file_is_no_manuscript_of_its_own(tmp_path):
    folder = shutil.copytree(CASES, tmp_path / "cases")
    (folder / "_part.qmd").write_text("Only words.")
    paths = [folder / "_part.qmd", folder / "include.qmd"]
    assert verify(paths, results=folder / "results.json").passed


TABLE = "| a |\n|-|\n| b |\n\n"


@pytest.mark.parametrize(
    ("text", "n_broken"),
    [
        ("See Table 7.", 1), (f"{TABLE}See Table 1.", 0), (f"{TABLE}See Tables 1 and 2.", 1),
        (f"{TABLE}: Rates.\n\nTable 2 shows it.", 1),
        ("![So](a.png)\n\nSee Fig. 1b and Figure 2.", 1),
        (f"{TABLE}Table: **Table 7.** Rates.\n\nSee Table 7, not Table 1.", 1),
        (f"**Table S1:** Rates.\n\n{TABLE}See Table S1 and Table S2.", 1), ("See Table S1.", 0),
        ("See their Table 7, Table 8 of White (2000), White's Figure 9 and [@a, Table 3].", 0),
        ("See Supplementary Figure 4, and Table 2 in the main text.", 0),
        ('See [Table 7]{exempt="in the appendix"}.', 0), ("See Table 7 in Section 2.", 2),
        ("See Table VII.", 1), (f"Table IV. Rates.\n\n{TABLE}See Tables IV and IX.", 1),
        ("# A\n\n## B\n\n# C\n\nSee Sections 1.1 and 2, and Section II.", 0),
        ("# A\n\n## B\n\n# C\n\nSee Section 9 and Section 1.2.", 2),
        ("# Title\n\n## A\n\n## B\n\nSee Section 2.", 0),
        ("# 1 A\n\n## 1.1 B\n\n# 3 C\n\nSee Sections 1.1, 2 and 3.", 1),
        ("Smith (2020) has it in Table 7. As @a shows in Table 8, it is so.", 0),
        ("Like Smith (2020), we have it in Table 7. With `code`, see Table 8.", 2),
        ("See Table 7 in the SI, [Table 3](other.md) and Section 13 of the Act.", 0),
        (f"**Table S1:** Rates.\n\n{TABLE}See Table 2.", 0), ("[Table 1 about here]", 0),
        ("Fig 1. Rates.\n\nFigure 2: More.\nFigure 3: Most.\n\nSee Figs. 1, 2 and 3.", 0),
        ("```{r}\nplot(a)\n```\n\n```{mermaid}\na\n```\n\nSee Figure 2.", 0),
        ("See @tbl-a and @Fig-b.", 2), ("See Table \\@ref(tab:a).", 1),
        ("```{r a-b, include=FALSE}\n```\n\nSee Table \\@ref(tab:a-b).", 0),
        ("See §9, TABLE II and Table 7 in Results. It's Table 8.", 4), ("See U.S.C. § 78.", 0),
        ("$$a$$\n\n$$b \\tag{7}$$\n\nSee Eq. (2), Eq. (7) and Equation 9.", 1),
        ("# A {#sec-a}\n\n```{r}\n#| label: fig-b\n```\n\nSee @sec-a and @fig-b-1.", 0),
    ],
)  # fmt: skip
def test_typed_references(found, text, n_broken):
    assert found(text) == ["reference"] * n_broken


THEOREMS = r"\newtheorem{thm}{Theorem}\newtheorem{lem}[thm]{Lemma}\newtheorem{cor}{Corollary}"


@pytest.mark.parametrize(
    ("text", "suffix", "n_broken"),
    [
        ("# A\n\n## B\n\n## C\n\n## D\n\n# E\n\n## F\n\nSee Sections 1.3, 2.1 and 2.3.", ".md", 1),
        ("# Abstract {-}\n\n# A\n\n## B\n\n# C\n\nSee Section 1.1 and Section 3.", ".md", 1),
        ("# Title\n\n## A\n\n## B\n\n### C\n\nSee Section 2.1 and Section 2.2.", ".md", 1),
        (r"\section{A}\section{B} See Section 2.3.", ".tex", 1),
        (r"\setcounter{section}{4}\section{A}\subsection{B} See Section 5.1.", ".tex", 0),
        ("See Appendix C, Theorem 4, Lemma 1.2 and Algorithm 3.", ".md", 4),
        ("See the Online Appendix C, and Theorem 4 of White (2000).", ".md", 0),
        ("The Appendix I wrote.\n\n# Appendix I", ".md", 0),
        ("See Appendices A, B and C.\n\n# Appendix A: Proofs\n\n# B. Data", ".md", 1),
        ("See Appendix B.\n\n# Appendix\n\n## Proofs\n\n## Data", ".md", 0),
        (r"See Appendix~B and Appendix~C. \appendix\section{P}\section{Q}", ".tex", 1),
        ("**Theorem 1** (Size). So.\n\n**Theorem 2.** So.\n\nBy Theorems 2 and 4.", ".md", 1),
        ("It follows from\nTheorem 4. So it is.", ".md", 1),
        ("::: {#thm-a}\nSo.\n:::\n\nBy Theorem 1 and Theorem 2.", ".md", 1),
        (rf"{THEOREMS}\begin{{lem}}a\end{{lem}}\begin{{thm}}a\end{{thm}}\begin{{cor}}a\end{{cor}}"
         " By Theorem 2, Theorem 3, Corollary 1 and Corollary 2.", ".tex", 2),
        (r"\begin{lemma}a\end{lemma}\begin{theorem}a\end{theorem} By Theorem 2.", ".tex", 0),
        (r"\begin{algorithm}\begin{algorithmic}a\end{algorithmic}\end{algorithm}"
         " By Algorithm 1 and Algorithm 2.", ".tex", 1),
    ],
)  # fmt: skip
def test_subsections_appendices_and_theorems(found, text, suffix, n_broken):
    assert found(text, suffix) == ["reference"] * n_broken


MARKDOWN_PARTS = [
    ("# Appendix B", "Appendix B"), ("# Appendix\n\n# Proofs", "Appendix B"),
    ("# Methods", "Section 1"), ("# 4 Methods", "Section 4"),
    ("::: {#thm-a}\nSo.\n:::", "Theorem 1"),
    ("| a |\n|---|\n| b |", "Table 1"), ("Table: Rates.", "Table 1"), ("$$a$$", "Equation 1"),
    ("$$a \\tag{7}$$", "Equation 7"), ("# A {#sec-a}", "@sec-a"), ("$$a \\label{eq:a}$$", "@eq:a"),
]  # fmt: skip
MARKDOWN_HIDING = [
    "```\n@\n```", "~~~python\n@\n~~~", "````markdown\n```{r}\nx\n```\n\n@\n````", "<!--\n@\n-->",
    "So. <!-- old:\n\n- an item\n\n```\ncode\n```\n\n@\n\n-->", "<pre>\n@\n</pre>",
    "\\begin{verbatim}\n@\n\\end{verbatim}",
]  # fmt: skip
LATEX_PARTS = [
    (r"\section*{Appendix B}", "Appendix B"), (r"\appendix\section{P}", "Appendix A"),
    (r"\begin{theorem}a\end{theorem}", "Theorem 1"), (r"\[a\tag{7}\]", "Equation 7"),
    (r"\label{a}", r"\ref{a}"), (r"\section{A}", "Section 1"),
]  # fmt: skip
LATEX_HIDING = [
    "% @\n", "a\\\\% @\n", r"\verb|@|", r"\iffalse @ \fi", r"\newcommand{\unused}{@}",
    *(f"\\begin{{{name}}}\n@\n\\end{{{name}}}" for name in ("verbatim", "lstlisting", "comment")),
    r"\end{document} @",
]  # fmt: skip


@pytest.mark.parametrize(
    ("suffix", "hiding", "part", "reference"),
    [(".md", MARKDOWN_HIDING, *one) for one in MARKDOWN_PARTS]
    + [(".tex", LATEX_HIDING, *one) for one in LATEX_PARTS],
)
def test_a_part_in_code_or_a_comment_does_not_exist(found, suffix, hiding, part, reference):
    assert found(f"See {reference}, now.\n\n{part}\n", suffix) == []
    for around in hiding:
        text = f"See {reference}, now.\n\n{around.replace('@', part)}\n"
        assert found(text, suffix) == ["reference"], around


def test_what_only_looks_like_an_appendix(found):
    assert found("See Appendix B.\n\n```{r}\n# Appendix B\n```", ".qmd") == ["reference"]
    assert found("See Appendix B.", ".md", "---\n# Appendix B\ntitle: So\n---\n") == ["reference"]
    assert found("See Appendix A, or type `\\appendix`.") == ["reference"]
    assert found("See Appendix A.\n\n# A Simple Model") == ["reference"]
    assert found("See Appendix A.\n\n# 1 Model\n\n# A Proofs") == []
    assert found("Type `<!--`. See Appendix B.\n\n# Appendix B\n\nType `-->`.") == []


@pytest.mark.parametrize("opening", ["> So", "- So", "- So\n", "So.[^a]\n\n[^a]: So", "So\n:   So"])
@pytest.mark.parametrize("between", ["", "- An item\n\n"])
def test_a_comment_ends_with_the_item_in_which_it_opens(found, opening, between):
    assert found(f"\n\n{opening} <!-- old\n\n{between}It is 55.\n\n<!-- note -->") == ["55"]
    assert found(f"\n\n{opening} <!-- old\nIt is 55. -->\n\n<!--\n{between}It is 56.\n-->") == []


def test_an_item_in_one_comment_does_not_end_the_next(found):
    assert found("\n\n<!--\n- An item\n-->\n<!-- old\n\nIt is 55.\n-->") == []


@pytest.mark.parametrize(
    ("preamble", "text"),
    [
        (r"\newcommand{\other}[1]{\externaldocument{#1}}\other{supplement}", ""),
        (r"\newcommand{\last}{\label{a}}\AtEndDocument{\last}", ""),
        (r"\lstset{escapechar=|}", "\\begin{lstlisting}\nx |\\label{a}|\n\\end{lstlisting}"),
    ],
)
def test_latex_that_is_run_outside_the_text_may_define_a_label(found, preamble, text):
    assert found(text + r" See \ref{a}.", ".tex", preamble) == []
    assert found(text + r" See \ref{a}.", ".tex") == ["reference"]


def test_a_reference_that_is_commented_out_cannot_be_cited(found):
    text = "\\cited{a}{7}\\begin{thebibliography}{9}\n% \\bibitem{a} So.\n\\end{thebibliography}"
    assert found(text, ".tex") == ["citation"]
    assert found(text.replace("% ", ""), ".tex") == []


def test_orders_of_magnitude_need_a_binding(failures, unbound):
    text = "An order of\nmagnitude more, an order-of-magnitude gain, many orders of magnitude."
    assert len(unbound(text)) == 3
    assert unbound("Two orders of magnitude, or the same order of magnitude.") == ["Two"]
    bound = '[an order of magnitude]{v="round(log10(x))"}'
    assert failures(bound, x=12) == failures('[two]{v="x"} orders of magnitude', x=2) == []
    assert failures(bound, x=2) == ["value"]
    assert failures('[orders of magnitude more]{holds="x > 100"}', x=500) == []


def test_a_result_in_the_front_matters_byline(found):
    front = "---\nauthor: A, Room 3.14\ndate: '`r Sys.Date()`, when it was 93.1'\n---\n"
    assert found("", ".qmd", front) == ["93.1"]


def test_a_chapter_may_refer_to_the_rest_of_its_book(found):
    Path("_quarto.yml").write_text("book:\n  chapters: [paper.qmd, other.qmd]")
    assert found("See @tbl-a and Section 9.", ".qmd") == []


def test_typed_sections_in_latex(found):
    sections = r"\section{A}\subsection{B}\section{C}"
    assert found(rf"{sections} See Section~1.1, Section~II and Section~3.", ".tex") == ["reference"]


def test_starred_sections_and_appendices_have_no_number(found):
    sections = r"\section{A}\section*{B}\appendix\section{C}"
    assert found(rf"{sections} See Section~1, Section~A.1 and Section~2.", ".tex") == ["reference"]


@pytest.mark.parametrize("name", ["align", "IEEEeqnarray"])
def test_each_line_of_an_alignment_is_an_equation(found, name):
    text = rf"\begin{{{name}}}a\\b\end{{{name}}} See Eq.~(2) and Eq.~(3)."
    assert found(text, ".tex") == ["reference"]


def test_a_row_that_quotes_another_work_may_name_a_place_in_it(found):
    front = "---\nreferences:\n- id: a\n---\n"
    table = '| Place | Printed |\n|-|-|\n| Eq. (13) | [9%]{cited="a"} |\n| Table 7 | none |\n'
    assert found(table, ".md", front) == ["reference"]


def test_typed_references_in_latex(found):
    table = r"\begin{table}\caption{So}\end{table}"
    assert (
        found(rf"{table}{table} See Table~2 and Table~3, and Figure~1.", ".tex")
        == ["reference"] * 2
    )
