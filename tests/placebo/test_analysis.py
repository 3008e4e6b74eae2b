import json
import pickle
import random
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from threadpoolctl import threadpool_info, threadpool_limits

from luckbar import InputError, placebo_test
from luckbar.cli.main import main
from luckbar.experiments.worlds.steered import draw_market

TRENDS = draw_market(
    np.random.default_rng(0), n_periods=400, regime_drift=0.01, flip_probability=0.03
).prices[:, 0]
HERE = {"jobs": 1, "keep": False}


def follow(prices):
    moves = np.diff(np.log(prices))
    return np.sign(moves[:-1]) * moves[1:]


def test_an_edge_passes_and_noise_stops_early(bars):
    edge = placebo_test(follow, TRENDS, **HERE)
    assert (edge.significant, edge.p_value, edge.n_reruns) == (True, 0.01, 99)
    assert edge.score == pytest.approx(follow(TRENDS).mean() / follow(TRENDS).std(ddof=1))
    assert edge.luck_bar.median < edge.luck_bar.critical == sorted(edge.placebo_scores)[-5]
    assert "is distinguishable from luck" in str(edge) and "<svg" in edge.to_html()
    noise = placebo_test(lambda prices: follow(prices.Close), bars, **HERE)
    assert not noise.significant and noise.p_value == 5 / noise.n_reruns
    assert (noise.measure, noise.periods_per_year) == ("sharpe_annual", 252)
    assert not Path(".luckbar").exists()


def test_a_search_that_looks_ahead_never_passes():
    def peek(prices):
        return np.abs(np.diff(np.log(prices))) + (0.01 if np.allclose(prices, TRENDS) else 0)

    found = placebo_test(peek, TRENDS, n_reruns=19, **HERE)
    assert found.p_value == 0.05 and found.looks_ahead and not found.significant
    assert "probably looks ahead" in str(found)
    scored = placebo_test(lambda prices: peek(prices).mean(), TRENDS, n_reruns=19, **HERE)
    assert "probably looks ahead" in str(scored)


def test_a_winner_that_only_loses_less_than_its_placebos_does_not_pass():
    found = placebo_test(lambda prices: follow(prices) - 0.02, TRENDS, n_reruns=19, **HERE)
    assert found.score < 0 and found.p_value == 0.05
    assert (found.outcome, found.significant) == ("no_profit", False)
    assert "shows no profit" in str(found)


def test_holding_a_steeply_rising_market_is_neither_skill_nor_look_ahead():
    prices = draw_market(np.random.default_rng(1), n_periods=400, drift=0.006).prices[:, 0]
    assert placebo_test(lambda p: np.diff(np.log(p)), prices, **HERE).outcome == "not_significant"


@pytest.mark.parametrize("failure", [lambda: 1 / 0, lambda: np.nan, lambda: None, sys.exit])
def test_a_failed_rerun_is_reported_and_counts_against_the_winner(failure):
    found = placebo_test(lambda p: 1.0 if np.allclose(p, TRENDS) else failure(), TRENDS, **HERE)
    assert (found.p_value, found.n_failed, found.significant) == (1, 5, False)
    assert "The first rerun that failed" in str(found) and found.first_failure
    assert "Mend what made the reruns fail" in " ".join(str(found).split())
    assert json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("search", "options", "message"),
    [
        (lambda prices: prices["close"], {}, "(?s)failed on the real prices.*IndexError"),
        (lambda prices: prices, {}, "equity curve"),
        (lambda prices: follow(prices).cumsum(), {}, "equity curve"),
        (lambda prices: (1.0, 2.0), {}, "returned a tuple"),
        (lambda prices: np.ones((9, 2)), {}, "table of shape"),
        (lambda prices: pickle.dumps(lambda: 0), {}, "processes of its own"),
        (follow, {"n_reruns": 10}, "Allow 19 or more"),
        (follow, {"benchmark": "SPY"}, "does not apply"),
        ("follow", {}, "module:function"),
    ],
)
def test_bad_searches_and_options_are_refused(search, options, message):
    with pytest.raises(InputError, match=message):
        placebo_test(search, TRENDS, **HERE, **options)


def test_a_search_that_ignores_its_prices_is_told_so():
    found = placebo_test(lambda _: follow(TRENDS), TRENDS, **HERE)
    assert found.p_value == 1 and "does not use the prices" in found.warnings[0]


def test_workers_give_the_same_result_to_a_search_that_is_random_and_spoils_its_prices():
    def search(prices):
        moves = np.diff(np.log(prices))
        prices[:] = 1
        return np.sign(moves[:-1]) @ moves[1:] + random.random() + np.random.rand()  # noqa: NPY002

    prices, state = TRENDS.copy(), random.getstate()
    one, two = (placebo_test(search, prices, n_reruns=19, jobs=j, keep=False) for j in (1, 2))
    assert one.to_dict() == two.to_dict() and len(set(one.placebo_scores)) == 19
    assert (prices == TRENDS).all() and random.getstate() == state


def test_a_change_to_the_users_own_frame_does_not_reach_the_placebos(bars):
    def add_a_column(done, most):
        bars["average"] = bars.Close.rolling(5).mean()

    found = placebo_test(lambda prices: prices.shape[1], bars, progress=add_a_column, **HERE)
    assert {found.score, *found.placebo_scores} == {5}


