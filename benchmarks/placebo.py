"""What a placebo test adds to the bare reruns of a search, on two cores and on large inputs.

Every search passes, so all its reruns are needed, and they are kept as they are by default. The
times of 50 ms searches are of new processes, and include the start of the workers.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir

import _timed_search
import numpy as np
import pandas as pd
from measure import LUCKBAR, Table, time_call

from luckbar import placebo_test

SHAPES = ((2520, 1), (1_000_000, 1), (2520, 500))
TEN_TIMES = ((10_000_000, 1), (2520, 5000))


def trending(n_periods: int, n_assets: int) -> pd.DataFrame:
    """Prices with an edge so plain that no test stops early."""
    noise = np.random.default_rng(0).normal(0, 0.0001, (n_periods + 1, n_assets))
    dates = pd.date_range("2000", periods=n_periods, freq="min", name="Date")
    prices = 100 * np.exp(np.cumsum(noise[1:] + noise[:-1], axis=0))
    return pd.DataFrame(prices, dates).add_prefix("asset ")


def output_of(*command: str) -> str:
    """Nothing samples its memory, which would take time from a core that a worker needs."""
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def in_python(jobs: int, *n_reruns: int) -> list[dict[str, float]]:
    arguments = ("prices.csv", str(jobs), *map(str, n_reruns))
    return json.loads(output_of(sys.executable, "rules.py", *arguments))


def as_command(jobs: int, n_reruns: int) -> float:
    options = ("--search=rules:search", "--fresh", f"--jobs={jobs}", f"--reruns={n_reruns}")
    command = (*LUCKBAR, "placebo", "prices.csv", *options)
    return time_call(lambda: output_of(*command), repeats=1, warm_up=False).wall


def overhead() -> Table:
    table, bare = Table("Added to 100 runs of 50 ms, in CPU time"), 100 * _timed_search.SECONDS
    first, second = (100 * (one["cpu"] / bare - 1) for one in in_python(1, 99, 99))
    table.add("the first call, with its imports", first, "%")
    table.add("a later call", second, "%", at_most=5)
    return table


def two_workers(n_reruns: int) -> Table:
    table = Table(f"Two workers against one on {n_reruns} reruns of 50 ms, by the clock")
    for name, seconds in (
        ("in Python", lambda jobs: in_python(jobs, n_reruns)[0]["wall"]),
        ("the command", lambda jobs: as_command(jobs, n_reruns)),
    ):
        one, two = seconds(1), seconds(2)
        table.add(name, one / two, "x", at_least=1.8, note=f"{one:.2f} s and {two:.2f} s")
    return table


def sizes(shapes: tuple[tuple[int, int], ...]) -> Table:
    table = Table("Periods x assets: CPU seconds of the test itself")
    for shape in shapes:
        before, each = own_seconds(trending(*shape))
        table.add("{:,} x {:,}, before the first run".format(*shape), before, "s")
        table.add("{:,} x {:,}, each rerun".format(*shape), each, "s")
    return table


def own_seconds(prices: pd.DataFrame) -> tuple[float, float]:
    """With a search that costs nothing and always ties, so that the test stops at ten reruns."""
    times = [time.process_time()]
    options = {"n_reruns": 199, "jobs": 1, "fresh": True}
    placebo_test(len, prices, progress=lambda *_: times.append(time.process_time()), **options)
    return times[1] - times[0], float(np.diff(times[2:]).mean())


PARTS = {
    "overhead": overhead,
    "workers": lambda: two_workers(99),
    "more_reruns": lambda: two_workers(299),
    "sizes": lambda: sizes(SHAPES),
    "ten_times": lambda: sizes(TEN_TIMES),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parts = parser.parse_args().parts or PARTS
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        trending(2520, 1).to_csv("prices.csv")
        shutil.copy(_timed_search.__file__, "rules.py")
        return max(PARTS[part]().status for part in parts)


if __name__ == "__main__":
    sys.exit(main())
