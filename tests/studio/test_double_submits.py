"""Every form of the site, sent twice from a browser. A new form needs a row in a table."""
# ruff: noqa: F811

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client, RequestFactory
from playwright.sync_api import expect

from games.aggregation.jobs import propose, recompute_game
from games.api.models import Key
from games.audits.models import Check
from games.catalog.models import Game
from games.datasets.publishing import publish
from games.imports.jobs import receive_upload
from games.jobs.models import Job
from games.jobs.queue import enqueue
from games.reports.jobs import latest_report
from games.studio import double_clicks as repeats
from games.studio.models import Submission
from games.studio.setup import setup_path
from tests.datasets.games import write_bundle
from tests.factories import PlayerFactory
from tests.play.test_account_pages import Provider, served  # noqa: F401
from tests.playing import answer, play_round, run_jobs
from tests.site.test_access import world  # noqa: F401
from tests.studio.preparing import add_example, add_tasks, miss_in_audit
from tests.studio.signed_in import tab  # noqa: F401

TABLE = b"id,text\n1,one\n"
STUDIO = "/admin/games/{game}/"
# Posts as the button would, past the page's own guard, and gives each reply's status and address.
POST = """(button, times) => Promise.all(Array.from({length: times}, async () => {
    const data = new FormData(button.form, button);
    const body = button.form.enctype.startsWith("multipart") ? data : new URLSearchParams(data);
    const address = button.getAttribute("formaction") ?? button.form.getAttribute("action") ?? "";
    const reply = await fetch(address, {method: "POST", body});
    return [reply.status, reply.url];
}))"""
# A page that follows a job would reload between the two posts.
STOP_FOLLOWING_JOBS = """() => {
    const real = fetch;
    window.fetch = (address, options) => options ? real(address, options) : new Promise(() => {});
}"""


class Form(NamedTuple):
    source: str  # its template, or the model whose stock page holds it
    address: str
    button: str
    typed: dict[str, str | bytes] = {}
    prepare: Callable | None = None
    clicks: tuple[str, ...] = ()  # that lead from the address to the form
    as_guest: bool = False
    stores: bool = True  # False if it changes only a cookie or the session
    action: str = ""  # The bulk action to choose, with every row of the list ticked.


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
    return write_bundle(world.game)


def report(world):
    latest_report(world.game, "statistics")
    run_jobs()


def allow_mail(world):
    world.settings.EMAIL_URL = "smtp://mail.invalid"  # tests keep mail in memory
    EmailAddress.objects.update(verified=True, primary=True)
    User.objects.filter(username="player").update(email="player@example.org")


def end_early(world):
    play_a_little(world)
    world.tab.goto(f"/admin/games/{world.game.pk}/end/")
    with world.tab.expect_navigation():
        world.tab.click("button:text('Accept the leading')")
    run_jobs()


def finish_a_round(world):
    tab = world.tab
    add_tasks(world)
    tab.goto(world.game.get_absolute_url())
    tab.click(PLAY)
    tab.wait_for_selector("[name=label]")
    round = world.game.rounds.latest("pk")
    answer(round)
    tab.goto(f"{world.game.get_absolute_url()}rounds/{round.pk}/")


def give_up_points(world):
    finish_a_round(world)
    world.tab.click("text=Next player")
    world.tab.check("[name=sure]")


def be_sure_to_erase(world):
    finish_a_round(world)
    world.tab.goto("/privacy/")
    world.tab.check("[name=sure]")


def follow_reset_link(world):
    allow_mail(world)
    Client().post("/accounts/password/reset/", {"email": "player@example.org"})
    world.tab.goto(re.search(r"/accounts/\S+", mail.outbox.pop().body)[0])


def open_address_page(world):
    allow_mail(world)
    User.objects.filter(is_superuser=True).update(email="root@example.org")
    world.tab.goto("/accounts/email/")
    world.tab.fill("[name=password]", "x")
    with world.tab.expect_navigation():
        world.tab.click(MAIN)


def open_setup(world):
    User.objects.update(is_superuser=False)
    world.tab.goto(setup_path())


def ask_for_consent(world):
    add_tasks(world)
    Game.objects.update(consent="May we?")


def fail_a_recompute(world):
    enqueue(recompute_game, world.game.pk)
    Job.objects.update(state=Job.State.FAILED, error="It failed.")


def fail_a_preview(world):
    world.rows["proposal"] = propose(world.game, "rule", world.game.pk, alpha=2.0)
    Job.objects.update(state=Job.State.FAILED, error="It failed.")


def update_games(**values):
    return lambda world: Game.objects.update(**values)


def studio(template, route, *rest, **options):
    return Form(f"studio/{template}.html", STUDIO + route, *rest, **options)


def guest(template, address, *rest, **options):
    return Form(f"{template}.html", address, *rest, as_guest=True, **options)


def bulk(model, action, prepare=None, query=""):
    address = f"/admin/{model}/{query}"
    return Form(model.partition("/")[2], address, GO, prepare=prepare, action=action)


