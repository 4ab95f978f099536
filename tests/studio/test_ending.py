import csv
from unittest.mock import Mock

import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from games.aggregation.decisions import decide
from games.aggregation.jobs import confirm, propose, recompute_game
from games.catalog.models import Game
from games.datasets.exports import export_game
from games.inference.decisions import Verb
from games.inference.rules import RULES
from games.inference.state import Outcome
from games.jobs.queue import enqueue
from games.players.accounts import next_player
from games.rounds.dealing import deal_round
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import answer, play_round, right, run_jobs, verify, wrong

pytestmark = pytest.mark.django_db

SEEN_ALL = "Your players have seen all that is left"


def url(name, game):
    return reverse(f"admin:game_{name}", args=[game.pk])


def results(game):
    return {task.name: task.state for task in game.tasks.all()}


def exported(game, tmp_path):
    export_game(Game.objects.get(pk=game.pk), "labels", tmp_path / "labels.csv", "csv")
    rows = csv.DictReader((tmp_path / "labels.csv").read_text("utf-8-sig").splitlines())
    columns = "label", "status", "decided_by", "review"
    return {row["task"]: tuple(row[column] for column in columns) for row in rows}


def form_of(client, game):
    page = client.get(url("end", game)).context
    return {"previewed": page["preview"].played, "basis": page["basis"]}


def take_back_form(client, game):
    return {"take_back": client.get(url("end", game)).context["acceptance"]}


def accept(client, game):
    client.post(url("end", game), form_of(client, game))
    run_jobs()
    game.refresh_from_db()


@pytest.fixture
def stuck():
    """Two players have seen all four tasks: they agree on two, differ on one and skip one."""
    game = make_game()
    *_, split, skipped = game.tasks.filter(truth="").order_by("seq")
    for dissents in False, True:

        def choose(card, dissents=dissents):
            if card.task == skipped:
                return Outcome.FLAGGED if dissents else Outcome.SKIPPED
            return wrong(card) if dissents and card.task == split else right(card)

        play_round(game, choose=choose)
    return game


def test_the_dashboard_says_when_the_players_have_nothing_left(stuck, admin_client):
    assert SEEN_ALL in admin_client.get(url("dashboard", stuck)).text
    run_jobs()
    assert "Needs players" in admin_client.get(url("dashboard", stuck)).text
    fill(stuck, tasks=1)
    assert "nothing left to play" not in admin_client.get(url("dashboard", stuck)).text
    play_round(stuck, stuck.participants.first().player)
    page = admin_client.get(url("dashboard", stuck)).text
    assert SEEN_ALL not in page
    assert "1 of the 2 who played lately has nothing left" in page


def test_accepting_ends_the_game_and_the_export_marks_the_labels(stuck, admin_client, tmp_path):
    before = results(stuck)
    page = admin_client.get(url("end", stuck)).text
    assert "Take their leading label</dt><dd>2</dd>" in page
    assert "as no label leads</dt><dd>2</dd>" in page
    assert "<td>2</td><td>2</td>" in page  # Two tasks have two agreeing answers.
    assert results(stuck) == before

    accept(admin_client, stuck)
    rows = exported(stuck, tmp_path)
    cat, dog, split, skipped = stuck.tasks.filter(truth="").order_by("seq")
    assert rows[cat.name] == ("cat", "solved", "accepted", "")
    assert rows[dog.name] == ("dog", "solved", "accepted", "")
    assert rows[split.name][1:] == ("disputed", "", "no leading label")
    assert rows[skipped.name] == ("", "disputed", "", "no leading label")
    assert (stuck.tasks_open, cat.pool, skipped.flags) == (0, "", 1)
    assert SEEN_ALL not in admin_client.get(url("dashboard", stuck)).text
    assert "no label led" in admin_client.get(url("review", stuck)).text
    history = admin_client.get(reverse("admin:tasks_task_change", args=[cat.pk])).text
    assert "The leading labels were accepted" in history
    verify(stuck)

    decide(cat, Verb.LABEL, cat.label)
    assert exported(stuck, tmp_path)[cat.name][2] == "expert"
    verify(stuck)


def test_a_second_click_does_nothing(stuck, admin_client):
    form = form_of(admin_client, stuck)
    for _ in range(2):
        admin_client.post(url("end", stuck), form)
    run_jobs()
    assert "Nothing" not in admin_client.post(url("end", stuck), form, follow=True).text
    run_jobs()
    assert (stuck.decisions.count(), LogEntry.objects.count()) == (4, 1)


