import ast
import copy
import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from luckbar import Context, run
from luckbar.errors import InputError
from luckbar.harness.module_effects import only_defines, sets_up_a_library
from luckbar.harness.watched_settings import WatchedSettings

STUDY = """
import functools, pathlib, random, time
import numpy as np
from lab.shared import SCALE

OFFSET = 0

def helper(x):
    return x + OFFSET

def run(config, context):
    data = np.full(3, config["level"])
    seen = []

    def cell(point, rng):
        seen.append(point)
        x = helper(rng.normal()) * SCALE * config["factor"] + data.sum()
        return {"x": x, "globals": [random.random(), np.random.rand()], "seen": len(seen), EXTRA}

    cells = context.grid(cell, {"n": config["sizes"], "rule": ["a", "b"]})
    return {"cells": cells}
"""
CONFIG = "experiment: lab.c:run\nseed: 0\nsizes: [1, 2]\nfactor: 1\nlevel: 0\nunused: 0\n"


def study(lab, extra=""):
    lab.write("lab/c.py", STUDY.replace("EXTRA", extra))
    lab.write("configs/c.yaml", CONFIG)
    lab.write("data/1.txt", "1")
    lab.write("data/2.txt", "2")
    lab.write("data/3.txt", "3")
    return lab


def n_kept(lab, *options):
    """Run, and require the bytes of a run from nothing."""
    found = re.search(r"keeps (\d+) of", output := lab.run("c", *options))
    assert "c: computed" in output
    if found or options:  # Otherwise, this was such a run.
        assert "byte for byte" in lab.run("c", "--check")
    assert lab.computed("c") == []
    return int(found[1]) if found else 0


def draw(point, rng):
    return {"x": rng.normal()}


def test_a_cells_numbers_follow_from_its_own_values():
    first = Context(1).grid(draw, {"n": [1, 2], "rule": ["a", "b"]})
    assert [(one["n"], one["rule"]) for one in first] == [(1, "a"), (1, "b"), (2, "a"), (2, "b")]
    other = Context(1).grid(draw, {"rule": ("c", "b", "a"), "n": np.array([2.0, 1.5, 1.0])})
    assert all(record in other for record in first)
    assert len({one["x"] for one in other}) == 9
    assert Context(2).grid(draw, {"n": [1]}) == Context(1).grid(draw, {"n": [1]}, seed=2)
    assert Context(2).grid(draw, {"n": [1]}) != Context(1).grid(draw, {"n": [1]})


def test_a_new_level_computes_only_its_cells_and_moves_no_other(lab):
    assert n_kept(study(lab)) == 0
    before = lab.results()["c"]["cells"]
    assert {one["seen"] for one in before} == {1}
    lab.edit("configs/c.yaml", "[1, 2]", "[3, 1, 2]")
    assert n_kept(lab, "--jobs", "2") == 4
    assert lab.results()["c"]["cells"][2:] == before
    lab.edit("lab/c.py", '"b"]', '"b", "c"]')
    assert n_kept(lab) == 6


def test_kept_cells_are_not_run(lab, capfd):
    study(lab, "'p': print('ran', point['n'], file=sys.__stderr__)")
    lab.edit("lab/c.py", "import functools", "import sys, functools")
    lab.run("c")
    capfd.readouterr()
    lab.edit("configs/c.yaml", "[1, 2]", "[1, 2, 3]")
    lab.run("c")
    assert capfd.readouterr().err == "ran 3\nran 3\n"


READ = "'y': pathlib.Path(f'data/{point[\"n\"]}.txt').read_text()"
LEVEL = ("configs/c.yaml", "[1, 2]", "[1, 2, 3]")


@pytest.mark.parametrize(
    ("extra", "edit", "expected"),
    [
        ("", ("configs/c.yaml", "unused: 0", "unused: 1"), 4),
        ("", ("lab/c.py", '{"cells": cells}', '{"cells": cells, "n": len(cells)}'), 4),
        ("", ("configs/c.yaml", "[1, 2]", "[2]"), 2),
        (READ, LEVEL, 4),
        ("", ("configs/c.yaml", "seed: 0", "seed: 1"), 0),
        ("", ("configs/c.yaml", "factor: 1", "factor: 2"), 0),
        ("", ("configs/c.yaml", "level: 0", "level: 1"), 0),
        ("", ("lab/c.py", "rng.normal()", "rng.random()"), 0),
        ("", ("lab/c.py", "x + OFFSET", "x - 1"), 0),
        ("", ("lab/c.py", "OFFSET = 0", "OFFSET = 1"), 0),
        ("", ("lab/c.py", "OFFSET = 0", "OFFSET = 0\nnp.set_printoptions(precision=8)"), 0),
        ("", ("lab/shared.py", "1", "2"), 0),
        ("'y': len(config['sizes'])", LEVEL, 0),
        ("'y': {**config}", LEVEL, 0),
        ("'y': config.get('new')", ("configs/c.yaml", "unused", "new"), 0),
        (READ, ("data/1.txt", "1", "7"), 0),
        (READ, ("configs/c.yaml", "[1, 2]", "[2]"), 0),
        ("'y': __import__('os').popen('cat data/*').read()", ("data/1.txt", "1", "7"), 0),
    ],
)
def test_cells_are_kept_only_while_all_that_they_used_is_the_same(lab, extra, edit, expected):
    study(lab, extra).run("c")
    lab.edit(*edit)
    assert n_kept(lab) == expected


