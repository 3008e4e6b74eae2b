from functools import partial

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from luckbar.support.threads import map_in_turns, scan_and_merge, single_threaded


@pytest.mark.parametrize("n_threads", ["1", "3"])
@pytest.mark.parametrize("n_pieces", [0, 1, 16, 17, 200])
def test_summaries_are_merged_in_order(monkeypatch, n_threads, n_pieces):
    monkeypatch.setenv("LUCKBAR_THREADS", n_threads)
    merged = scan_and_merge(range(n_pieces), "{},".format, "".join)
    assert merged == "".join(f"{piece}," for piece in range(n_pieces))


def test_pieces_are_not_drawn_far_ahead_of_the_merging():
    drawn, backlog = [], []

    def pieces():
        for piece in range(500):
            drawn.append(piece)
            yield piece

    def merge(counts):
        backlog.append(len(drawn) - sum(counts))
        return sum(counts)

    mapper = partial(map_in_turns, at_once=5)
    assert scan_and_merge(pieces(), lambda _: 1, merge, mapper=mapper) == 500
    assert max(backlog) < 5


def test_a_library_that_is_imported_later_is_limited_too():
    with single_threaded():
        pytest.importorskip("sklearn")

    def limits():
        return {(library["user_api"], library["num_threads"]) for library in threadpool_info()}

    with threadpool_limits(2):
        with single_threaded():
            assert limits() == {("blas", 1), ("openmp", 1)}
        assert limits() == {("blas", 2), ("openmp", 2)}
