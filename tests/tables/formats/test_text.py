"""Every way of saving one table gives the clean file's panel, in one batch or in many."""

import bz2
import gzip
import io
import lzma
import re

import numpy as np
import pytest

from luckbar.errors import InputError
from luckbar.tables.batches import source
from luckbar.tables.formats import text as text_format
from luckbar.tables.options import ReadOptions
from luckbar.tables.reader import read_table


@pytest.fixture(autouse=True, params=["one batch", "many batches"])
def route(request, monkeypatch):
    if request.param == "many batches":
        monkeypatch.setattr(text_format, "BLOCK_BYTES", 150)
        monkeypatch.setattr(source, "HEAD_CELLS", 150)


def insert(frame, line, text):
    lines = frame.to_csv().splitlines(keepends=True)
    return "".join([*lines[:line], text, *lines[line:]])


def styled(frame, style, **how):
    return frame.map(lambda x: "" if np.isnan(x) else style(x)).to_csv(**how)


FORMS = {
    "plain": lambda f: f.to_csv(),
    "semicolons": lambda f: f.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": lambda f: f.to_csv(sep="\t"),
    "tabs, commas": lambda f: f.to_csv(sep="\t", decimal=","),
    "quoted commas": lambda f: f.to_csv(decimal=","),
    "pipes": lambda f: f.to_csv(sep="|"),
    "spaces": lambda f: f.to_csv(sep=" ", na_rep="NA"),
    "padded": lambda f: f.to_csv().replace(",", " ,  "),
    "all quoted": lambda f: f.to_csv(quoting=1),
    "hint": lambda f: "sep=;\r\n" + f.to_csv(sep=";"),
    "crlf": lambda f: f.to_csv(lineterminator="\r\n"),
    "cr": lambda f: f.to_csv(lineterminator="\r"),
    "cr cr lf": lambda f: f.to_csv(lineterminator="\r\r\n"),
    "bom": lambda f: f.to_csv().encode("utf-8-sig"),
    "utf-16": lambda f: f.to_csv(sep="\t").encode("utf-16"),
    "gzip": lambda f: gzip.compress(f.to_csv().encode()),
    "bzip2": lambda f: bz2.compress(f.to_csv().encode(), 5),
    "xz": lambda f: lzma.compress(f.to_csv().encode()),
    "titles": lambda f: "Backtests, 2021\nRun by: the desk\n\n" + f.to_csv(),
    "padded titles": lambda f: "Report,,,,\nTrials,4,,,\nMade,2021-05-01,,,\n" + f.to_csv(),
    "comments": lambda f: "# made by a script, v2\n" + insert(f, 9, "# a pause\n"),
    "units row": lambda f: insert(f, 1, "yyyy-mm-dd,-,-,-,-\n"),
    "empty rows": lambda f: "\n" + insert(f, 30, "\n,,,,\n") + ",,,,\n\n",
    "empty first column": lambda f: re.sub("(?m)^(?=.)", ",", f.to_csv()),
    "trailing separators": lambda f: f.to_csv().replace("\n", ",\n"),
    "separators after rows": lambda f: re.sub(r"(?m)^(2.*)$", r"\1,", f.to_csv()),
    "trimmed rows": lambda f: re.sub(",+\n", "\n", f.to_csv()),
    "repeated header": lambda f: f[:40].to_csv() + f[40:].to_csv(),
    "totals": lambda f: f.to_csv() + "Total,1,2,3,4\n\nSharpe,.1,.2,.3,.4\n",
    "subtotal": lambda f: insert(f, 21, "Total January,1,2,3,4\n"),
    "footer": lambda f: f.to_csv() + "\nSource: our own, 2021. All rights reserved\n",
    "second table": lambda f: f.to_csv() + "\nBy year\n" + f[:9].to_csv(),
    "other table": lambda f: f.to_csv() + "\nname,sharpe\n" + "alpha,0.5\n" * 4,
    "newest first": lambda f: f[::-1].to_csv(),
    "shuffled": lambda f: f.sample(frac=1, random_state=0).to_csv(),
    "row numbers": lambda f: f.reset_index().to_csv(),
    "dates last": lambda f: f.assign(day=f.index).to_csv(index=False),
    "no name over dates": lambda f: f.to_csv(index_label=False),
    "percent": lambda f: (100 * f).to_csv(),
    "percent signs": lambda f: styled(f, lambda x: f"{100 * x:.4f}%"),
    "french percent": lambda f: styled(
        f, lambda x: f"{100 * x:.4f}\xa0%".replace(".", ","), sep=";"
    ),
    "brackets": lambda f: styled(f, lambda x: f"({-x:.6f})" if x < 0 else f"+{x:.6f}"),
    "minus signs": lambda f: f.to_csv().replace(",-", ",−"),
    "exponents": lambda f: f.to_csv(float_format="%.6E"),
    "coded gaps": lambda f: (100 * f).to_csv(na_rep="-99.99"),
    "other coded gaps": lambda f: f.to_csv(na_rep="-999"),
    **{gap: lambda f, g=gap: f.to_csv(na_rep=g) for gap in ("#N/A", "#DIV/0!", "None", ".", "NA")},
    "transposed": lambda f: f.T.to_csv(),
    "transposed yyyymmdd": lambda f: f.set_axis(f.index.strftime("%Y%m%d")).T.to_csv(),
    "json": lambda f: f.reset_index().to_json(orient="records", date_format="iso"),
}