def bulk_delete(model, query=""):
    return bulk(model, "delete_selected", query=query)._replace(clicks=(GO,), button=SURE)


def replace_names(world):
    world.game.participants.update(alias="Quiet Otter")


def pause_with_tasks(world):
    add_tasks(world)
    Game.objects.update(state="paused")


GO, PLAYERS = "[name=index]", "/admin/players/participant/"
SAVE, SURE = "[name=_save]", "#content [type=submit]"
GAME, PLAY, MAIN = "/games/{slug}/", "[name=play]", "main form button"
SECRET = "a long test password"
PASSWORDS = {"password1": SECRET, "password2": SECRET}
FORMS = [
    Form("game", "/admin/catalog/game/add/", SAVE, {"name": "Birds"}),
    Form("game", "/admin/catalog/game/{game}/change/", SAVE, {"name": "Birds"}),
    Form("game", "/admin/catalog/game/{game}/delete/", SURE),
    Form("task", "/admin/tasks/task/{task}/change/", SAVE, {"explanation": "Whiskers"}),
    Form("event", "/admin/rewards/event/{event}/change/", SAVE, {"name": "Fete"}),
    Form("user", "/admin/auth/user/add/", SAVE, {"username": "newcomer", **PASSWORDS}),
    Form("group", "/admin/auth/group/add/", SAVE, {"name": "Helpers"}),
    Form("key", "/admin/api/key/{key}/delete/", SURE),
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
    studio("staff", "team/", "button[value=reviewer]"),
    studio("staff", "team/", "button:text('Save')", {"username": "player"}),
    studio("exports", "exports/", "[value=labels]"),
    studio("publishing", "publish/", "text=Save and write"),
    studio("publishing", "publish/", "text=Publish this bundle", prepare=bundle),
    studio("publishing", "publish/", "button:text('Withdraw')", {}, lambda w: publish(bundle(w))),
    studio("undo", "undo/", "text=Try again", prepare=fail_a_recompute),
    studio("undo_rule", "undo/rule/", "text=See what would change", {"alpha": "2"}),
    studio("undo_player", "undo/player/{participant}/", "[name=exclude]"),
    studio("undo_control", "undo/control/{task}/", "[name=label]:has-text('dog')"),
    studio("undo_control", "undo/control/{task}/?answer={dog}", "text=See what “dog”"),
    studio("undo_proposal", "undo/{proposal}/", "text=Preview again", prepare=fail_a_preview),
    studio("undo_proposal", "undo/{proposal}/", "[name=confirm]", prepare=preview_change),
    studio(
        "first_release",
        "undo/",
        "[action$='weights/'] button",
        prepare=update_games(first_release_rounds=1),
    ),
    studio("end", "end/", "button:text('Accept the leading')", prepare=play_a_little),
    studio("report", "dashboard/", ".as-of button", prepare=report),
    studio(
        "audit", "audit/", "button:has-text('Draw')", {}, lambda w: Check.objects.all().delete()
    ),
    studio("audit_check", "audit/", "[name=unsure]"),
    Form("studio/decide.html", "/admin/tasks/task/{task}/change/", "[value=withdraw]"),
    Form(
        "studio/take_back.html",
        "/admin/tasks/task/{task}/change/",
        "[action*=back] button",
        clicks=("[value=withdraw]",),
    ),
    studio("audit", "audit/", "button:has-text('expert')", prepare=miss_in_audit),
    studio("audit_check", "audit/", "[name=cancel]"),
    studio("end", "end/", "[name=take_back]", prepare=end_early),
    studio("checklist", "setup/", "text=Move up", prepare=add_example),
    Form("studio/erase.html", PLAYERS, "[name=sure]", clicks=(GO,), action="erase"),
    bulk("players/participant", "replace_names"),
    bulk("players/participant", "restore_names", replace_names),
    bulk("catalog/game", "open_games", pause_with_tasks),
    bulk("catalog/game", "pause_games"),
    bulk("tasks/task", "show_in_tutorial", query="?q={task_name}"),
    bulk("tasks/task", "show_in_guide", query="?q={task_name}"),
    bulk("tasks/task", "stop_showing", add_example),
    bulk("jobs/job", "retry", fail_a_recompute),
    bulk_delete("catalog/game"),
    bulk_delete("rewards/event"),
    bulk_delete("api/key"),
    bulk_delete("auth/user", "?q=player"),
    bulk_delete("auth/group"),
    bulk_delete("account/emailaddress"),
    bulk("account/emailaddress", "make_verified"),
    bulk_delete("socialaccount/socialaccount"),
    bulk_delete("socialaccount/socialtoken"),
    bulk_delete("socialaccount/socialapp"),
    guest("base", "/", "[name=language][value=it]", stores=False),
    guest("play/start", GAME, PLAY, prepare=add_tasks),
    guest("play/consent", GAME, "form.prose button", prepare=ask_for_consent, clicks=(PLAY,)),
    guest("play/tutorial", GAME + "tutorial/1/", ".passes button", prepare=add_example),
    guest("play/card", GAME, "[name=label]", prepare=add_tasks, clicks=(PLAY,)),
    guest("account/signup", "/accounts/signup/", MAIN, {"username": "ada", "password1": SECRET}),
    guest("account/login", "/accounts/login/", MAIN, {"login": "player", "password": "x"}),
    guest(
        "account/password_reset",
        "/accounts/password/reset/",
        MAIN,
        {"email": "player@example.org"},
        allow_mail,
        stores=False,
    ),
    Form("account/logout.html", "/accounts/logout/", MAIN, stores=False),
    guest("play/identity", "", "text=Next player", prepare=finish_a_round, stores=False),
    guest("account/next_player", "", MAIN, prepare=give_up_points),
    guest("play/privacy", "/privacy/", "text=Save", {"credit": "Ada"}, finish_a_round),
    guest("play/privacy", "", "text=Erase me", prepare=be_sure_to_erase),
    guest("account/password_reset_from_key", "", MAIN, PASSWORDS, follow_reset_link),
    Form(
        "account/email_change.html",
        "",
        "text=Confirm this address",
        prepare=open_address_page,
        stores=False,
    ),
    Form(
        "account/email_change.html",
        "",
        "[name=action_add]",
        {"email": "new@example.org"},
        open_address_page,
    ),
    guest("studio/setup", "", SURE, {"username": "first", **PASSWORDS}, open_setup),
]
# These are sent to a served site, whose provider of sign-ins is a mock.
PROVIDER_FORMS = ["socialaccount/snippets/provider_list.html", "socialaccount/signup.html"]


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
    assert stock <= {form.source for form in FORMS if not form.action}
    assert dict(found - listed - Counter(PROVIDER_FORMS)) == {}


