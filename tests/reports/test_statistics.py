from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from games.aggregation.decisions import decide
from games.aggregation.recompute import recompute
from games.catalog.days import today
from games.inference.decisions import Verb
from games.jobs.models import Job
from games.reports.evaluation import evaluate_game
from games.reports.jobs import WORK, latest_report
from games.reports.statistics import game_statistics as figures
from games.rounds.models import Card
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import key, play_out, play_round, run_jobs, wrong

pytestmark = pytest.mark.django_db


def test_a_small_game_worked_by_hand():
    game = make_game(tasks=4, controls=10)
    play_out(game)  # four players, one round each
    Card.objects.update(seconds=10)
    found = figures(game)
    assert found["labels"] == [{"label": "cat", "tasks": 2}, {"label": "dog", "tasks": 2}]
    assert found["difficulty"] == [{"answers": 4, "tasks": 4}]
    assert found["reliability"] == {"bands": [0] * 9 + [4], "too_fast": 0}
    effort = {"players": 4, "throughput": 60, "play_minutes": 1, "contribution": 1, "excluded": 0}
    assert found["effort"] == effort
    assert (found["saving"]["answers"], found["saving"]["redundancy"]) == (16, 28)
    assert found["controls"]["labels"][0] == {"label": "cat", "expert": 5, "promoted": 2}
    assert found["controls"]["short_rounds"] == 0


def test_a_spammer_is_suspected_and_once_excluded_is_in_no_figure():
    game, spammer = make_game(tasks=24, controls=24), PlayerFactory()
    while play_round(game, spammer, wrong):
        pass
    play_out(game)
    (suspect,) = figures(game)["suspects"]["players"]
    assert (suspect["player"], suspect["reasons"]) == (spammer.pk, ["controls", "tasks"])
    assert any(pair["label"] != pair["given"] for pair in figures(game)["confusion"])

    game.participants.filter(player=spammer).update(excluded=True)
    recompute(game.pk)
    found = figures(game)
    assert not found["suspects"]["players"]
    assert all(pair["label"] == pair["given"] for pair in found["confusion"])
    assert found["reliability"]["bands"][0] == 0
    table = evaluate_game(game)
    assert found["saving"] == {name: getattr(table, name) for name in found["saving"]}
    assert table.answers == 24 * 4


def test_rounds_that_went_short_of_controls_are_counted():
    game, player = make_game(tasks=12, controls=2), PlayerFactory()
    for _ in range(3):
        play_round(game, player)
    assert figures(game)["controls"]["short_rounds"] == 2


def test_days_are_local_across_a_clock_change(settings):
    settings.TIME_ZONE = "Europe/Rome"
    game = make_game(tasks=4, controls=10)
    play_out(game)
    # 23:50 on the 25-hour day, and 00:10 on the next.
    game.rounds.update(active_at=datetime(2025, 10, 26, 22, 50, tzinfo=UTC))
    assert figures(game)["progress"]["days"] == [{"day": "2025-10-26", "solved": 4}]
    game.rounds.filter(number=4).update(active_at=datetime(2025, 10, 26, 23, 10, tzinfo=UTC))
    assert [day["solved"] for day in figures(game)["progress"]["days"]] == [0, 4]


def test_the_finish_follows_the_last_weeks_pace_of_players_alone():
    game = make_game(tasks=4, controls=10)
    play_out(game)
    fill(game, 10)
    decide(game.tasks.filter(status="open").first(), Verb.LABEL, key(game, "cat"))
    game.rounds.update(active_at=timezone.now() - timedelta(days=2))
    found = figures(game)["progress"]
    assert found["finish"] == (today() + timedelta(days=5)).isoformat()  # 9 left, at 2 a day
    assert found["days"][-1]["solved"] == 5
    game.rounds.update(active_at=timezone.now() - timedelta(days=8))
    assert figures(game)["progress"]["finish"] is None


@pytest.mark.parametrize("kind", WORK)
def test_a_job_stores_its_report_outside_any_transaction(kind):
    game = make_game()
    play_out(game)
    WORK[kind](game.pk)
    assert game.reports.get(name=kind).figures["tasks"]


def test_a_report_is_made_again_only_when_the_game_has_moved_and_the_worker_has_rested():
    game = make_game()

    def latest(age):
        game.reports.update(as_of=timezone.now() - timedelta(seconds=age))
        game.refresh_from_db()
        _, outdated, job = latest_report(game, "statistics")
        return job.working, outdated

    assert latest(0) == latest(0) == (True, True)
    assert Job.objects.count() == 1
    run_jobs()
    assert latest(3600) == (False, False)
    play_round(game)
    assert latest(0) == (False, True)
    assert latest(3600) == (True, True)
