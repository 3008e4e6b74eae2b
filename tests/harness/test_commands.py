import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from luckbar import run
from luckbar.errors import InputError
from luckbar.harness.command_output import read_output

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")

R_SCRIPT = """
config <- jsonlite::read_json(Sys.getenv("LUCKBAR_CONFIG"))
needs <- jsonlite::read_json(Sys.getenv("LUCKBAR_NEEDS"))
set.seed(config$seed)
results <- list(draws = rnorm(config$n), twice = 2 * needs$a$mean$value)
output <- Sys.getenv("LUCKBAR_OUTPUT")
jsonlite::write_json(results, output, auto_unbox = TRUE, digits = NA, na = "null")
"""


def add(lab, command, settings="seed: 0\n"):
    lab.write("configs/c.yaml", f"version: 2\ncommand: |\n  {command}\n{settings}")


@pytest.fixture
def shell(lab):
    lab.write("data/x.txt", "1")
    lab.write("step.sh", "echo $LUCKBAR_SEED > made.txt\necho seed,x\n")
    lab.write("step.sh", (lab.root / "step.sh").read_text() + "echo $LUCKBAR_SEED,$(cat data/*)\n")
    add(lab, 'sh step.sh > "$LUCKBAR_OUTPUT"')
    lab.run()
    return lab


@needs_r
@pytest.mark.slow
def test_r_gets_the_seed_the_settings_and_what_it_needs(lab):
    lab.write("analysis/fit.R", R_SCRIPT)
    add(lab, "Rscript analysis/fit.R", "seed: 42\nn: 3\nneeds: [a]\nquick: {n: 2}\n")
    lab.add("d", "return {'first': context.results['c']['draws'][0]}", "version: 2\nneeds: [c]\n")
    results = run(jobs=1).results
    assert results["d"]["first"] == pytest.approx(1.37095844714667)  # set.seed(42); rnorm(1)
    assert results["c"]["twice"] == pytest.approx(2 * results["a"]["mean"]["value"], rel=1e-13)
    assert lab.computed() == []
    assert lab.run("--check", "c").count("byte for byte") == 2
    assert len(run(names="c", quick=True, jobs=1).results["c"]["draws"]) == 2
    lab.edit("analysis/fit.R", "rnorm", "runif")
    assert lab.computed() == ["c", "d"]


@needs_r
def test_a_table_from_r_is_bound_by_its_values(lab):
    table = 'data.frame(rule = c("a, b", "c"), p = c(1e-4, NA), ok = c(TRUE, FALSE), n = 1:2)'
    lab.write("table.R", f'write.csv({table}, Sys.getenv("LUCKBAR_OUTPUT"))')
    add(lab, "Rscript table.R")
    assert run(jobs=1).results["c"]["rows"] == [
        {"rule": "a, b", "p": 1e-4, "ok": True, "n": 1},
        {"rule": "c", "p": None, "ok": False, "n": 2},
    ]
    lab.write("paper/paper.md", 'It is [0.0001]{v="where(c.rows, n=1).p"}.\n')
    assert "Not checked" not in lab.verify()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("step.sh", "seed,x", "seed,y"),
        ("data/x.txt", "1", "2"),
        ("configs/c.yaml", "sh step", "sh -e step"),
        ("configs/c.yaml", "seed: 0", "seed: 1"),
        ("made.txt", "0", "5"),
    ],
)
def test_a_command_is_stale_like_any_experiment(shell, file, old, new):
    assert shell.computed() == []
    shell.edit(file, old, new)
    assert [one.name for one in shell.freshness().results] == ["c"]
    assert "c" in shell.computed()
    assert shell.computed() == []


@needs_r
def test_factors_and_missing_text_from_r_keep_their_meaning(lab):
    columns = """
    version = factor(c("1.1", "1.10", NA)), land = c("NA", 'a "b", c', NA),
    width = c("0.5", "auto", ""), n = factor(c(10, 20, NA))
    """
    lab.write("table.R", f'write.csv(data.frame({columns}), Sys.getenv("LUCKBAR_OUTPUT"))')
    add(lab, "Rscript table.R")
    assert run(names="c", jobs=1).results["c"]["rows"] == [
        {"version": "1.1", "land": "NA", "width": "0.5", "n": 10},
        {"version": "1.10", "land": 'a "b", c', "width": "auto", "n": 20},
        {"version": None, "land": None, "width": "", "n": None},
    ]


@pytest.mark.parametrize("call", ["x, out", "round(x, digits = 9), out, na = 1", "x, digits = NA"])
def test_jsonlites_rounding_is_refused_before_any_work(lab, call):
    lab.write("fit.R", f'# Fit\nout <- Sys.getenv("LUCKBAR_OUTPUT")\njsonlite::write_json({call})')
    add(lab, "Rscript fit.R")
    assert "fit.R:3: By default, write_json rounds" in lab.run(status=2)


