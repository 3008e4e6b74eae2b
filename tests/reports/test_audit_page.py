import re

import numpy as np
import pandas as pd
import pytest

from luckbar import audit
from luckbar.search.example import EXAMPLE

NAMES = ["<script>alert(1)</script>", "[red]", "$x^$ {{7*7}}", "\x1b[2J", "w" * 300]


@pytest.fixture(scope="module")
def example():
    return audit(EXAMPLE, n_resamples=499, n_blocks=8)


@pytest.fixture(scope="module")
def awkward():
    """Trials and parameters whose names look like markup; all of them pass."""
    returns = np.random.default_rng(0).normal(0.004, 0.01, (300, 5))
    frame = pd.DataFrame(returns, pd.bdate_range("2020-01-01", periods=300), NAMES)
    return audit(frame, values="returns", n_resamples=499, n_blocks=4)


@pytest.fixture(scope="module")
def scores():
    grid = pd.MultiIndex.from_product([NAMES, [1, 2, 3]], names=["<b>$a^$", "n"])
    return audit(pd.DataFrame({"sharpe": np.linspace(1, -1, 15)}, grid).reset_index(), years=3)


def charts(html):
    return re.findall(r'<svg [^>]*aria-label="([^"]*)"', html)


def test_the_report_is_small_and_has_every_chart(example):
    html = example.to_html()
    assert len(html.encode()) < 1_000_000
    assert charts(html) == [
        "Equity curves",
        "Distribution of lucky maxima",
        "The deflated Sharpe ratio by trial count",
        "Heat map of the parameter grid",
        "Out-of-sample ranks of in-sample winners",
        "In-sample against out-of-sample Sharpe ratios",
    ]
    assert "://" not in html


def test_names_stay_text(awkward, scores):
    for found in (awkward, scores):
        html = found._repr_html_()
        assert "&lt;script&gt;" in html
        assert "{{7*7}}" in html
        assert not re.search("<script|<html|<body|\x1b", html)
    assert "[red]" in str(awkward)
    assert "\x1b" not in str(awkward)
    assert "Heat map of the parameter grid" in charts(scores.to_html())


def test_typed_figures_have_a_report():
    html = audit(sharpe_annual=1.5, years=3, n_trials=200).to_html()
    assert charts(html) == ["The deflated Sharpe ratio by trial count"]


@pytest.mark.slow
@pytest.mark.parametrize(("width", "n_columns"), [(1200, 2), (360, 1)])
def test_the_charts_fit_a_desk_and_a_phone(open_report, example, width, n_columns):
    page = open_report(example.to_html(), width)
    assert "not distinguishable from luck" in page.locator(".verdict").inner_text()
    boxes = [svg.bounding_box() for svg in page.locator("svg").all()]
    assert len({box["x"] for box in boxes}) == n_columns
    assert min(box["width"] for box in boxes) > 320


@pytest.mark.slow
def test_names_stay_text_in_a_browser(open_report, awkward, scores):
    shown = open_report(awkward.to_html(), 360).locator("td").all_inner_texts()
    assert set(NAMES[:3]) <= set(shown)
    assert "<b>$a^$" in open_report(scores.to_html(), 360).locator("text").all_text_contents()


@pytest.mark.slow
def test_the_report_prints_on_three_pages_at_most(open_report, example):
    pdf = open_report(example.to_html()).pdf(format="A4")
    assert 1 <= len(re.findall(rb"/Type\s*/Page\b", pdf)) <= 3


def test_the_report_can_go_to_a_committee(tmp_path):
    (folder := tmp_path / "my secret folder").mkdir()
    values = np.random.default_rng(0).normal(0.003, 0.01, (300, 4))
    frame = pd.DataFrame(values, pd.bdate_range("2020-01-01", periods=300), list("abcd"))
    frame[["a", "b", "c"]].to_csv(folder / "sweep.csv")
    frame.d.to_csv(folder / "index.csv")
    options = {"benchmark": folder / "index.csv", "steered": True, "rng": 7, "n_blocks": 2}
    found = audit(folder / "sweep.csv", n_resamples=499, **options)
    text = re.sub(r"<style.*?</style>|<[^>]*>", " ", found.to_html(), flags=re.DOTALL)
    for part in ("Unsettled", "placebo test", "Volatility", "drawdown", "2021", "Seed: 7"):
        assert part in text
    assert re.search(r"Version: luckbar \d.*Benchmark: index.csv", text)
    assert not re.search(r"secret|`|--[a-z]|\w=\w", text)
    assert "holdout_from" in found._repr_html_()  # a notebook's reader can act on the advice
