"""The compiled profile against pandas, column by column."""

import numpy as np
import pandas as pd
import pytest

from luckbar.tables.trials.profile import profile_columns


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_profile_is_that_of_pandas(order):
    rng = np.random.default_rng(0)
    block = rng.normal(size=(80, 300))
    block[:, ::3], block[:, ::7] = np.abs(block[:, ::3]), block[:, ::7].round()
    block[rng.random(block.shape) < 0.1] = block[:30, ::5] = block[-9:, ::4] = np.nan
    frame, found = pd.DataFrame(block), profile_columns(np.asarray(block, order=order))
    known = frame.notna()
    expected = {
        "n": frame.count(),
        "n_negative": (frame < 0).sum(),
        "n_positive": (frame > 0).sum(),
        "n_pairs": frame.diff().count(),
        "span": known[::-1].idxmax() - known.idxmax() + 1,
        "first": frame.bfill().iloc[0],
        "low": frame.min(),
        "high": frame.max(),
        "mean": frame.mean(),
        "sd": frame.std(ddof=0),
        "step": (frame.diff() ** 2).mean() ** 0.5,
        "drift": frame.diff().mean(),
        "whole": (frame.fillna(0) % 1 == 0).all(),
    }
    for name, values in expected.items():
        assert getattr(found, name) == pytest.approx(values.to_numpy()), name


def test_the_opening_changes_are_found_after_a_late_start():
    levels = np.r_[np.full(50, np.nan), 100.0 + 2 * np.arange(30)]
    block = np.column_stack([levels, levels[::-1], levels - 110])
    with np.errstate(all="raise"):
        assert profile_columns(block).opening == pytest.approx([0.02, 2 / 158, np.nan], nan_ok=True)
