"""NumPy's standard normals, bit for bit and several times faster.

NumPy draws them by the ziggurat method, which covers half of the density with 256 layers of equal
area. One random word picks a layer, a sign and a point along the layer. Nearly every point lies
under the layer above, and so under the density, and is taken at once.

References
----------
Marsaglia, G. and Tsang, W. W. (2000). The ziggurat method for generating random variables. Journal
of Statistical Software 5(8).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from luckbar.stats.checks import Floats, Ints
from luckbar.stats.kernels.pcg64 import Words, about_to_give, fill_words, lanes_of, skip
from luckbar.support.jit import kernel

_N_LAYERS = 256
_N_POINTS = 2**52  # along a layer
_BLOCK = 1024  # words drawn at a time
_TAIL_START = 3.6541528853610088
_TAIL_SCALE = 0.27366123732975827  # 1 / _TAIL_START


class _Layers(NamedTuple):
    """Layer 0 is the base, with the tail. Layer 1 is the top, and they widen from there down.

    Attributes
    ----------
    spacings
        The distance between a layer's points; then the same again, negative, for the other sign.
    n_inner
        How many of its points lie under the layer above.
    densities
        exp(-x**2 / 2) at its outer edge; for layer 0, at the peak.
    """

    spacings: Floats
    n_inner: Ints
    densities: Floats


def fill_normals(rng: np.random.Generator, out: Floats) -> None:
    """``rng.standard_normal(out=out)`` for a PCG64 generator, which moves on likewise."""
    bits = rng.bit_generator
    if not isinstance(bits, np.random.PCG64):
        raise TypeError(f"The generator must be a PCG64, not a {type(bits).__name__}.")
    skip(bits, _fill(lanes_of(bits), *_layers(), out.reshape(-1, copy=False)))


@cache
def _layers() -> _Layers:
    """The last bits of the widths matter, so NumPy is asked for each layer's first point."""
    first_points = (about_to_give(1 << 9 | layer) for layer in range(_N_LAYERS))
    spacings = np.array([np.random.Generator(bits).standard_normal() for bits in first_points])
    edges = spacings * _N_POINTS
    if not math.isclose(edges[-1], _TAIL_START):
        raise RuntimeError(f"NumPy {np.__version__} draws normals in a way that is not known here.")
    inner_edges = np.r_[edges[-1], 0, edges[1:-1]]
    n_inner = np.rint(inner_edges / edges * _N_POINTS).astype(np.int64)
    return _Layers(np.r_[spacings, -spacings], n_inner, np.r_[1, np.exp(-0.5 * edges[1:] ** 2)])


@kernel()
def _fill(lanes: Words, spacings: Floats, n_inner: Ints, densities: Floats, out: Floats) -> int:
    """Returns the number of words that it took."""
    words, n_used, n_filled = np.empty(_BLOCK, np.uint64), 0, 0

    def uniform_at(position: int) -> float:
        if position % _BLOCK == 0:
            fill_words(lanes, words)
        return float(words[position % _BLOCK] >> np.uint64(11)) / 2**53

    while n_filled < len(out):
        at, layer, point, value = n_used % _BLOCK, 0, 0, 0.0
        if at == 0:
            fill_words(lanes, words)
        # Take points for as long as they lie under the layer above. Unsigned indices are quicker.
        for i in range(min(_BLOCK - at, len(out) - n_filled)):
            layer, point, value = _place(words[np.uint64(at + i)], spacings)
            out[np.uint64(n_filled + i)] = value
            if point >= n_inner[layer]:
                break
        n_used, n_filled = n_used + i + 1, n_filled + i + 1
        if point < n_inner[layer]:
            continue
        if layer > 0:  # the point stands if it is under the density
            low, high = densities[layer], densities[layer - 1]
            height = (high - low) * uniform_at(n_used) + low
            n_used += 1
            n_filled -= 0 if height < math.exp(-0.5 * value * value) else 1
        else:  # a draw from the tail takes its place
            beyond = depth = 0.0
            while 2 * depth <= beyond * beyond:
                beyond = -_TAIL_SCALE * math.log1p(-uniform_at(n_used))
                depth = -math.log1p(-uniform_at(n_used + 1))
                n_used += 2
            out[n_filled - 1] = (_TAIL_START + beyond) * (-1 if point >> 8 & 1 else 1)
    return n_used


@kernel(inline="always")
def _place(word: np.uint64, spacings: Floats) -> tuple[int, int, float]:
    """From the low bits up: 8 for the layer, 1 for the sign and 52 for the point."""
    bits = int(np.int64(word))
    point = bits >> 9 & _N_POINTS - 1
    return bits & _N_LAYERS - 1, point, point * spacings[bits & 2 * _N_LAYERS - 1]
