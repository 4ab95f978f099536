"""Every form of the site, sent twice from a browser. A new form needs a row in a table."""
# ruff: noqa: F811

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import RequestFactory

from games.aggregation.jobs import propose
from games.api.models import Key
from games.audits.models import Check
from games.catalog.models import Game
from games.datasets.publishing import publish
from games.jobs.models import Job
from games.studio import repeats
from games.studio.models import Submission
from games.tasks.jobs import receive_upload
from tests.datasets.games import write_bundle
from tests.factories import PlayerFactory, fill
from tests.playing import play_round, run_jobs
from tests.site.test_access import world  # noqa: F401
from tests.studio.signed_in import tab  # noqa: F401

TABLE = b"id,text\n1,one\n"
STUDIO = "/admin/games/{game}/"
# Posts as the button would, past the page's own guard, and gives each reply's status and address.
POST = """(button, times) => Promise.all(Array.from({length: times}, async () => {
    const address = new URL(button.getAttribute("formaction") ?? button.form.getAttribute("action") ?? "", location);
    const reply = await fetch(address, {method: "POST", body: new FormData(button.form, button)});
    return [reply.status, reply.url];
}))"""  # noqa: E501


class Form(NamedTuple):
    source: str  # its template, or the model whose stock page holds it
    address: str
    button: str
    typed: dict[str, str | bytes] = {}
    prepare: Callable = lambda world: None


def add_tasks(world):
    fill(world.game, 8)


def play_a_little(world):
    add_tasks(world)
    play_round(world.game, PlayerFactory())


def upload(world):
    world.rows["upload"] = receive_upload(world.game, SimpleUploadedFile("a.csv", TABLE))


def preview_upload(world):
    upload(world)
    run_jobs()


def preview_change(world):
    world.rows["proposal"] = propose(world.game, "rule", world.game.pk, alpha=2.0)
    run_jobs()


def bundle(world):
    from games.datasets.models import Publication

    Publication.objects.create(game=world.game, licence="CC0-1.0")
    return write_bundle(world.game)


def fail_a_job(world):
    Job.objects.update(state=Job.State.FAILED)


def fail_a_recompute(world):
    from games.aggregation.jobs import recompute_game
    from games.jobs.queue import enqueue

    enqueue(recompute_game, world.game.pk)
    Job.objects.update(state=Job.State.FAILED, error="It failed.")


def update_games(**values):
    return lambda world: Game.objects.update(**values)


def studio(template, route, button, typed=None, prepare=Form._field_defaults["prepare"]):
    return Form(f"studio/{template}.html", STUDIO + route, button, typed or {}, prepare)


SAVE, SURE = "[name=_save]", "#content [type=submit]"
PASSWORDS = {"password1": "a long test password", "password2": "a long test password"}
FORMS = [
    Form("game", "/admin/catalog/game/add/", SAVE, {"name": "Birds"}),
    Form("game", "/admin/catalog/game/{game}/change/", SAVE, {"name": "Birds"}),
    Form("game", "/admin/catalog/game/{game}/delete/", SURE),
    Form("task", "/admin/tasks/task/{task}/change/", SAVE, {"explanation": "Whiskers"}),
    Form("event", "/admin/rewards/event/{event}/change/", SAVE, {"name": "Fete"}),
    Form("user", "/admin/auth/user/add/", SAVE, {"username": "newcomer", **PASSWORDS}),
    Form("group", "/admin/auth/group/add/", SAVE, {"name": "Helpers"}),
    Form("key", "/admin/api/key/{key}/delete/", SURE),
    Form("job", "/admin/jobs/job/{job}/delete/", SURE),
    Form("emailaddress", "/admin/account/emailaddress/{emailaddress}/delete/", SURE),
    Form("socialaccount", "/admin/socialaccount/socialaccount/{socialaccount}/delete/", SURE),
    Form("socialtoken", "/admin/socialaccount/socialtoken/{socialtoken}/delete/", SURE),
    Form("socialapp", "/admin/socialaccount/socialapp/{socialapp}/delete/", SURE),
    Form("api/new_key.html", "/admin/api/key/add/", SURE, {"name": "sync"}),
    studio("checklist", "setup/", "text=Open the game", prepare=update_games(state="draft")),
    studio("imports", "imports/", "#upload button", {"file": TABLE}),
    studio("upload", "imports/{upload}/", "[value=discard]", prepare=upload),
    studio("upload", "imports/{upload}/", "[value=import]", prepare=preview_upload),
    studio("labelling", "setup/controls/", "[name=label]", prepare=add_tasks),
    studio("settings_file", "settings-file/", "text=Load settings", {"file": b'name = "B"'}),
    studio("team", "team/", "button[value=reviewer]"),
    studio("team", "team/", "button:text('Save')", {"username": "player"}),
    studio("exports", "exports/", "[value=labels]"),
    studio("publishing", "publish/", "text=Save and write"),
    studio("publishing", "publish/", "text=Publish this bundle", prepare=bundle),
    studio("publishing", "publish/", "button:text('Withdraw')", {}, lambda w: publish(bundle(w))),
    studio("undo", "undo/", "text=Try again", prepare=fail_a_recompute),
    studio("undo_rule", "undo/rule/", "text=See what would change", {"alpha": "2"}),
    studio("undo_player", "undo/player/{participant}/", "[name=exclude]"),
    studio("undo_control", "undo/control/{task}/", "[name=label]:has-text('dog')"),
    studio("undo_proposal", "undo/{proposal}/", "[name=confirm]", prepare=preview_change),
    studio(
        "first_release",
        "undo/",
        "[action$='weights/'] button",
        prepare=update_games(first_release_rounds=1),
    ),
    studio("end", "end/", "button:text('Accept the leading')", prepare=play_a_little),
    studio("report", "dashboard/", ".as-of button", prepare=fail_a_job),
    studio(
        "audit", "audit/", "button:has-text('Draw')", {}, lambda w: Check.objects.all().delete()
    ),
    studio("audit_check", "audit/", "[name=unsure]"),
    Form("studio/decide.html", "/admin/tasks/task/{task}/change/", "[value=withdraw]"),
]


