import itertools
import random
import textwrap

import pytest

import luckbar
from luckbar.publish.pandoc import elements
from luckbar.publish.prepared import prepare


def rate(value, error=0.005):
    return {"value": value, "mc_error": error, "n": 2000}


def grid(sizes=(20, 100), methods=("holm", "step_down")):
    power = {"holm": 0.002, "step_down": 0.004, "bh": 0.006}
    return [
        {"n": n, "method": method, "power": rate(n * power[method])}
        for n, method in itertools.product(sizes, methods)
    ]


RESULTS = {
    "size": {
        "balanced": {"student": rate(0.0493), "welch": rate(0.0512), "gain": -0.12, "ok": True},
        "noisy": {"student": rate(0.2151), "welch": rate(0.0531), "gain": 1234.5, "ok": False},
    },
    "grid": grid(),
}
SIZE = """cells: size.{row}.{column} as 0.000
rows: Design
  Balanced: balanced
  Small sample noisy: noisy
columns:
  Student: student
  Welch: welch
"""
TABLE = """| Design | Student | Welch |
|:--|--:|--:|
| Balanced | 0.049 | 0.051 |
| Small sample noisy | 0.215 | 0.053 |
"""
GRID = """cells: where(grid, {row}, {column}).power as 0.00 (0.000)
rows: each n of grid
columns: each method of grid
bold: highest in each row
"""


def comment(declaration, suffix=".md"):
    if suffix == ".md":
        return f"<!-- luckbar table\n{declaration}-->\n"
    return "".join(f"% {line}\n" for line in ["luckbar table", *declaration.splitlines()])


class Paper:
    def __init__(self, path, text):
        self.path = path
        path.write_bytes(text.encode())

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def verify(self, results=RESULTS, **options):
        return luckbar.verify(self.path, results=results, **options)

    def kinds(self, results=RESULTS, **options):
        return {finding.kind for finding in self.verify(results, **options).findings}

    def replace(self, old, new):
        assert old in self.text
        return Paper(self.path, self.text.replace(old, new))


@pytest.fixture
def paper(tmp_path):
    def write(declaration, table="", suffix=".md"):
        return Paper(tmp_path / f"paper{suffix}", comment(declaration, suffix) + table)

    return write


def test_each_cell_is_an_ordinary_claim(paper):
    verification = paper(SIZE, TABLE).verify()
    assert verification.passed
    assert [(c.binding.argument, c.printed, c.place.line) for c in verification.claims] == [
        ("size.balanced.student", "0.049", 12),
        ("size.balanced.welch", "0.051", 12),
        ("size.noisy.student", "0.215", 13),
        ("size.noisy.welch", "0.053", 13),
    ]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("0.215", "0.216", "value"),
        ("0.215", "-0.215", "value"),
        ("0.215", "0.22", "table"),
        ("0.215", "", "table"),
        ("0.215", "0.215 (0.009)", "value"),
        ("0.215", "0.215, 7, 9", "malformed"),
        ("0.215", "high", "malformed"),
        ("| Balanced |", "| Unbalanced |", "label"),
        ("| Student | Welch |", "| Welch | Student |", "value"),
        ("| Welch |", "| Yuen |", "label"),
        ("| Design |", "| Method |", "label"),
        ("| Balanced | 0.049 | 0.051 |\n", "", "table"),
        ("| 0.049 | 0.051 |", "| 0.049 |", "table"),
        ("| 0.053 |\n", "| 0.053 |\n| Balanced | 0.049 | 0.051 |\n", "label"),
        ("Welch: welch", "Welch: welsh", "malformed"),
        ("balanced\n  Small sample noisy: noisy", "noisy\n  Small sample noisy: balanced", "value"),
    ],
)
def test_a_change_to_a_number_or_a_label_fails(paper, old, new, kind):
    assert kind in paper(SIZE, TABLE).replace(old, new).kinds()