@needs_r
@pytest.mark.parametrize("file", ["../raw data/x.txt", "paper/setup.R", ".Rprofile", ".Renviron"])
@pytest.mark.slow
def test_a_file_that_only_a_script_names_counts(lab, file):
    lab.write("../raw data/x.txt", "1\n")
    lab.write("paper/setup.R", 'x <- 1 * scan("../raw data/x.txt")\n')
    lab.write("paper/notes.md", "One.")
    lab.write(".Rprofile", "y <- 1\n")
    lab.write(".Renviron", "z=1\n")
    table = 'data.frame(x, y, z = Sys.getenv("z")), Sys.getenv("LUCKBAR_OUTPUT")'
    lab.write("fit.R", f'# See paper/notes.md\nsource("paper/setup.R")\nwrite.csv({table})')
    add(lab, "Rscript fit.R")
    lab.run()
    lab.edit("paper/notes.md", "One", "Two")
    assert lab.computed() == []
    lab.edit(file, "1", "2")
    assert lab.computed() == ["c"]
    assert sum(lab.results()["c"]["rows"][0].values()) == 4


def test_a_script_cannot_read_the_stored_results(lab):
    lab.write("fit.R", 'read_json("./results/results.json")')
    add(lab, "Rscript fit.R")
    assert "cannot be an input" in lab.run(status=2)


def test_a_variable_that_the_script_names_counts(lab, monkeypatch):
    lab.write("step.sh", 'printf "x\\n$SCALE\\n" > "$LUCKBAR_OUTPUT"')
    add(lab, "sh step.sh")
    for scale in (1, 2):
        monkeypatch.setenv("SCALE", str(scale))
        assert run(names="c", jobs=1).results["c"] == {"rows": [{"x": scale}]}


def test_a_clone_checks_all_of_it_and_gets_the_same_bytes(shell):
    before = shell.results_file.read_bytes()
    assert list(shell.results()["c"]["fingerprint"]["inputs"]) == ["step.sh"]
    shutil.rmtree(shell.root / ".luckbar")
    freshness = shell.freshness()
    assert (freshness.results, freshness.unchecked) == ([], [])
    shell.run()
    assert shell.results_file.read_bytes() == before


def test_a_trial_gives_another_seed_and_leaves_the_real_files(shell):
    assert run(names="c", reseed=1, jobs=1).results["c"]["rows"][0]["seed"] != 0
    assert (shell.root / "made.txt").read_text() == "0\n"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("echo it broke >&2; exit 7", 1, "c: FAILED. Its command ended with status 7.\nit broke"),
        ("no-such-program", 1, "no-such-program"),
        ("echo 1", 2, "wrote no results"),
        ("printf 'x\\nInf\\n' > $LUCKBAR_OUTPUT", 2, "c.rows[0].x is inf"),
        ("echo '{\"x\": NaN}' > $LUCKBAR_OUTPUT", 2, "c.x is nan"),
        ("cat results/results.json", 2, "cannot be an input"),
    ],
)
def test_a_failure_names_its_cause_and_stores_nothing(lab, command, status, message):
    lab.run()
    add(lab, command)
    assert message in lab.run(status=status)
    assert "c" not in lab.results()


def test_a_command_needs_version_2_and_no_function(lab):
    lab.write("configs/c.yaml", "command: exit 0\nseed: 0\n")
    assert "Add `version: 2`" in lab.run(status=2)
    add(lab, "exit 0", "seed: 0\nexperiment: lab.draws:run\n")
    assert "both an experiment and a command" in lab.run(status=2)


def test_a_stopped_run_leaves_no_program_running(lab):
    add(lab, "sleep 60 & echo $! > .draft; mv .draft pid; wait")
    with subprocess.Popen([sys.executable, "-m", "luckbar", "run", "c"]) as process:
        while not (lab.root / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        sleeper = psutil.Process(int((lab.root / "pid").read_text()))
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 143
    assert not psutil.wait_procs([sleeper], timeout=5)[1] or sleeper.status() == "zombie"


@pytest.mark.parametrize(
    "content",
    [
        b"rule,p\n007,0.5\nNA,\n",
        b'\xef\xbb\xbf"rule","p"\r\n"007",0.5\r\n"NA",NA\r\n\r\n',
        b",rule,p\n0,007,.5\n1,NA,\n",
        b"rule;p\n007;5e-1\nNA;NA\n",
        b"rule\tp\n007\t0.5\nNA\t\n",
        b'[{"rule": "007", "p": 0.5}, {"rule": "NA", "p": null}]',
    ],
)
def test_a_table_is_read_however_it_was_saved(content):
    assert read_output(content) == {"rows": [{"rule": "007", "p": 0.5}, {"rule": "NA", "p": None}]}


def test_row_names_that_say_something_are_kept():
    assert read_output(b'"","b"\n"slope",2\n') == {"rows": [{"row": "slope", "b": 2}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2,3\n", "Line 2 has 3 cells"),
        (b"a;b\n1,5;2\n", "'1,5' is among numbers"),
        (b"a,b\n0.5,1\nn/a,2\n", "'n/a' is among numbers"),
        (b'Loading\n{"a": 1}\n', "line of names"),
        (b"a,\n1,2\n", "line of names"),
        (b"a,a\n1,2\n", "repeated"),
        (b'{"a": 1, "a": 2}', "repeated"),
        (b'{"a": ', "Expecting value"),
        (b"1,2\n3,4\n", "line of names"),
        (b"0.5\n", "line of names"),
        (b"a\n\xe9\n", "UTF-8"),
    ],
)
def test_doubtful_output_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_output(content)
