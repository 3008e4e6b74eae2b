"""The prewhitened rival of the calibration stops early without changing its decision."""

import numpy as np
import pytest

from luckbar.experiments import calibration
from luckbar.stats.matrix import as_matrix


@pytest.mark.parametrize("n_resamples", [19, 60, 199])
def test_checkpoints_change_no_decision(monkeypatch, n_resamples):
    def decisions():
        rngs = map(np.random.default_rng, range(60))
        return [
            calibration._passes_prewhitened(
                as_matrix(rng.normal(0.1, 1, (100, 10))), 0.1, n_resamples, rng
            )
            for rng in rngs
        ]

    curtailed = decisions()
    monkeypatch.setattr(calibration, "_CHECKPOINTS", ())
    assert curtailed == decisions()
    assert 10 < sum(curtailed) < 50