def test_what_a_worker_read_is_still_an_input_when_its_cell_is_kept(lab):
    study(lab, READ).run("c", "--jobs", "2")
    lab.edit("configs/c.yaml", "unused: 0", "unused: 1")
    assert n_kept(lab) == 4
    lab.edit("configs/c.yaml", "factor: 1", "factor: 2")
    assert n_kept(lab) == 0
    lab.edit("data/2.txt", "2", "5")
    assert n_kept(lab) == 0


def test_code_that_is_found_by_its_name_counts(lab):
    source = """
    def a(): return 1
    def cell(point, rng): return {"x": globals()[point["rule"]]()}
    def run(config, context): return {"cells": context.grid(cell, {"rule": ["a"]})}
    """
    study(lab).write("lab/c.py", source)
    lab.run("c")
    lab.edit("lab/c.py", "return 1", "return 2")
    assert n_kept(lab) == 0


HIDDEN = """
import decimal, functools, os
{top}
def run(config, context):
    {body}
    return {{"cells": context.grid(lambda point, rng: {{"x": {value}}}, {{"n": [1, 2]}})}}
"""
SETTER = "class A: k = property(lambda a: a.j, lambda a, k: setattr(a, 'j', 111))"
THIRD = "str(decimal.Decimal(1) / 3)"


@pytest.mark.parametrize(
    ("top", "body", "value"),
    [
        ("def f(k=111): return k", "", "f()"),
        ("def f(): return f.k", "f.k = config['k']", "f()"),
        ("f = functools.update_wrapper(functools.partial(abs, 111), abs)", "", "f()"),
        ("class A: pass\nclass B(A): k = 111", "", "A.__subclasses__()[0].k"),
        ("class M(type): k = 111\nclass A(metaclass=M): pass", "", "A.k"),
        (SETTER, "", "[setattr(a := A(), 'k', 0), a.k]"),
        ("", "decimal.getcontext().prec = config['k']", THIRD),
        ("", "decimal.setcontext(decimal.Context(111))", THIRD),
        ("", "os.environ['GRID_K'] = str(config['k'])", "os.environ['GRID_K']"),
        ("from lab import shared", "shared.prepare(config['k'])", "os.environ['GRID_K']"),
    ],
)
def test_a_value_that_reaches_a_cell_by_a_side_door_counts(lab, monkeypatch, top, body, value):
    monkeypatch.setenv("GRID_K", "")
    if "shared" in body:
        lab.write("lab/shared.py", "import os\ndef prepare(k): os.environ['GRID_K'] = str(k)\n")
    for k in ("111", "22"):
        lab.write("lab/c.py", HIDDEN.format(top=top, body=body, value=value).replace("111", k))
        lab.write("configs/c.yaml", f"experiment: lab.c:run\nseed: 0\nk: {k}\n")
        assert "keeps" not in lab.run("c")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("os.environ.update(K=k)", True), ("os.environ.setdefault('K', k)", True),
        ("del os.environ['K']", True), ("setattr(mp, 'dps', k)", True),
        ("c = decimal.getcontext(); c.prec = k", True), ("env = os.environ; env['K'] = k", True),
        ("with mp.workdps(k): context.grid(f, axes)", True), ("jax.config.update('x64', k)", True),
        ("a = np.zeros(k); a[0] = 1", False), ("np.setdiff1d(a, b); found.update(b)", False),
        ("with np.errstate(all='ignore'): a / b", False), ("np.save(path, a)", False),
    ],
)  # fmt: skip
def test_ways_to_set_up_a_library(body, expected):
    imports = "import os, decimal, jax, numpy as np\nfrom mpmath import mp"
    assert sets_up_a_library(ast.parse(f"{imports}\ndef run():\n    {body}")) == expected


@pytest.mark.parametrize("top", ["if __name__ != '__main__': f()", "class A: mp.dps = 50"])
def test_a_module_that_does_more_than_define(top):
    assert only_defines(ast.parse("class A: k = 1\nif __name__ == '__main__': f()"))
    assert not only_defines(ast.parse(top))


