import functools
import importlib
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from luckbar import InputError, stability_gate
from luckbar.stability.models import Cell, _Estimator
from luckbar.stability.sweep import stability_sweep
from luckbar.support.resuming.fingerprint import fingerprint

N_FIRST, N_LATER = 8 * 5 * 2, 2 * 4 * 5 * 2


def toy(cell, gain=1.0):
    """Only rate=0.025 matters. Calls are logged outside the function's fingerprint."""
    with open(os.environ["CALLS"], "a") as log:  # noqa: PTH123
        log.write(f"{cell.fold} {cell.params['leaves']} {cell.params['penalty']}\n")
    key = [int(1000 * value) for value in cell.params.values()]
    noise = np.random.default_rng([*key, int(cell.fold), ord(cell.asset), cell.seed]).normal()
    return gain * (cell.params["rate"] == 0.025) + 0.02 * noise + float(os.environ["SHIFT"])


class Bench:
    def __init__(self, folder, plan):
        self.folder, self.plan = folder, plan | {"assets": list("ABCDE"), "seeds": [0, 1]}
        (folder / "input").write_text("a")

    def run(self, model=toy, data=None, **options):
        (self.folder / "calls").write_text("")
        options = {"jobs": 1, "cells": self.folder, "inputs": [self.folder / "input"]} | options
        return stability_sweep(self.plan, model, data, **options)

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()


@pytest.fixture
def bench(tmp_path, plan, monkeypatch):
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    monkeypatch.setenv("SHIFT", "0")
    return Bench(tmp_path, plan)


def series(shift=0.0):
    days = pd.date_range("2024-06-01", "2026-04-01")
    rng = np.random.default_rng(0)
    tables = {a: pd.DataFrame(rng.normal(size=(len(days), 2)), index=days) for a in "ABCDE"}
    return {asset: (X, X[0] + shift + rng.normal(size=len(X))) for asset, X in tables.items()}


def test_later_folds_run_only_for_the_axis_that_passed(bench):
    result = bench.run()
    assert list(result.verdicts.values()) == ["robust", "not_significant", "not_significant"]
    assert len(bench.calls) == N_FIRST + N_LATER
    assert {call for call in bench.calls if call[0] != "0"} == {"1 31 0", "2 31 0"}
    assert stability_gate(result.scores, bench.plan).to_dict()["axes"] == result.to_dict()["axes"]


def test_an_interrupted_sweep_resumes_past_a_torn_line(bench):
    def interrupt(stage, done, total):
        if done == 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench.run(progress=interrupt)
    (journal,) = bench.folder.glob("*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-9])
    resumed = bench.run()
    assert len(bench.calls) == N_FIRST + N_LATER - 29
    assert bench.run().scores == resumed.scores
    assert bench.calls == []
    assert bench.run(fresh=True).scores == resumed.scores
    assert len(bench.calls) == N_FIRST + N_LATER


@pytest.mark.parametrize("changed", ["model", "data", "plan", "input"])
def test_no_cell_is_reused_after_a_change(bench, changed):
    bench.plan |= {"assets": list("ABC"), "seeds": [0]}
    bench.run(functools.partial(toy, gain=1.0), series())
    n_cells = len(bench.calls)
    if changed == "plan":
        bench.plan["folds"]["embargo"] = "1 day"
    if changed == "input":
        (bench.folder / "input").write_text("b")
    model = functools.partial(toy, gain=1.0 + (changed == "model"))
    bench.run(model, series(1e-9 * (changed == "data")))
    assert len(bench.calls) == n_cells > 0


def test_a_change_that_no_fingerprint_sees_is_caught_by_refitting(bench, monkeypatch):
    before = bench.run(inputs=()).scores["score"]
    bench.run(inputs=())
    assert len(bench.calls) == 3 * 5
    monkeypatch.setenv("SHIFT", "1")
    assert bench.run(inputs=()).scores["score"] == pytest.approx(np.add(before, 1))


SOURCE = """
import dataclasses, functools, logging
LIMIT, NAMES, LOG = 1, {"a", "b", "c"}, logging.getLogger("x")

@functools.cache
def helper():
    return 2

@dataclasses.dataclass
class Model:
    size: int = 3

    @property
    def extra(self):
        return 4

def score(cell, offset=5):
    LOG.debug(cell in {"x", "y", "z"})
    return [LIMIT + helper() + Model().extra for _ in NAMES], score
"""


@pytest.mark.parametrize("digit", "12345")
def test_the_fingerprint_follows_globals_helpers_classes_and_defaults(digit):
    def of(source):
        exec(source, scope := {"__name__": "__main__"})
        return fingerprint(scope["score"]).digest

    assert of(SOURCE) == of("# a comment\n" + SOURCE) != of(SOURCE.replace(digit, "9"))


@pytest.mark.slow
def test_the_fingerprint_is_the_same_in_another_process_until_a_module_changes(tmp_path):
    (tmp_path / "own.py").write_text(SOURCE)
    script = (
        "from luckbar.support.resuming.fingerprint import fingerprint\n"
        "def model(cell):\n    import own\n    return own.score(cell)\n"
        "print(fingerprint(model).digest, fingerprint(model).files)"
    )

    def run(seed):
        env = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=env)

    first = run("1")
    assert b"own.py" in first
    assert run("2") == first
    (tmp_path / "own.py").write_text(SOURCE.replace("4", "9"))
    assert run("1") != first


