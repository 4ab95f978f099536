from datetime import UTC, date, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.utils import timezone

from games.inference.state import Outcome
from games.jobs.models import Job
from games.players.accounts import claim_guest
from games.players.models import Participant
from games.rewards import jobs as ranking
from games.rewards.attendance import attendance
from games.rewards.badges import BADGES, Badge, register
from games.rewards.jobs import refresh_leaderboard, refresh_stale_leaderboards
from games.rewards.leaderboards import spans, standings
from games.rewards.models import Rung, Standing
from games.rewards.news import take_news
from tests.factories import PlayerFactory, make_game
from tests.playing import play_out, play_round, right, run_jobs, verify, wrong

pytestmark = pytest.mark.django_db


@pytest.fixture
def at(monkeypatch, settings):
    """Stops the clock at a time in Rome."""
    settings.TIME_ZONE = "Europe/Rome"

    def at(text, days=0):
        moment = timezone.make_aware(datetime.fromisoformat(text) + timedelta(days=days))
        monkeypatch.setattr(timezone, "now", lambda: moment.astimezone(UTC))

    return at


@pytest.fixture
def game():
    """A right round earns 20 points, since a lone player solves nothing."""
    return make_game(tasks=60, controls=30)


def sweep():
    refresh_stale_leaderboards()
    run_jobs()


def boards(game, player_id=None):
    return {
        name: [row.points for row in standings(game, player_id, span)]
        for name, span in spans(game.events.all()).items()
    }


def held(player):
    participant = player.participants.get()
    return {key for key, badge in BADGES.items() if badge.held_by(participant)}


def test_many_rounds_share_one_refresh_and_an_idle_game_needs_none(game):
    for _ in range(3):
        play_round(game)
        refresh_stale_leaderboards()
    assert (Job.objects.count(), standings(game, None)) == (1, [])
    run_jobs()
    assert [(row.rank, row.points) for row in standings(game, None)] == [(1, 20)] * 3
    refresh_stale_leaderboards()
    assert not Job.objects.exists()


