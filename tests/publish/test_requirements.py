import subprocess
import sys

import pytest

from luckbar.publish.new_project import create_project
from luckbar.publish.requirements import requirement_files


def test_no_requirement_names_this_machine_or_asks_an_index_for_luckbar():
    files = requirement_files({"scipy": "1.2", "luckbar": "0.1.0", "numpy": "2.0"})
    lines = files["requirements.txt"].decode().splitlines()
    wheel, *pins = [line for line in lines if not line.startswith("#")]
    assert pins == ["numpy==2.0", "scipy==1.2"]
    assert files.keys() == {"requirements.txt", wheel.removeprefix("./")}


@pytest.mark.slow
def test_pip_installs_a_luckbar_that_packs_the_same_wheel_again(tmp_path):
    create_project(tmp_path / "first")
    (wheel,) = (tmp_path / "first").glob("vendor/*.whl")
    options = ["--no-index", "--no-deps", "--no-compile", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True)
    script = "import luckbar.cli.main as cli; print(cli.__file__); cli.main(['init', '../second'])"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site")
    assert printed.startswith(bytes(tmp_path / "site"))
    assert (tmp_path / "site" / "bin" / "luckbar").exists()
    assert (tmp_path / "second" / "vendor" / wheel.name).read_bytes() == wheel.read_bytes()
