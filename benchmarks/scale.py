"""``audit`` of large searches: against its own verdict, and at a million trials or periods.

The files are written to a temporary folder, and take up to 4 GB of disk. A number after the
script's name scales the long side, so ``scale.py 0.1`` is a tenth of the size. With
``--older PYTHON``, an interpreter that has release 0.1.0 (commit 6162a23), that is timed too.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measure import LUCKBAR, Table, time_call, time_process
from scipy.special import ndtri

import luckbar

PLANTED = 7
CELLS_PER_PART = 4_000_000
SHAPES = ((600, 80_000), (2520, 10_000), (2520, 2000), (400_000, 100))
KINDS = ("no skill", "clear winner", "near the level", "ragged")
# In 500 hours the planted trial's annual Sharpe ratio is so high that it could be a misread column.
OPTIONS = ("--periods-per-year=8760", "--values=returns", "--resamples=1000", "--json", "--report")


def parts(n_periods: int, n_trials: int) -> Iterator[tuple[int, np.ndarray]]:
    """Trials x periods of noise, a part at a time; one trial has an expected t-statistic of 9."""
    rng, step = np.random.default_rng(0), max(1, CELLS_PER_PART // n_periods)
    for start in range(0, n_trials, step):
        part = 0.01 * rng.standard_normal((min(step, n_trials - start), n_periods), np.float32)
        if start <= PLANTED < start + step:
            part[PLANTED - start] += 0.09 / np.sqrt(n_periods)
        yield start, part


def write_npy(path: Path, n_periods: int, n_trials: int) -> None:
    """Double precision in row-major order, as ``numpy.save`` leaves it."""
    array = np.lib.format.open_memmap(path, "w+", np.float64, (n_periods, n_trials))
    for start, part in parts(n_periods, n_trials):
        array[:, start : start + len(part)] = part.T
    array.flush()


def write_long_parquet(path: Path, n_periods: int, n_trials: int) -> None:
    """One row a trial and date."""
    dates = np.datetime64("2000-01-03T00:00") + np.arange(n_periods) * np.timedelta64(1, "h")
    schema = pa.schema({"date": pa.timestamp("ms"), "trial": pa.int64(), "return": pa.float32()})
    with pq.ParquetWriter(path, schema) as writer:
        for start, part in parts(n_periods, n_trials):
            trials = np.repeat(np.arange(start, start + len(part)), n_periods)
            columns = [np.tile(dates.astype("M8[ms]"), len(part)), trials, part.ravel()]
            writer.write_table(pa.table(columns, schema=schema))


def search(n_periods: int, n_trials: int, kind: str) -> np.ndarray:
    """Noise of one of the `KINDS`. Ragged trials start anywhere in the first half."""
    rng = np.random.default_rng(1)
    returns = rng.normal(0, 0.01, (n_periods, n_trials))
    if kind == "ragged":
        returns[np.arange(n_periods)[:, None] < rng.integers(0, n_periods // 2, n_trials)] = np.nan
    elif kind != "no skill":
        t, own = 9 if kind == "clear winner" else -ndtri(0.05 / n_trials), returns[:, PLANTED]
        own += t * own.std() / np.sqrt(n_periods) - own.mean()
    return returns


def against_the_verdict(share: float) -> Table:
    table = Table("An audit against max_sharpe_test alone, in CPU time, with the default options")
    audit = partial(luckbar.audit, periods_per_year=252)
    for n_periods, n_trials in SHAPES:
        is_wide = n_trials > n_periods
        shape = (
            (n_periods, int(n_trials * share)) if is_wide else (int(n_periods * share), n_trials)
        )
        for kind in KINDS:
            returns = search(*shape, kind)
            whole = time_call(
                partial(audit, returns), repeats=1, warm_up=partial(audit, returns[-500:, :20])
            )
            verdict = time_call(partial(luckbar.max_sharpe_test, returns), repeats=1, warm_up=False)
            n_resamples = whole.value.cross_checks.spa.n_resamples
            note = f"{whole.cpu:.2f} s, {verdict.cpu:.2f} s; SPA took {n_resamples} resamples"
            title = f"{shape[0]:,} x {shape[1]:,}, {kind}"
            table.add(title, whole.cpu / verdict.cpu, "x", at_most=5, note=note)
    return table


def sampled_pbo(share: float) -> Table:
    table, errors = Table("The audit's PBO against that of every split and trial"), []
    rng, n_trials = np.random.default_rng(2), max(int(100_000 * share), 40_000)
    for spread in np.linspace(0, 0.1, 10):  # of the true Sharpe ratios
        returns = 0.01 * rng.normal(rng.normal(0, spread, n_trials), 1, (160, n_trials))
        found = luckbar.audit(returns, layout="wide", periods_per_year=12, n_resamples=19)
        errors.append(found.cross_checks.pbo.probability - luckbar.pbo(returns).probability)
    note = f"10 searches of {n_trials:,} trials; at worst {np.abs(errors).max():.3f}"
    table.add("Root mean square error", np.sqrt(np.mean(np.square(errors))), note=note)
    return table


def from_files(share: float, older: str | None) -> Table:
    table = Table("Audits at scale, 1000 resamples, with JSON and the report")
    million = round(1_000_000 * share)
    for command in (LUCKBAR, (older, *LUCKBAR[1:])) if older else (LUCKBAR,):
        time_process([*command, "audit", "--example"])  # compiles
    for n_periods, n_trials, seconds, gb in ((500, million, 180, 1), (million, 100, 60, 2)):
        for name, write in (("returns.npy", write_npy), ("long.parquet", write_long_parquet)):
            with tempfile.TemporaryDirectory() as scratch:
                path, report = Path(scratch, name), Path(scratch, "report.html")
                write(path, n_periods, n_trials)
                run = time_process([*LUCKBAR, "audit", path, *OPTIONS, report])
                found = json.loads(run.stdout)
                title, note = f"{n_periods:,} x {n_trials:,}, {name}", f"{run.cpu:.0f} s of CPU"
                table.add(title, run.wall, "s", at_most=seconds, note=note)
                table.add("  peak memory", run.peak_gb, "GB", at_most=gb)
                table.add("  report", report.stat().st_size / 1e6, "MB", at_most=1)
                skipped = f"skipped: {', '.join(found['cross_checks']['skipped']) or 'nothing'}"
                table.require(
                    "  finds the planted trial", str(PLANTED) in found["survivors"], note=skipped
                )
                if older and n_trials > n_periods and write is write_npy:
                    report.unlink()
                    old = time_process([older, *LUCKBAR[1:], "audit", path, *OPTIONS, report])
                    note = f"{old.wall:.0f} s, {old.cpu:.0f} s of CPU"
                    gain = old.wall / run.wall
                    table.add("  against release 0.1.0", gain, "x", at_least=2.5, note=note)
    return table


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", nargs="?", type=float, default=1.0)
    parser.add_argument("--older", metavar="PYTHON")
    given = parser.parse_args()
    # The files come first, as a process's peak memory starts from its parent's.
    tables = [from_files(given.share, given.older)]
    tables += [against_the_verdict(given.share), sampled_pbo(given.share)]
    return max(table.status for table in tables)


if __name__ == "__main__":
    sys.exit(main())
