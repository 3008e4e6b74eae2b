"""A search of a known cost. As a script, it prints what one placebo test of it takes."""

import json
import sys
import time

import numpy as np
import pandas as pd

import luckbar

SECONDS = 0.05


def trend(prices: pd.DataFrame) -> np.ndarray:
    """The returns of following each asset's last move."""
    moves = np.diff(np.log(prices.to_numpy()), axis=0)
    return (np.sign(moves[:-1]) * moves[1:]).mean(axis=1)


def search(prices: pd.DataFrame) -> np.ndarray:
    """`trend`, which then keeps its core busy until `SECONDS` have passed."""
    end = time.thread_time() + SECONDS
    returns = trend(prices)
    while time.thread_time() < end:
        sum(range(1000))
    return returns


def main(file: str, jobs: str, *n_reruns: str) -> None:
    """The seconds of each call in turn, by the clock and on this process's CPU."""
    prices, timings = pd.read_csv(file, index_col=0, parse_dates=True), []
    for n in map(int, n_reruns):
        wall, cpu = time.perf_counter(), time.process_time()
        found = luckbar.placebo_test(search, prices, n_reruns=n, jobs=int(jobs), fresh=True)
        timings.append({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu})
        assert found.n_reruns == n
    print(json.dumps(timings))


if __name__ == "__main__":
    main(*sys.argv[1:])
