"""Ranks whose inner products are Spearman's correlations."""

import numpy as np

from luckbar.stats.checks import Floats


def standard_ranks(values: Floats) -> Floats:
    """Midranks along the last axis, with mean 0 and length 1. A gap gets 0, as do equal values.

    Examples
    --------
    >>> standard_ranks(np.array([3, np.nan, 1, 3, 1]))
    array([ 0.5,  0. , -0.5,  0.5, -0.5])
    """
    gaps, n = np.isnan(values), values.shape[-1]
    keys = np.where(gaps, np.inf, np.minimum(values, np.finfo(float).max))  # NaN sorts slowly
    order = np.argsort(keys)
    ordered = np.take_along_axis(keys, order, -1)
    begins_tie = np.ones(values.shape, bool)
    begins_tie[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    firsts = np.flatnonzero(begins_tie)
    sizes = np.diff(firsts, append=values.size)
    middles = np.repeat(firsts % n + sizes / 2, sizes).reshape(values.shape)
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, middles - (n - gaps.sum(axis=-1, keepdims=True)) / 2, -1)
    ranks[gaps] = 0
    return np.asarray(ranks / np.maximum(np.sqrt(np.vecdot(ranks, ranks)), 1e-300)[..., None])
