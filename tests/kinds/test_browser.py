"""Each kind's card on a phone, and each preset from the admin to its first answer."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from games.catalog.models import Game
from games.design.settings_file import PRESETS
from games.inference.questions import QUESTIONS
from games.rounds.models import Card
from tests.kinds.crowd import make_kind
from tests.play.browsing import screenshot
from tests.playing import run_jobs
from tests.studio.signed_in import sign_in

pytestmark = pytest.mark.django_db

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "reduced_motion": "reduce"}


@pytest.fixture
def phone(reuse_tab):
    page, faults = reuse_tab(**PHONE), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert not faults


def start(page, game):
    page.goto(game.get_absolute_url())
    page.tap("[name=play]")
    expect(page.locator("#stage h1")).to_contain_text("Card 1 of")


def check(page, picture):
    page.wait_for_function("() => [...document.images].every(image => image.complete)")
    for place in page.locator(".place").all():
        expect(place.locator(".leaflet-tile").last).to_have_css("opacity", "1")
    screenshot(page, picture)
    result = Axe().run(page)
    assert not result.violations_count, result.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for control in page.locator("[name=label], .passes").all():
        expect(control).to_be_in_viewport(ratio=0.99)


def give(page, *steps):
    """Tap each tick box or button by its name. Other text is typed."""
    for step in steps:
        if step.startswith("type "):
            page.get_by_label("Your word").fill(step.removeprefix("type "))
        else:
            named = {"name": step, "exact": True}
            page.get_by_role("checkbox", **named).or_(page.get_by_role("button", **named)).tap()


def first_answer(page, game):
    expect(page.locator("#stage h1")).to_contain_text("Card 2 of")
    return game.kind.name(Card.objects.get(position=0).label)


ANSWERS = {
    "single": (["dog"], "dog"),
    "several": (["fox", "cat", "Done"], "cat | fox"),
    "open": (["type  Ice  CREAM", "Done"], "ice cream"),
    "candidates": (["Paris, Texas"], "Paris, Texas"),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_a_card_of_each_kind_on_a_phone(phone, kind, tmp_path):
    start(phone, game := make_kind(kind))
    (*steps, last), stored = ANSWERS[kind]
    give(phone, *steps)
    check(phone, tmp_path / f"{kind}.png")
    give(phone, last)
    assert first_answer(phone, game) == stored


def test_a_blocked_word_keeps_the_card(browser, live_server, tmp_path):
    with browser.new_page(base_url=live_server.url, color_scheme="dark", **PHONE) as page:
        start(page, game := make_kind("open", blocked_words="rude"))
        give(page, "type RUDE", "Done")
        expect(page.locator(".notice")).to_contain_text("not allowed")
        check(page, tmp_path / "blocked.png")
        give(page, "type kind", "Done")
        assert first_answer(page, game) == "kind"


# The table's columns, a row's cells, a known answer, and what a player then taps.
TABLES = {
    "night-knights": ("image", "{n}.png", "city", ["aurora"], "aurora"),
    "land-cover": ("image,lat,lon", "{n}.png,45.{n},9.2", "wetland", ["wetland"], "wetland"),
    "esp": ("image", "{n}.png", "", ["type Sky", "Done"], "sky"),
    "link-validation": ("text,candidates", "Louvre {n},is in Paris", "yes", ["Yes"], "is in Paris"),
}


def archive(path, columns, cells, truth):
    rows = [f"{n},{cells.format(n=n)},{truth * (n < 4)}" for n in range(10)]
    with ZipFile(path, "w") as zipped:
        zipped.writestr("tasks.csv", "\n".join([f"id,{columns},truth", *rows]))
        for n in range(10 * ("image" in columns)):
            Image.new("RGB", (400, 300), (20 * n, 110, 150)).save(file := BytesIO(), "PNG")
            zipped.writestr(f"{n}.png", file.getvalue())
    return path


@pytest.fixture
def studio(live_server, admin_user, reuse_tab):
    sign_in((page := reuse_tab()).context, live_server.url, admin_user)
    return page


def follow(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def finish_job(page):
    """The page then reloads itself, which would swallow a click."""
    run_jobs()
    page.locator("#working").wait_for(state="detached")
    page.wait_for_load_state()


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_goes_from_the_admin_to_an_answer(studio, phone, preset, tmp_path):
    *table, steps, stored = TABLES[preset]
    studio.goto("/admin/catalog/game/add/")
    studio.fill("[name=name]", "Mine")
    studio.get_by_label("Start from").select_option(preset)
    expect(studio.locator("[name=question]")).to_be_hidden()
    screenshot(studio, tmp_path / "new.png")
    follow(studio, "Save")
    follow(studio, "Import tasks", "link")
    studio.set_input_files("[name=file]", archive(tmp_path / "tasks.zip", *table))
    follow(studio, "Preview")
    finish_job(studio)
    screenshot(studio, tmp_path / "preview.png", full_page=True)
    follow(studio, re.compile("^Import"))
    finish_job(studio)
    follow(studio, "Set up", "link")
    follow(studio, "Open the game")
    screenshot(studio, tmp_path / "open.png", full_page=True)

    start(phone, game := Game.objects.get(state="open", tasks_total__gte=6))
    check(phone, tmp_path / f"{preset}.png")
    give(phone, *steps)
    assert first_answer(phone, game) == stored


@pytest.mark.parametrize(
    ("field", "change", "reason"),
    [
        ("rule_name", lambda field: field.select_option("adaptive"), "one label from a list"),
        ("blocked_words", lambda field: field.fill("cream"), "could no longer give"),
    ],
)
def test_the_admin_refuses_what_does_not_suit_the_question(studio, field, change, reason, tmp_path):
    game = make_kind("open")
    studio.goto(f"/admin/catalog/game/{game.pk}/change/")
    change(studio.locator(f"[name={field}]"))
    follow(studio, "Save")
    expect(studio.locator(f".field-{field} .errorlist")).to_contain_text(reason)
    assert getattr(Game.objects.get(), field) == getattr(game, field)
    screenshot(studio, tmp_path / "refused.png", full_page=True)
    follow(studio, "Settings file", "link")
    screenshot(studio, tmp_path / "file.png")
