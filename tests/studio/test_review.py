import re

import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse
from django.utils.html import strip_tags

from games.aggregation.jobs import recompute_game
from games.audits.checks import Accuracy, audit_of
from games.datasets.models import Publication
from games.datasets.publishing import basis_of
from games.design.labels import why_kept
from games.inference.state import Outcome
from tests.factories import fill, make_game
from tests.playing import key, play_out, play_round, right, run_jobs, verify

pytestmark = pytest.mark.django_db


def passing(outcome):
    return lambda card: right(card) if card.control else outcome


def decide(client, task, **form):
    return client.post(
        reverse("admin:game_decide_task", args=[task.game_id, task.pk]), form, follow=True
    )


def test_the_queue_goes_through_disputed_tasks_and_logs_each_decision(admin_client):
    game = make_game(tasks=3)
    for _ in range(3):
        play_round(game, choose=passing(Outcome.SKIPPED))
    queue = reverse("admin:game_review", args=[game.pk])
    first, second, third = game.tasks.filter(truth="").order_by("seq")
    assert admin_client.get(queue, {"after": first.seq}).context["task"] == second

    assert decide(admin_client, first, label=key(game, "dog")).context["task"] == second
    decide(admin_client, second, verb="reopen")
    assert "Nothing to review" in decide(admin_client, third, verb="withdraw").text
    statuses = game.tasks.filter(truth="").order_by("pk").values_list("status", flat=True)
    assert (list(statuses), LogEntry.objects.count()) == (["solved", "open", "withdrawn"], 3)
    verify(game)


@pytest.mark.parametrize("outcome", [Outcome.FLAGGED, Outcome.BROKEN])
def test_one_report_reaches_the_designer_and_can_be_dismissed(admin_client, outcome):
    play_round(game := make_game(tasks=1), choose=passing(outcome))
    task = admin_client.get(reverse("admin:game_review", args=[game.pk])).context["task"]
    assert task.status == "open"
    assert "Nothing to review" in decide(admin_client, task, verb="keep").text
    verify(game)


def test_another_label_for_an_expert_control_leads_to_a_preview(admin_client):
    game = make_game()
    control = game.tasks.filter(truth=key(game, "cat")).first()
    page = decide(admin_client, control, label=key(game, "dog"))
    assert page.redirect_chain[0][0].startswith(
        reverse("admin:game_correct", args=[game.pk, control.pk])
    )
    assert not game.decisions.exists()


def task_page(client, task):
    return client.get(reverse("admin:tasks_task_change", args=[task.pk]))


def seen_on(page):
    return re.search(r'name="seen" value="(\d+)"', page.text)[1]


def take_back(client, task, seen):
    address = reverse("admin:game_take_back_decision", args=[task.game_id, task.pk])
    return client.post(address, {"seen": seen}, follow=True)


def test_a_second_reviewer_is_told_of_the_first_ones_decision_and_does_not_undo_it(admin_client):
    play_round(game := make_game(tasks=1), choose=passing(Outcome.FLAGGED))
    page = admin_client.get(reverse("admin:game_review", args=[game.pk]))
    task, stale = page.context["task"], seen_on(page)
    decide(admin_client, task, verb="withdraw", seen=stale)

    assert "that decision already" in decide(admin_client, task, verb="withdraw", seen=stale).text
    refusal = decide(admin_client, task, label=key(game, "cat"), seen=stale)
    assert "Withdrawn by the team" in refusal.text
    assert (game.tasks.get(pk=task.pk).status, game.decisions.count()) == ("withdrawn", 1)

    decide(admin_client, task, label=key(game, "cat"), seen=seen_on(task_page(admin_client, task)))
    assert game.tasks.get(pk=task.pk).status == "solved"