def test_a_name_in_a_query_counts(lab):
    source = """
    import pandas as pd
    CUTOFF = 1
    def cell(point, rng): return {"x": len(pd.DataFrame({"a": [1, 2]}).query("a > @CUTOFF"))}
    def run(config, context): return {"cells": context.grid(cell, {"n": [1]})}
    """
    study(lab).write("lab/c.py", source)
    lab.run("c")
    lab.edit("lab/c.py", "CUTOFF = 1", "CUTOFF = 0")
    lab.run("c")
    assert lab.results()["c"]["cells"] == [{"n": 1, "x": 2}]


def test_a_needed_result_counts_if_a_cell_holds_it(lab):
    body = """
    cutoff = context.results["a"]["mean"]["value"]
    return {"cells": context.grid(lambda point, rng: {"x": cutoff}, {"n": [1]})}
    """
    lab.add("c", body, "version: 2\nneeds: [a]\n")
    lab.run("c")
    lab.edit("configs/a.yaml", "n: 40", "n: 41")
    assert n_kept(lab) == 0
    assert lab.results()["c"]["cells"][0]["x"] == lab.results()["a"]["mean"]["value"]


def test_cells_that_draw_from_a_generator_of_their_module_are_not_kept(lab):
    source = """
    import numpy as np
    RNG = np.random.default_rng(0)
    def cell(point, rng): return {"x": RNG.normal()}
    def run(config, context): return {"cells": context.grid(cell, {"n": config["sizes"]})}
    """
    study(lab).write("lab/c.py", source)
    assert "the global generator RNG" in lab.run("c")
    lab.edit("configs/c.yaml", "[1, 2]", "[3, 1, 2]")
    assert n_kept(lab) == 0


def test_a_global_generator_that_the_function_holds_is_seeded_for_each_cell(lab):
    body = """
    from random import gauss
    from numpy.random import normal
    from scipy import stats
    law = stats.t(3)
    cell = lambda point, rng: {"x": [gauss(), normal(), law.rvs()]}
    return {"cells": context.grid(cell, {"n": config["sizes"]})}
    """
    lab.add("c", body, "sizes: [1, 2]\n")
    lab.run("c")
    lab.edit(*LEVEL)
    assert n_kept(lab, "--jobs", "2") == 2
    assert len({x for cell in lab.results()["c"]["cells"] for x in cell["x"]}) == 9


def test_two_grids_share_their_random_numbers_only_if_they_pass_one_seed():
    context, axes = Context(1), {"n": [1, 2]}
    context.grid(draw, {"other": [1]})
    first, second, third = (context.grid(draw, axes) for _ in range(3))
    assert len({one["x"] for one in first + second + third}) == 6
    assert first == Context(1).grid(draw, axes)
    assert context.grid(draw, axes, seed=5) == context.grid(draw, axes, seed=5)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_data_that_reaches_a_cell_through_a_file_counts(lab, jobs):
    study(lab, "'y': pathlib.Path('made.txt').read_text()")
    making = "pathlib.Path('made.txt').write_text(str(config['unused']))"
    lab.edit("lab/c.py", "seen = []", f"seen = []; {making}")
    lab.run("c", "--jobs", jobs)
    lab.edit(*LEVEL)
    assert n_kept(lab) == 4
    lab.edit("configs/c.yaml", "unused: 0", "unused: 1")
    assert n_kept(lab) == 0


def test_a_lost_file_that_cells_wrote_is_written_again(lab):
    study(lab, "'y': (folder / str(point['n'])).write_text('x')")
    making = "folder = context.output('made'); folder.mkdir(exist_ok=True)"
    lab.edit("lab/c.py", "seen = []", f"seen = []; {making}")
    lab.run("c")
    lab.edit(*LEVEL)
    assert n_kept(lab) == 4
    shutil.rmtree(lab.root / "made")
    assert n_kept(lab) == 0
    assert (lab.root / "made" / "1").exists()


def test_a_table_written_after_the_grid_does_not_cost_its_cells(lab):
    study(lab).edit("lab/c.py", "seen = []", "seen = []; path = context.output('t.csv')")
    lab.edit("lab/c.py", 'return {"cells"', 'path.write_text(str(cells)); return {"cells"')
    lab.run("c")
    for levels, expected in (("2, 3]", 4), ("2, 4, 3]", 6)):
        lab.write("configs/c.yaml", CONFIG.replace("2]", levels))
        assert n_kept(lab) == expected


def test_grids_side_by_side_keep_their_own_cells(lab):
    study(lab, READ).write("configs/d.yaml", CONFIG.replace("factor: 1", "factor: 2"))
    lab.run("c", "d")
    lab.edit(*LEVEL)
    lab.edit("configs/d.yaml", *LEVEL[1:])
    assert lab.run("c", "d", "--jobs", "2").count("keeps 4 of its 6") == 2
    assert lab.run("c", "d", "--check").count("byte for byte") == 2