def test_the_viewer_has_their_live_points_true_rank_and_neighbours(game, monkeypatch):
    monkeypatch.setattr(ranking, "PLAYERS_AT_ONCE", 7)
    others = [5 * (n // 2) for n in range(2, 42)]
    for points in [*others, 50]:
        viewer = Participant.objects.create(game=game, player=PlayerFactory(), points=points)
    refresh_leaderboard(game.pk)
    for own in range(1, 104):
        Participant.objects.filter(pk=viewer.pk).update(points=own)
        everyone = sorted([*others, own], reverse=True)
        place = everyone.index(own)
        places = [i for i in range(len(everyone)) if i < 10 or abs(i - place) <= 2]
        expected = [
            (
                everyone.index(everyone[i]) + 1,
                everyone[i],
                i == place,
                i > 0 and i - 1 not in places,
            )
            for i in places
        ]
        rows = standings(game, viewer.player_id)
        assert [(r.rank, r.points, r.own, r.after_gap) for r in rows] == expected


@pytest.mark.parametrize("saturday", ["2027-03-27", "2027-10-30"], ids=["spring", "autumn"])
def test_streaks_and_boards_agree_on_the_day_across_a_clock_change(game, at, saturday):
    player, sunday = PlayerFactory(), date.fromisoformat(saturday) + timedelta(days=1)
    game.events.create(name="Sunday", first_day=sunday, last_day=sunday)
    seen = []
    for days, clock in [(0, "23:50"), (1, "00:10"), (1, "23:50"), (2, "00:10")]:
        at(f"{saturday}T{clock}", days)
        play_round(game, player)
        sweep()
        streak = attendance(player.participants.get()).streak
        seen.append([streak, *map(sum, boards(game).values())])
        assert boards(game, player.pk) == boards(game)
    assert seen == [  # streak, all time, week, today, last ten, the event
        [1, 20, 20, 20, 20, 0],
        [2, 40, 40, 20, 40, 20],
        [2, 60, 60, 40, 60, 40],
        [3, 80, 20, 20, 80, 40],
    ]
    verify(game)


def test_boards_roll_over_and_streaks_end_without_new_play(game, at):
    at("2027-01-03T23:50")  # a Sunday
    player = play_round(game).player
    sweep()
    at("2027-01-04T00:10")
    assert boards(game) == {"all": [20], "week": [], "today": [], "recent": [20]}
    sweep()
    assert Standing.objects.count() == 2
    assert attendance(player.participants.get()).streak == 1
    at("2027-01-05T00:10")
    assert attendance(player.participants.get()).streak == 0


def test_a_new_time_zone_counts_the_days_again(game, at, settings):
    player = PlayerFactory()
    for moment in ("2027-01-05T23:50", "2027-01-06T00:10"):
        at(moment)
        play_round(game, player)
        sweep()
    settings.TIME_ZONE = "UTC"
    sweep()
    assert (attendance(player.participants.get()).streak, boards(game)["today"]) == (1, [40])
    verify(game)


def test_the_last_ten_rounds_forget_the_eleventh_even_for_a_round_without_points(game):
    player = PlayerFactory()
    for choose in [right] * 10 + [wrong]:
        sweep()
        play_round(game, player, choose)
    sweep()
    assert (boards(game)["all"], boards(game)["recent"]) == ([200], [180])


def test_an_event_counts_its_rounds_whenever_it_was_made_and_they_were_paid(at):
    game = make_game()
    at("2027-01-05T12:00")
    play_round(game)
    sweep()
    at("2027-01-20T12:00")
    event = game.events.create(name="Fair", first_day="2027-01-04", last_day="2027-01-05")
    sweep()
    assert boards(game)[f"event-{event.pk}"] == [20]
    play_out(game)
    sweep()
    assert boards(game)[f"event-{event.pk}"] == [80]


def test_signing_in_joins_streaks_boards_and_news(at):
    game, user = make_game(), User.objects.create()
    account, guest = PlayerFactory(user=user), PlayerFactory()
    for day, player in enumerate([account, guest]):
        at("2027-01-05T12:00", day)
        play_round(game, player)
        take_news(player.participants.get())
    play_out(game)
    sweep()
    guest.participants.update(topped=True)
    claim_guest(user, guest)
    run_jobs()
    play_out(game)
    sweep()
    joined = account.participants.get()
    assert (attendance(joined).streak, joined.confirmed) == (2, 4)
    assert {badge.key for badge in take_news(joined).badges} == {"perfect-round", "top"}
    assert len(standings(game, None)) == game.participants.filter(points__gt=0).count()
    verify(game)


@pytest.mark.parametrize(
    ("model", "damage"),
    [
        (Participant, {"attendance": []}),
        (Participant, {"perfect": 7}),
        (Participant, {"confirmed": 7}),
        (Standing, {"points": 1}),
        (Rung, {"players": 99}),
    ],
)
def test_verify_names_damaged_rewards(model, damage, capsys):
    game = make_game()
    play_out(game)
    sweep()
    verify(game)
    model.objects.update(**damage)
    with pytest.raises(CommandError):
        verify(game)
    assert f"{next(iter(damage))} is" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("days", "badges"),
    [
        ([0] * 9 + [1], set()),
        ([0] * 10, {"ten-in-a-day"}),
        ([0, 1, 3, 4, 10], set()),
        ([0, 1, 2, 9], {"three-days", "back-again"}),
        (range(7), {"three-days", "seven-days"}),
    ],
)
def test_badges_for_days_of_play(game, at, days, badges):
    player = PlayerFactory()
    for day in days:
        at("2027-01-05T12:00", day)
        play_round(game, player)
    assert held(player) == {"first-round", *badges}


def test_hasty_and_empty_rounds_earn_no_badge():
    assert not held(play_round(make_game(min_seconds=60)).player)
    assert not held(play_round(make_game(), choose=lambda card: Outcome.SKIPPED).player)


def test_badges_for_right_answers_wait_until_they_are_confirmed():
    game, careful, careless = make_game(tasks=12, controls=8), PlayerFactory(), PlayerFactory()
    for _ in range(3):
        play_round(game, careful)
        play_round(game, careless, lambda card: right(card) if card.position else wrong(card))
    assert held(careful) == {"first-round"}
    play_out(game)
    assert held(careful) == {"first-round", "perfect-round", "solved-10"}
    assert "perfect-round" not in held(careless)


def test_the_top_badge_needs_a_field_to_lead():
    game = make_game(40, 40, delta=0.1, threshold=0.95)  # No solved task pays the others.
    leader = play_round(game).player
    play_round(game, leader)
    for _ in range(4):
        sweep()
        assert "top" not in held(leader)
        play_round(game)
    sweep()
    assert [part.player for part in game.participants.filter(topped=True)] == [leader]


def test_another_app_can_add_a_badge_which_its_round_announces(game, monkeypatch):
    monkeypatch.setitem(BADGES, "rich", None)  # so that it is removed afterwards
    del BADGES["rich"]
    register(rich := Badge("rich", "Rich", "Earn 40.", lambda p: p.points, 40, "M0 0h9", "gold"))
    player = PlayerFactory()
    for expected in [(BADGES["first-round"],), (rich,), ()]:
        round = play_round(game, player)
        for _ in ("shown", "reloaded"):
            assert take_news(player.participants.get(), round.pk).badges == expected
