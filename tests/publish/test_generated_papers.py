"""The verifier against pandoc, on documents put together at random from ordinary markup.

Each `@N` in a template becomes a number of its own, and each `@B` a right binding of one. The
judge is the text of the built paper, and none of the code that compares the two during a build.
"""

import html
import json
import random
import re
import shutil
import subprocess
import textwrap
from itertools import count

import pytest

from luckbar.claims.verify import verify
from luckbar.publish.build import build_papers

pytest.importorskip("typst")
pypandoc = pytest.importorskip("pypandoc")

MARKDOWN_WORDS = [
    "is @B", "is @N", "**@B**", "*about @N*", "@B \\pm @B", "@B\\pm@N", "@B $\\pm$ @B", "(@B; @N)",
    "$x = @V$", "$y < @N$", "\\textbf{@V}", "\\emph{of @N}", "\\textcolor{red}{@V}", "@V",
    "\\unknown{@V}{@N}", "\\times @N", "<code>@N</code>", "`@N`", "`seed = @N`", "<!-- @N -->",
    "x <y @N and z> w", "<b>@B</b>", "x<sup>@N</sup>", "[@N runs](http://x.org/@N)", "~~@N~~",
    "a^[Of @B and @N.]", "{n=@N} x", "{.wide width=@N} too", "costs \\$@N", "top @@N", "[@N][@N]",
    "\\textbf{@N% of @N}", "\"@B\"", "[@N]{.mark}", "`\\textit{@V}`{=latex}", "<span>@N</span>",
]  # fmt: skip
MARKDOWN_BLOCKS = [
    "It @W and @W.", "It @W,\nand @W.", "# It @W", "It @W\n===", "```\n@N\n```", "    seed = @N",
    "~~~python\nx = @N\n\ny = @N\n~~~", "```python title=a\nx = @N\n\ny = @N\n```",
    '```{r}\n#| fig-cap: "Of @N"\nplot(@N)\n```', "```{r a, fig.cap='Of @N'}\n\nplot(@N)\n```",
    "| a | b |\n|---|--:|\n| @B | @N |\n\n: Of @B", "a | b\n-|-\n@N | $|x| = @V$",
    "  a           b\n  ----------- -----------\n  @N     @N", "| It @W\n|     and @N",
    "\\begin{tabular}{p{2cm}r}\na & @V \\\\ \\cline{1-2}\n@N & @V \\\\\n\\end{tabular}",
    "\\begin{center}\n\n    It is @V and @N.\n\n\\end{center}", "$$\nz = @V + @N\n$$",
    "```{=latex}\n\\resizebox{5cm}{!}{\\begin{tabular}{l} @V \\\\ @N \\end{tabular}}\n```",
    "<table>\n    <tr><td>@N</td></tr>\n\n    <tr><td>@B</td></tr>\n</table>", "<pre>x = @N</pre>",
    "<!--\n@N\n\n@N\n-->", "\\begin{equation}\nz = @V\n\\end{equation}",
]  # fmt: skip
MARKDOWN_CONTAINERS = [
    ("> ", "> "), ("- So.\n\n  ", "  "), ("1.  So.\n\n    ", "    "), ("(a) So.\n\n    ", "    "),
    ("i.  So.\n\n    ", "    "), ("#.  So.\n\n    ", "    "), ("(1) So.\n\n    ", "    "),
    ("Term\n\n:   So.\n\n    ", "    "), ("So.[^@I]\n\n[^@I]: So.\n\n    ", "    "),
]  # fmt: skip

