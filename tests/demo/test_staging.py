from datetime import timedelta
from random import Random

import pytest
from django.db import transaction
from django.utils import timezone
from rich.progress import Progress

from games.catalog.models import Game
from games.demo import staging
from games.inference.state import Outcome, Status
from games.players.models import Player
from games.rewards.leaderboards import SIZE, standings
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.tasks.models import Task
from tests.factories import PlayerFactory, make_game
from tests.playing import cards_of, key, verify

pytestmark = pytest.mark.django_db


def stage(seed=0):
    rng = Random(seed)
    subjects = staging.pick_subjects(rng)
    return staging.stage_game(subjects, [""] * len(subjects), rng, Progress()), subjects


def visit(game, subjects, player, rng, slips=0):
    """Play a round, right on all but `slips` controls, and count the tasks that it solved."""
    round = deal_round(game, player, rng=rng)
    for card in cards_of(round):
        label = key(game, subjects[card.task.name].shape)
        if card.control and slips:
            label, slips = next(other for other in game.label_names if other != label), slips - 1
        now = round.active_at + timedelta(seconds=2)
        record_answer(round, card.position, Outcome.ANSWERED, label, now)
    return game.tasks.filter(solved_in=round.number).count()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_visitor_solves_tasks_at_once_even_with_a_slip_and_soon_makes_the_leaderboard(seed):
    game, subjects = stage(seed)
    rng = Random(seed)
    for slips in [0, 1] * 5:
        with transaction.atomic():
            assert visit(game, subjects, PlayerFactory(), rng, slips) > 0
            transaction.set_rollback(True)

    visitor = PlayerFactory()
    for _ in range(4):
        visit(game, subjects, visitor, rng)
    assert next(row for row in standings(game, visitor.pk) if row.own).rank


def test_simulated_players_have_solved_part_of_the_game_in_the_recent_past():
    game, subjects = stage()
    assert 25 <= 100 * game.tasks_solved // game.tasks_total <= 50
    solved = game.tasks.filter(status=Status.SOLVED)
    wrong = [task for task in solved if game.label_names[task.label] != subjects[task.name].shape]
    assert len(wrong) <= 1  # simulated players can agree on a mistake, as people do
    assert not any(task.truth and (task in wrong or subjects[task.name].faint) for task in solved)
    assert any(subject.faint for subject in subjects.values())

    assert len(standings(game, None)) == SIZE
    assert not Player.objects.exclude(name__startswith="Simulated ")
    yesterday = (timezone.now() - timedelta(days=1), timezone.now())
    assert not game.rounds.exclude(closed_at__range=yesterday, hasty=False)
    game.full_clean()
    verify(game)


@pytest.mark.slow
def test_the_demo_is_reused_until_a_visitor_has_met_nearly_all_of_it():
    game, subjects = stage()
    visitor, rng = PlayerFactory(), Random(0)
    visit(game, subjects, visitor, rng)
    assert staging.playable_demo() == game

    for _ in range(staging.LEFT // 4 - 1):
        visit(game, subjects, visitor, rng, slips=2)  # too careless to solve them
    assert game.tasks.filter(status=Status.OPEN).count() > staging.ENOUGH_TO_PLAY
    assert staging.playable_demo() is None


@pytest.mark.slow
def test_a_users_game_is_left_alone_even_under_the_demos_slug():
    own = make_game(tasks=30, slug="galaxies")
    rows = [Game.objects.filter(pk=own.pk).values(), own.tasks.order_by("pk").values()]
    before = [list(query.all()) for query in rows]
    assert staging.playable_demo() is None

    assert stage()[0].slug == "galaxies-2"
    assert [list(query.all()) for query in rows] == before


def test_a_start_that_is_cut_short_leaves_no_half_game():
    class Interrupted(Progress):
        def update(self, *args, **options):
            raise KeyboardInterrupt

    subjects = staging.pick_subjects(Random(0))
    with pytest.raises(KeyboardInterrupt):
        staging.stage_game(subjects, [""] * len(subjects), Random(0), Interrupted())
    assert not any(model.objects.exists() for model in (Game, Task, Player))
