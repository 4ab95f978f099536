from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection

from games.catalog.models import Game
from games.db.transactions import snapshot
from tests.factories import GameFactory


@pytest.mark.django_db
def test_a_snapshot_sees_one_moment_and_blocks_no_writer_even_when_nested():
    with snapshot(), ThreadPoolExecutor(1) as other:
        with snapshot():
            assert not Game.objects.exists()
        other.submit(lambda: (GameFactory(), connection.close())).result()
        assert not Game.objects.exists()
    assert Game.objects.exists()


@pytest.mark.django_db
def test_a_snapshot_refuses_a_write_and_the_connection_takes_one_afterwards():
    game = GameFactory()
    with pytest.raises(DatabaseError, match=r"read-?only"), snapshot():
        Game.objects.update(slug="lost")
    assert Game.objects.get().slug == game.slug
    assert Game.objects.update(slug="kept") == 1
