from datetime import timedelta
from random import Random

import pytest
from django.core.management import CommandError
from django.utils import timezone

from games.aggregation import record as rebuilding
from games.aggregation.jobs import recompute_game
from games.aggregation.recompute import recompute
from games.catalog.models import Game
from games.inference.state import PASSES, Outcome
from games.players.models import Participant
from games.rounds.answering import record_answer
from games.rounds.closing import close_round
from games.rounds.dealing import deal_round
from games.rounds.models import Card, Round
from games.tasks.models import Task
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import cards_of, play_out, play_round, right, verify, wrong

pytestmark = pytest.mark.django_db


def messy_game(seed):
    """Random settings, and interleaved players who err, pass, rush and leave."""
    rng = Random(seed)
    game = make_game(
        tasks=15,
        controls=4,
        rule_name=["paper", "adaptive"][seed % 2],
        labels=["cat", "dog", "fox"],
        delta=rng.choice([0.5, 0.4, 1 / 3]),
        threshold=rng.choice([0.6, 0.75]),
        decrement=rng.choice([0, 0.1]),
        reliability=rng.choice(["exponential", "linear"]),
        promotion=rng.choice(["all", "unanimous"]),
        controls_per_round=rng.choice([0, 1, 2]),
        answer_cap=5,
        min_seconds=0.25,
    )
    players, now = PlayerFactory.create_batch(12), timezone.now()
    for _ in range(60):
        if not (round := deal_round(game, rng.choice(players), now, rng)):
            continue
        pace = timedelta(seconds=rng.choice([0.05, 1, 1, 1]))
        for card in cards_of(round)[round.position :][: rng.randint(2, 7)]:
            now += pace
            label = (wrong if rng.random() < 0.3 else right)(card)
            given = (rng.choice(PASSES), "") if rng.random() < 0.1 else (Outcome.ANSWERED, label)
            record_answer(round, card.position, *given, now)
        if rng.random() < 0.2:
            close_round(round, now)
    return Game.objects.get(pk=game.pk)


def stored():
    return [
        list(model.objects.order_by("pk").values()) for model in (Task, Participant, Round, Card)
    ]


def derived(tables):
    """Without places in line or revisions, and without what players have been told."""
    others = dict.fromkeys(["seq", "revision", "news", "news_points", "announced", "unranked"])
    return [[row | others for row in table] for table in tables]


@pytest.mark.parametrize("seed", range(8))
def test_the_live_result_equals_the_rebuilt_one(seed, monkeypatch):
    monkeypatch.setattr(rebuilding, "ROUNDS_AT_ONCE", 7)
    game = messy_game(seed)
    verify(game)
    before = stored()
    recompute_game(game.pk)
    assert stored() == before


@pytest.mark.parametrize("seed", range(4))
def test_a_change_of_settings_can_be_undone(seed):
    game = messy_game(seed)
    before, old = stored(), (game.rule_name, game.threshold, game.min_seconds)
    for game.rule_name, game.threshold, game.min_seconds in [
        ("adaptive", 0.1, 0),
        ("paper", 0.2, 0),
        ("paper", 0.99, 0.25),
        old,
    ]:
        game.save()
        recompute_game(game.pk)
        verify(game)
        assert (derived(stored()) == derived(before)) == (game.threshold == old[1])


def test_a_reopened_task_reaches_a_player_whose_cursor_has_passed_it():
    game, player = make_game(tasks=1, controls=8), PlayerFactory()
    play_out(game)
    Participant.objects.create(game=game, player=player, cursors={"open": game.last_seq + 1})
    game.delta, game.threshold = 0.2, 0.9
    game.save()
    recompute_game(game.pk)
    play_round(game, player)
    assert game.tasks.get(truth="").status == "solved"
    verify(game)


@pytest.mark.parametrize("meanwhile", ["play", "settings"])
def test_a_recompute_catches_up_with_play_and_gives_way_to_new_settings(meanwhile, monkeypatch):
    game = make_game(tasks=4)
    play_round(game)
    game.delta = 0.5
    game.save()
    differences, interruptions = rebuilding.Rebuild.differences, []

    def interrupted(rebuild, only=None):
        yield from differences(rebuild, only)
        if only.tasks and not interruptions:
            interruptions.append(meanwhile)
            play_round(game) if meanwhile == "play" else game.save()

    with monkeypatch.context() as patch:
        patch.setattr(rebuilding.Rebuild, "differences", interrupted)
        assert recompute(game.pk) == (meanwhile == "play")
    if meanwhile == "play":
        assert Game.objects.get().tasks_solved == 4
        verify(game)


@pytest.mark.parametrize(
    ("model", "damage"),
    [
        (Task, {"scores": {"1": 0.5}}),
        (Task, {"label": "0"}),
        (Task, {"out": 2}),
        (Round, {"reliability": 0.5}),
        (Participant, {"error_rate": 0.5}),
        (Participant, {"points": 1}),
        (Card, {"points": 1}),
        (Game, {"tasks_solved": 3}),
    ],
)
def test_verify_names_what_differs(model, damage, capsys):
    game = make_game()
    play_out(game)
    model.objects.update(**damage)
    with pytest.raises(CommandError):
        verify(game)
    assert f"{next(iter(damage))} is" in capsys.readouterr().out


def test_tasks_that_a_recompute_promotes_reach_players_who_are_further_on():
    game, player = make_game(controls=2, promotion="none"), PlayerFactory()
    play_out(game)
    fill(game, tasks=12)
    for _ in range(2):
        play_round(game, player)
    game.promotion = "all"
    game.save()
    recompute_game(game.pk)
    assert play_round(game, player).cards.filter(control=True, recheck=False).count() == 2
