"""How long the reader takes after its start-up, and how much memory it needs.

The start-up is the time of the same program on a tiny file: imports, and loading compiled code.

The large inputs have a tenth of their size, a million trials or periods or 1 GB of text; ``--full``
gives them all of it. Large text is timed against pyarrow's own parse of the same file.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from measure import LUCKBAR, Table, time_process

READ = """
import sys
from luckbar.tables.reader import open_input
with open_input(sys.argv[1]) as data:
    print(data.n_periods, sum(group.load().shape[1] for group in data.groups))
"""
PARSE = "import sys, pyarrow.csv; pyarrow.csv.read_csv(sys.argv[1])"
RNG = np.random.default_rng(0)


def days(n):
    return pa.array(np.busday_offset("2000-01-03", np.arange(n)))


def wide_csv(path, n_periods, n_trials):
    values = RNG.normal(0, 0.01, (n_trials, n_periods)).round(8)
    columns = {"date": days(n_periods)} | {f"s{j}": column for j, column in enumerate(values)}
    pyarrow.csv.write_csv(pa.table(columns), path)


def long_batches(n_periods, n_trials, by_date):
    dates, names = days(n_periods), pa.array([f"s{j}" for j in range(n_trials)])
    for start in range(0, n_periods * n_trials, 1_000_000):
        rows = np.arange(start, min(start + 1_000_000, n_periods * n_trials))
        period, trial = divmod(rows, n_trials) if by_date else divmod(rows, n_periods)[::-1]
        values = RNG.normal(0, 0.01, len(rows))
        yield pa.table({"date": dates.take(period), "trial": names.take(trial), "ret": values})


def long_csv(path, n_periods, n_trials):
    pyarrow.csv.write_csv(pa.concat_tables(long_batches(n_periods, n_trials, False)), path)


def long_parquet(path, n_periods, n_trials, by_date=False):
    schema = next(long_batches(1, 1, by_date)).schema
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=["date"]) as writer:
        for batch in long_batches(n_periods, n_trials, by_date):
            writer.write_table(batch)


def long_parquet_by_date(path, n_periods, n_trials):
    long_parquet(path, n_periods, n_trials, by_date=True)


def wide_parquet(path, n_periods, n_trials):
    columns = {"time": np.datetime64("2020-01-01", "s") + 60 * np.arange(n_periods)}
    columns |= {f"s{j}": RNG.normal(0, 0.01, n_periods) for j in range(n_trials)}
    pyarrow.parquet.write_table(pa.table(columns), path, use_dictionary=False)


def npy(path, n_periods, n_trials):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (n_periods, n_trials)}
        np.lib.format.write_array_header_1_0(file, header)
        for _ in range(100):
            RNG.normal(0, 0.01, n_periods * n_trials // 100).tofile(file)


def start_up(program):
    with tempfile.TemporaryDirectory() as folder:
        wide_csv(path := Path(folder, "input.csv"), 20, 3)
        return min(time_process([sys.executable, "-c", program, path]).wall for _ in range(3))


def main():
    many = 1_000_000 if "--full" in sys.argv else 100_000
    cases = [
        (wide_csv, 755, 640, 0.3),
        (long_csv, 1000, 1000, 0.7),
        (wide_csv, 600, 29_000, 4.7),
        (long_parquet, 500, many, None),
        (long_parquet_by_date, 500, many, None),
        (npy, 500, many, None),
        (wide_parquet, many, 100, None),
        (npy, many, 100, None),
    ]
    table, start, arrow_start = Table("Reading"), start_up(READ), start_up(PARSE)
    table.add("start-up", start, "s")
    for write, n_periods, n_trials, seconds in cases:
        name = f"{write.__name__.replace('_', ' ')}, {n_periods:,} x {n_trials:,}"
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "input"), n_periods, n_trials)
            done = time_process([sys.executable, "-c", READ, path])
        assert done.stdout.split() == [str(n_periods), str(n_trials)], done.stdout
        note = f"{done.cpu:.2f} CPU-s, {done.peak_gb:.2f} GB"
        table.add(name, done.wall - start, "s", at_most=seconds, note=note)
    for write, n_periods, n_trials in ((wide_csv, many // 11, 1000), (long_csv, 1000, many // 41)):
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "input.csv"), n_periods, n_trials)
            ours, arrow = (time_process([sys.executable, "-c", x, path]) for x in (READ, PARSE))
            audit = time_process([*LUCKBAR, "audit", path, "--resamples=199"])
            name = f"{write.__name__.replace('_', ' ')}, {path.stat().st_size / 1e9:.1f} GB"
        note = f"{ours.cpu:.1f} against {arrow.cpu:.1f} CPU-s"
        ratio = (ours.wall - start) / (arrow.wall - arrow_start)
        table.add(f"{name}, over pyarrow's time", ratio, "x", at_most=2, note=note)
        table.add("  the audit's peak memory", audit.peak_gb, "GB", at_most=1)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
