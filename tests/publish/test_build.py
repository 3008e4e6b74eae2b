import html
import json
import re
import shutil
import subprocess

import pytest

pytest.importorskip("typst")
pytest.importorskip("pypandoc")

MARKDOWN = r"""---
title: Rooms of [23]{v="config.birthdays.n_people"}
abstract: |
  It is [51%]{v="birthdays.exact"}.
bibliography: sources.bib
---

As @roe says, [-0.5]{v="-birthdays.simulated"} costs [\$5]{exempt="a price"}, and
[\<b>]{holds="'</span><script>' != 'x' and birthdays.exact > 0"} \val{birthdays.exact}{50.7\%}.

::: {exempt="formula"}
$$ p \!= \val{birthdays.exact}{5.07\times10^{-1}} < 1{,}000 \tag{7} $$
:::

| Rate |
|-----:|
| [0.5]{v="birthdays.simulated"} |

Table: Rates.

![**Figure 9.** A dot.](dot.svg)
"""
LATEX = r"""\documentclass{article}
\usepackage{luckbar,siunitx}
\newcommand{\chance}{\val{birthdays.exact}{0.507}}
\begin{document}
\section{Rooms}\label{s}
It is \chance, \holds[442b7a]{birthdays.exact > 0.5}{likely}, by \eqref{e} in Section~\ref{s}.
\input{part}
\begin{equation}\label{e} p = \val{birthdays.exact}{0.5073} \end{equation}
\end{document}
"""
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'
SOURCES = "@misc{roe, author={Roe, A.}, title={Rooms}, year={2001}, note={A test entry}}"


@pytest.fixture
def built(starter, luckbar):
    (starter / "paper/paper.md").write_text(MARKDOWN)
    (starter / "paper/dot.svg").write_text(DOT)
    (starter / "paper/sources.bib").write_text(SOURCES)
    assert luckbar("paper").splitlines()[:2] == ["build/paper.pdf", "build/paper.html"]
    return starter / "build"


def notes(path):
    return [html.unescape(note) for note in re.findall(r'data-note="([^"]*)"', path.read_text())]


def test_the_pdf_prints_the_text_and_no_binding(built, pdf_text):
    text = pdf_text(built / "paper.pdf")
    for words in ("Rooms of 23", "Roe (2001)", "−0.5 costs $5", "50.7%", "5.07 × 10", "(7)"):
        assert words in text
    for words in ("1,000", "Table 1. Rates.", "Figure 9. A dot.", "References", "A test entry"):
        assert words in text
    assert "birthdays" not in text
    assert "Figure 1" not in text


def test_the_html_stands_alone_and_has_a_note_on_each_number(built):
    page = (built / "paper.html").read_text()
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    assert page.count("<script>") == 1
    rate = json.loads((built / "../results/results.json").read_text())["birthdays"]["simulated"]
    found = notes(built / "paper.html")
    assert len(found) == 7
    assert found[-1].splitlines() == [
        "birthdays.simulated",
        f"Value: {rate['value']}",
        f"Monte Carlo error: {rate['mc_error']:.3g}",
        "Config: configs/birthdays.yaml (seed: 1, n_people: 23, n_days: 365, n_repetitions: 400)",
    ]


def test_latex_keeps_its_bindings_inputs_and_references(starter, luckbar, pdf_text):
    (starter / "paper/main.tex").write_text(LATEX)
    (starter / "paper/part.tex").write_text(r"Of \num{\val{config.birthdays.n_days}{365}} days.")
    luckbar("paper", "paper/main.tex")
    assert len(notes(starter / "build/main.html")) == 4
    text = pdf_text(starter / "build/main.pdf")
    assert "It is 0.507, likely, by (1) in Section 1. Of 365 days." in text
    assert text.count("(1)") == 2


def test_a_typed_out_bibliography_is_numbered(starter, luckbar, pdf_text):
    (starter / "paper/main.tex").write_text(
        r"\begin{document}It is \val{birthdays.exact}{0.5} \cite[p.~3]{b}."
        r"\begin{thebibliography}{9}"
        r"\bibitem{a} Rooms. \bibitem{b} Days.\end{thebibliography}\end{document}"
    )
    luckbar("paper", "paper/main.tex")
    assert "0.5 [2, p. 3]. References [1] Rooms. [2] Days." in pdf_text(starter / "build/main.pdf")


def test_a_labelled_latex_table_is_centred(starter, luckbar, pdf_text):
    (starter / "paper/main.tex").write_text(
        r"\begin{document}Left.\begin{table}\caption{So.}\label{t}"
        r"\begin{tabular}{r}\val{birthdays.exact}{0.507}\end{tabular}\end{table}\end{document}"
    )
    luckbar("paper", "paper/main.tex")
    assert "0.507" in pdf_text(starter / "build/main.pdf")
    boxes = subprocess.check_output(["pdftotext", "-bbox", "build/main.pdf", "-"], text=True)
    assert 250 < float(re.search(r'xMin="([\d.]+)".*>0.507<', boxes)[1]) < 350