def test_fix_writes_a_pipe_table(paper):
    written = paper(SIZE, "Text follows.\n")
    assert "table" in written.kinds()
    assert written.verify(fix=True).passed
    assert written.text == comment(SIZE) + TABLE + "\nText follows.\n"


def test_fix_writes_booktabs_for_a_grid(paper):
    written = paper(GRID, suffix=".tex")
    assert written.verify(fix=True).passed
    assert written.text.removeprefix(comment(GRID, ".tex")).splitlines() == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"n & holm & step down \\",
        r"\midrule",
        r"20 & 0.04 (0.005) & \textbf{0.08 (0.005)} \\",
        r"100 & 0.20 (0.005) & \textbf{0.40 (0.005)} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize("suffix", [".md", ".tex"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_new_levels_are_added_in_place_and_the_bold_moves(paper, suffix, newline):
    larger = {"grid": grid((10, 20, 50, 100), ("holm", "bh", "step_down"))}
    grown = paper(GRID, suffix=suffix).replace("\n", newline)
    grown.verify(fix=True)
    assert grown.kinds(larger) == {"table"}
    assert grown.verify(larger, fix=True).passed
    text = grown.text
    assert text.count("\n") == text.count(newline)
    fresh = paper(GRID, suffix=suffix).replace("\n", newline)
    fresh.verify(larger, fix=True)
    assert text.replace(" ", "") == fresh.text.replace(" ", "")


def test_fix_does_not_add_a_row_beside_one_with_a_wrong_label(paper):
    wrong = paper(SIZE, TABLE).replace("| Balanced |", "| Even |")
    before = wrong.text
    assert not wrong.verify(fix=True).passed
    assert wrong.text == before


def test_fix_keeps_its_guards(paper):
    gains = paper("rows: each of size\ncolumns:\n Gain: size.{row}.gain as 0,000.00\n")
    gains.verify(fix=True)
    assert "| balanced | −0.12 |\n| noisy | 1,234.50 |" in gains.text
    moved = gains.verify({"size": {"balanced": {"gain": 0.3}, "noisy": {"gain": 7}}}, fix=True)
    assert list(moved.left.values()) == ["its sign has changed"]
    assert "| balanced | −0.12 |\n| noisy | 7.00 |" in gains.text


@pytest.mark.parametrize(
    ("rule", "bold"),
    [
        ("lowest in each row", ["0.049", "0.051", "0.053"]),
        ("observed lowest in each row", ["0.049", "0.053"]),
        ("highest in each column", ["0.051", "0.215", "0.053"]),
        ("observed nearest to 0.052 in each row", ["0.051", "0.053"]),
    ],
)
def test_the_bold_cells_are_those_within_monte_carlo_error_of_the_best(paper, rule, bold):
    ranked = paper(f"{SIZE}bold: {rule}\n", TABLE.replace("0.215", "**0.215**"))
    assert ranked.kinds() == {"table"}
    assert ranked.verify(fix=True).passed
    assert ranked.text.split("**")[1::2] == bold


def test_a_column_has_its_own_expression_format_and_rule(paper):
    columns = """  Gap: size.{row}.student - size.{row}.welch as +0.0%, bold observed lowest
  Both: size.{row}.student, size.{row}.welch as 0.0% (0.00)
  Level: ok as holds/fails
"""
    written = paper(SIZE + columns, suffix=".tex")
    assert written.verify(fix=True).passed
    assert r"& \textbf{\boldmath $-$0.2\%} & 4.9\% (0.05) & holds \\" in written.text
    assert r"& +16.2\% & 21.5\% (0.05) & fails \\" in written.text


