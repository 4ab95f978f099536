import pytest
from django.db.models import F

from games.db.compiled import Query, Update
from games.rounds.models import Card
from games.tasks.models import Task
from tests.factories import make_game
from tests.playing import play_round

pytestmark = pytest.mark.django_db


def test_a_query_is_built_once_and_gives_what_its_queryset_gives():
    built = []

    def cards(round_id, since):
        built.append(round_id)
        answered = Card.objects.filter(round=round_id, answered_at__gte=since)
        return answered.select_related("task").order_by("position")

    def fields(card):
        return [getattr(row, f.attname) for row in (card, card.task) for f in row._meta.fields]

    query, game = Query(cards), make_game()
    rounds = play_round(game), play_round(game)
    found = [query(round.pk, round.dealt_at) for round in rounds]
    assert len(built) == 1
    for round, hand in zip(rounds, found, strict=True):
        assert len(hand) == 6
        assert list(map(fields, hand)) == list(map(fields, cards(round.pk, round.dealt_at)))


@pytest.mark.parametrize("count", [0, 1, 3, 4, 7])
def test_a_list_of_any_length_selects_and_updates_each_row_once(count):
    ids = list(make_game().tasks.order_by("pk").values_list("pk", flat=True))[:count]
    hold = Update(lambda ids, more: (Task.objects.filter(pk__in=ids), {"out": F("out") + more}))
    held = Query(lambda ids: Task.objects.filter(pk__in=ids).values_list("pk", "out", "scores"))
    assert hold(ids, 2) == count
    assert sorted(held(ids)) == [(pk, 2, {}) for pk in ids]


def test_text_stays_text():
    make_game()
    assert Query(lambda name: Task.objects.filter(name=name))("' OR '%s' != '") == []
