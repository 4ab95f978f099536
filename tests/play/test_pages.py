import re

import pytest
from django.contrib.auth.models import User
from django.db.models import TextField, Value
from django.db.models.functions import Concat
from django.test import Client

from games.players.models import Player
from games.rounds.models import Round
from tests.factories import fill, make_game
from tests.playing import cards_of, play_out, play_round, right, wrong

pytestmark = pytest.mark.django_db


def start(client, game):
    client.post(game.get_absolute_url(), {"play": "1"})
    return Round.objects.latest("pk")


def address(round):
    return f"/games/{round.game.slug}/rounds/{round.pk}/"


def finish(client, round, **headers):
    for card in cards_of(round):
        data = {"position": card.position, "label": right(card)}
        response = client.post(address(round), data, headers=headers)
    return response


def earned(round):
    points = [card.points for card in cards_of(round) if card.points]
    assert len(points) == 2
    return f"+{sum(points)} points"


def test_the_home_page_lists_every_game_but_drafts_and_unlisted_ones(client):
    for state in ("draft", "open", "paused"):
        make_game(name=f"The {state} one", slug=state, state=state)
    make_game(name="The unlisted one", slug="unlisted", listed=False)
    assert "noindex" in client.get("/games/unlisted/").text
    assert re.findall(r"The (\w+) one", client.get("/").text) == ["open", "paused"]
    assert client.get("/games/draft/").status_code == 404
    assert 'name="play"' not in client.get("/games/paused/").text


def test_looking_makes_no_player(client):
    assert 'name="play"' in client.get(make_game().get_absolute_url()).text
    assert not Player.objects.exists()


@pytest.mark.parametrize("htmx", [False, True])
def test_a_guest_plays_a_round_and_sees_the_result(client, htmx):
    round = start(client, make_game(tasks=5))
    page = finish(client, round, **({"HX-Request": "true"} if htmx else {})).text
    assert all(text in page for text in [earned(round), str(round.player), 'name="play"'])
    assert ("<html" in page) != htmx


def test_a_player_with_nothing_left_is_told_before_pressing_play(client):
    game = make_game()
    round = start(client, game)
    assert "Resume your round" in client.get(game.get_absolute_url()).text
    for page in finish(client, round).text, client.get(game.get_absolute_url()).text:
        assert "You have seen every task" in page
        assert 'name="play"' not in page
    fill(game, tasks=1)
    assert 'name="play"' in client.get(game.get_absolute_url()).text


def test_cards_differ_only_in_their_item_and_position(client):
    game = make_game()
    game.tasks.update(data={"secret": "the answer"}, explanation="the answer")
    game.tasks.exclude(truth="").update(
        name=Concat(Value("gold/"), "text", output_field=TextField())
    )
    round, pages = start(client, game), set()
    response = client.get(address(round))
    for card in cards_of(round):
        assert card.task.text in response.text
        page = response.text.replace(card.task.text, "")
        page = re.sub(
            r'Card \d|(progress|"position") value="\d"|value="\w{64}"|nonce="\S+"', "", page
        )
        headers = {k: v for k, v in response.headers.items() if k != "Content-Length"}
        headers["Content-Security-Policy"] = re.sub(
            r"nonce-\S+", "", headers["Content-Security-Policy"]
        )
        pages.add((page, str(headers)))
        response = client.post(address(round), {"position": card.position, "label": right(card)})
    assert len(pages) == 1
    assert "the answer" not in pages.pop()[0]


def test_a_repeated_post_answers_and_pays_once(client):
    round = start(client, make_game())
    finish(client, round)
    assert earned(round) in finish(client, round).text
    assert earned(round) == f"+{round.player.participants.get().points} points"


@pytest.mark.parametrize("answered", [1, 6], ids=["on a card", "on the reveal"])
def test_a_second_answer_that_differs_is_told_that_the_first_stands(client, answered):
    round = start(client, game := make_game())
    cat, dog = game.label_names
    for position in range(answered):
        client.post(address(round), {"position": position, "label": cat})

    def again(**answer):
        return client.post(address(round), {"position": answered - 1, **answer}).text

    for other in {"label": dog}, {"pass": "skipped"}, {"label": "no such label"}:
        assert f"card {answered}. Your first answer stands: “cat”" in again(**other)
    assert "first answer" not in again(label=cat)


