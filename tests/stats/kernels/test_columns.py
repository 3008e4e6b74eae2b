import numpy as np
import pytest

from luckbar.stats.kernels.columns import scaled_rows, weighted_power_sums


@pytest.fixture(params=["C", "F"])
def values(request):
    rng = np.random.default_rng(3)
    values = np.where(rng.random((37, 11)) < 0.1, np.nan, rng.standard_normal((37, 11)))
    return np.asarray(values, order=request.param)


def test_scaled_rows_are_the_transposed_selection(values):
    periods, columns, scales = np.arange(2, 37), np.array([0, 4, 10]), np.array([1.0, -2.0, 0.5])
    expected = (values[periods][:, columns] * scales).T
    np.testing.assert_array_equal(scaled_rows(values, periods, columns, scales), expected)


def test_weighted_power_sums_leave_out_missing_returns(values):
    weights, centres = np.linspace(-1, 2, 37), np.linspace(0, 1, 11)
    gaps = values - centres
    expected = [weights @ np.where(np.isnan(gaps), 0, gaps**power) for power in range(3)]
    np.testing.assert_allclose(weighted_power_sums(values, weights, centres), expected)
