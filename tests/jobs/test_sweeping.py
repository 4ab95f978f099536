from datetime import timedelta

import pytest
from celery import current_app
from django.db import OperationalError, connection
from django.utils import timezone

from games.jobs import queue
from games.jobs.models import Job
from games.jobs.queue import count_messages, enqueue, periodic
from games.jobs.status import health_of_jobs
from games.jobs.sweeping import run_upkeep, sweep
from games.players.models import Player
from games.players.signals import player_erased
from games.rounds.dealing import deal_round
from games.rounds.jobs import erase_idle_guests
from games.rounds.models import Round
from games.rounds.signals import round_closed
from tests.factories import PlayerFactory, make_game
from tests.jobs.clock import let_waits_end
from tests.playing import verify

pytestmark = pytest.mark.django_db


def sweep_often():
    for _ in range(4):
        sweep()
        run_upkeep()


def errors_in(caplog):
    return [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_round_that_fails_to_close_holds_up_no_other_and_closes_once_it_can(caplog, admin_client):
    def fail(round, **_):
        if round == broken:
            raise RuntimeError("A receiver's bug")

    game, long_ago = make_game(), timezone.now() - timedelta(days=2)
    broken, *_ = [deal_round(g, PlayerFactory(), long_ago) for g in (game, game, make_game())]
    round_closed.connect(fail)
    sweep_often()
    assert list(Round.objects.filter(number=None)) == [broken]
    assert len(errors_in(caplog)) == 1
    page = admin_client.get("/admin/jobs/job/").text
    assert "close_abandoned_round" in page
    assert "log has the details" in page
    assert "RuntimeError" not in page
    assert "RuntimeError" in caplog.text

    health = []
    for _ in range(4):
        let_waits_end()
        sweep_often()
        health.append(health_of_jobs())
    assert health == ["ok", "failing", "failing", "failing"]
    assert [bool(record.exc_info) for record in errors_in(caplog)] == [True] + [False] * 4

    round_closed.disconnect(fail)
    let_waits_end()
    run_upkeep()
    assert (Round.objects.filter(number=None).count(), health_of_jobs()) == (0, "ok")
    verify(game)


def test_a_guest_who_cannot_be_erased_holds_up_no_other():
    def fail(player, **_):
        if player == broken:
            raise RuntimeError

    broken, _ = PlayerFactory.create_batch(2)
    Player.objects.update(joined_at=timezone.now() - timedelta(days=400))
    player_erased.connect(fail)
    erase_idle_guests(0)
    player_erased.disconnect(fail)
    assert list(Player.objects.filter(erased=False)) == [broken]
    assert str(Job.objects.get()) == f"erase_idle_guest({broken.pk})"


def test_a_periodic_function_that_fails_is_logged_once_and_resumes(caplog):
    calls, mended = [], []

    @periodic
    def tidy():
        calls.append("tidy")
        assert mended

    try:
        sweep_often()
        assert (len(calls), len(errors_in(caplog)), Job.objects.get().name) == (1, 1, "tidy")
        mended.append(True)
        let_waits_end()
        run_upkeep()
        sweep()
        assert (len(calls), Job.objects.count()) == (3, 0)
    finally:
        queue.PERIODIC.pop()


def test_a_database_that_is_down_is_logged_when_that_begins_and_ends(caplog):
    def fail(*_):
        raise OperationalError

    with connection.execute_wrapper(fail):
        sweep()
        logged = len(caplog.records)
        sweep()
    assert len(caplog.records) == logged > 0
    sweep()
    assert caplog.text.count("works again") == logged


def test_a_job_that_waits_has_one_message_and_gets_another_if_that_is_lost():
    current_app.control.purge()
    enqueue(erase_idle_guests, 0)
    sweep_often()
    assert count_messages() == 1
    current_app.control.purge()
    sweep_often()
    assert count_messages() == 1