def test_a_pass_stands_too(client):
    round = start(client, make_game())
    client.post(address(round), {"position": 0, "pass": "skipped"})
    assert "stands: “Skip”" in client.post(address(round), {"position": 0, "pass": "broken"}).text


def test_another_browser_cannot_see_or_answer_a_round(client):
    round, outsider = start(client, game := make_game()), Client()
    for _ in ("as a visitor", "as a player"):
        assert outsider.get(address(round)).url == finish(outsider, round).url
        start(outsider, game)
    assert Round.objects.get(pk=round.pk).position == 0


@pytest.mark.parametrize("data", [{}, {"position": "0", "label": "\0"}, {"position": "x"}])
def test_a_bad_answer_shows_the_card_again_with_the_reason(client, data):
    response = client.post(address(start(client, make_game())), data)
    assert (response.status_code, 'class="notice"' in response.text) == (422, True)


def test_a_hasty_player_is_told(client):
    round = start(client, make_game(min_seconds=60))
    assert "Too fast to count" in finish(client, round).text


def test_the_end_of_play_is_explained(client):
    game = make_game()
    finish(client, start(client, game))
    assert "seen every task" in client.post(game.get_absolute_url()).text
    play_out(game)
    assert "is finished" in client.get(game.get_absolute_url()).text


def test_users_text_stays_text(client):
    game = make_game(name="<i>", question="<i>", description="<i>", labels=["<i>", "<i>x"])
    round = start(client, game)
    pages = [client.get(url) for url in ("/", game.get_absolute_url(), address(round))]
    for page in [*pages, finish(client, round)]:
        assert "&lt;i&gt;" in page.text
        assert "<i>" not in page.text


def test_the_next_player_starts_afresh(client):
    first = start(client, game := make_game())
    client.post(f"/games/{game.slug}/next-player/")
    assert start(client, game).player != first.player


def test_signing_in_keeps_a_guests_play(client):
    round = start(client, game := make_game())
    client.force_login(user := User.objects.create_user("account"))
    other_device = Client()
    other_device.force_login(user)
    assert start(other_device, game) == round


def test_media_serves_items_alone_and_without_a_date(client, settings):
    settings.MEDIA_ROOT.mkdir()
    for name in (item := "a" * 32 + ".jpg", "notes.txt"):
        (settings.MEDIA_ROOT / name).write_bytes(b"x")
    response = client.get(f"/media/{item}")
    assert (response.getvalue(), response["Content-Type"]) == (b"x", "image/jpeg")
    assert not {"Last-Modified", "ETag"} & set(response.headers)
    for name in ("notes.txt", "../secret", "b" * 32 + ".jpg"):
        assert client.get(f"/media/{name}").status_code == 404


def test_a_round_survives_a_new_slug_but_not_a_return_to_draft(client):
    round = start(client, game := make_game())
    for game.slug, game.state, status in [("new", "open", 200), ("new", "draft", 404)]:
        old_address = address(round)
        game.save()
        assert client.get(old_address).status_code == status


def test_a_game_can_require_sign_in(client):
    game = make_game(sign_in_required=True)
    assert client.post(game.get_absolute_url()).url.startswith("/accounts/login/?next=")
    assert not Player.objects.exists()
    client.force_login(User.objects.create_user("account"))
    assert start(client, game).player.user


def test_the_reveal_shows_others_answers_for_solved_tasks_only(client):
    game = make_game(tasks=1, controls_per_round=0)
    play_round(game, choose=wrong)
    for _ in range(2):
        play_round(game)
    assert "Players said" not in finish(client, start(client, game)).text
    page = finish(last := Client(), start(last, game)).text
    assert "You solved this one" in page
    assert re.findall(r"(\d)\D&nbsp;(\w+)", page) == [("4", "cat"), ("1", "dog")]


def test_pages_follow_the_browsers_language(client):
    page = client.get(make_game().get_absolute_url(), headers={"Accept-Language": "it"}).text
    assert ('lang="it"' in page, "Gioca" in page) == (True, True)
