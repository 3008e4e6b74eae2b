from concurrent.futures import ThreadPoolExecutor

import matplotlib

from luckbar.reports.charts import inline_svg, plain_log_ticks
from luckbar.reports.model import Chart


def chart(draw, caption):
    return inline_svg(Chart(draw, caption))


def line(label):
    def draw(axes):
        axes.plot([1, 10, 1000], [0.5, 0.25, 0.125], label=label)
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis)
        axes.legend()

    return draw


def test_text_is_neither_mathematics_nor_markup():
    svg = chart(line("$a^$ <script> \x1b[0m 1.23456 日本"), '"><script>')
    assert r"$a^$ &lt;script&gt; \x1b[0m 1.23456 日本" in svg
    assert "<script" not in svg
    assert ">1,000<" in svg
    assert "mathdefault" not in svg


def test_the_users_settings_neither_change_a_chart_nor_are_changed():
    plain = chart(line("a"), "a line")
    with matplotlib.rc_context({"text.usetex": True, "axes.grid": True}):
        assert chart(line("a"), "a line") == plain
        assert matplotlib.rcParams["axes.grid"]


def test_threads_draw_the_same_chart_and_leave_the_settings_as_they_were():
    with matplotlib.rc_context({"font.size": 31}), ThreadPoolExecutor(4) as threads:
        before = matplotlib.rcParams.copy()
        drawn = set(threads.map(chart, [line("a")] * 4, ["a line"] * 4))
        assert matplotlib.rcParams.copy() == before
    assert drawn == {chart(line("a"), "a line")}
