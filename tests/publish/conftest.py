import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from luckbar.cli.main import main


@pytest.fixture(scope="session")
def luckbar():
    def call(*arguments, status=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return call


@pytest.fixture(scope="session")
def computed_starter(tmp_path_factory, luckbar):
    folder = tmp_path_factory.mktemp("starter")
    luckbar("init", str(folder))
    config = folder / "configs/birthdays.yaml"
    config.write_text(config.read_text().replace("20000", "400"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LUCKBAR_THREADS", "1")
        patch.chdir(folder)
        luckbar("run")
    return folder


@pytest.fixture
def starter(tmp_path, monkeypatch, computed_starter):
    """The project that ``luckbar init`` writes, run once, as the current folder."""
    monkeypatch.setenv("LUCKBAR_THREADS", "1")
    monkeypatch.chdir(shutil.copytree(computed_starter, tmp_path / "a study"))
    return tmp_path / "a study"


@pytest.fixture
def labelled(starter):
    """The starter with a manuscript that has a byline, citations, and labels of every kind."""
    shutil.copy(Path(__file__).with_name("labelled.md"), starter / "paper/paper.md")
    dot = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'
    (starter / "paper/dot.svg").write_text(dot)
    entry = "@misc{roe, author={Roe, Å.}, title={Rooms}, year={2001}, note={A test entry}}"
    (starter / "paper/sources.bib").write_text(entry)
    return starter


@pytest.fixture
def pdf_text():
    def read(path):
        if not shutil.which("pdftotext"):
            pytest.skip("pdftotext is not installed")
        done = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, text=True)
        return " ".join(done.stdout.split())

    return read
