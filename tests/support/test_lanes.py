import numba
import numpy as np

from luckbar.support.lanes import WIDTH, if_above, largest, load, magnitude, spread, store


def test_lanes_compute_what_numpy_does():
    @numba.njit
    def compute(values, out):
        first, second = load(values, 1), load(values, 1 + WIDTH)
        total = spread(2)
        total += first / second - 3.0 * magnitude(first)
        store(out, 0, total)
        store(out, WIDTH, if_above(first, second, 1 - first, 0.5))
        store(out, 2 * WIDTH, np.minimum(second, 0.1) + largest(second))

    values, out = np.random.default_rng(0).normal(size=1 + 2 * WIDTH), np.empty((3, WIDTH))
    values[3] = np.nan
    compute(values, out)
    first, second = values[1:].reshape(2, WIDTH)
    expected = [2 + first / second - 3 * abs(first), np.where(first > second, 1 - first, 0.5)]
    expected.append(np.minimum(second, 0.1) + second.max())
    np.testing.assert_allclose(out, expected, rtol=1e-14)