def test_the_authors_own_rows_columns_and_cells_are_left_alone(paper):
    table = r"""\begin{table}\centering
\caption{Rates.}
\begin{tabular}{@{}lrrl@{}}
\toprule
 & \multicolumn{2}{c}{Test} & \\ \cmidrule(lr){2-3}
Design & Welch & \textbf{Student} & Note \\
\midrule
\multicolumn{4}{l}{\emph{Normal data}} \\ % a comment & more
Small sample noisy & $0.053$ & \val{size.noisy.student}{0.2} & poor \\[2pt]
Balanced & --- & $<0.1$ & fine
\end{tabular}
\end{table}
"""
    verification = paper(SIZE, table, ".tex").verify(fix=True)
    assert verification.passed
    assert not verification.mended
    assert [claim.printed for claim in verification.claims] == ["0.053", "0.2", "<0.1"]


def test_rows_may_hold_the_expressions_and_have_several_labels(paper):
    declaration = "rows: Size | Test\n  each n, method of grid\ncolumns:\n  Power: "
    long = paper(declaration + "where(grid, {row}).power as 0%\n")
    assert long.verify(fix=True).passed
    assert "| Size | Test | Power |\n|:--|:--|--:|\n| 20 | holm | 4% |\n" in long.text
    assert "label" in long.replace("| 20 | holm", "| 30 | holm").kinds()
    turned = paper("rows:\n Welch's $t$: size.{column}.welch\ncolumns: each of size\n")
    assert turned.verify(fix=True).passed
    assert "| Welch's $t$ | 0.0512 | 0.0531 |" in turned.text


def test_labels_may_repeat_and_hold_bindings_math_and_citations(paper):
    declaration = r"""cells: size.{row}.{column}
rows:
  Winner's $\rho$: 20 runs, as in @roe: balanced
  Winner's $\rho$: 20 runs, as in @roe: noisy
columns:
  Rate: student
  Rate: welch
"""
    label = r"""Winner's $\rho$: [20]{v="grid[0].n"} runs, as in @roe"""
    table = f"| | Rate | Rate |\n|-|-|-|\n| {label} | 0.049 | 0.051 |\n| {label} | 0.2 | 0.053 |\n"
    assert paper(declaration, table).kinds() == set()


@pytest.mark.parametrize(("suffix", "margin"), [(".md", "> "), (".tex", "    ")])
def test_an_indented_table_with_separators_in_its_labels(paper, suffix, margin):
    written = paper(SIZE.replace("Balanced", "R&D|%").replace("Design", "Q&A"), suffix=suffix)
    written = written.replace(written.text, textwrap.indent(written.text, margin))
    assert len(written.verify(fix=True).claims) == 4
    assert written.verify().passed
    assert all(line.startswith(margin) for line in written.text.splitlines())


