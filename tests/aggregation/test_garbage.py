import gc

import pytest

from games.aggregation.recompute import recompute, without_full_collections
from tests.factories import make_game

SERVERS_SETTING = (20_000, 11, 12)


@pytest.fixture(autouse=True)
def servers_setting():
    before = gc.get_threshold()
    gc.set_threshold(*SERVERS_SETTING)
    yield
    gc.set_threshold(*before)


def test_a_recompute_leaves_the_servers_setting_as_it_was(db):
    assert recompute(make_game(3).pk)
    assert gc.get_threshold() == SERVERS_SETTING


def test_full_collections_stay_off_until_the_last_of_two_recomputes_ends():
    first, second = without_full_collections(), without_full_collections()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert gc.get_threshold() == (20_000, 11, 10**9)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == SERVERS_SETTING
