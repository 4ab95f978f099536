from collections import Counter

import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from games.aggregation import proposals as proposing
from games.aggregation.decisions import decide
from games.aggregation.record import Rebuild
from games.datasets.answers import answer_rows, pseudonym
from games.design.labels import why_kept
from games.inference.decisions import Verb
from games.inference.rules import RULES
from games.inference.state import expert_pool
from games.jobs.models import Job
from games.jobs.running import run_job
from games.reports.evaluation import evaluate_game
from games.rewards.jobs import refresh_leaderboard
from games.rewards.leaderboards import spans, standings
from games.rounds.models import Card
from games.studio.rule_form import RuleForm, form_for, rule_fields
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import key, play_out, play_round, right, run_jobs, verify, wrong

CONFIRM = {"confirm": ""}


def url(name, game, *ids):
    return reverse(f"admin:game_{name}", args=[game.pk, *ids])


def results(game):
    return {task.name: task.state for task in game.tasks.all()}


def logged():
    return list(LogEntry.objects.order_by("pk").values_list("user__username", "change_message"))


def rule_data(game, **changes):
    game.refresh_from_db()
    form = form_for(RuleForm, rule_fields())(instance=game)
    data = {field.name: field.value() for field in form} | changes
    return {name: "" if value is None else value for name, value in data.items()}


@pytest.fixture
def preview(admin_client):
    def propose(address, data):
        page = admin_client.post(address, data).url
        run_jobs()
        return page

    return propose


@pytest.fixture
def change(admin_client, preview):
    """Preview and confirm. The preview changes nothing, and says what then happens."""

    def make(game, address, data):
        before, answers = results(game), Card.objects.count()
        page = preview(address, data)
        assert results(game) == before
        told = {e["name"]: e["count"] for e in admin_client.get(page).context["effects"]}
        admin_client.post(page, CONFIRM)
        run_jobs()
        verify(game)
        after = results(game)
        moves = Counter(
            new.status if new.status != old.status else new.label != old.label
            for name in game.tasks.filter(truth="").values_list("name", flat=True)
            for old, new in [(before[name], after[name])]
            if new.status != old.status or new.status == "solved"
        )
        assert list(told.values()) == [moves[m] for m in (True, "solved", "open", "disputed")]
        assert Card.objects.count() == answers
        return told

    return make


@pytest.mark.parametrize("rule", RULES)
def test_excluding_one_who_always_says_empty_gives_the_record_without_them(change, rule):
    game = GameFactory(labels=["empty", "deer"], rule_name=rule, delta=0.5, threshold=0.55)
    names = (["empty"] * 4 + ["deer"]) * 8
    add_tasks(
        game,
        [
            Task(name=f"t{n}", text=f"{name} {n}", truth=key(game, name) if n >= 20 else "")
            for n, name in enumerate(names)
        ],
    )
    lazy = PlayerFactory()
    while play_round(game, lazy, lambda card: key(game, "empty")):
        pass
    play_out(game)
    refresh_leaderboard(game.pk)
    player, before = lazy.participants.get(), results(game)
    address, all_answers = url("exclude", game, player.pk), list(answer_rows(game))
    evaluation = evaluate_game(game)

    def traces():
        refresh_leaderboard(game.pk)
        boards = [standings(game, lazy.pk, span, size=100) for span in spans().values()]
        exported = pseudonym(game.pk, lazy.pk) in {row[1] for row in answer_rows(game)}
        return {exported, *(any(row.own for row in board) for board in boards)}

    assert traces() == {True}
    change(game, address, {"exclude": ""})
    without = results(game)
    assert without != before
    assert traces() == {False}
    assert evaluate_game(game) != evaluation

    change(game, address, {"restore": ""})
    assert (results(game), list(answer_rows(game))) == (before, all_answers)
    assert (traces(), lazy.participants.get().points) == ({True}, player.points)
    assert logged() == [
        ("admin", f"Player {player.pk}: from counted to excluded."),
        ("admin", f"Player {player.pk}: from excluded to counted."),
    ]

    lazy.rounds.all().delete()
    rebuild = Rebuild(game)
    rebuild.catch_up(game.rounds_closed)
    assert without == {task.name: rebuild.state(task.pk, task.truth) for task in game.tasks.all()}


def test_an_excluded_players_later_rounds_earn_and_change_nothing(change):
    game, player = make_game(tasks=8), PlayerFactory()
    play_round(game, player)
    change(game, url("exclude", game, player.participants.get().pk), {"exclude": ""})
    before = results(game)
    play_round(game, player)
    assert results(game) == before
    play_out(game)
    assert (player.participants.get().points, player.participants.get().attendance) == (0, [])
    verify(game)


def test_lowering_the_threshold_and_raising_it_again_gives_the_old_results(change):
    game = make_game()
    for _ in range(3):
        play_round(game)
    before, address = results(game), url("change_rule", game)
    assert change(game, address, rule_data(game, threshold=0.6))["Newly solved"] == 4
    last = game.last_seq
    assert change(game, address, rule_data(game, threshold=0.875))["Reopened"] == 4
    assert results(game) == before
    assert not game.tasks.filter(status="open", seq__lte=last)
    assert logged()[0] == ("admin", "Settings: threshold from 0.875 to 0.6.")


def test_a_preview_counts_labels_that_change(change):
    game = make_game()
    play_round(game, choose=lambda card: right(card) if card.control else wrong(card))
    play_out(game)
    told = change(game, url("change_rule", game), rule_data(game, agreeing=1))
    assert told["Solved with another label"] == 4


