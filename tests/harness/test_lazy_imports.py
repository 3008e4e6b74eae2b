import pytest

BY_VALUE = """
lazy import xml.sax.saxutils
lazy import not_installed
lazy from lab.table import SCALE

def run(config, context):
    def task(x):
        return not_installed.f() if x < 0 else xml.sax.saxutils.escape(f"<{SCALE * x}")
    return {"values": context.map(task, [1, 2])}
"""
BY_NAME = """
lazy import lab.table

def task(x):
    return f"&lt;{lab.table.SCALE * x}"

def run(config, context):
    return {"values": context.map(task, [1, 2])}
"""


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize("source", [BY_VALUE, BY_NAME], ids=["by value", "by name"])
def test_a_lazy_import_reaches_the_workers_and_what_it_reads_is_fingerprinted(lab, source, jobs):
    lab.write("data/scale.txt", "3")
    lab.write(
        "lab/table.py", "import pathlib\nSCALE = int(pathlib.Path('data/scale.txt').read_text())"
    )
    lab.write("lab/c.py", source)
    lab.write("configs/c.yaml", "experiment: lab.c:run\nseed: 0")
    lab.run("c", "--jobs", jobs)
    assert lab.results()["c"]["values"] == ["&lt;3", "&lt;6"]
    lab.write("data/scale.txt", "4")
    lab.run("c")
    assert lab.results()["c"]["values"] == ["&lt;4", "&lt;8"]