def test_cells_that_turn_slow_are_all_computed_once(lab):
    body = """
    import time
    def cell(point, rng):
        time.sleep(0.11 * (point["i"] >= 195))
        return {"twice": 2 * point["i"]}
    return {"cells": context.grid(cell, {"i": range(200)})}
    """
    lab.add("c", body)
    assert run(names="c", jobs=2).results["c"]["cells"] == [
        {"i": i, "twice": 2 * i} for i in range(200)
    ]


def test_force_and_trials_compute_every_cell(lab):
    study(lab).run("c")
    for options in (["--force"], ["--check"], ["--quick"]):
        assert "keeps" not in lab.run("c", *options)
    lab.edit(*LEVEL)
    assert n_kept(lab) == 4


def test_a_failed_cell_is_named_and_the_others_are_kept(lab):
    study(lab, "'y': 1 / (point['n'] - 2)")
    assert "In the grid's cell {'n': 2, 'rule': 'a'}" in lab.run("c", status=1)
    lab.edit("configs/c.yaml", "[1, 2]", "[1, 3]")
    assert n_kept(lab) in (1, 2)  # a cheap cell is lost if it shared a task with the failed one


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_stopped_grid_resumes_with_the_cells_behind_a_slow_one(lab, stop):
    is_slow = "point == {'n': 1, 'rule': 'a'} and parent_process()"
    study(lab, f"'y': time.sleep(60 if {is_slow} else 0)")
    lab.edit("lab/c.py", "import numpy", "from multiprocessing import parent_process\nimport numpy")
    command = [sys.executable, "-m", "luckbar", "run", "c", "--jobs", "2"]
    with subprocess.Popen(command) as process:
        try:
            saved, deadline = "", time.monotonic() + 50
            while saved.count('"seen": 1') < 3 and time.monotonic() < deadline:
                time.sleep(0.05)
                saved = "".join(one.read_text() for one in lab.root.glob(".luckbar/cells/c/*"))
        finally:
            getattr(process, stop)()
    assert n_kept(lab) == 3


def test_many_cells_are_the_same_bytes_for_any_jobs_and_without_the_harness(lab):
    body = """
    cell = lambda point, rng: {"x": rng.normal()}
    return {"cells": context.grid(cell, {"i": range(40), "j": range(25)})}
    """
    lab.add("c", body)
    alone = Context(0).grid(draw, {"i": range(40), "j": range(25)})
    for jobs in (1, 2):
        assert json.dumps(run(jobs=jobs, force=True).results["c"]["cells"]) == json.dumps(alone)
    value = next(one["x"] for one in alone if (one["i"], one["j"]) == (3, 4))
    lab.write("paper/paper.md", f'It is [{value:.4f}]{{v="where(c.cells, i=3, j=4).x"}}.\n')
    lab.verify()


@pytest.mark.parametrize(
    "use",
    [dict, list, repr, json.dumps, copy.copy, copy.deepcopy, lambda s: {} | s, lambda s: s == {}],
)
def test_any_use_of_all_settings_is_noticed(use):
    use(WatchedSettings({"a": [1]}, read := set()))
    assert "all" in read


def test_a_cell_cannot_change_the_settings_of_the_next():
    settings = {"a": [1]}
    (watched := WatchedSettings(settings, set()))["a"].append(2)
    assert (settings, watched["a"]) == ({"a": [1]}, [1, 2])


@pytest.mark.parametrize(
    ("function", "axes", "message"),
    [
        (draw, {}, "The axes of a grid"),
        (draw, {"n": 5}, "levels of the axis 'n'"),
        (draw, {"n": "abc"}, "levels of the axis 'n'"),
        (draw, {"n": []}, "levels of the axis 'n'"),
        (draw, {"f": [draw]}, "Name a function by a text"),
        (draw, {"n": [1, 1.0]}, "repeats 1"),
        (draw, {"n": range(10**7), "m": range(10**7)}, "do not fit in memory"),
        (draw, {"x": [1]}, "has an axis's name"),
        (lambda point, rng: 1, {"n": [1]}, "Return a dict"),
        (lambda point, rng: {"x": np.nan}, {"n": [1]}, r"cell \{'n': 1\}.*x is nan"),
    ],
)
def test_a_bad_grid_is_refused(function, axes, message):
    with pytest.raises(InputError, match=message):
        Context(0).grid(function, axes)


def test_bytecode_under_a_cache_prefix_is_no_input(lab, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.pycache_prefix", str(tmp_path / "bytecode"))
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    study(lab).run("c", "--jobs", "1")
    lab.edit("lab/c.py", '"b"]', '"b", "c"]')
    assert "keeps 4 of" in lab.run("c", "--jobs", "1")
    assert not [file for file in Path("results").glob("*.json") if ".pyc" in file.read_text()]
