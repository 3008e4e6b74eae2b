import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr

from luckbar.stats.ranks import standard_ranks


def test_inner_products_are_spearmans_correlations():
    rows = np.random.default_rng(0).integers(0, 8, (3, 40)).astype(float)
    ranks = standard_ranks(rows)
    assert ranks @ ranks.T == pytest.approx(spearmanr(rows, axis=1).statistic)


def test_gaps_are_left_out_and_infinities_are_not():
    row = np.array([2, np.nan, np.inf, 2, -np.inf, 5, np.nan])
    expected = np.nan_to_num(rankdata(row, nan_policy="omit") - 3)
    assert standard_ranks(row) == pytest.approx(expected / np.linalg.norm(expected))
    assert not standard_ranks(np.array([[1.0, 1.0], [np.nan, np.nan]])).any()