def test_correcting_a_control_gives_careful_players_their_weight_back(change, admin_client):
    game = make_game(controls=2)
    control, cat, dog = game.tasks.get(truth=key(game, "cat")), key(game, "cat"), key(game, "dog")
    Task.objects.filter(pk=control.pk).update(text="dog imported as a cat")
    for _ in range(4):
        play_round(game)
    address = url("correct", game, control.pk)
    assert admin_client.get(url("undo", game), {"control": control.name}).url == address
    assert "See what “dog” would change" in admin_client.get(address, {"answer": dog}).text
    for label in (cat, "", "0"):
        assert admin_client.post(address, {"label": label}).url == address

    assert change(game, address, {"label": dog})["Newly solved"] == 4
    assert game.tasks.get(pk=control.pk).pool == expert_pool(dog)
    assert logged() == [("admin", f"Control {control}: from “cat” to “dog”.")]


def test_confirming_twice_or_too_early_or_too_late_does_no_harm(admin_client, preview):
    game = make_game()
    play_round(game)
    address = url("change_rule", game)
    other = preview(address, rule_data(game, alpha=1))
    first = admin_client.post(address, rule_data(game, threshold=0.2)).url
    assert "waiting.js" in admin_client.post(first, CONFIRM, follow=True).text
    assert not logged()
    run_jobs()
    for _ in range(2):
        assert "waiting.js" in admin_client.post(first, CONFIRM, follow=True).text
    assert "Preview again" in admin_client.post(other, CONFIRM, follow=True).text
    game.refresh_from_db()
    assert (game.threshold, game.alpha, len(logged())) == (0.2, 0.7, 1)

    admin_client.post(other)
    run_job(Job.objects.get(name="preview_proposal").pk)  # before the recompute
    assert game.proposals.earliest("pk").preview == {}
    admin_client.post(other, CONFIRM)
    run_jobs()
    game.refresh_from_db()
    assert (game.threshold, game.alpha) == (0.2, 1)
    verify(game)


def test_a_preview_goes_stale_after_much_play(admin_client, preview, monkeypatch):
    monkeypatch.setattr(proposing, "SPARE_ROUNDS", 1)
    page = preview(url("change_rule", game := make_game()), rule_data(game, alpha=1))
    for stale in (False, True):
        play_round(game)
        assert ("Preview again" in admin_client.get(page).text) == stale


def test_a_change_whose_label_is_gone_cannot_be_confirmed(admin_client, preview):
    game = make_game(labels=["cat", "dog", "fox"], controls=2)
    control = game.tasks.exclude(truth="").first()
    page = preview(url("correct", game, control.pk), {"label": key(game, "fox")})
    game.labels.get(name="fox").delete()
    assert "can no longer be made" in admin_client.post(page, CONFIRM, follow=True).text
    assert game.tasks.get(pk=control.pk).truth == control.truth


def test_a_failed_recompute_says_why_and_can_be_tried_again(admin_client, preview):
    page = preview(url("change_rule", game := make_game()), rule_data(game, alpha=1))
    admin_client.post(page, CONFIRM)
    Job.objects.update(state=Job.State.FAILED, error="No space left")
    assert "No space left" in admin_client.get(url("undo", game)).text
    admin_client.post(url("undo", game))
    run_jobs()
    assert "No space left" not in admin_client.get(url("undo", game)).text


def test_only_this_games_designers_reach_its_undo_pages(client, django_user_model, preview):
    game, other = make_game(), make_game()
    play_round(game)
    preview(url("change_rule", game), rule_data(game, alpha=1))
    ids = {
        "exclude": game.participants.get().pk,
        "correct": game.tasks.exclude(truth="").first().pk,
        "proposal": game.proposals.get().pk,
    }
    pages = [url("undo", game), url("change_rule", game), *(url(n, game, ids[n]) for n in ids)]
    client.force_login(user := django_user_model.objects.create_user("ada"))
    other.memberships.create(user=user, role="owner")
    assert {client.post(page).status_code for page in pages} == {404}
    assert {client.post(url(n, other, ids[n])).status_code for n in ids} == {404}
    for role, status in [("reviewer", 403), ("researcher", 403), ("designer", 200)]:
        game.memberships.update_or_create(user=user, defaults={"role": role})
        assert {client.get(page).status_code for page in pages} == {status}


def test_answers_keep_their_meaning_when_labels_are_renamed_and_reordered(change):
    game = make_game()
    play_out(game)
    before, rows = results(game), list(answer_rows(game))
    cat = game.labels.get(name="cat")
    cat.name, cat.position = "lynx", 9
    cat.save()
    assert "cannot be deleted" in why_kept(cat.pk)[0]
    change(game, url("change_rule", game), rule_data(game, alpha=1))
    game.refresh_from_db()
    assert list(game.label_names.values()) == ["dog", "lynx"]
    assert results(game) == before
    assert [row[2] for row in answer_rows(game)] == [r[2].replace("cat", "lynx") for r in rows]


def test_a_label_that_an_earlier_decision_gave_cannot_be_deleted(db):
    game = make_game(labels=["cat", "dog", "fox"], controls=2)
    fox, task = game.labels.get(name="fox"), game.tasks.filter(truth="").first()
    assert not why_kept(fox.pk)
    decide(task, Verb.LABEL, fox.key)
    decide(task, Verb.REOPEN)
    assert "a reviewer has given it" in why_kept(fox.pk)[0]