@pytest.mark.parametrize("rule", ["paper", "adaptive"])
@pytest.mark.parametrize("verb", ["withdraw", "reopen", "label"])
def test_taking_a_decision_back_restores_the_players_result_and_points(admin_client, verb, rule):
    play_out(game := make_game(controls=6, rule_name=rule))
    task = game.tasks.filter(label=key(game, "cat"), truth="").first()

    def result():
        game.refresh_from_db()
        points = list(task.cards.order_by("pk").values_list("points", flat=True))
        return game.tasks.get(pk=task.pk).state, points, game.tasks_solved, game.tasks_total

    before = result()
    slip = decide(admin_client, task, verb=verb, label=key(game, "dog")).context["revocable"]
    assert result() != before
    assert "waiting.js" in take_back(admin_client, task, slip.pk).text
    assert "taken back already" in take_back(admin_client, task, slip.pk).text
    run_jobs()
    assert result() == before
    verify(game)


def test_a_stale_page_takes_back_nothing_once_a_later_decision_stands(admin_client):
    task = make_game().tasks.filter(truth="").first()
    first = decide(admin_client, task, verb="reopen").context["revocable"]
    decide(admin_client, task, verb="withdraw")
    assert "Nothing was changed" in take_back(admin_client, task, first.pk).text
    assert task.decisions.count() == 2


def test_review_tells_unsuitable_from_broken_since_the_last_look(admin_client):
    game = make_game(tasks=1)
    queue = reverse("admin:game_review", args=[game.pk])
    for outcome in [Outcome.FLAGGED, Outcome.FLAGGED, Outcome.BROKEN]:
        play_round(game, choose=passing(outcome))
    page = admin_client.get(queue)
    assert "Flagged as unsuitable 2 times, reported as broken once." in page.text
    decide(admin_client, page.context["task"], verb="reopen")
    play_round(game, choose=passing(Outcome.BROKEN))
    assert "<b>Reported as broken once.</b>" in admin_client.get(queue).text


def test_a_solved_task_keeps_its_flags_in_review_and_in_the_list(admin_client):
    play_round(game := make_game(tasks=1), choose=passing(Outcome.FLAGGED))
    play_out(game)
    page = admin_client.get(reverse("admin:game_review", args=[game.pk]))
    assert "solved as “cat”" in page.text

    def listed(choice):
        filters = {"game": game.pk, "flagged": choice}
        return admin_client.get(reverse("admin:tasks_task_changelist"), filters)

    def counts():
        return [listed(c).context["cl"].result_count for c in ["waiting", "flagged", "broken"]]

    assert "Flagged as unsuitable once" in listed("waiting").text
    assert counts() == [1, 1, 0]
    decide(admin_client, page.context["task"], verb="keep")
    assert counts() == [0, 1, 0]


def test_a_tutorial_example_is_never_said_to_be_back_in_play(admin_client):
    example = (game := make_game()).tasks.exclude(truth="").first()
    game.tasks.filter(pk=example.pk).update(lesson="tutorial")
    assert "Deal it again" not in task_page(admin_client, example).text
    assert "is in the tutorial, and is not" in decide(admin_client, example, verb="reopen").text


def test_every_page_gives_one_total_straight_after_a_withdrawal(admin_client):
    play_out(game := make_game())
    dashboard = reverse("admin:game_dashboard", args=[game.pk])
    admin_client.get(dashboard)
    run_jobs()
    decide(admin_client, game.tasks.filter(truth="").first(), verb="withdraw")
    decide(admin_client, game.tasks.exclude(truth="").first(), verb="withdraw")
    exports = reverse("admin:game_exports", args=[game.pk])
    for address in [dashboard, exports, game.get_absolute_url()]:
        words = " ".join(strip_tags(admin_client.get(address).text).split())
        assert "3 of 3" in words, address