def test_a_search_gets_one_thread_of_openmp_and_of_every_blas():
    pytest.importorskip("sklearn.ensemble")

    def most_threads(_):
        return max(pool["num_threads"] for pool in threadpool_info())

    with threadpool_limits(2):
        assert placebo_test(most_threads, TRENDS, **HERE).score == 1
        assert most_threads(None) == 2


@pytest.mark.slow
def test_a_library_that_a_worker_loads_during_a_run_gets_one_thread_too():
    def most_threads(_):
        __import__("scipy.linalg")
        return max(pool["num_threads"] for pool in threadpool_info())

    found = placebo_test(most_threads, TRENDS, jobs=2, keep=False)
    assert {found.score, *found.placebo_scores} == {1}


@pytest.mark.slow
def test_workers_import_the_named_module_before_the_search_that_it_takes_from_elsewhere():
    Path("lib").mkdir()
    Path("lib/inner.py").write_text(
        "import os\ndef search(p):\n    return p[9] * int(os.environ['SCALE'])\n"
    )
    Path("outer.py").write_text(
        "import os, sys\nsys.path.insert(0, os.path.abspath('lib'))\nos.environ['SCALE'] = '2'\n"
        "from inner import search\n"
    )
    assert placebo_test("outer:search", TRENDS, jobs=2).score == 2 * TRENDS[9]


def test_the_prices_are_read_before_the_users_files_can_hide_a_module():
    class Prices:
        def collect(self):
            assert str(Path.cwd()) not in sys.path
            return TRENDS

    Path("rules.py").write_text("def search(p):\n    return p[9]\n")
    assert placebo_test("rules:search", Prices(), **HERE).score == TRENDS[9]


def test_an_interrupted_test_goes_on_unless_something_has_changed():
    def search(prices):
        return follow(prices).sum() - float(Path("cost.txt").read_text())

    def interrupt(done, most):
        if done == 7:
            raise KeyboardInterrupt

    def call(function=search, prices=TRENDS, **options):
        return placebo_test(function, prices, n_reruns=19, jobs=1, **options)

    Path("cost.txt").write_text("1")
    with pytest.raises(KeyboardInterrupt):
        call(progress=interrupt)
    resumed = call()
    assert resumed.n_resumed == 7
    assert list(resumed.placebo_scores) == list(call(keep=False).placebo_scores)
    (journal,) = Path(".luckbar/placebo").glob("*.jsonl")
    assert json.loads(journal.read_text().splitlines()[-1])["version"] == 1
    assert call().n_resumed == 19
    assert call(fresh=True).n_resumed == call(rng=1).n_resumed == 0
    assert call(follow).n_resumed == call(prices=2 * TRENDS).n_resumed == 0
    Path("cost.txt").write_text("22")
    changed = call()
    assert changed.n_resumed == 0 and "cost.txt" in changed.assumptions[-1]


def test_the_reruns_of_an_unseeded_search_are_not_used_again():
    def search(prices):
        return np.random.default_rng().random()

    placebo_test(search, TRENDS, n_reruns=19, jobs=1)
    again = placebo_test(search, TRENDS, n_reruns=19, jobs=1)
    assert again.n_resumed == 0 and "has no seed" in again.assumptions[-1]


@pytest.mark.slow
def test_a_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    source = "def search(p):\n    return (p[2:] / p[1:-1] - 1) * (p[1:-1] > p[:-2])\n"
    Path("far.py").write_text(source)
    with distributed.LocalCluster(n_workers=1, dashboard_address=None) as cluster:
        there = placebo_test("far:search", TRENDS, n_reruns=19, scheduler=cluster.scheduler_address)
    assert there.to_dict() == placebo_test("far:search", TRENDS, n_reruns=19, **HERE).to_dict()


def test_the_command(bars):
    bars.assign(RSI=50.0).to_csv("bars.csv")
    Path("rules.py").write_text(
        "print('imported')\n"
        "def search(bars):\n"
        "    print('searching')\n"
        "    moves = bars.Close.pct_change()\n"
        "    return moves * (moves.shift() > 0)\n"
    )

    def run(*options):
        return CliRunner().invoke(main, ["placebo", "bars.csv", "--jobs=1", *options])

    done = run("--search=rules:search", "--json", "--gate", "--report=out.html")
    found = json.loads(done.stdout)
    assert done.exit_code == 1 and not found["verdict"]["significant"]
    assert "'RSI'" in found["assumptions"][-1] and "Luck bar" in Path("out.html").read_text()
    again = run("--search=rules.py:search")
    assert again.exit_code == 0 and f"Resumed: {found['n_reruns']} reruns" in again.stdout
    refused = run("--search=rules:search", "--reruns=5")
    assert refused.exit_code == 2 and "--reruns" in refused.stderr


def test_a_search_in_polars_gets_the_verdict_of_one_in_pandas(bars):
    def in_polars(frame):
        moves = pl.col("Close").log().diff()
        return frame.select(moves.shift().sign() * moves).to_series()

    expected = placebo_test(lambda frame: follow(frame.Close), bars, **HERE)
    found = placebo_test(in_polars, pl.from_pandas(bars.reset_index()), **HERE)
    assert (found.p_value, found.measure) == (expected.p_value, expected.measure)
    assert found.placebo_scores == pytest.approx(expected.placebo_scores)
