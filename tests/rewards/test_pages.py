import pytest
from django.urls import reverse

from games.rewards.jobs import refresh_leaderboard
from games.rewards.models import Event
from games.rounds.dealing import deal_round
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, cards_of, play_out, play_round, wrong

pytestmark = pytest.mark.django_db


@pytest.fixture
def player(client):
    player, session = PlayerFactory(name="<b>Ada</b>"), client.session
    session["player"] = player.pk
    session.save()
    return player


def test_confirmed_answers_are_announced_once(client, player):
    game = make_game()
    play_round(game, player)
    play_out(game)
    news = "4 of your answers were confirmed while you were away"
    assert [news in client.get(game.get_absolute_url()).text for _ in range(2)] == [True, False]


def test_the_reveal_shows_the_streak_and_new_badges(client, player):
    game = make_game()
    page = client.get(reverse("round", args=[game.slug, play_round(game, player).pk])).text
    assert "<b>1</b> day in a row" in page
    assert "New badge: First steps" in page


def test_every_board_has_a_page_unless_the_designer_hides_them(client, player):
    game = make_game()
    event = game.events.create(name="Always", first_day="2000-01-01", last_day="2999-12-31")
    play_round(game, player)
    refresh_leaderboard(game.pk)
    path = reverse("leaderboard", args=[game.slug])
    for board in ("all", "week", "today", "recent", f"event-{event.pk}"):
        assert "&lt;b&gt;Ada&lt;/b&gt; (you)" in client.get(path, {"board": board}).text
    assert client.get(path, {"board": "event-0"}).status_code == 404
    game.show_leaderboards = False
    game.save()
    assert client.get(path).status_code == 404
    assert all(path not in client.get(p).text for p in (game.get_absolute_url(), "/profile/"))


def test_the_profile_tells_nothing_of_open_rounds_or_unsolved_tasks(client, player):
    game = make_game(tasks=8, answer_cap=4)
    closed = play_round(game, player, wrong)
    disputed = next(card.task for card in cards_of(closed) if not card.control)
    game.tasks.filter(pk=disputed.pk).update(status="disputed", label=next(iter(game.label_names)))
    still_open = answer(deal_round(game, player), cards=3)
    page = client.get("/profile/").text
    assert all(f">{card.task.text}<" in page for card in cards_of(closed))
    assert not any(f">{card.task.text}<" in page for card in cards_of(still_open))
    assert [page.count(words) for words in ("It is ", "Not solved yet", "Set aside")] == [2, 3, 1]


def test_the_profile_pages_through_every_round(client, player):
    game = make_game(tasks=30)
    for _ in range(7):
        play_round(game, player)
    pages = [client.get("/profile/", {"page": page}) for page in (1, 2)]
    assert [page.text.count("<article") for page in pages] == [5, 2]
    for page in (0, 3, "x", "9" * 30):
        assert client.get("/profile/", {"page": page}).status_code == 404


def test_a_stranger_sees_the_badges_to_earn(client):
    assert "First steps" in client.get("/profile/").text


def test_a_designer_adds_an_event(admin_client):
    form = {"game": make_game().pk, "name": "Fair", "first_day": "2027-05-02"}
    add = reverse("admin:rewards_event_add")
    assert "end before it begins" in admin_client.post(add, form | {"last_day": "2027-05-01"}).text
    page = admin_client.post(add, form | {"last_day": "2027-05-02"}, follow=True).text
    assert f"?board=event-{Event.objects.get().pk}" in page