@pytest.mark.parametrize("since", ["more play", "a colleague's acceptance"])
def test_a_stale_preview_accepts_nothing(since, stuck, admin_client):
    fill(stuck, tasks=4)
    form = form_of(admin_client, stuck)
    if since != "more play":
        accept(admin_client, stuck)
    play_round(stuck, stuck.participants.first().player)
    page = admin_client.post(url("end", stuck), form, follow=True).text
    run_jobs()
    assert "The game has moved on" in page
    assert stuck.tasks.filter(status="open").count() >= 4


def test_a_stale_page_does_not_take_back_a_newer_acceptance(stuck, admin_client):
    accept(admin_client, stuck)
    form = take_back_form(admin_client, stuck)
    admin_client.post(url("end", stuck), form)
    run_jobs()
    assert "in play already" in admin_client.post(url("end", stuck), form, follow=True).text
    accept(admin_client, stuck)
    assert "has moved on" in admin_client.post(url("end", stuck), form, follow=True).text
    assert stuck.decisions.count() == 4


def test_only_showing_the_dashboard_looks_for_a_standstill(stuck, admin_client, monkeypatch):
    monkeypatch.setattr("games.studio.pages.dashboard.standstill", Mock(side_effect=AssertionError))
    assert admin_client.post(url("dashboard", stuck)).status_code == 302
    assert admin_client.get(url("dashboard", stuck), {"waiting": ""}).status_code == 202


def test_a_click_during_a_recompute_says_that_it_did_nothing(stuck, admin_client):
    form = form_of(admin_client, stuck)
    enqueue(recompute_game, stuck.pk)
    assert "Nothing was changed" in admin_client.post(url("end", stuck), form, follow=True).text
    run_jobs()
    assert not stuck.decisions.exists()


def test_a_label_that_leads_by_one_device_alone_is_listed_for_review(admin_client):
    game, player = make_game(tasks=1), PlayerFactory()
    play_round(game, player)
    play_round(game, next_player(player))
    accept(admin_client, game)
    assert "took turns on one device" in admin_client.get(url("review", game)).text
    verify(game)


def test_tasks_that_nobody_has_seen_stay_open_and_a_round_in_play_still_closes(stuck, admin_client):
    fill(stuck, tasks=30)
    round = deal_round(stuck, PlayerFactory())
    accept(admin_client, stuck)
    assert stuck.tasks_open == 30
    assert not answer(round).is_open
    verify(stuck)


def test_taking_it_back_restores_the_scores_and_the_points(stuck, admin_client):
    def points():
        return sum(stuck.participants.values_list("points", flat=True))

    before = results(stuck), points()
    accept(admin_client, stuck)
    assert points() > before[1]
    admin_client.post(url("end", stuck), take_back_form(admin_client, stuck))
    run_jobs()
    assert (results(stuck), points()) == before
    assert play_round(stuck).size == 6
    verify(stuck)


@pytest.mark.parametrize("rule", RULES)
def test_an_accepted_label_follows_the_exclusion_of_who_gave_it(rule, admin_client):
    game = make_game(tasks=1, rule_name=rule)
    vandal = play_round(game, choose=lambda card: right(card) if card.control else wrong(card))
    accept(admin_client, game)
    assert game.tasks.get(truth="").accepted
    change = propose(game, "player", game.participants.get(player=vandal.player).pk, excluded=True)
    run_jobs()
    confirm(change, None)
    run_jobs()
    task = game.tasks.get(truth="")
    assert (task.status, task.label, task.accepted) == ("disputed", "", False)
    verify(game)


def test_rounds_from_the_first_release_can_be_weighed_again(stuck, admin_client):
    assert "gwap 0.1.0" not in admin_client.get(url("undo", stuck)).text
    Game.objects.update(first_release_rounds=2)
    for page in "undo", "end":
        assert url("weigh_again", stuck) in admin_client.get(url(page, stuck)).text
    proposal = admin_client.post(url("weigh_again", stuck)).url
    run_jobs()
    assert "are weighed again" in admin_client.get(proposal).text
    admin_client.post(proposal, {"confirm": ""})
    assert Game.objects.get().first_release_rounds == 0