@pytest.mark.parametrize("form", FORMS)
def test_gives_the_clean_result(clean, read, same, form):
    panel = read(FORMS[form](clean))
    same(panel, clean)
    assert panel.periods_per_year == 252


def test_windows_encoding_is_read_and_told(clean, read, same):
    clean.columns = ["Größe", "été", "5 €", "naïve"]
    panel = read(clean.to_csv().encode("cp1252"))
    same(panel, clean)
    assert "Windows-1252" in " ".join(panel.assumptions)
    clean.columns = ["один", "два", "три", "четыре"]
    same(read(clean.to_csv().encode("cp1251"), encoding="cp1251"), clean)
    same(read(clean.to_csv()), clean)


@pytest.mark.parametrize(("sep", "marks"), [(",", ",."), (";", ".,"), (";", " ,"), ("\t", "'.")])
def test_money_with_thousands(clean, read, same, sep, marks):
    clean = clean.fillna(0)
    levels, table = 990 * (1 + clean).cumprod(), str.maketrans(",.", marks)
    same(read(styled(levels, lambda x: f"${x:,.9f}".translate(table), sep=sep)), clean[1:])


def test_one_comma_before_three_digits_is_asked_about(save):
    path = save('name,t\na,"1,234"\nb,"2,500"\n')
    with pytest.raises(InputError, match=r"x\.csv:2: .*'1,234'.*decimal=','"):
        read_table(path).numbers("t")
    assert read_table(path, ReadOptions(decimal=",")).numbers("t").tolist() == [1.234, 2.5]
    assert read_table(save("name;t\na;1,234\nb;2,500\n")).numbers("t").tolist() == [1.234, 2.5]
    path = save("name;n\na;1.234\nb;2.500\n")
    assert read_table(path, ReadOptions(decimal=",")).numbers("n").tolist() == [1234, 2500]


@pytest.mark.parametrize("header", ["", "ret\n"])
def test_one_column_of_decimal_commas_is_not_two(read, header):
    assert read(header + "0,01\n-0,02\n0,015\n").values.tolist() == [[0.01], [-0.02], [0.015]]


@pytest.mark.parametrize("how", [{}, {"delimiter": ","}, {"header": "a b c"}])
def test_numpy_text_keeps_its_first_row(clean, read, how):
    values, text = clean.to_numpy()[5:, :3], io.StringIO()
    np.savetxt(text, values, **how)
    np.testing.assert_allclose(read(text.getvalue()).values, values)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("width", [1, 4])
def test_numbered_columns_are_a_header(clean, read, index, width):
    frame = clean.reset_index(drop=True).set_axis(range(4), axis=1).iloc[:, :width]
    np.testing.assert_allclose(read(frame.to_csv(index=index)).values, frame)


