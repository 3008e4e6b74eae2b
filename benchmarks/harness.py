"""What the harness adds: a grid of cheap cells, a long chain, and a run with nothing to do."""

import sys
import tempfile
from pathlib import Path

from measure import LUCKBAR, ROOT, Table, time_process

from luckbar.harness.config import load_configs
from luckbar.harness.freshness import check_freshness
from luckbar.harness.project import Project
from luckbar.harness.results import load_results
from luckbar.harness.store import ResultStore

EXPERIMENT = """
def run(config, context):
    def cell(point, rng):
        return {"mean": rng.normal(point["shift"], size=config["size"]).mean()}

    return {"cells": context.grid(cell, {"shift": range(config["n"]), "copy": range(10)})}
"""


def run_grid(folder, n_cells, *options):
    """A whole `luckbar run` of a grid, which keeps what an earlier one in ``folder`` computed."""
    (folder / "configs").mkdir(parents=True, exist_ok=True)
    (folder / "cells.py").write_text(EXPERIMENT)
    config = f"experiment: cells:run\nseed: 1\nsize: 10\nn: {n_cells // 10}\n"
    (folder / "configs" / "cells.yaml").write_text(config)
    return time_process([*LUCKBAR, "run", *options], cwd=folder)


def run_chain(folder, n_experiments):
    """A whole `luckbar run` of experiments that each need the one before."""
    (folder / "configs").mkdir(parents=True)
    (folder / "link.py").write_text("def run(config, context): return {'x': list(range(200))}")
    for index in range(n_experiments):
        needs = f"needs: [link{index - 1}]\n" if index else ""
        config = f"version: 2\nexperiment: link:run\nseed: {index}\n{needs}"
        (folder / "configs" / f"link{index}.yaml").write_text(config)
    return time_process([*LUCKBAR, "run", "--jobs", "1"], cwd=folder)


def is_computed(project):
    """Whether a run has nothing to do. A benchmark must not start hours of work."""
    entries, local = load_results(project.results_file), ResultStore(project).local_provenance()
    freshness = check_freshness(project, load_configs(project), entries)
    is_home = all(name in local and local[name].of == entries[name].digest for name in entries)
    return is_home and not freshness.results and not freshness.figures


def main():
    table = Table("luckbar run")
    for jobs in ("1", "2"):
        with tempfile.TemporaryDirectory() as name:
            folder, options = Path(name), ("--jobs", jobs)
            run_grid(folder / "warm", 10, *options)
            base = run_grid(folder / "small", 10, *options)
            for title, place, n_cells, at_most in (
                ("10,000 cells", "large", 10_000, 3),
                ("10 more, 10,000 kept", "large", 10_010, 3),
                ("100,000 cells", "larger", 100_000, 30),
            ):
                run = run_grid(folder / place, n_cells, *options)
                note = f"{run.cpu - base.cpu:.2f} s of CPU, {run.peak_gb:.2f} GB"
                added = run.wall - base.wall
                table.add(f"{title} add, {jobs} jobs", added, "s", at_most=at_most, note=note)
    with tempfile.TemporaryDirectory() as name:
        run = run_chain(Path(name), 100)
        table.add("a chain of 100 experiments", run.wall, "s", note=f"{run.cpu:.2f} s of CPU")
    is_ready = is_computed(Project(ROOT))
    table.require("this project is computed", is_ready, note="" if is_ready else "make reproduce")
    if is_ready:
        run, verify = (
            min(time_process([*LUCKBAR, command], cwd=ROOT).wall for _ in range(3))
            for command in ("run", "verify")
        )
        note = f"run {run:.2f} s, verify {verify:.2f} s"
        table.add("make reproduce with nothing to do", run + verify, "s", at_most=2, note=note)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
