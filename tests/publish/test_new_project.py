import pytest


@pytest.mark.parametrize("options", [[], ["--latex"]])
def test_a_new_project_runs_and_verifies_at_once(tmp_path, monkeypatch, luckbar, options):
    luckbar("init", str(tmp_path), *options)
    monkeypatch.chdir(tmp_path)
    luckbar("run", "--jobs", "1")
    luckbar("verify")
    luckbar("run", "--check", "--jobs", "1")
    assert "make check" in (tmp_path / ".github/workflows/reproduce.yml").read_text()
    assert (tmp_path / "paper/luckbar.sty").exists() == bool(options)


def test_no_file_is_overwritten(tmp_path, luckbar):
    for name in ("Makefile", "README.md"):
        (tmp_path / name).write_text("mine")
    assert "already has Makefile" in luckbar("init", str(tmp_path), status=2)
    assert len(list(tmp_path.iterdir())) == 2
    (tmp_path / "Makefile").unlink()
    luckbar("init", str(tmp_path))
    assert (tmp_path / "README.md").read_text() == "mine"
