import json
import subprocess
import textwrap

import pytest
from click.testing import CliRunner

from luckbar.cli.main import main
from luckbar.harness.config import load_configs
from luckbar.harness.freshness import check_freshness
from luckbar.harness.project import Project
from luckbar.harness.results import load_results

EXPERIMENT = """
from luckbar.harness.config import SettingError, require_memory
from luckbar.harness.estimates import mean
from lab.shared import SCALE

SCHEMA = {"properties": {"n": {"type": "integer", "minimum": 2}, "k": {"type": "integer"}}}

def check(config):
    if config["k"] > config["n"]:
        raise SettingError("k", "k is above n.", "Lower it.")
    require_memory("n", 8 * config["n"])

def run(config, context):
    return {"mean": mean(context.repeat(lambda rng: SCALE * rng.normal(), config["n"]))}
"""


class Lab:
    """A project with the experiments a and b, in the current folder."""

    def __init__(self, root):
        self.root = root
        self.results_file = root / "results" / "results.json"
        self.write("lab/shared.py", "SCALE = 1\n")
        self.write("lab/draws.py", EXPERIMENT)
        for seed, name in enumerate("ab"):
            config = f"experiment: lab.draws:run\nseed: {seed}\nn: 40\nk: 1\nquick: {{n: 4}}\n"
            self.write(f"configs/{name}.yaml", config)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(textwrap.dedent(text))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def add(self, name, body, settings=""):
        """Add an experiment whose ``run`` has this body."""
        body = textwrap.indent(textwrap.dedent(body), "    ")
        self.write(f"lab/{name}.py", f"def run(config, context):\n{body}\n")
        self.write(f"configs/{name}.yaml", f"experiment: lab.{name}:run\nseed: 0\n{settings}")

    def run(self, *arguments, status=0):
        jobs = [] if "--jobs" in arguments else ["--jobs", "1"]
        result = CliRunner().invoke(main, ["run", *jobs, *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def computed(self, *arguments):
        lines = self.run(*arguments).splitlines()
        return sorted(line.partition(":")[0] for line in lines if ": computed in" in line)

    def verify(self, status=0):
        """What ``luckbar verify`` prints, beside a manuscript that has nothing to fault."""
        if not (self.root / "paper").exists():
            self.write("paper/paper.md", 'The seed is [0]{v="config.c.seed"}.\n')
        result = CliRunner().invoke(main, ["verify"], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def freshness(self):
        project = Project(self.root)
        return check_freshness(project, load_configs(project), load_results(project.results_file))

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        subprocess.run(command, cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Results")

    def dependencies(self):
        records = json.loads(self.results_file.with_name("provenance.json").read_text())["records"]
        return {name: record["dependencies"] for name, record in records.items()}

    def results(self):
        return json.loads(self.results_file.read_text())


@pytest.fixture
def lab(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Lab(tmp_path / "project")
