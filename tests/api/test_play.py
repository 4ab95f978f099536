from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from games.players.models import Consent, Player
from games.rounds.models import Round
from tests.api.calling import Api, follow, guest, member
from tests.factories import GameFactory, make_game
from tests.playing import key, run_jobs, verify

pytestmark = pytest.mark.django_db


def start(api, game, body=None, status=None):
    return api("POST", f"play/{game.slug}/rounds/", body, status)


def answer(api, game, round, status=None, **body):
    path = f"play/{game.slug}/rounds/{round['id']}/answers/"
    return api("POST", path, {"position": round["position"], **body}, status)


def finish(api, game):
    round = start(api, game)
    while card := round["card"]:
        round = answer(api, game, round, answer=[key(game, card["item"]["text"].split()[0])])
    return round


def test_a_card_tells_only_its_item_until_the_close():
    game, api = make_game(), guest()
    game.tasks.update(data={"secret": "hidden"})
    round = start(api, game)
    for card in Round.objects.get().cards.order_by("position"):
        item = {"text": card.task.text, "image": None, "parts": {}, "columns": {}}
        item["withdrawn"] = False
        assert round == {
            **{"id": card.round_id, "size": 6, "position": card.position, "seconds_left": None},
            **{"card": {"item": item, "candidates": []}, "result": None, "first_answer": None},
        }
        round = answer(api, game, round, answer=[key(game, card.task.text.split()[0])])
    cards = round["result"]["cards"]
    told = sorted((card["verdict"], bool(card["known"])) for card in cards)
    assert told == [("right", True)] * 2 + [("waiting", False)] * 4
    run_jobs()
    (row,) = api("GET", f"play/{game.slug}/leaderboard/")["rows"]
    assert (row["own"], row["points"]) == (True, round["result"]["points"])
    assert round["result"]["seen_all"]
    assert start(api, game, status=409)["code"] == "seen_all"
    verify(game)


def test_a_card_keeps_its_first_answer_and_a_round_is_its_players():
    game, api = make_game(), guest()
    round = start(api, game)
    assert "answer" in answer(api, game, round, 400, answer=["cow"])["fields"]
    assert "answer" in answer(api, game, round, 400)["fields"]
    assert "position" in answer(api, game, round, 400, position=3, outcome="skipped")["fields"]
    answer(guest(), game, round, 404, outcome="skipped")
    after = answer(api, game, round, outcome="skipped")
    told = answer(api, game, round, answer=[key(game, "cat")])
    assert told["first_answer"] == {"position": 0, "outcome": "skipped", "given": ""}
    assert told | {"first_answer": None} == after == start(api, game)
    assert Round.objects.get().cards.get(position=0).outcome == "skipped"


def test_only_a_different_answer_is_told_that_the_first_stands_up_to_the_last_card():
    game, api = make_game(), guest()
    round = start(api, game)
    while round["card"]:
        after = answer(api, game, round, answer=[key(game, "cat")])
        assert after["first_answer"] is None
        assert answer(api, game, round, answer=[key(game, "cat")]) == after
        first = {"position": round["position"], "outcome": "answered", "given": "cat"}
        told = answer(api, game, round, answer=[key(game, "dog")])
        assert told == after | {"first_answer": first}
        round = after


def test_passing_a_withdrawn_card_again_after_the_close_is_a_plain_repeat():
    game, api = make_game(), guest()
    round = start(api, game)
    answer(api, game, round, outcome="broken")
    finish(api, game)
    Round.objects.get().cards.filter(position=0).update(outcome="withdrawn")
    assert answer(api, game, round, outcome="broken")["first_answer"] is None
    assert answer(api, game, round, outcome="skipped")["first_answer"]["outcome"] == "broken"


@pytest.mark.parametrize(
    ("kind", "row", "given", "label"),
    [
        ("several", {}, [], "(none)"),
        ("open", {}, [" Bridge"], "bridge"),
        ("candidates", {"candidates": ["b|c", "a"]}, ["b|c"], "b|c"),
        ("candidates", {"candidates": ["a"]}, [], "(none)"),
    ],
)
def test_each_kind_of_question_goes_from_task_to_result(kind, row, given, label):
    game = GameFactory(kind_name=kind, controls_per_round=0, delta=1, threshold=0.5)
    owner, api = member(game), guest()
    owner("POST", f"games/{game.slug}/tasks/", {"tasks": [{"id": 1, "lat": 1, "lon": 2, **row}]})
    round = start(api, game)
    assert round["card"]["item"]["parts"] == {"place": {"lat": 1, "lon": 2}}
    assert round["card"]["candidates"] == sorted(row.get("candidates", []))
    assert answer(api, game, round, answer=given)["result"]["cards"][0]["verdict"] == "solved"
    follow(owner, game, held := {})
    assert (held["1"]["label"], max(held["1"]["scores"].values())) == (label, 1)


def test_an_answer_after_the_timer_is_dropped():
    game, api = make_game(round_seconds=600), guest()
    round = start(api, game)
    assert 0 < round["seconds_left"] <= 600
    Round.objects.update(ends_at=timezone.now() - timedelta(seconds=5))
    (card,) = answer(api, game, round, answer=[key(game, "cat")])["result"]["cards"]
    assert card["verdict"] == "passed"


def test_consent_is_to_the_present_text():
    game, api = make_game(consent="Old"), guest()
    old = api("GET", f"play/{game.slug}/")["consent_version"]
    game.consent = "New"
    game.save()
    assert "consent" in start(api, game, {"consent": old}, 400)["fields"]
    assert not Round.objects.exists()
    start(api, game, {"consent": api("GET", f"play/{game.slug}/")["consent_version"]})
    assert Consent.objects.get().wording.text == "New"


def test_signing_in_keeps_a_guests_play_and_gives_no_role():
    game, closed, visitor = make_game(), make_game(sign_in_required=True), guest()
    user = member(game).user
    finish(visitor, game)
    assert start(visitor, closed, status=403)["code"] == "sign_in_required"
    visitor("POST", "sign-in/", {"username": user.username, "password": "wrong"}, 400)
    credentials = {"username": user.username, "password": "a long password"}
    api = Api(visitor("POST", "sign-in/", credentials)["token"])
    visitor("GET", "me/", status=401)
    assert len(api("GET", "me/data/")["answers"]) == 6
    start(api, closed)
    api("GET", f"games/{game.slug}/results/", status=403)
    api("DELETE", "me/", status=409)  # the game's only owner
    User.objects.update(is_active=False)
    api("GET", "me/", status=401)
    user.set_password("another long password")
    user.save()
    api("GET", "me/", status=401)


def test_a_guest_erases_themselves_and_their_answers_stay():
    game, api = make_game(), guest()
    finish(api, game)
    assert api("PATCH", "me/", {"credit": "A name"})["credit"] == "A name"
    api("DELETE", "me/")
    api("GET", "me/", status=401)
    player = Player.objects.get()
    assert (player.erased, player.credit, player.tokens.count()) == (True, "", 0)
    assert game.tasks.filter(answers=1).count() == 4


def test_what_the_pages_hide_is_hidden():
    draft, paused = make_game(state="draft"), make_game(state="paused", show_leaderboards=False)
    make_game(listed=False)
    api = guest()
    assert [game["slug"] for game in api("GET", "play/")["results"]] == [paused.slug]
    api("GET", f"play/{draft.slug}/", status=404)
    api("GET", f"play/{paused.slug}/leaderboard/", status=404)
    assert start(api, paused, status=409)["code"] == "paused"
    assert api("GET", f"play/{paused.slug}/lessons/") == []