def test_a_cell_with_no_result_stays_empty(paper):
    results = {"a": {"x": {"p": 1, "q": 2}, "y": {"p": 3, "q": None}}}
    holed = paper("cells: a.{row}.{column}\nrows: each of a\ncolumns: each of a.x\n")
    assert holed.verify(results, fix=True).passed
    assert "| y | 3 |  |" in holed.text
    assert "malformed" in paper(SIZE.replace(": welch", ": welsh")).kinds(fix=True)


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_stored_names_stay_text(paper, suffix):
    results = {"a": {"R&D 50% | *x*": 1, "top_10 {$}": 2, "0.05": 3}}
    named = paper("rows: each of a\ncolumns:\n Count: a.{row}\n", suffix=suffix)
    assert named.verify(results, fix=True).passed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Student:", "Stu}dent:", "not in pairs"),
        ("cells:", "cell:", "Did you mean"),
        ("cells: size.{row}.{column} as 0.000\n", "", "Use {row}"),
        ("  Student: student\n  Welch: welch\n", "", "needs both"),
        ("Student: student", "Student", "neither"),
        ("Student: student", "each of grid", "name the fields"),
        ("Student: student", "each size of grid", "Unknown key"),
        ("Student: student", "Gain: gain as 0.0 (0.0)", "no Monte Carlo error"),
        ("columns:", "bold: highest\ncolumns:", "in each row"),
        ("columns:", "bold: best in each row\ncolumns:", "highest, lowest"),
        ("columns:", "bold: nearest to alpha in each row\ncolumns:", "Unknown key alpha"),
    ],
)
def test_a_faulty_declaration_is_explained(paper, old, new, message):
    assert message in str(paper(SIZE.replace(old, new)).verify(fix=True))


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_seals_protect_a_cell_that_is_half_way(paper, suffix):
    results = {"a": {"x": 0.125, "y": 0.3}}
    sealed = paper("rows: each of a\ncolumns:\n Rate: a.{row} as 0.00\n", suffix=suffix)
    assert not sealed.verify(results, fix=True, mutate=True).passed
    assert sealed.verify(results, seal=True, mutate=True).passed
    assert sealed.verify(results, seal=True).sealed == []
    assert sealed.replace("0.13", "0.12").kinds(results) == {"seal"}
    sealed.verify({"a": {"x": 0.12, "y": 0.3}}, seal=True)
    assert "seal" not in sealed.text


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_whatever_fix_writes_verifies(paper, suffix):
    rng = random.Random(0)
    for style in ("0", "0.00", ".000", "0.0%", "0 bp", "0,000", "0.0e0", "0.00 ± 0.00", "$0.0$"):
        values = [rng.choice((-1, 1)) * 10 ** rng.uniform(-5, 5) for _ in range(12)]
        results = {"a": {f"row {chr(97 + n)}": rate(x) for n, x in enumerate([0, *values])}}
        column = f"columns:\n Value: a.{{row}} as {style}, bold highest\n"
        written = paper(f"rows: each of a\n{column}", suffix=suffix)
        assert written.verify(results, fix=True).passed, written.text


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_the_built_paper_has_every_cell_as_a_binding(paper, suffix):
    pytest.importorskip("pypandoc")
    columns = "  Gain: gain as $0.0$, bold lowest\n  Both: size.{row}['student'] as 0% (0.0%)\n"
    written = paper(SIZE + columns, suffix=suffix)
    verification = written.verify(fix=True)
    prepared = prepare(verification)
    assert prepared.findings == []
    bound = [key for node in elements(prepared.tree) for _, key in node.get("bindings", ())]
    assert sorted(bound) == sorted(claim.binding.argument for claim in verification.claims)
    assert sum(node["t"] == "Table" for node in elements(prepared.tree)) == 1


LOWEST = SIZE + "bold: observed lowest in each row\n"
TABULAR = r"""\begin{tabular}{lrr}
Design & Student & Welch \\ \midrule
Balanced & \textbf{0.049} & 0.051 \\
Small sample noisy & 0.215 & \textbf{0.053}
\end{tabular}
"""


@pytest.mark.parametrize(
    ("one", "other"),
    [("$n$", "$N$"), (r"$\delta$", r"$\Delta$"), ("SPA", "SPA*"), ("A/B", "A-B")],
)
def test_labels_that_differ_only_in_case_or_marks_cannot_be_swapped(paper, one, other):
    declaration = SIZE.replace("Balanced", one).replace("Small sample noisy", other)
    for first, second, kinds in ((one, other, set()), (other, one, {"value"})):
        table = TABLE.replace("Balanced", first).replace("Small sample noisy", second)
        assert paper(declaration, table).kinds() == kinds


def test_rounded_labels_must_still_differ(paper):
    results = {"g": [{"rho": 0.21, "p": 1}, {"rho": 0.34, "p": 2}]}
    declaration = "rows: each rho of g\ncolumns:\n P: where(g, {row}).p\n"
    table = "| rho | P |\n|-|-|\n| {} | 1 |\n| {} | 2 |\n"
    assert paper(declaration, table.format(0.2, 0.3)).kinds(results) == set()
    assert paper(declaration, table.format(0, 0)).kinds(results) == {"label"}


