import pytest

from games.aggregation.decisions import decide
from games.inference.decisions import Verb
from games.players.models import Player
from games.rounds.models import Card
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import GameFactory, make_game
from tests.playing import key, play_out, play_round, verify

pytestmark = pytest.mark.django_db


@pytest.fixture
def game():
    game = make_game(controls=6)
    cat, dog = game.tasks.exclude(truth="").order_by("seq")[:2]
    game.tasks.filter(pk=cat.pk).update(lesson="tutorial", explanation="It purrs.")
    game.tasks.filter(pk=dog.pk).update(lesson="guide")
    game.labels.filter(name="dog").update(description="It barks.")
    return game


def test_the_tutorial_explains_and_counts_for_nothing(client, game):
    card = f"/games/{game.slug}/tutorial/1/"
    assert "It purrs." not in client.get(card).text
    for label, verdict in [("cat", "Yes, cat!"), ("dog", "Not quite: it is cat.")]:
        page = client.get(card, {"label": key(game, label)}).text
        assert all(text in page for text in (verdict, "It purrs.", 'name="play"'))
    assert client.get(f"/games/{game.slug}/tutorial/2/").url == game.get_absolute_url()
    assert not Player.objects.exists()


def test_only_a_newcomer_is_offered_the_tutorial(client, game):
    assert "Skip the tutorial" in client.get(game.get_absolute_url()).text
    client.post(game.get_absolute_url())
    assert "Skip the tutorial" not in client.get(game.get_absolute_url()).text


def test_the_field_guide_shows_only_the_designers_examples(client, game):
    page = client.get(f"/games/{game.slug}/guide/").text
    assert "It barks." in page
    assert [task.lesson for task in game.tasks.all() if f"{task.text}<" in page] == ["guide"]


def test_lessons_are_never_dealt(game):
    play_out(game)
    assert not Card.objects.exclude(task__lesson="")
    verify(game)


def test_a_withdrawn_task_teaches_nobody(client, game):
    for task in game.tasks.exclude(lesson=""):
        decide(task, Verb.WITHDRAW)
    assert client.get(f"/games/{game.slug}/tutorial/1/").status_code == 302
    assert " number " not in client.get(f"/games/{game.slug}/guide/").text
    assert "Skip the tutorial" not in client.get(game.get_absolute_url()).text


def test_the_answer_none_is_in_the_players_language(client):
    game = GameFactory(kind_name="several", controls_per_round=1, round_size=2)
    add_tasks(game, [Task(name=str(n), text="?", truth="=" * (n > 0)) for n in range(5)])
    for name, lesson in (("1", "tutorial"), ("2", "guide")):
        game.tasks.filter(name=name).update(lesson=lesson)
    home, cat = game.get_absolute_url(), key(game, "cat")
    client.post(home)
    round = play_round(game, Player.objects.get(), choose=lambda card: [cat])
    pages = [f"{home}tutorial/1/?label={cat}", f"{home}guide/", f"{home}rounds/{round.pk}/"]
    for address in [*pages, "/profile/"]:
        page = client.get(address, headers={"Accept-Language": "it"}).text
        assert "nessuna di queste" in page, address
        assert "(none)" not in page