LATEX_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,booktabs,graphicx,multirow,siunitx,luckbar}
\newcommand{\strong}[1]{\textbf{#1}}
\newcommand{\hidden}[1]{}
\newcommand{\pair}[2][a]{#2 and #1}
\def\framed#1{\fbox{#1}}
"""
LATEX_WORDS = [
    "is @V", "is @N", r"\textbf{@V}", r"\emph{of @N}", r"$@V \pm @N$", r"\(x = @V\)", r"\num{@V}",
    r"\qty{@V}{\metre}", r"\SI{@N}{m^2}", r"\numrange{@N}{@N}", r"\fbox{@V}", r"\mbox{@N}",
    r"\strong{@V}", r"\strong{@N}", r"\hidden{@N}", r"\pair[@N]{@V}", r"\framed{@V}", "@M", "@F",
    r"a\footnote{Of @V and @N.}", r"\textcolor{red}{@V}", r"\scalebox{0.8}{@V}", "a % @N\n b",
    r"\iffalse @N \fi", r"\verb|x @N|", r"\unknown{@V}{@N}", r"\textpm @N", r"\noindent @N",
    r"\href{http://x.org/@N}{@N}", r"\raisebox{1pt}{@V}", r"\hspace{2mm}@N", r"{\small @V}",
    r"\makebox[3cm][l]{@V}", r"\underline{@V}", r"\rotatebox{90}{@V}", r"\textsuperscript{@N}",
]  # fmt: skip
LATEX_BLOCKS = [
    "It @W and @W.", r"\section{Of @V and @N}", r"\paragraph{Of @N} It @W.", r"\[ z = @V + @N \]",
    r"\begin{align} z &= @V \\ y &= @N \end{align}", "\\begin{verbatim}\nx @N\n\\end{verbatim}",
    r"\begin{itemize}\item It @W \item It @W \end{itemize}",
    r"\begin{compactitem}\item It @W \end{compactitem}",
    r"\begin{description}\item[Of @N] It @W \end{description}",
    r"\begin{table}[h]\centering\caption[Short]{Of @V}\begin{tabular}{lS[table-format=2.5]}"
    r"\toprule a & {b} \\ \cmidrule(lr){1-2} @N & @V \\ \bottomrule\end{tabular}\end{table}",
    r"\resizebox{\linewidth}{!}{\begin{tabular}{*{2}{c}} \multicolumn{2}{c|}{@V} \\[2pt]"
    r"\multirow{2}{*}{@N} & \makecell{@V \\ @N} \\ \rowcolor{gray!20} & @V \end{tabular}}",
    r"\begin{tabularx}{\linewidth}{@{}Xr@{}} @N & @V \\ \end{tabularx}",
]  # fmt: skip
LATEX_CONTAINERS = [
    "quote", "center", "minipage}{0.5\\linewidth", "multicols}{2", "adjustbox}{width=3cm", "small",
]  # fmt: skip


class Paper:
    """A random manuscript in ``folder``, with the numbers that were planted in it."""

    def __init__(self, folder, suffix, seed, n_blocks):
        self.folder, self.is_latex, self.draw = folder, suffix == ".tex", random.Random(seed)
        self.serial, self.values, self.typed, self.definitions = count(10001), {}, set(), []
        body = "\n\n".join(self.filled(self.block()) for _ in range(n_blocks))
        if self.is_latex:
            body = f"\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
            body = LATEX_PREAMBLE + "\n".join(self.definitions) + body
        else:
            body = (
                self.filled("---\nabstract: |\n  Of @B and @N.\nfindings:\n- Of @B.\n---\n\n")
                + body
            )
            body += self.filled("\n\nEnd.\n\n````\nAn unclosed fence, then @N and @B.\n")
        self.path = folder / f"paper{suffix}"
        self.path.write_text(body)

    def block(self):
        text = self.draw.choice(LATEX_BLOCKS if self.is_latex else MARKDOWN_BLOCKS)
        if self.is_latex and self.draw.random() < 0.4:
            name = self.draw.choice(LATEX_CONTAINERS)
            return f"\\begin{{{name}}}\n{text}\n\\end{{{name.partition('}')[0]}}}"
        if not self.is_latex and self.draw.random() < 0.5:
            first, indent = self.draw.choice(MARKDOWN_CONTAINERS)
            text = textwrap.indent(text, indent, lambda _: True).removeprefix(indent)
            return "Then.\n\n" + first.replace("@I", f"n{next(self.serial)}") + text + "\n\nEnd."
        return text if self.is_latex else f"Then.\n\n{text}"

    def filled(self, template):
        words = LATEX_WORDS if self.is_latex else MARKDOWN_WORDS
        template = re.sub("@W", lambda _: self.draw.choice(words), template)
        return re.sub("@([NBVMF])", lambda slot: self.slot(slot[1]), template)

    def slot(self, kind):
        serial = next(self.serial)
        number, name = f"0.{serial}", "".join(chr(97 + int(digit)) for digit in str(serial))
        if kind == "N":
            self.typed.add(number)
            return number
        if kind == "M":
            self.definitions.append(self.filled(f"\\newcommand{{\\{name}Year}}{{@N, @V}}"))
            return f"\\{name}Year{{}}"
        if kind == "F":
            (self.folder / f"{name}.txt").write_text(self.filled("@N\n"))
            return f"\\variable{{{name}.txt}}"
        self.values[name] = float(number)
        return f'[{number}]{{v="{name}"}}' if kind == "B" else f"\\val{{{name}}}{{{number}}}"


def planted(text):
    return set(re.findall(r"0\.1\d{4}", text))


def seen_in(page):
    """The planted numbers that a reader of a web page sees, other than in code."""
    page = re.sub(r"<code>([\d.]+)</code>", r"\1", page)
    page = re.sub(
        r"<(pre|code|script|style|annotation)\b.*?</\1>|<!--.*?-->", " ", page, flags=re.S
    )
    return planted(html.unescape(re.sub(r"</?[a-z][^<>]*>", " ", page)))


def check(folder, suffix, seed, n_blocks):
    (folder / "configs").mkdir()
    paper = Paper(folder, suffix, seed, n_blocks)
    (folder / "values.json").write_text(json.dumps(paper.values))
    verification = verify(paper.path, results=folder / "values.json")
    reported = planted(" ".join(f.message for f in verification.findings if f.kind == "unbound"))
    verified = {claim.printed for claim in verification.claims if not claim.failure}
    assert verified == {f"{value:.5f}" for value in paper.values.values()}

    [built] = build_papers([paper.path])
    seen = seen_in(built.html.read_text())
    assert seen & paper.typed == reported
    assert verified <= seen
    assert [finding.message for finding in built.findings if finding.kind == "build"] == []
    if shutil.which("pdftotext"):
        pages = subprocess.check_output(["pdftotext", "-raw", built.pdf, "-"], text=True)
        assert verified <= planted(re.sub(r"\s", "", pages))


@pytest.mark.parametrize("suffix", [".qmd", ".tex"])
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 8))]
)
def test_the_verifier_sees_what_is_printed_and_what_it_verifies_is_printed(
    tmp_path, monkeypatch, suffix, seed
):
    monkeypatch.chdir(tmp_path)
    check(tmp_path, suffix, seed, n_blocks=60)