@pytest.mark.parametrize(
    ("header", "cell", "kinds"),
    [("x", "fine", {"label"}), ("gone", "no", {"label"}), ("Note", "fine", set())],
)
def test_a_repeated_or_left_over_column_of_words_fails(paper, header, cell, kinds):
    declaration = "cells: v.{row}.{column}\nrows: each of v\ncolumns: each of v.a\n"
    table = f"| | x | y | {header} |\n|-|-|-|-|\n| a | yes | no | {cell} |\n"
    assert paper(declaration, table).kinds({"v": {"a": {"x": True, "y": False}}}) == kinds


@pytest.mark.parametrize(
    "bold", [r"\best{%s}", r"\B %s", r"$\boldsymbol{%s}$", r"\pmb{%s}", r"{\bf %s}"]
)
def test_any_way_of_setting_bold_counts(paper, bold):
    macros = r"\newcommand{\B}{\bfseries}\newcommand{\best}[1]{{\B #1}}" + "\n"
    right = paper(LOWEST, macros + TABULAR.replace(r"\textbf{0.049}", bold % "0.049"), ".tex")
    assert right.kinds() == set()
    assert right.replace("0.215", bold % "0.215").kinds() == {"table"}


@pytest.mark.parametrize("own", ['[0.9]{exempt="theirs"}', '[0.215]{v="size.noisy.student"}'])
def test_a_cell_with_its_own_binding_competes_with_what_it_shows(paper, own):
    ranked = paper(LOWEST, TABLE.replace("0.049", f"**{own}**"))
    assert ranked.verify(fix=True).passed
    assert ranked.text.split("**")[1::2] == ["0.051", "0.053"]


@pytest.mark.parametrize(
    "hidden", ["---", "n/a", "{}", r"\holds{size.noisy.welch > 0}{--}", r"\multicolumn{1}{c}{--}"]
)
def test_a_cell_that_is_left_out_cannot_hide_the_best(paper, hidden):
    highest = SIZE + "bold: observed highest in each row\n"
    written = paper(highest, suffix=".tex")
    assert written.verify(fix=True).passed
    assert written.replace("0.053", hidden).kinds() == set()
    wrong = written.replace(r"\textbf{0.215}", hidden).replace(f"{hidden} & {hidden}", "@")
    wrong = wrong.replace("@", rf"{hidden} & \textbf{{0.053}}")
    [finding] = wrong.verify(fix=True).findings
    assert "leaves out size.noisy.student" in finding.message
    assert (
        wrong.replace(f"{hidden} & 0.053", r"\exempt{invalid}{--} & \textbf{0.053}").kinds()
        == set()
    )


def test_a_dash_over_two_columns_cannot_hide_the_best(paper):
    written = paper(SIZE + "bold: observed lowest in each column\n", suffix=".tex")
    assert written.verify(fix=True).passed
    wrong = written.replace(r"\textbf{0.049} & \textbf{0.051}", r"\multicolumn{2}{c}{--}")
    assert [f.message.split(",")[0] for f in wrong.verify().findings] == [
        f"This leaves out size.balanced.{test}" for test in ("student", "welch")
    ]


def test_a_value_over_two_columns_fails(paper):
    table = TABULAR.replace(r"\textbf{0.049} & 0.051", r"\multicolumn{2}{c}{0.049}")
    assert paper(SIZE, table, ".tex").kinds() == {"table"}


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("0.049 % check\n", "\\textbf{0.049} % check\n"),
        ("% check\n0.05", "% check\n\\textbf{0.049}"),
        (r"\multicolumn{1}{@{}c}{0.049}", r"\multicolumn{1}{@{}c}{\textbf{0.049}}"),
    ],
)
def test_fix_keeps_a_cells_comment_and_alignment(paper, typed, mended):
    written = paper(LOWEST, TABULAR.replace(r"\textbf{0.049}", typed), ".tex")
    assert written.verify(fix=True).passed
    assert written.text.endswith(TABULAR.replace(r"\textbf{0.049}", mended))


