from collections import Counter
from random import Random

import pytest
from django.core.management import CommandError

from games.aggregation.decisions import decide
from games.aggregation.jobs import recompute_game
from games.catalog.models import Game
from games.evaluation.crowd import Person, SimulatedCrowd
from games.inference.decisions import Verb
from games.inference.state import Outcome
from games.rewards.news import take_news
from games.rewards.points import pay_rounds
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import answer, cards_of, play_out, play_round, right, verify, wrong

pytestmark = pytest.mark.django_db


def part(round):
    return round.player.participants.get()


def test_controls_pay_at_the_close_and_open_tasks_only_when_they_are_solved():
    game = make_game(tasks=1)
    rounds = play_round(game), play_round(game), play_round(game, choose=wrong)
    assert [part(round).points for round in rounds] == [20, 20, 0]
    play_out(game)
    assert [part(round).points for round in rounds] == [40, 40, 0]


def test_a_label_given_again_in_a_round_pays_less():
    game = make_game(tasks=8, controls=0, controls_per_round=0, round_size=8)
    round = play_round(game)
    play_out(game)
    assert [c.points for c in cards_of(round) if "cat" in c.task.text] == [20, 10, 5, 5]


def test_a_hasty_round_earns_nothing():
    assert part(play_round(make_game(min_seconds=60))).points == 0


def test_a_broken_picture_takes_nothing_from_the_other_cards():
    game = make_game(tasks=2, delta=1, threshold=0.5)
    broken = game.tasks.filter(truth="").first()
    round = play_round(game, choose=lambda c: Outcome.BROKEN if c.task == broken else right(c))
    assert sorted(card.points for card in cards_of(round)) == [0, 10, 10, 20]


def test_verify_catches_a_mistake_in_the_formula_that_pays(monkeypatch, capsys):
    monkeypatch.setattr("games.rewards.points.worth", lambda control, given_before: 10)
    play_out(game := make_game())
    with pytest.raises(CommandError):
        verify(game)
    assert "points is 10, and the record gives 20" in capsys.readouterr().out


def test_a_card_is_marked_only_once_its_round_has_closed_and_its_task_is_solved():
    game = make_game(tasks=1)
    first = play_round(game, choose=wrong)
    assert {(card.control, card.right) for card in cards_of(first)} == {
        (True, False),
        (False, None),
    }
    left_open = answer(deal_round(game, PlayerFactory()), cards=2)
    play_out(game)
    assert {card.right for card in cards_of(first)} == {False}
    assert {card.right for card in cards_of(left_open)} == {None}


def test_paying_again_changes_nothing():
    game = make_game()
    play_out(game)
    before = list(game.participants.order_by("pk").values())
    pay_rounds(game, game.rounds.values_list("pk", flat=True))
    assert list(game.participants.order_by("pk").values()) == before


def test_later_points_are_news_once_and_a_rounds_own_points_never():
    game = make_game()
    first, *_, last = [play_round(game) for _ in range(4)]
    stale = part(first)
    assert take_news(part(first))[:2] == (4, 60)
    assert take_news(part(first))[:2] == take_news(stale)[:2] == take_news(part(last))[:2] == (0, 0)


@pytest.mark.parametrize("told", [False, True])
def test_points_that_are_taken_back_are_no_longer_news(told):
    first = play_round(game := make_game())
    play_out(game)
    if told:
        take_news(part(first))
    answers, points = 4, 60
    for card in first.cards.filter(control=False):
        decide(card.task, Verb.WITHDRAW)
        answers, points, now = answers - 1, points - card.points, part(first)
        assert (now.news, now.news_points) == ((0, 0) if told else (answers, points))
    assert (answers, points) == (0, 0)


def test_a_recompute_takes_back_and_gives_back_everything():
    game = make_game()
    round = play_round(game)
    play_out(game)
    for settings, expected in [
        ({"delta": 0.1}, (20, 0, 0, True)),
        ({"delta": 0.25, "min_seconds": 60}, (0, 0, 0, False)),
        ({"min_seconds": 0}, (80, 4, 1, True)),
    ]:
        vars(game).update(settings)
        game.save()
        recompute_game(game.pk)
        now = part(round)
        assert (now.points, now.confirmed, now.perfect, bool(now.attendance)) == expected
        verify(game)


@pytest.mark.parametrize("rule", ["paper", "adaptive"])
@pytest.mark.slow
def test_always_giving_the_commonest_label_earns_under_half_of_careful_play(rule):
    rng, game = Random(1), GameFactory(labels="abcdef", rule_name=rule)
    game.refresh_from_db()
    crowd = SimulatedCrowd(list(game.label_names))  # Night Knights' shares
    items = crowd.items(30, 400, rng)
    tasks = [Task(name=str(n), text="?", truth=i.truth * (n < 30)) for n, i in enumerate(items)]
    add_tasks(game, tasks)
    people = {PlayerFactory(): Person(0.95) for _ in range(7)}
    people[lazy := PlayerFactory()] = Person(0, habit=crowd.labels[0])

    rounds = Counter()
    while Game.objects.get().tasks_open:
        before = rounds.total()
        for player, person in people.items():
            if round := deal_round(game, player, rng=rng):
                rounds[player] += 1
                for card in cards_of(round):
                    label = person.answer(items[int(card.task.name)], crowd.labels, rng)
                    record_answer(round, card.position, Outcome.ANSWERED, label)
        if rounds.total() == before:
            break

    rate = {p.player: p.points / rounds[p.player] for p in game.participants.all()}
    lazy_rate = rate.pop(lazy)
    assert 0 < lazy_rate < sum(rate.values()) / len(rate) / 2
    verify(game)
