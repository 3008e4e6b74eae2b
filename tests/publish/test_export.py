import re
import shutil
import subprocess
import zipfile

import pytest

pytest.importorskip("typst")
pytest.importorskip("pypandoc")

CLAIM = 'It is [0.507]{v="birthdays.exact"}.\n\n'
LATEX = r"""\documentclass{house}
\usepackage{graphicx,luckbar,siunitx}
\graphicspath{{../results/figures/}}
\newcommand{\drawings}{../drawings}
% A private remark.
\newcommand{\chance}{\val{birthdays.exact}{50.7\%}}
\begin{document}
\section{Rooms of \val{config.birthdays.n_people}{23}}
It is \chance,
\holds{birthdays.exact > 0.5}{about \val{birthdays.exact}{0.5} in \LaTeX} too % Aside.
\cite{roe}, \verb|a % b| and $p\approx\val{birthdays.exact}{0.51}$.\\
\holds{birthdays.exact > 0}{[So]} it is.
\begin{exempted}{a definition}
\[ q = 2 p \]
\end{exempted}
\input{parts/days}
\includegraphics[width=3cm]{\drawings/dot.svg}
\bibliographystyle{plain}
\bibliography{../library}
\end{document}
"""


@pytest.fixture
def compiled(tmp_path, pdf_text):
    """The text that pdflatex alone makes of a copy of an exported folder."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compile_copy(main):
        copy = shutil.copytree(main.parent, tmp_path / "elsewhere", dirs_exist_ok=True)
        for _ in range(2):
            command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", main.name]
            subprocess.run(command, cwd=copy, check=True, capture_output=True)
        return pdf_text(copy / f"{main.stem}.pdf")

    return compile_copy


def word_text(path):
    xml = zipfile.ZipFile(path).read("word/document.xml").decode().replace("</w:p>", " ")
    return " ".join(re.sub(r"<[^<>]*>", "", xml).split())


def test_markdown_becomes_latex_with_the_numbers_of_the_pdf(labelled, luckbar, compiled):
    assert luckbar("export", "--to", "latex").split()[0] == "build/paper-latex/paper.tex"
    main = labelled / "build/paper-latex/paper.tex"
    text = compiled(main)
    for words in (
        "See Tables 1 and 2, Fig. 1, Figure 2a, (1), Equation 2 and Section 1.1 (Roe 2001).",
        "Rooms of 23", "It is 51%, as Table 2 shows", "p = 0.507 (1)", "−0.5073", "note on 50.73%",
        "Table 1. Early α ≤ β", "Figure 2. Panels.", "Data & Co", "Keywords: birthdays, C# simul",
        "References", "A test entry",
    ):  # fmt: skip
        assert words in text
    assert r"Tables~\ref{tbl:early} and \ref{tbl:late}" in main.read_text()
    assert not re.search(r"luckbar|birthdays\.|\\val\b", main.read_text())
    files = {path.name for path in main.parent.rglob("*.*")}
    assert files == {"paper.tex", "dot.pdf"}


@pytest.mark.slow
def test_awkward_markdown_compiles(starter, luckbar, compiled):
    (starter / "paper/paper.md").write_text(
        CLAIM + "## 4 Typed {#sec:t}\n\n| *a* | b |\n|-|-|\n| \\*c^[In a cell.] | [d] \\% _ # |\n\n"
        ": **Table S1.** Typed. {#tbl:a}\n\n| long |\n|-|\n"
        + "| row |\n"
        * 60
        + "\n: Long. {#tbl:b}\n\n"
        "\\begin{align} a &= b \\\\ c &= d \\nonumber \\\\ e &= f \\label{e} \\end{align}\n\n"
        "- ✓ ~~no~~ [so]{.mark} `x_y` <https://example.org/a_b#c>\n\n```\nif a: b\n```\n\n"
        "See @tbl:a, @tbl:b, @sec:t and \\eqref{e}."
    )
    luckbar("export", "--to", "latex")
    text = compiled(starter / "build/paper-latex/paper.tex")
    for words in ("See Table S1, Table 2, Section 4 and (2).", "In a cell.", "Table 2. Long", "*c"):
        assert words in text
    assert "Table 1" not in text


@pytest.mark.slow
def test_latex_loses_its_bindings_and_brings_its_files(labelled, luckbar, compiled):
    paper = labelled / "paper"
    for folder in (paper / "parts", labelled / "drawings"):
        folder.mkdir()
    (paper / "dot.svg").rename(labelled / "drawings/dot.svg")
    (paper / "sources.bib").rename(labelled / "library.bib")
    (paper / "main.tex").write_text(LATEX, newline="\r\n")
    (paper / "house.cls").write_text(r"\LoadClass{article}\RequirePackage{luckbar}")
    (paper / "parts/days.tex").write_text(r"Of \num{\val{config.birthdays.n_days}{365}} days.")
    (paper / "letter.txt").write_text("Dear editor")
    luckbar("export", "--to", "latex", "paper/main.tex")
    main = labelled / "build/main-latex/main.tex"
    text = compiled(main)
    for words in (
        "Rooms of 23",
        "It is 50.7%, about 0.5 in",
        "X too [1], a % b and p ≈ 0.51. [So]",
    ):
        assert words in text
    assert "Of 365 days." in text
    assert "A test entry" in text
    assert not re.search(r"luckbar|birthdays|private|Aside|exempted|\.\./", main.read_text())
    files = {path.relative_to(main.parent).as_posix() for path in main.parent.rglob("*.*")}
    assert files == {
        "main.tex", "main.bbl", "house.cls", "library.bib", "parts/days.tex", "drawings/dot.pdf",
    }  # fmt: skip
    luckbar("export", "--to", "docx", "paper/main.tex")
    assert "It is 50.7%, about 0.5 in" in word_text(labelled / "build/main.docx")


def test_latex_that_does_not_compile_is_reported(starter, luckbar, compiled):
    (starter / "paper/main.tex").write_text(
        r"\documentclass{absent}\begin{document}It is \val{birthdays.exact}{0.5}.\end{document}"
    )
    output = luckbar("export", "--to", "latex", "paper/main.tex", status=1)
    assert "does not compile here: LaTeX Error: File `absent.cls' not found" in output
    assert "It stopped in line 1, after: " in output


def test_the_word_file_has_every_number(labelled, luckbar):
    assert luckbar("export", "--to", "docx") == "build/paper.docx\n"
    text = word_text(labelled / "build/paper.docx")
    for words in (
        "See Tables 1 and 2, Fig. 1, Figure 2a, (1), Equation 2 and Section 1.1 (Roe 2001).",
        "Rooms of 23", "It is 51%", "p=0.507", "−0.5073", "365", "Table 2. Late.", "1.1 Detail",
        "Statistics Unit", "Keywords: birthdays, C# simulation", "A test entry",
    ):  # fmt: skip
        assert words in text
    with zipfile.ZipFile(labelled / "build/paper.docx") as file:
        assert any(name.endswith(".png") for name in file.namelist())
        assert not any(b"a study" in file.read(name) for name in file.namelist())


@pytest.mark.parametrize("to", ["latex", "docx"])
def test_a_number_that_a_format_would_lose_stops_the_export(starter, luckbar, to):
    (starter / "paper/paper.md").write_text(
        CLAIM + "::: {exempt='x'}\n```{=html}\n<p>[77]{exempt='a label'}</p>\n```\n:::"
    )
    assert "The export would lack 77" in luckbar("export", "--to", to, status=1)
    assert not (starter / "build").exists()


@pytest.mark.parametrize("to", ["latex", "docx", "archive"])
def test_no_export_is_made_from_a_failing_paper(starter, luckbar, to):
    (starter / "paper/right.md").write_text(CLAIM)
    (starter / "paper/paper.md").write_text(CLAIM.replace("507", "508"))
    assert "Printed 0.508" in luckbar("export", "--to", to, status=1)
    with (starter / "experiments/birthdays.py").open("a") as file:
        file.write("\nx = 1\n")
    assert "stale" in luckbar("export", "--to", to, "paper/right.md", status=1)
    assert not (starter / "build").exists()


def test_an_edited_export_is_never_overwritten(labelled, luckbar, monkeypatch):
    monkeypatch.setattr("luckbar.publish.exports.export.compile_alone", lambda *_: ({}, ""))
    luckbar("export", "--to", "latex")
    folder = labelled / "build/paper-latex"
    (folder / "notes.txt").write_text("mine")
    (labelled / "paper/paper.md").write_text(CLAIM)
    luckbar("export", "--to", "latex")
    assert {path.name for path in folder.rglob("*.*")} == {"paper.tex", "notes.txt"}
    (folder / "paper.tex").write_text("my edits")
    assert "was edited since it was exported" in luckbar("export", "--to", "latex", status=2)
    assert (folder / "paper.tex").read_text() == "my edits"


def test_include_is_for_archives(starter, luckbar):
    assert "Only an archive" in luckbar("export", "--to", "docx", "--include", "paper", status=2)


def test_an_image_in_html_is_named(starter, luckbar):
    (starter / "paper/paper.md").write_text(CLAIM + '<img src="dot.svg">')
    assert "An HTML <img> is not exported" in luckbar("export", "--to", "docx")


@pytest.mark.parametrize("suffix", ["md", "tex"])
@pytest.mark.slow
def test_a_declared_table_is_exported_without_its_declaration(starter, luckbar, compiled, suffix):
    lines = ["luckbar table", "cells: {row}.{column} as 0.0000", "rows:", "  Rooms: birthdays"]
    lines += ["columns:", "  Exact: exact"]
    source = f"<!-- {'\n'.join(lines)}\n-->\n"
    if suffix == "tex":
        source = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        source += f"\n% {'\n% '.join(lines)}\n\\end{{document}}"
    (starter / "paper/paper.md").unlink()
    (starter / f"paper/paper.{suffix}").write_text(source)
    luckbar("verify", "--fix")
    for to in ("latex", "docx", "archive"):
        luckbar("export", "--to", to)
    main = starter / "build/paper-latex/paper.tex"
    assert "Rooms 0.5073" in compiled(main)
    assert "birthdays" not in main.read_text()
    assert "Rooms 0.5073" in word_text(starter / "build/paper.docx")
    readme = zipfile.ZipFile(starter / "build/replication.zip").read("replication/README.md")
    assert b"| Table | (It has no number.) | `birthdays` |" in readme


@pytest.mark.parametrize("to", ["latex", "docx", "archive"])
def test_no_export_is_made_with_a_reference_that_leads_nowhere(starter, luckbar, to):
    (starter / "paper/paper.md").write_text(CLAIM + "Inline $a$ {#eq:a}\n\nSee @eq:a.")
    assert "The label eq:a is not on a table" in luckbar("export", "--to", to, status=1)
    assert not (starter / "build").exists()


def test_the_word_file_hides_no_field_and_fits_its_columns(starter, luckbar):
    (starter / "paper/paper.md").write_text(
        f"---\ntitle: Rooms\ntodo: A private remark\nkeywords: [luck]\n---\n\n{CLAIM}"
        "| Name | t |\n|-|-|\n| A rather long name | b |\n\nSo is $|t|$."
    )
    luckbar("export", "--to", "docx")
    with zipfile.ZipFile(starter / "build/paper.docx") as file:
        assert not any(b"private remark" in file.read(name) for name in file.namelist())
        xml = file.read("word/document.xml").decode()
    wide, narrow = map(int, re.findall(r'<w:gridCol w:w="(\d+)"', xml))
    assert wide > 1.5 * narrow
    assert '<m:begChr m:val="|"' in xml
    assert word_text(starter / "build/paper.docx").startswith("Rooms Keywords: luck It is")


def test_files_and_notes_that_latex_does_not_read_stay_at_home(starter, luckbar):
    (starter / "paper/paper.md").unlink()
    (starter / "paper/main.tex").write_text(
        "\\documentclass{report}\\usepackage{verbatim}\n\\begin{document}\n\\input{part}\n"
        "\\begin{comment}\nA private remark.\n\\end{comment}\n\\iffalse\nA private doubt.\n\\fi\n"
        "\\end{document}\nA private list."
    )
    (starter / "paper/part.tex").write_text(r"It is \val{birthdays.exact}{0.507}.")
    for name in ("report.pdf", "verbatim.tex", "part.pdf"):
        (starter / "paper" / name).write_text("Dear editor")
    luckbar("export", "--to", "latex")
    folder = starter / "build/main-latex"
    assert {path.name for path in folder.iterdir()} == {"main.tex", "part.tex"}
    assert "private" not in (folder / "main.tex").read_text()
    luckbar("export", "--to", "archive")
    names = zipfile.ZipFile(starter / "build/replication.zip").namelist()
    assert {name.rpartition("/")[2] for name in names if "/paper/" in name} == {
        "main.tex",
        "part.tex",
    }
