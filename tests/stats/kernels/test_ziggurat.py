import numpy as np
import pytest

from luckbar.stats.kernels.pcg64 import about_to_give
from luckbar.stats.kernels.ziggurat import _layers, fill_normals


def assert_draws_alike(ours, numpys, size):
    fill_normals(ours, drawn := np.empty(size))
    np.testing.assert_array_equal(drawn, numpys.standard_normal(size))
    assert ours.bit_generator.state == numpys.bit_generator.state


def test_normals_and_later_draws_are_numpys():
    ours, numpys = np.random.default_rng(5), np.random.default_rng(5)
    for size in (0, 1, 2, 1000, 1023, 1024, 1025, 200_000, (3, 7)):
        assert_draws_alike(ours, numpys, size)
        assert ours.integers(1000) == numpys.integers(1000)  # may leave half a word for later


def test_every_layer_is_numpys_on_both_sides_of_its_inner_edge():
    for layer, n_inner in enumerate(_layers().n_inner.tolist()):
        for point in (max(n_inner - 1, 0), n_inner):
            word = point << 9 | layer % 2 << 8 | layer
            assert_draws_alike(*(np.random.Generator(about_to_give(word)) for _ in range(2)), 2)


def test_another_generator_is_refused():
    with pytest.raises(TypeError, match="PCG64DXSM"):
        fill_normals(np.random.Generator(np.random.PCG64DXSM(0)), np.empty(3))
