import pytest
from django.utils.html import strip_tags

from games.aggregation.decisions import decide
from games.inference.decisions import Verb
from games.inference.state import Outcome
from games.players.models import Player
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import GameFactory, make_game
from tests.playing import cards_of, play_round, right, wrong

pytestmark = pytest.mark.django_db

LINK = "is in Paris"


def read(client, game, path=""):
    return " ".join(strip_tags(client.get(game.get_absolute_url() + path).text).split())


def play(client, game, choose):
    client.post(game.get_absolute_url())
    return f"rounds/{play_round(game, Player.objects.latest('pk'), choose).pk}/"


@pytest.fixture
def links():
    """Every known answer is No."""
    game = GameFactory(kind_name="candidates", labels=[], controls_per_round=1, round_size=2)
    tasks = [
        Task(name=str(n), text="Prado", candidates=[LINK], truth="=" * (n > 0)) for n in range(5)
    ]
    add_tasks(game, tasks)
    for name, lesson in ("1", "tutorial"), ("2", "guide"):
        game.tasks.filter(name=name).update(lesson=lesson)
    return game


def test_a_judged_link_is_shown_with_yes_or_no(client, links):
    reveal = play(client, links, lambda card: LINK if card.control else "")
    expected = {
        reveal: [f"{LINK} Yes The answer is “No”", f"{LINK} No Not solved yet"],
        "tutorial/1/?label=": [f"{LINK} Right: the answer is “No”."],
        f"tutorial/1/?label={LINK}": [f"{LINK} Not quite: the answer is “No”."],
        "guide/": [f"No Prado {LINK}"],
    }
    for path, phrases in expected.items():
        page = read(client, links, path)
        assert "none of these" not in page
        for phrase in phrases:
            assert phrase in page


def test_the_link_of_a_withdrawn_task_is_not_shown(client, links):
    reveal = play(client, links, lambda card: LINK)
    decide(links.tasks.get(truth=""), Verb.WITHDRAW)
    page = read(client, links, reveal)
    assert (page.count(LINK), "Set aside" in page) == (1, False)


@pytest.mark.parametrize("controls", [0, 2])
def test_the_field_guide_speaks_of_controls_only_if_there_are_any(client, controls):
    guide = read(client, make_game(controls_per_round=controls), "guide/")
    assert ("known answer" in guide) == bool(controls)


def test_a_disputed_task_is_captioned_and_its_game_is_not_called_finished(client):
    game = make_game(tasks=1, controls_per_round=0, answer_cap=4)
    for choose in right, wrong, lambda card: Outcome.SKIPPED, right:
        play_round(game, choose=choose)
    assert "Set aside for an expert" in read(client, game, play(client, game, wrong))
    for page in read(client, game), client.get("/").text:
        assert "0 of 1 solved" in page
        assert "finished" not in page.lower()


def test_the_profile_shows_a_judged_link_too(client, links):
    play(client, links, lambda card: LINK)
    profile = " ".join(strip_tags(client.get("/profile/").text).split())
    assert f"{LINK} Yes The answer is “No”" in profile


@pytest.mark.parametrize("on_profile", [False, True])
def test_a_flagged_item_is_called_reported_and_not_shown_again(client, on_profile):
    game = make_game()
    for task in game.tasks.all():
        game.tasks.filter(pk=task.pk).update(image=f"{task.pk:032}.webp")
    passes = [Outcome.FLAGGED, Outcome.BROKEN, *[Outcome.SKIPPED] * 4]
    reveal = game.get_absolute_url() + play(client, game, lambda card: passes[card.position])
    page = client.get("/profile/" if on_profile else reveal).text
    shown = [card.task.image.name in page for card in cards_of(game.rounds.get())]
    assert shown == [False] + [True] * 5
    words = ["You reported it as unsuitable", "Reported as broken", "No answer"]
    assert [page.count(each) for each in words] == [1, 1, 4]


def test_an_item_flagged_at_a_recheck_is_hidden_in_the_round_that_first_had_it(client):
    game = make_game(tasks=40)
    for task in game.tasks.all():
        game.tasks.filter(pk=task.pk).update(image=f"{task.pk:032}.webp")
    for _ in range(3):
        play(client, game, lambda card: Outcome.FLAGGED if card.recheck else right(card))
    task = game.tasks.get(cards__outcome=Outcome.FLAGGED)
    first_reveal = f"{game.get_absolute_url()}rounds/{task.cards.get(repeat=0).round_id}/"
    for address, hidden in (("/profile/", 2), (first_reveal, 1)):
        page = client.get(address).text
        assert (task.image.name in page, page.count("Not shown again")) == (False, hidden)