def test_wilson_intervals_match_the_published_examples():
    # Newcombe (1998), table I.
    assert Accuracy(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Accuracy(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)


def audit(client, game):
    """Draw, and give each task its right label. Returns the page of results."""
    page = client.post(reverse("admin:game_audit", args=[game.pk]), follow=True)
    for check in game.checks.filter(done=False).order_by("pk"):
        assert f"{check.task.text}<" in page.text
        assert f">{check.task.name}<" not in page.text
        address = reverse("admin:game_audit_check", args=[game.pk, check.pk])
        page = client.post(address, {"label": key(game, check.task.text.split()[0])}, follow=True)
    return page


@pytest.fixture
def half_wrong():
    game = make_game(tasks=8)
    play_out(game, lambda card: right(card) if card.control else key(game, "cat"))
    return game


def test_a_blind_audit_measures_accuracy_and_corrections_do_not_flatter_it(
    admin_client, half_wrong
):
    game = half_wrong
    assert "50.0% (95% interval 21.5% to 78.5%)" in audit(admin_client, game).text

    for check in audit_of(game).misses:
        decide(admin_client, check.task, label=check.label)
    assert audit_of(game)[:4] == ((4, 8), {"cat": (4, 8)}, 0, False)
    fill(game, tasks=4)
    play_out(game)
    assert audit_of(game).outgrown


def answer_check(client, check, name, **form):
    address = reverse("admin:game_audit_check", args=[check.game_id, check.pk])
    return client.post(address, {"label": key(check.game, name), **form}, follow=True)


def test_a_wrong_key_in_the_audit_is_corrected_but_not_by_a_stale_page(admin_client):
    play_out(game := make_game())
    admin_client.post(reverse("admin:game_audit", args=[game.pk]))
    check, cat = game.checks.filter(players_label=key(game, "dog")).first(), key(game, "cat")
    assert "Change my last answer" in answer_check(admin_client, check, "cat").text
    assert "was not stored" in answer_check(admin_client, check, "dog").text
    answer_check(admin_client, check, "dog", replacing=cat)
    audit(admin_client, game)
    assert (audit_of(game).overall, audit_of(game).corrected) == ((4, 4), 0)

    basis = basis_of(Publication.of(game))
    page = answer_check(admin_client, check, "cat", replacing=key(game, "dog"))
    assert "1 of their answers was corrected" in page.text
    assert audit_of(game).overall == (3, 4)
    assert basis_of(Publication.of(game)) != basis


def test_a_new_draw_leaves_the_finished_audit_in_view_and_can_be_cancelled(admin_client):
    play_out(game := make_game())
    audit(admin_client, game)
    fill(game, tasks=4)
    play_out(game)
    address = reverse("admin:game_audit", args=[game.pk])
    admin_client.post(address)
    answered, dropped = game.checks.filter(done=False, players_label=key(game, "dog"))
    assert "accuracy of 100.0%" in answer_check(admin_client, answered, "cat").text
    assert "4 of 4 tasks" in admin_client.get(address, {"results": ""}).text

    assert "4 of 5 tasks" in admin_client.post(address, {"cancel": dropped.pk}, follow=True).text
    assert "draw was cancelled" in answer_check(admin_client, dropped, "dog").text

    admin_client.post(address)
    assert "A draw is under way already" in admin_client.post(address, follow=True).text
    admin_client.post(address, {"cancel": dropped.pk})  # From a page of the cancelled draw.
    assert game.checks.filter(done=False).exists()


def test_reopening_an_audits_misses_does_not_flatter_it(admin_client, half_wrong):
    audit(admin_client, game := half_wrong)
    for check in audit_of(game).misses:
        decide(admin_client, check.task, verb="reopen")
    assert audit_of(game).overall == (4, 8)
    play_out(game)
    assert (audit_of(game).overall, audit_of(game).misses) == ((4, 8), [])


def test_an_audit_follows_a_recompute_unless_a_label_was_decided_since_the_draw(admin_client):
    play_out(game := make_game())
    decide(admin_client, game.tasks.filter(truth="").first(), verb="reopen")
    play_out(game)
    audit(admin_client, game)
    decide(admin_client, game.tasks.filter(truth="").last(), verb="keep")
    assert audit_of(game).overall == (4, 4)
    game.delta = 0.01
    game.save()
    recompute_game(game.pk)
    assert audit_of(game) is None


@pytest.mark.parametrize("field", ["label", "players_label"])
def test_a_label_that_an_audit_uses_is_kept(field):
    game = make_game(controls=2, labels=["cat", "dog", "fox"])
    fox = game.labels.get(name="fox")
    assert not why_kept(fox.pk)
    game.checks.create(task=game.tasks.first(), solved_then=1, **{field: fox.key})
    assert "an audit" in why_kept(fox.pk)[0]