def test_a_first_row_of_zeros_or_gaps_is_data(clean, read, same):
    for first in (0, np.nan):
        clean.iloc[0] = first
        same(read(clean.to_csv(float_format="%g")), clean)
        assert read(clean.to_csv(header=False, float_format="%g")).n_periods == 80


def test_without_a_header_a_late_trial_is_kept(read):
    values = np.random.default_rng(0).normal(0, 0.01, (200, 3))
    values[:150, 2] = np.nan
    text = "\n".join(
        ",".join("" if np.isnan(x) else repr(x) for x in row) for row in values.tolist()
    )
    np.testing.assert_array_equal(read(text).values, values)


def test_repeated_and_blank_names(clean, read):
    panel = read(clean.set_axis(["a", "a", "", "a (2)"], axis=1).to_csv())
    assert panel.names == ("a", "a (3)", "column 4", "a (2)")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda f: insert(f, 9, "2020-01-01,.1,oops,.1,.1\n"),
            r":10: .*'beta two'.*--missing oops",
        ),
        (lambda f: insert(f, 1, "2020-01-01,x,y,z,.1\n"), r":2: .*'x'"),
        (lambda f: insert(f, 9, "2020-01-01,0,1,0,2,0,3\n"), ":10: This row has 7 cells"),
        (lambda f: insert(f, 9, "2020-01-01,.1,.2\n"), ":10: This row has 3 cells"),
        (lambda f: insert(f, 9, "2020-01-01,inf,0,0,0\n"), ":10: 'alpha' has the value inf"),
        (lambda f: insert(f, 9, "2020-02-31,0,0,0,0\n"), ":10: '2020-02-31' is not a date"),
        (lambda f: insert(f, 9, ",0,0,0,0\n"), ":10: This row has no date"),
        (lambda f: insert(f, 9, '2020-01-01,"0,0,0,0\n'), ":10: .*quote"),
        (lambda f: insert(f, 9, "2020-01-01,1%,0,0,0\n"), "without the % sign"),
        (lambda f: f.to_csv()[:-16], ":81: .*cut short"),
        (lambda f: gzip.compress(f.to_csv().encode())[:-30], "cut short"),
        (lambda f: f[:0].to_csv(), "no rows"),
        (lambda f: "", "empty"),
        (lambda f: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (lambda f: "<!DOCTYPE html><html>", "web page"),
        (lambda f: "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_faults_are_named_with_their_line(clean, read, damage, message):
    with pytest.raises(InputError, match=message):
        read(damage(clean))


def test_a_word_for_gaps_can_be_named_or_its_column_left_out(clean, read, same):
    same(read(clean.to_csv(na_rep="closed"), missing="closed"), clean)
    same(read(clean.to_csv(na_rep="closed"), exclude="beta*,delta"), clean[["alpha", "gamma"]])


def test_header_line_and_delimiter_can_be_given(clean, read, same):
    same(read("1:2:3:4:5\n" * 30 + clean.to_csv(sep=":"), header_line=31, delimiter=":"), clean)


def test_lines_are_counted_through_cells_that_span_them(save):
    table = read_table(save('name,note,t\na,"two\nlines",1\n\nb,x,2\nc,y,?\n'))
    assert table.lines.tolist() == [2, 5, 6]
    with pytest.raises(InputError, match=r"x\.csv:6"):
        table.numbers("t")


def test_labels_keep_codes_and_words_but_not_spellings_of_numbers(save):
    table = read_table(
        save("id;value;s\n007;0,050;1\n010;0,05;2\n007;gini;3\n1;31,0;4\n1;None;5\n")
    )
    assert table.labels("id")[1] == ("007", "010", "1")
    assert table.texts("value", by_value=True) == ["0.05", "0.05", "gini", "31", "None"]


def test_a_spoilt_first_row_is_not_a_header(save):
    table = read_table(save("name,t\na,about 2.5\nb,2.1\nc,3.3\n"))
    assert (table.names, table.n_rows) == (("name", "t"), 3)
