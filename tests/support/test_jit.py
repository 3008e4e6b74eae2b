import importlib
import os
import subprocess
import sys

import pytest

from luckbar.support import jit
from luckbar.support.source import SourceTree

KERNEL = """
from luckbar.support.jit import kernel
from toy import middle

@kernel()
def answer():
    return middle.STEP
"""
METHODS = """
import luckbar, numpy as np
x = np.random.default_rng(0).normal(0.001, 0.01, (64, 5))
options = dict(n_resamples=100, rng=0)
for test in (luckbar.max_sharpe_test, luckbar.reality_check, luckbar.spa):
    print(test(x, **options).p_value)
print(*luckbar.model_confidence_set(x, **options).p_values, luckbar.pbo(x, n_blocks=6).probability)
print(luckbar.automatic_block_length(x))
print(luckbar.audit(x, periods_per_year=12, n_blocks=4, **options).verdict.p_value)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports a package afresh, and gives its kernel's answer and whether that was in the cache."""
    toy = tmp_path / "toy"
    toy.mkdir()
    (toy / "__init__.py").touch()
    (toy / "outer.py").write_text(KERNEL)
    (toy / "middle.py").write_text("from toy.inner import (\n    STEP,\n)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(jit, "PACKAGE", toy)
    monkeypatch.setattr(jit, "_stamp", jit._stamp.__wrapped__)

    def run(step, cache=tmp_path / "cache"):
        (toy / "inner.py").write_text(f"STEP = {step}\n")
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache))
        monkeypatch.setattr(jit, "_SOURCE", SourceTree(toy, [tmp_path]))
        answer = importlib.import_module("toy.outer").answer
        found = answer(), bool(answer.stats.cache_hits)
        for name in ("toy", "toy.outer", "toy.middle", "toy.inner"):
            del sys.modules[name]
        return found

    return run


def test_a_kernel_is_renewed_when_a_file_that_it_draws_on_changes(run):
    assert [run(1), run(1), run(2)] == [(1, False), (1, True), (2, False)]


def test_a_kernel_is_kept_when_other_files_or_comments_change(run, tmp_path):
    run(1)
    (tmp_path / "toy" / "__init__.py").write_text("lazy from toy.other import X")
    (tmp_path / "toy" / "other.py").write_text("X = 1")
    assert run("1  # a comment") == (1, True)


def test_a_damaged_or_unwritable_cache_costs_only_time(run, tmp_path):
    run(1)
    (archive,) = (tmp_path / "cache").iterdir()
    whole = archive.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + b"\xff" * 64 + whole[middle + 64 :]):
        archive.write_bytes(damaged)
        assert run(1) == (1, False)
    assert run(1) == (1, True)
    assert run(1, cache=archive / "not a folder") == (1, False)


def test_another_process_finds_a_kernel_in_the_cache():
    code = """
import numpy as np
from luckbar.stats.resampling_scan import _count_reaching as compiled
compiled(np.zeros((1, 1)), np.zeros(1), np.zeros(1), np.zeros(1))
print(len(compiled.stats.cache_hits))
"""
    exec(code, {})
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"1"]


def test_the_methods_give_the_same_answers_uncompiled(capsys):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-W", "error", "-c", METHODS]
    uncompiled = subprocess.check_output(command, env=environment).split()
    exec(METHODS, {})
    compiled = capsys.readouterr().out.split()
    assert list(map(float, uncompiled)) == pytest.approx(list(map(float, compiled)))