def test_fix_adds_to_rows_that_are_not_closed(paper):
    longer = paper(SIZE.replace("columns:", "  Skewed: third\ncolumns:"), TABULAR, ".tex")
    third = {"third": {"student": 0.5, "welch": 0.25}}
    assert longer.verify({"size": RESULTS["size"] | third}, fix=True).passed
    assert longer.text.endswith("{0.053} \\\\\nSkewed & 0.500 & 0.250 \\\\\n\\end{tabular}\n")
    wider = paper(SIZE, "Design | Student\n--|--\nBalanced | 0.049\nSmall sample noisy | 0.215\n")
    assert wider.verify(fix=True).passed


@pytest.mark.parametrize(
    ("declaration", "table"),
    [
        (SIZE.replace(" Design", ""), '| Name | Rate |\n|-|-|\n| Holm | [20]{v="grid[0].n"} |\n'),
        (SIZE + "  TODO: widen\n", TABLE),
        (SIZE.replace("columns:", "  Skewed: skwed\ncolumns:"), TABLE),
        (SIZE.replace(": welch", ": welsh"), ""),
    ],
)
def test_fix_writes_nothing_into_another_table_or_for_a_mistyped_key(paper, declaration, table):
    wrong = paper(declaration, table)
    assert not wrong.verify(fix=True).passed
    assert wrong.text == comment(declaration) + table


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.000", ".3f", "example in zeros"),
        ("0.000", "percent", "a zero for each"),
        ("0.000", "0.0 [0.0, 0.0]", "a zero for each"),
        ("{row}", "balanced", "the same results"),
        ("{column}", "welch", "the same results"),
        (": noisy", ": balanced", "the same results"),
        ("Welch: welch", "Level: ok, bold highest", "no numbers to rank"),
    ],
)
def test_a_declaration_that_cannot_be_meant_is_refused(paper, old, new, message):
    verification = paper(SIZE.replace(old, new)).verify(fix=True)
    assert message in str(verification)
    assert not verification.passed


@pytest.mark.parametrize(("style", "cell"), [("0.0 pp", "21.5 pp"), ("0 bps", "2151 bps")])
def test_points_are_scaled(paper, style, cell):
    written = paper(SIZE.replace("0.000", style))
    assert written.verify(fix=True).passed
    assert f"| {cell} |" in written.text


def test_labels_are_no_latex_markup(paper):
    results = {"a": {"[0, 1)": 1, "*b": 2, "x<y|z": 3, "age≥65": 4}}
    written = paper("rows: each of a\ncolumns:\n run_id #: a.{row}\n", suffix=".tex")
    assert written.verify(results, fix=True).passed
    for source in (r"& run\_id \#", "\n{}[0, 1)", "\n{}*b", r"x\textless{}y\textbar{}z", "65 & 4"):
        assert source in written.text


def test_fix_says_what_it_did_in_the_order_of_the_lines(paper):
    assert "Fixed. Wrote the table." in str(paper(SIZE).verify(fix=True))
    wrong = paper(SIZE, TABLE.replace("0.049", "").replace("0.215", "0.216"))
    first, second, *_ = str(wrong.verify(fix=True)).splitlines()
    assert first.endswith("Fixed. Wrote 0.049.")
    assert "Fixed. Printed 0.216" in second


@pytest.mark.parametrize("first", ["Luckbar table", "luckbar-table", "luckbar table: cells: a"])
@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_a_mistyped_first_line_is_not_passed_over(paper, first, suffix):
    assert "malformed" in paper(SIZE, suffix=suffix).replace("luckbar table", first).kinds()


def test_rounded_labels_find_their_rows_in_any_order(paper):
    rows = [{"n": n, "x": x} for x, n in enumerate([3.49, 1.51, 2100000, -7.4, 0.052])]
    declaration = "cells: where(rows, {row}).{column}\nrows: each n of rows\ncolumns:\n  X: x\n"
    table = "| n | X |\n|-|-|\n| 2 | 1 |\n| 3 | 0 |\n| -7 | 3 |\n| 2M | 2 |\n| 5% | 4 |\n"
    assert paper(declaration, table).kinds({"rows": rows}) == set()