def test_a_missing_figure_is_named(starter, luckbar):
    (starter / "paper/paper.md").write_text("![A plot](../results/figures/gone.svg)")
    assert "gone.svg does not exist" in luckbar("paper", status=2)


@pytest.mark.slow
def test_pointing_at_a_number_shows_its_note(built):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto((built / "paper.html").as_uri())
        assert page.locator("#note").is_hidden()
        page.locator(".abstract .claim").hover()
        assert "birthdays.exact\nValue: 0.5072972343239854" in page.locator("#note").inner_text()


def test_a_paper_that_does_not_verify_is_marked_as_a_draft_on_every_page(
    starter, luckbar, pdf_text
):
    with (starter / "paper/paper.md").open("a") as file:
        file.write("\nMore words.\n" * 60)
    assert "This is a draft" in luckbar("paper", status=1)  # it still prints 20,000 repetitions
    assert pdf_text(starter / "build/paper.pdf").count("DRAFT: this paper does not pass") == 2
    assert "DRAFT" in (starter / "build/paper.html").read_text()
    luckbar("verify", "--fix")
    assert "draft" not in luckbar("paper")
    assert "DRAFT" not in pdf_text(starter / "build/paper.pdf")
    assert "DRAFT" not in (starter / "build/paper.html").read_text()


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (r"So B \pm B.", "So 0.507 ± 0.507."),
        ("\\begin{tabular}{lr}\nSo & V \\\\\n\\end{tabular}", "So 0.507"),
        (r"So \textbf{V} is.", "So 0.507 is."),
        (r"So \val{-birthdays.exact}{\textminus0.507}.", "So −0.507."),
        ("{{< include _part.md >}}", "In part 0.507."),
        ("```{r}\n#| fig-cap: \"Of [0.507]{v='birthdays.exact'}\"\n\nplot(x)\n```", "Of 0.507"),
    ],
)
def test_verified_numbers_reach_the_paper(starter, luckbar, text, printed, pdf_text):
    bindings = {"B": '[0.507]{v="birthdays.exact"}', "V": r"\val{birthdays.exact}{0.507}"}
    (starter / "paper/paper.md").write_text(re.sub("[BV]", lambda m: bindings[m[0]], text))
    if "include" in text:
        (starter / "paper/_part.md").write_text(f"In part {bindings['B']}.")
    assert luckbar("paper").split() == ["build/paper.pdf", "build/paper.html"]
    assert printed in pdf_text(starter / "build/paper.pdf")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[^unused]: It is [0.5]{v="birthdays.exact"}.', "'0.5' is verified, but pandoc drops"),
        ("(a) (b) So.\n\n        x is 93", "prints 93, which the verifier does not see"),
    ],
)
def test_each_build_is_compared_with_the_verified_text(starter, luckbar, text, message):
    (starter / "paper/paper.md").write_text(f'It is [0.507]{{v="birthdays.exact"}}.\n\n{text}\n')
    luckbar("verify")
    assert message in luckbar("paper", status=1)
    assert "DRAFT" in (starter / "build/paper.html").read_text()


@pytest.mark.parametrize("name", ["paper.pdf", "paper.html"])
def test_only_its_own_files_are_overwritten(built, luckbar, name):
    (built / name).unlink()
    luckbar("paper")
    (built / name).write_text("mine")
    assert f"build/{name}: This file was not written by" in luckbar("paper", status=2)
    assert (built / name).read_text() == "mine"


QUARTO = r"""# Rooms {#sec-rooms}

See @sec-rooms, @Tbl-a, [@fig-b; @eq-c] and Figure \@ref(fig:d).

$$ p = \val{birthdays.exact}{0.51} $$ {#eq-c}

| Rate |
|-|
| [51%]{v="birthdays.exact"} |

: Rates {#tbl-a}

```{r d, fig.cap="First"}
plot(a)
```

```{r}
#| label: fig-b
#| fig-cap: "Of [365]{v='config.birthdays.n_days'} days"
plot(b)
```
"""


def test_cross_references_are_printed_as_numbers(starter, luckbar):
    (starter / "paper/rooms.qmd").write_text(QUARTO)
    luckbar("paper", "paper/rooms.qmd")
    page = (starter / "build/rooms.html").read_text()
    text = " ".join(re.sub(r"<[^<>]*>", "", page).split())
    assert "See Section 1, Table 1, Figure 2 and Equation 1 and Figure 1." in text
    assert "Figure 2. Of 365 days" in text
    assert "fig-cap" not in text
    assert "#eq-c" not in text
