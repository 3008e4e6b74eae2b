import numpy as np
import pytest

from luckbar.stats import pbo_scan
from luckbar.stats.matrix import as_group, as_matrix
from luckbar.stats.pbo import pbo
from luckbar.stats.pbo_scan import conclude_pbo_scan, merge_pbo_scans, plan_pbo, scan_pbo


@pytest.fixture
def returns():
    """With a dead, a short, a ragged and a repeated trial."""
    returns = np.random.default_rng(0).normal(0, 0.01, (203, 400))
    returns[:, 0], returns[5:, 1], returns[:120, 2] = 0, np.nan, np.nan
    returns[:, 399] = returns[:, 3]
    return returns


def in_groups(returns, n_blocks, width):
    plan = plan_pbo(*returns.shape, n_blocks, 0)
    starts = range(0, returns.shape[1], width)
    scan = merge_pbo_scans(
        [scan_pbo(as_group(returns[:, at : at + width]), at, plan) for at in starts]
    )
    return conclude_pbo_scan(scan, plan, as_matrix(returns).moments), plan, scan


@pytest.mark.parametrize("width", [2, 77, 400])
def test_groups_give_what_the_whole_does(returns, width):
    found = in_groups(returns, 8, width)[0]
    whole = pbo(returns, n_blocks=8, n_resamples=found.n_resamples)
    assert (found.probability, found.dead_labels) == (whole.probability, whole.dead_labels)
    assert np.array_equal(found.logits, whole.logits)
    assert np.array_equal(found.winners, whole.winners)
    assert found.no_skill_range == whole.no_skill_range


def test_sampled_splits_are_among_all_the_splits(returns, monkeypatch):
    monkeypatch.setattr(pbo_scan, "_MOST_EVALUATIONS", 0)
    (found, plan, _), whole = in_groups(returns, 16, 77), pbo(returns)
    sampled, every = (r.in_sample_sharpe + np.pi * r.out_of_sample_sharpe for r in (found, whole))
    order = np.argsort(every)
    same = order[every[order].searchsorted(sampled - 1e-13)]
    assert found.n_splits == 1024
    assert sampled == pytest.approx(every[same], abs=1e-12)
    assert np.mean(found.logits == whole.logits[same]) > 0.98  # a ragged winner fits several splits
    assert found.probability == pytest.approx(whole.probability, abs=3 * plan.mc_error(found))


def test_the_winners_are_exact_when_only_some_trials_are_kept(returns, monkeypatch):
    monkeypatch.setattr(pbo_scan, "_MOST_RANKED", 200)
    monkeypatch.setattr(pbo_scan, "_MOST_TRIALS_FOR_RANGE", 0)
    (found, _, scan), whole = in_groups(returns, 8, 77), pbo(returns, n_blocks=8)
    assert len(scan.positions) < 300
    assert np.array_equal(found.winners, whole.winners)
    assert found.out_of_sample_sharpe == pytest.approx(whole.out_of_sample_sharpe)
    ranks, exact = (1 / (1 + np.exp(-result.logits)) for result in (found, whole))
    assert ranks == pytest.approx(exact, abs=0.1)  # four standard errors
