import numpy as np
import pytest
from scipy import stats

from luckbar.zoo import confidence_limits, formulas


def test_the_easy_limit_is_clopper_pearson():
    least = stats.binomtest(60, 200, alternative="greater").proportion_ci(0.95).low
    assert confidence_limits.easy_limit(200, 60, None, 2, 0.05) == pytest.approx(0.05 / least)


def test_the_visual_limit_is_the_exact_limit_on_a_ratio_of_counts():
    split = stats.binomtest(60, 100, alternative="greater").proportion_ci(0.95).low
    expected = 0.05 * (1 - split) / split / formulas.NULL_IN_FIRST_BIN
    assert confidence_limits.visual_limit(200, 60, 40, None, 2, 0.05) == pytest.approx(expected)


def test_the_extrapolation_limit_is_the_chi_square_one():
    above = np.linspace(2.1, 6, 50)
    scale = 2 * np.sum(above - 2) / stats.chi2.ppf(0.95, 100)
    assert confidence_limits.extrapolation_limit(above, 2, None, 2, 0.05) == pytest.approx(
        0.05 * np.exp(2 / scale)
    )


def test_limits_are_never_below_their_bounds_nor_tightened_by_resamples():
    rng = np.random.default_rng(0)
    for _ in range(200):
        n = int(rng.integers(1, 300))
        above, near_zero, _ = rng.multinomial(n, rng.dirichlet([0.5] * 3))
        perturbed = confidence_limits.PerturbedCounts(*rng.binomial(n, 0.3, (4, 20)).astype(float))
        plain = confidence_limits.visual_limit(n, above, near_zero, None, 2, 0.05)
        assert formulas.visual_bound(above / n, near_zero / n) <= plain <= 1
        assert (
            confidence_limits.visual_limit(n, above, near_zero, perturbed, 2, 0.05) >= plain - 1e-12
        )
        easy = confidence_limits.easy_limit(n, above, None, 2, 0.05)
        assert (
            formulas.easy_bound(above / n)
            <= easy
            <= confidence_limits.easy_limit(n, above, perturbed, 2, 0.05)
        )


def test_the_common_shock_counts_agree_with_a_simulation():
    rng = np.random.default_rng(1)
    sizes = abs(rng.normal(0, 2, 200)).round(1)  # as the counts round them
    nulls = np.sqrt(0.5) * (stats.norm.ppf(40.5 / 41) + rng.normal(size=(4000, 200)))
    nearby, wide = abs(sizes + nulls / 2), abs(np.where(sizes > 2, sizes, 0) + nulls)
    simulated = [nearby > 2, nearby <= 0.5, wide > 2, wide * (wide > 2)]
    found = vars(confidence_limits.common_shock_counts(sizes, 2)).values()
    assert [figure[-1] for figure in found] == pytest.approx(
        [figure.sum(axis=1).mean() for figure in simulated], rel=0.02
    )


def test_a_huge_t_statistic_stays_a_finding_of_its_own_size_under_every_shock():
    near, far = (confidence_limits.common_shock_counts(np.array([t]), 2.0) for t in (11.0, 500.0))
    np.testing.assert_allclose([far.n_above, far.n_above_cutoff, 1 - far.n_near_zero], 1)
    np.testing.assert_allclose(far.sum_above_cutoff - near.sum_above_cutoff, 489, rtol=1e-12)
