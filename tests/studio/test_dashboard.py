import pytest
from django.urls import reverse

from games.aggregation.decisions import decide
from games.inference.decisions import Verb
from games.jobs.models import Job
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import careless, play_out, play_round, run_jobs, wrong


def page(client, name, game):
    url = reverse(f"admin:game_{name}", args=[game.pk])
    assert "Working out the first figures" in client.get(url).text
    assert client.get(url, {"waiting": ""}).status_code == 202
    run_jobs()
    assert client.get(url, {"waiting": ""}).status_code == 204
    return client.get(url).text


def test_an_empty_game_says_what_is_to_come(admin_client):
    game = GameFactory(labels=[])
    assert "No task is solved yet" in page(admin_client, "dashboard", game)
    assert "nothing to evaluate" in page(admin_client, "evaluation", game)


def test_charts_have_their_numbers_and_users_text_stays_text(admin_client):
    game = make_game(tasks=24, controls=24, labels=["</script><i>", "dog"])
    spammer = PlayerFactory(name="<i>Wren")
    while play_round(game, spammer, wrong):
        pass
    play_out(game)
    text = page(admin_client, "dashboard", game)
    assert text.count("<canvas") == text.count("<summary>The numbers") == 6
    assert "<i>" not in text
    participant = game.participants.get(player=spammer)
    assert reverse("admin:game_exclude", args=[game.pk, participant.pk]) in text
    assert "<td>168</td>" in page(admin_client, "evaluation", game)  # Eq. 4: 24 * (3 * 2 + 1)


def test_a_failure_is_shown_and_waits_to_be_tried_again(admin_client):
    url = reverse("admin:game_dashboard", args=[make_game().pk])
    admin_client.get(url)
    Job.objects.update(state="failed", error="Disk full")
    assert "Disk full" in admin_client.get(url).text
    assert Job.objects.get().state == "failed"
    admin_client.post(url)
    assert Job.objects.get().state == "waiting"


@pytest.mark.parametrize("name", ["dashboard", "evaluation"])
def test_reviewers_and_outsiders_are_kept_out(client, django_user_model, name):
    ours, theirs, user = make_game(), make_game(), django_user_model.objects.create(username="r")
    ours.memberships.create(user=user, role="reviewer")
    client.force_login(user)
    urls = [reverse(f"admin:game_{name}", args=[game.pk]) for game in (ours, theirs)]
    assert [client.get(url).status_code for url in urls] == [403, 404]


@pytest.mark.parametrize(
    ("rule", "shows"), [("paper", "0.00 → 0.06"), ("adaptive", "without the scores in between")]
)
def test_a_task_tells_its_history(admin_client, rule, shows):
    game = make_game(tasks=1, rule_name=rule)
    play_round(game, choose=careless)
    task = game.tasks.get(truth="")
    decide(task, Verb.REOPEN)
    text = admin_client.get(reverse("admin:tasks_task_change", args=[task.pk])).text
    assert shows in text
    assert "Reopened by the team" in text
    assert "do not end at the stored scores" not in text
