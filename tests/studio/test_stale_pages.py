"""Every edit form, saved in a browser from a page that was left open. A new one needs a row."""
# ruff: noqa: F811

from pathlib import Path
from typing import Any, NamedTuple

import pytest
from allauth.socialaccount.providers import registry
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.forms import ColorInput
from django.test import RequestFactory

from games.catalog.models import Game
from games.datasets.models import Publication
from games.studio.stale_pages import FROM_BEFORE_UPGRADE, as_displayed
from tests.site.test_access import world  # noqa: F401
from tests.studio import test_double_submits as submits
from tests.studio.signed_in import tab  # noqa: F401

CONFLICT = "While this page was open"


class Edit(NamedTuple):
    newer: dict[str, Any]  # saved elsewhere, after the page was loaded
    field: str  # a text that the page changes


# By the model's name, which is also its row in `world`.
ADMIN_FORMS = {
    "game": Edit({"state": "paused", "listed": True, "consent": "A\r\nB", "round_size": 5}, "name"),
    "task": Edit({"lesson": "guide"}, "explanation"),
    "event": Edit({"last_day": "2100-01-01"}, "name"),
    "user": Edit({"is_active": False, "last_login": "2020-02-02 10:00Z"}, "first_name"),
    "group": Edit({}, "name"),
    "emailaddress": Edit({"verified": True}, "email"),
    "socialaccount": Edit({"extra_data": {"new": 1}}, "uid"),
    "socialtoken": Edit({"token_secret": "newer"}, "token"),
    "socialapp": Edit({"key": "newer"}, "name"),
}
# The studio's own templates that post. Each that edits has a test below.
EDITING = {"publishing", "undo_rule", "staff", "settings_file"}
# These carry out the one action that their button names, and post back no stored value.
ACTING = {"checklist", "exports", "imports", "erase", "setup", "first_release", "report", "end"}
ACTING |= {"undo", "undo_control", "undo_player", "undo_proposal", "labelling"}
# These compare what they showed in their own way: see the tests of imports and of review.
GUARDED = {"upload", "decide", "take_back", "audit", "audit_check"}


def test_every_edit_form_is_in_the_table(world):
    request = RequestFactory().get("/")
    request.user = world.users["superuser"]
    admins = admin.site._registry.items()
    editable = {m._meta.model_name for m, page in admins if page.has_change_permission(request)}
    assert editable == set(ADMIN_FORMS)
    templates = Path(settings.TEMPLATES[0]["DIRS"][0]).glob("studio/*.html")
    posting = {path.stem for path in templates if 'method="post"' in path.read_text("utf-8")}
    assert posting == EDITING | ACTING | GUARDED


def send(page, button="[name=_save]"):
    with page.expect_navigation():
        page.locator(button).first.click()
    return page.inner_text("body")


def change_page(row):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/"


@pytest.mark.parametrize("name", ADMIN_FORMS)
def test_an_admin_form_saves_only_its_changes_and_names_a_conflict(tab, world, name, monkeypatch):
    row, (newer, field) = world.rows[name], ADMIN_FORMS[name]
    stored = type(row).objects.filter(pk=row.pk)
    if name == "socialaccount":
        stored.update(provider="github", extra_data={"old": 1})
    if name == "socialapp":
        stored.update(provider="github", client_id="x")
        monkeypatch.setattr(registry, "as_choices", lambda: [("github", "GitHub")])
    tab.goto(change_page(row))
    stored.update(**newer)
    if name == "group":
        row.permissions.add(Permission.objects.first())
    tab.fill(f"#id_{field}", "first@example.org")
    assert "changed successfully" in send(tab)
    assert stored.filter(**newer, **{field: "first@example.org"}).exists()
    assert name != "group" or row.permissions.exists()

    tab.goto(change_page(row))
    stored.update(**{field: "theirs@example.org"})
    tab.fill(f"#id_{field}", "mine@example.org")
    assert f"{CONFLICT}, this was set to “theirs@example.org”" in send(tab)
    assert getattr(stored.get(), field) == "theirs@example.org"
    send(tab)
    assert getattr(stored.get(), field) == "mine@example.org"


