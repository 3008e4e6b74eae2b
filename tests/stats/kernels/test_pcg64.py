import numpy as np
import pytest

from luckbar.stats.kernels.pcg64 import random_raw


@pytest.mark.parametrize("seed", range(5))
def test_the_stream_is_numpys(seed):
    ours, theirs = np.random.PCG64(seed), np.random.PCG64(seed)
    for size in (1, 127, 128, 129, 100_000):
        assert np.array_equal(random_raw(ours, size), theirs.random_raw(size))
    assert ours.state == theirs.state


def test_a_spare_half_word_is_dropped_as_the_stored_results_assume():
    ours, theirs = np.random.default_rng(0), np.random.default_rng(0)
    assert ours.integers(1000) == theirs.integers(1000)
    random_raw(ours.bit_generator, 3)
    theirs.bit_generator.advance(3)
    assert ours.bit_generator.state == theirs.bit_generator.state