def test_every_bulk_action_is_in_the_table(world):
    request = RequestFactory().get("/")
    request.user = world.users["superuser"]
    offered = {
        (f"/admin/{model._meta.app_label}/{model._meta.model_name}/", action)
        for model, page in admin.site._registry.items()
        for action in page.get_actions(request)
    }
    assert offered == {(f.address.partition("?")[0], f.action) for f in FORMS if f.action}


def stored():
    """Every row, but for the sessions, which hold messages."""
    models = [model for model in apps.get_models() if model._meta.model_name != "session"]
    models.remove(Submission)
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def open_form(tab, world, form):
    world.tab = tab
    if form.as_guest:
        tab.context.clear_cookies()
    if form.prepare:
        form.prepare(world)
    if form.address:
        ids = {name: row.pk for name, row in world.rows.items()}
        ids["dog"] = world.game.labels.get(name="dog").key
        names = {"slug": world.game.slug, "task_name": world.rows["task"].name}
        tab.goto(form.address.format(**names, **ids))
    if form.action:
        tab.check("#action-toggle")
        tab.select_option("[name=action]", form.action)
    for button in form.clicks:
        with tab.expect_response(lambda reply: reply.request.method == "POST"):
            tab.click(button)
    for name, value in form.typed.items():
        if isinstance(value, bytes):
            tab.set_input_files(f"#id_{name}", {"name": "a.csv", "mimeType": "", "buffer": value})
        else:
            tab.fill(f"#id_{name}", value)
    return tab.locator(form.button).first


def name_of(form):
    return f"{form.source} {form.action or form.button}"


@pytest.mark.parametrize("form", FORMS, ids=name_of)
def test_a_form_sent_again_changes_nothing_more(tab, world, form, settings):
    world.settings = settings
    button = open_form(tab, world, form)
    button.wait_for(state="attached")
    tab.evaluate(STOP_FOLLOWING_JOBS)
    before = stored()
    [(status, address)] = button.evaluate(POST, 1)
    assert status < 400
    after_one = stored()
    assert after_one != before or not form.stores
    [again] = button.evaluate(POST, 1)
    assert stored() == after_one
    assert again == [200, address] or status == 201
    assert len(mail.outbox) <= 1


@pytest.mark.parametrize("twice", PROVIDER_FORMS)
def test_a_providers_form_sent_again_makes_one_account(browser, served, monkeypatch, twice):
    name = f"player{PROVIDER_FORMS.index(twice)}"
    monkeypatch.setattr(Provider, "subject", name)

    def send(source, selector):
        button = page.locator(selector)
        if source == twice:
            first, second = button.evaluate(POST, 2)
            assert first == second == [200, first[1]]
        button.click()

    with browser.new_context(base_url=served.url) as context:
        page = context.new_page()
        page.goto("/accounts/login/?next=/accounts/")
        send(PROVIDER_FORMS[0], "text=Continue with Campus")
        page.fill("[name=username]", name)
        send(PROVIDER_FORMS[1], "main .primary")
        expect(page.locator("main")).to_contain_text(f"signed in as {name}")
    accounts = served.python(f"print(SocialAccount.objects.filter(uid='{name}').count())")
    assert int(accounts) == 1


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