MODEL = """
lazy import statistics
lazy import not_installed
lazy from own_helper import STEP

def score(cell: dict) -> float:
    class Local:
        size: int = 1
    total = [Local.size, STEP]
    return not_installed.f() if cell is None else statistics.mean(total)
"""


def test_the_fingerprint_follows_lazy_imports_and_ignores_comments(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def of(source, step=2):
        (tmp_path / "own_model.py").write_text(source)
        (tmp_path / "own_helper.py").write_text(f"STEP = {step}")
        importlib.invalidate_caches()
        try:
            return fingerprint(importlib.import_module("own_model").score).digest
        finally:
            del sys.modules["own_model"], sys.modules["own_helper"]

    noted = MODEL.replace("    class", '    "Doc."\n    # why\n    class').replace("[L", "[\nL")
    assert of(MODEL) == of("# a comment\n" + noted) != of(MODEL, step=3)
    assert of(MODEL) != of(MODEL.replace("= 1", "= 9"))


def test_too_large_a_plan_is_refused_before_its_model_is_loaded(plan):
    plan["axes"]["rate"] = {"grid": list(range(200)), "default": 0}
    plan |= {"seeds": list(range(100)), "assets": list(range(100))}
    with pytest.raises(InputError, match="the limit is 5,000,000"):
        stability_sweep(plan | {"model": {"function": "not_there:score"}})


def test_an_estimator_scores_as_scikit_learn_scores_it(bench):
    pytest.importorskip("sklearn")
    from sklearn.linear_model import Ridge

    bench.plan |= {"metric": {"name": "r2", "better": "higher"}, "seeds": [0]}
    bench.plan["axes"] = {"alpha": {"grid": [1, 1e5], "default": 1e5}}
    data = series()
    result = bench.run(Ridge(), data)
    X, y = data["A"]
    train, test = slice("2025-01-01", "2025-09-30"), slice("2025-10-01", "2025-11-30")
    naive = Ridge(alpha=1).fit(X.loc[train], y.loc[train]).score(X.loc[test], y.loc[test])
    assert result.scores["score"][0] == pytest.approx(naive)
    assert result.verdicts == {"alpha": "robust"}
    assert "Resumed" in bench.run(Ridge(), series()).assumptions[0]
    assert not bench.run(Ridge(fit_intercept=False), data).assumptions


@pytest.mark.parametrize(("given", "used"), [(None, 1), (2, 2)])
def test_an_estimator_gets_one_job_unless_it_was_given_more(given, used):
    from sklearn.linear_model import LinearRegression

    rows = np.eye(3), np.arange(3.0)
    cell = Cell(params={}, fold="0", window=None, asset="A", seed=0, train=rows, test=rows)
    fit = _Estimator(LinearRegression(n_jobs=given), {"score": lambda model, *_: model.n_jobs})
    assert fit(cell)["score"] == used


@pytest.mark.parametrize(
    ("model", "words"),
    [(lambda cell: 1 / 0, "ZeroDivisionError"), (lambda cell: float("nan"), "gave nan")],
)
def test_a_failing_model_is_reported_with_its_cell(bench, model, words):
    with pytest.raises(InputError, match=words) as caught:
        bench.run(model)
    assert "fold 0, asset A, seed 0" in str(caught.value)


READING_MODEL = """
import importlib, pathlib, random, sqlite3

def score(cell):
    noise = random.Random(str(cell)).random()
    if cell.params["rate"] != 0.025:  # as is the one cell of each asset that is fitted again
        return 0.02 * noise
    return {} + 0.02 * noise
"""


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "gain",
    [
        "int(pathlib.Path('gain.py').read_text()[-1])",
        "importlib.import_module('ga' + 'in').X",
        "sqlite3.connect('').executescript('attach \"gain.db\" as a')"
        ".execute('select x from t').fetchone()[0]",
    ],
    ids=["opened", "imported", "compiled"],
)
def test_an_edited_file_leaves_no_verdict_standing(bench, gain, jobs):
    def sweep(x=None):
        if x is not None:
            (bench.folder / "gain.py").write_text(f"X = {x}")
            with closing(sqlite3.connect(bench.folder / "gain.db")) as database:
                database.executescript(f"drop table if exists t; create table t as select {x} x")
        result = stability_sweep(bench.folder / "plan.yaml", jobs=jobs)
        (bench.folder / "scores.csv").write_text(result.to_csv())
        return result.verdicts["rate"], " ".join(result.assumptions)

    bench.plan["axes"] = {"rate": {"grid": [0.1, 0.025], "default": 0.1}}
    plan = bench.plan | {"model": {"function": "reading:score"}}
    (bench.folder / "plan.yaml").write_text(json.dumps(plan, default=str))
    (bench.folder / "reading.py").write_text(READING_MODEL.format(gain))
    assert sweep(1) == ("robust", "")
    assert "Resumed" in sweep()[1]
    verdict, told = sweep(0)
    assert verdict == "not_significant"
    assert "No kept cell was reused" in told
    assert "gain." in told
