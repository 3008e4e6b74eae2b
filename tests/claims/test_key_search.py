import json

import pytest
from click.testing import CliRunner

import luckbar
from luckbar.claims.expressions.evaluate import evaluate
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.expressions.values import unwrapped
from luckbar.claims.key_search import search_keys
from luckbar.cli.main import main

RESULTS = StoredResults.of(
    {
        "grid": [
            {"n": n, "seed": 1, "method": method, "power": {"value": n / k, "mc_error": 0.01}}
            for n in (20, 50)
            for method, k in (("holm", 300), ("step down", 700))
        ],
        "my key": {"0.05": [-0.125, True], "lambda": "robust"},
        "runs": [{"loss": 0.123456}, {"loss": 0.234567}],
    }
)


def found(*terms):
    return [one.key for one in search_keys(RESULTS, terms)]


def test_every_key_listed_gives_the_value_listed():
    keys = list(search_keys(RESULTS))
    assert len(keys) == 21
    assert [unwrapped(evaluate(k.key, RESULTS).value) for k in keys] == [k.value for k in keys]


def test_words_and_numbers_narrow_the_list():
    assert found("POWER", "holm", "n=50") == ["where(grid, n=50, method='holm').power"]
    assert found("2.9%") == ["where(grid, n=20, method='step down').power"]
    assert found("loss", "0.2") == ["runs[1].loss"]
    assert found("grid[0].power.mc_error") == ["where(grid, n=20, method='holm').power.mc_error"]


@pytest.fixture
def example(root):
    return root / "examples" / "unequal_variances"


def test_the_command_lists_a_project_or_a_file(example, monkeypatch, tmp_path):
    def keys(*arguments):
        return CliRunner().invoke(main, ["keys", *arguments])

    monkeypatch.chdir(example)
    assert keys("alpha").output == "config.size.alpha  0.05\n"
    assert keys("welch", "small").output == "size.small_noisy.welch  0.0512 ± 0.0016\n"
    assert keys("fingerprint").output == "No key matches.\n"
    assert keys("--jsno").exit_code == 2
    monkeypatch.chdir(tmp_path)
    assert keys().exit_code == 2
    (tmp_path / "r.json").write_text('{"gain": -0.125, "loss": NaN}')
    listed = json.loads(keys("-0.12", "--results", "r.json", "--json").output)
    assert listed == [{"key": "gain", "value": -0.125, "mc_error": None}]


def test_another_projects_results_bring_their_config(example, tmp_path):
    paper, results = example / "paper/paper.tex", example / "results/results.json"
    assert luckbar.verify(paper, results=results).passed
    (tmp_path / "more.json").write_text('{"config": {"size": 1}}')
    (tmp_path / "a.md").write_text('[0.05]{v="results.config.size.alpha"}')
    assert luckbar.verify(tmp_path / "a.md", results=[results, tmp_path / "more.json"]).passed


def test_the_command_takes_several_results_files_as_verify_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text('{"size": 1}')
    (tmp_path / "b.json").write_text('{"power": 2}')
    listed = CliRunner().invoke(main, ["keys", "--results", "a.json", "b.json", "power"])
    assert listed.output.split() == ["b.power", "2"]