def test_every_form_is_in_a_table(world):
    request = RequestFactory().get("/")
    request.user = world.users["superuser"]
    stock = {
        model._meta.model_name
        for model, page in admin.site._registry.items()
        if any(page.get_model_perms(request)[verb] for verb in ("add", "change", "delete"))
    }
    folder = Path(settings.TEMPLATES[0]["DIRS"][0])
    found = Counter(
        {
            path.relative_to(folder).as_posix(): path.read_text("utf-8").count('method="post"')
            for path in folder.rglob("*.html")
        }
    )
    listed = Counter(form.source for form in FORMS)
    assert stock <= set(listed)
    assert not found - listed


def stored():
    """Every row, but for the sessions, which hold messages."""
    models = [model for model in apps.get_models() if model._meta.model_name != "session"]
    models.remove(Submission)
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def open_form(tab, world, form):
    form.prepare(world)
    tab.goto(form.address.format(**{name: row.pk for name, row in world.rows.items()}))
    for name, value in form.typed.items():
        if isinstance(value, bytes):
            tab.set_input_files(f"#id_{name}", {"name": "a.csv", "mimeType": "", "buffer": value})
        else:
            tab.fill(f"#id_{name}", value)
    return tab.locator(form.button).first


def name_of(form):
    return f"{form.source} {form.button}"


@pytest.mark.parametrize("form", FORMS, ids=name_of)
def test_a_form_sent_again_changes_nothing_more(tab, world, form):
    button, before = open_form(tab, world, form), stored()
    [(status, address)] = button.evaluate(POST, 1)
    assert status < 400
    after_one = stored()
    assert after_one != before
    [again] = button.evaluate(POST, 1)
    assert stored() == after_one
    assert again == [200, address] or status == 201


@pytest.mark.parametrize(
    ("source", "model"),
    [
        ("game", "catalog.Game"),
        ("studio/imports.html", "tasks.Upload"),
        ("studio/exports.html", "datasets.Export"),
    ],
)
def test_posts_that_arrive_together_make_one_row(tab, world, source, model):
    rows = apps.get_model(model).objects
    button = open_form(tab, world, next(form for form in FORMS if form.source == source))
    before = rows.count()
    first, *others = button.evaluate(POST, 3)
    assert (rows.count(), others) == (before + 1, [first, first])


def test_a_double_click_shows_the_new_key_and_a_reload_makes_no_other(tab, world):
    tab.goto("/admin/api/key/add/")
    tab.fill("#id_name", "sync")
    tab.locator(SURE).dblclick(delay=20)
    assert tab.input_value("#secret").startswith(Key.prefix)
    tab.reload()
    assert repeats.MADE_ALREADY in tab.inner_text("body")
    assert Key.objects.filter(name="sync").count() == 1


def test_a_second_click_does_not_label_the_next_task(tab, world):
    add_tasks(world)
    tab.goto(f"/admin/games/{world.game.pk}/setup/controls/")
    controls = world.game.tasks.exclude(truth="")
    before = controls.count()
    with tab.expect_navigation():
        tab.locator("[name=label]").first.click()
    tab.locator("[name=label]").first.hover()
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    with tab.expect_navigation():
        tab.click("[name=skip]")
    assert controls.count() == before + 1


def test_a_post_whose_first_try_never_ended_is_not_done_again(tab, world, monkeypatch):
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0)
    button = open_form(tab, world, FORMS[0])
    button.evaluate(POST, 1)
    Submission.objects.update(location="")  # as when the server is killed
    with tab.expect_navigation():
        button.click()
    assert repeats.UNFINISHED in tab.inner_text("body")
    assert Game.objects.filter(name="Birds").count() == 1
