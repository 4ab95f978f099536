import pytest
from django.contrib.auth.models import Permission, User

from games.studio.admin.tasks import TaskAdmin
from games.tasks.adding import recast_tasks
from tests.factories import make_game

pytestmark = pytest.mark.django_db
TASKS = "/admin/tasks/task/"


def act(client, action, tasks, query=""):
    data = {"action": action, "_selected_action": [task.pk for task in tasks]}
    return client.post(TASKS + query, data, follow=True).text


def save(client, task, **data):
    return client.post(f"{TASKS}{task.pk}/change/", data)


def experts(game):
    return list(game.tasks.exclude(truth=""))


def lessons(game):
    return dict(game.tasks.exclude(lesson="").values_list("pk", "lesson"))


def test_actions_pick_among_expert_controls_only(admin_client):
    game = make_game(controls=6)
    first, second, *_ = experts(game)
    page = act(admin_client, "show_in_tutorial", [first, *game.tasks.filter(truth="")])
    assert "Left as they were: 4 tasks" in page
    act(admin_client, "show_in_guide", [second])
    assert lessons(game) == {first.pk: "tutorial", second.pk: "guide"}
    assert list(admin_client.get(f"{TASKS}?lesson__exact=guide").context["cl"].result_list) == [
        second
    ]
    assert "1 task no longer" in act(admin_client, "stop_showing", [second], "?lesson__exact=guide")
    assert lessons(game) == {first.pk: "tutorial"}


def test_a_tasks_page_writes_only_the_lesson_and_explanation(admin_client, monkeypatch):
    game = make_game(controls=5)
    task = experts(game)[0]
    save_model = TaskAdmin.save_model

    def save_after_play(*args):
        game.tasks.filter(pk=task.pk).update(answers=7)  # since the page read the task
        save_model(*args)

    monkeypatch.setattr(TaskAdmin, "save_model", save_after_play)
    before = game.tasks.values().get(pk=task.pk)
    save(admin_client, task, lesson="guide", explanation="Whiskers.", name="x", status="open")
    changes = {"answers": 7, "lesson": "guide", "explanation": "Whiskers."}
    assert game.tasks.values().get(pk=task.pk) == before | changes
    assert lessons(game) == {task.pk: "guide"}
    assert save(admin_client, game.tasks.filter(truth="")[0], lesson="guide").status_code == 403


def test_an_open_game_keeps_enough_controls(admin_client):
    game = make_game(controls=5)
    first, second, *_ = experts(game)
    assert "worth of controls" in act(admin_client, "show_in_guide", [first, second])
    assert not lessons(game)
    save(admin_client, first, lesson="tutorial")
    page = save(admin_client, second, lesson="tutorial", explanation="Typed with care.").text
    assert "worth of controls" in page
    assert "Typed with care." in page
    assert lessons(game) == {first.pk: "tutorial"}


def test_staff_who_may_only_view_tasks_cannot_pick(client):
    game = make_game(controls=6)
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_task"))
    client.force_login(viewer)
    act(client, "show_in_guide", experts(game)[:1])
    assert save(client, experts(game)[0], lesson="guide").status_code == 403
    assert not lessons(game)


def test_an_import_does_not_turn_a_lesson_into_an_open_task(admin_client):
    game = make_game(controls=6)
    lesson, other, *_ = experts(game)
    save(admin_client, lesson, lesson="tutorial")
    assert recast_tasks(game, {lesson.name: "", other.name: ""}) == 1
    assert lesson in experts(game)
    assert other not in experts(game)
