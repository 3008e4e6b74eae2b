import itertools
import os
import sys
import time

import numpy as np
import pytest

from luckbar.errors import InputError
from luckbar.support.pickling import dumps
from luckbar.support.pool import open_pool
from luckbar.support.threads import thread_count


@pytest.fixture(scope="module", params=[1, 2])
def pool(request):
    with open_pool(request.param) as opened:
        yield opened


def test_outcomes_come_in_the_order_of_the_items(pool):
    assert list(pool.map(lambda i: time.sleep(0.05 * (i == 0)) or i, range(50))) == list(range(50))


def test_items_are_taken_only_a_little_ahead(pool):
    endless = itertools.count()
    assert list(itertools.islice(pool.map(abs, endless), 3)) == [0, 1, 2]
    assert next(endless) < 50


def test_tasks_are_single_threaded(pool):
    assert list(pool.map(lambda _: thread_count(), [0])) == [1]


def test_tasks_share_nothing(pool):
    shared = np.zeros(1)
    assert list(pool.map(lambda item: np.add(item, 1, out=item)[0], [shared] * 3)) == [1, 1, 1]


def test_a_shared_value_is_loaded_once_by_each_worker(pool):
    shared = pool.share(np.arange(10_000))
    assert len(dumps(shared)) < 200

    def look(item):
        return os.getpid(), id(shared.value), int(shared.value[item])

    processes, objects, values = zip(*pool.map(look, range(20)), strict=True)
    assert values == tuple(range(20))
    assert len(set(zip(processes, objects, strict=True))) == len(set(processes))


def test_an_error_arrives_as_it_was_raised_and_the_pool_goes_on(pool):
    def refuse(_):
        raise InputError("Bad.", "a.csv:2", "Mend it.")

    with pytest.raises(InputError, match=r"a.csv:2: Bad. Mend it."):
        list(pool.map(refuse, range(3)))
    assert list(pool.map(abs, [-1])) == [1]


def test_a_dead_worker_is_reported_and_replaced():
    with open_pool(2, preload=["colorsys"]) as pool:
        shared = pool.share(7)
        with pytest.raises(InputError, match="worker process died"):
            list(pool.map(lambda _: os._exit(3), [0]))
        assert list(pool.map(lambda x: (x.value, "colorsys" in sys.modules), [shared])) == [
            (7, True)
        ]
