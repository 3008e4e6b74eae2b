"""Every command from the shell: small, large and ragged, with and without compiled code.

A cold run starts with empty caches for numba and matplotlib, as a first run after installing does.
"""

import sys
import tempfile
from pathlib import Path

from _inputs import crossover_grid, noise, saved, sweep
from measure import LUCKBAR, ROOT, Table, time_process

REPEATS = 2


def cases(folder: Path) -> list[tuple[str, list, float | None, float | None]]:
    """Each case's name, its arguments, and its limits in seconds when warm and when cold."""
    report = ["--report", folder / "report.html"]
    grid = saved(crossover_grid(), folder / "grid.csv")
    panels = {
        "60 x 10": saved(noise(60, 10), folder / "small.csv"),
        "2520 x 2000": saved(noise(2520, 2000), folder / "large.csv"),
        "2520 x 2000 ragged": saved(noise(2520, 2000, ragged=True), folder / "ragged.csv"),
    }
    sweeps = {
        "120 scores": (sweep(1, 3, 2), 1),
        "200,000 scores": (sweep(10, 100, 10), 10),
        "190,000 scores, ragged": (sweep(10, 100, 10, ragged=True), 10),
    }
    found = [
        ("--help", ["--help"], 0.2, None),
        ("audit --help", ["audit", "--help"], 0.2, None),
        ("audit 755 x 640", ["audit", grid], 3, 15),
        ("audit 755 x 640 --report", ["audit", grid, *report], 5, None),
        ("audit typed figures", ["audit", "--sharpe=1.5", "--years=3", "--trials=200"], None, None),
    ]
    features = {
        "--steered": ["--steered"],
        "--holdout-from": ["--holdout-from=1997"],
        "--beta": ["--benchmark=trial_0", "--beta=1"],
        "--factors": ["--factors", saved(noise(2520, 5).add_prefix("f"), folder / "factors.csv")],
    }
    for name, options in features.items():
        arguments = ["audit", panels["2520 x 2000"], *options]
        found.append((f"audit 2520 x 2000 {name}", arguments, None, None))
    for name, path in panels.items():
        found.append((f"audit {name}", ["audit", path], None, None))
        found.append((f"fdr {name}", ["fdr", path, "--kind", "mined"], None, None))
    for number, (name, (scores, n_axes)) in enumerate(sweeps.items()):
        path = saved(scores, folder / f"sweep{number}.csv")
        defaults = [f"--default=axis{i}=0" for i in range(n_axes)]
        arguments = ["stability", path, "--derivation", "A", "--drop-incomplete", *defaults]
        found.append((f"stability {name}", arguments, None, None))
    return [*found, ("verify", ["verify"], 1, None)]


def main() -> int:
    table = Table("Commands, wall time")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number, (name, arguments, warm_limit, cold_limit) in enumerate(cases(folder)):
            cache = str(folder / f"cache{number}")
            env = {"NUMBA_CACHE_DIR": cache, "MPLCONFIGDIR": cache}
            command, strict = [*LUCKBAR, *arguments], name != "verify"  # stale results exit with 1
            cold, *warm = (
                time_process(command, env=env, cwd=ROOT, check=strict) for _ in range(1 + REPEATS)
            )
            best = min(warm, key=lambda run: run.wall)
            memory = f", {best.peak_gb:.2f} GB" if best.wall > 0.3 else ""  # too brief to sample
            note = f"{best.cpu:.2f} s of CPU{memory}"
            table.add(name, best.wall, "s", at_most=warm_limit, note=note)
            table.add("  cold", cold.wall, "s", at_most=cold_limit, note=f"{cold.cpu:.2f} s of CPU")
    return table.status


if __name__ == "__main__":
    sys.exit(main())