def test_labels_keep_renames_additions_and_deletions(tab, world):
    game = world.other
    game.labels.create(name="fox", position=2)
    tab.goto(change_page(game))
    game.labels.get(name="cat").delete()
    game.labels.filter(name="dog").update(name="hound")
    game.labels.create(name="owl", position=3)
    tab.fill("#id_labels-2-name", "vixen")
    send(tab)
    assert [label.name for label in game.labels.all()] == ["hound", "vixen", "owl"]

    tab.goto(change_page(game))
    game.labels.get(name="hound").delete()
    game.labels.filter(name="owl").update(name="barn owl")
    tab.fill("#id_labels-0-name", "beagle")
    tab.check("#id_labels-2-DELETE")
    said = send(tab)
    assert "“beagle” was deleted" in said
    assert "“barn owl” was edited" in said
    assert [label.name for label in game.labels.all()] == ["vixen", "barn owl"]


def test_publishing_does_not_share_again_what_was_just_held_back(tab, world):
    Game.objects.update(columns=["home"])
    Publication.objects.update_or_create(game=world.game, defaults={"columns": ["home"]})
    tab.goto(f"/admin/games/{world.game.pk}/publish/")
    Publication.objects.update(columns=[])
    tab.fill("#id_citation", "Us, 2027")
    send(tab, "text=Save and write")
    assert Publication.objects.values_list("columns", "citation").get() == ([], "Us, 2027")


def test_a_change_of_rule_proposes_only_what_the_page_changed(tab, world):
    tab.goto(f"/admin/games/{world.game.pk}/undo/rule/")
    Game.objects.update(delta=0.5, threshold=0.75)
    tab.fill("#id_alpha", "2")
    send(tab, "text=See what would change")
    assert world.game.proposals.latest("pk").new == {"alpha": 2}


def test_nobody_is_removed_from_a_role_that_the_page_did_not_show(tab, world):
    tab.goto(f"/admin/games/{world.game.pk}/team/")
    member = world.game.memberships.filter(user__username="reviewer")
    member.update(role="owner")
    send(tab, "button[value=researcher]")
    member.update(role="designer")
    assert "“reviewer” became designer" in send(tab, "button[value=reviewer]")
    assert member.exists()
    send(tab, "button[value=reviewer]")
    assert world.game.memberships.count() == 2


def test_a_settings_file_does_not_replace_a_setting_changed_since(tab, world):
    def load(text):
        tab.set_input_files("#id_file", {"name": "a.toml", "mimeType": "", "buffer": text})
        return send(tab, "text=Load settings")

    tab.goto(f"/admin/games/{world.game.pk}/settings-file/")
    Game.objects.update(question="Newer?")
    assert "were changed: question" in load(b'name = "Mine"\nquestion = "Older?"')
    assert Game.objects.filter(name=world.game.name, question="Newer?").exists()
    Game.objects.update(question="Newest?")
    assert "Changed: name." in load(b'name = "Mine"')


def test_a_stored_colour_is_the_same_in_the_lower_case_that_browsers_post():
    assert as_displayed(ColorInput(), "#AA3311") == as_displayed(ColorInput(), "#aa3311")


# Release 0.1.0 had these forms, without the inputs that say what their page showed.
OLD_FORMS = [
    "game [name=_save]",
    "task [name=_save]",
    "studio/settings_file.html text=Load settings",
    "studio/staff.html button[value=reviewer]",
    "studio/publishing.html text=Save and write",
    "studio/publishing.html button:text('Withdraw')",
    "studio/undo_rule.html text=See what would change",
    "studio/decide.html [value=withdraw]",
]


@pytest.mark.parametrize("name", OLD_FORMS)
def test_a_page_from_before_an_upgrade_changes_nothing(tab, world, name):
    # The last of its name, since the form that adds a game comes before the one that edits it.
    form = {submits.name_of(form): form for form in submits.FORMS}[name]
    Publication.objects.get_or_create(game=world.game)  # Without it there is nothing to undo.
    submits.open_form(tab, world, form)
    inputs = tab.locator("[name$=as_shown], [name=seen], [name=bundle]")
    inputs.evaluate_all("inputs => inputs.forEach(input => input.removeAttribute('name'))")
    address, before = tab.url, submits.stored()
    assert FROM_BEFORE_UPGRADE in send(tab, form.button)
    assert (tab.url, submits.stored()) == (address, before)
