import numpy as np
import pytest

from luckbar.stats.cornish_fisher import normal_score, skewed_score
from luckbar.stats.kernels.sign_flips import BlockWeights, flip_signs


@pytest.mark.parametrize("factor", [1, 1.05, 2])
@pytest.mark.parametrize(("n", "fine_share"), [(300, 0.3), (1, 0), (13, 0), (9, 1)])
def test_exceedances_count_what_the_full_matrix_of_resamples_would(factor, n, fine_share):
    rng = np.random.default_rng(23)
    rows = rng.standard_normal((n, 240)) + rng.standard_normal(240)
    uses_fine = rng.random(n) < fine_share
    rows[~uses_fine, 48:] = 0
    rows /= np.linalg.norm(rows, axis=1)[:, None]
    concentration, skew = (rows**4).sum(axis=1), rng.uniform(0, 0.1, n)
    scores, errors = rng.normal(1, 2, n), rng.uniform(1, 2, n)
    packed = rng.integers(256, size=(700, 30), dtype=np.uint8)
    weights = BlockWeights(rows[:, :48], uses_fine, rows[uses_fine, 48:], concentration)
    null = flip_signs(weights, scores, skew, errors, packed).widened(factor)

    totals = (np.unpackbits(packed, axis=1) * 2.0 - 1) @ rows.T
    lucky = skewed_score(normal_score(totals, concentration), skew)
    lucky[lucky > 0] *= factor
    naive = [(lucky[:, scores <= x].max(axis=1) >= x).sum() for x in scores]
    np.testing.assert_array_equal(null.exceedances.count(scores), naive)
    np.testing.assert_allclose(null.highest_scores, lucky.max(axis=1), atol=1e-8)
    np.testing.assert_allclose(null.highest_sharpes, (lucky * errors).max(axis=1), atol=1e-8)
