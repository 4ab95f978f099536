import re

from playwright.sync_api import expect

from games.rounds.models import Card, Round
from tests.play.browsing import game, shows_card, visit

__all__ = ["game", "visit"]


def test_a_round_by_keyboard_keeps_focus_and_logs_no_error(visit):
    page, errors = visit(new=True), []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.click("[name=play]")
    for number in range(1, 7):
        shows_card(page, number)
        expect(page.locator("#stage h1")).to_be_focused()
        page.keyboard.press("1")
    expect(page.locator(".reveal li")).to_have_count(6)
    assert not errors


def test_a_round_without_javascript(visit):
    page = visit(new=True, java_script_enabled=False)
    page.click("[name=play]")
    for number in range(1, 7):
        shows_card(page, number)
        page.get_by_role("button", name="cat").click()
    expect(page.locator(".reveal li")).to_have_count(6)


def test_a_dropped_connection_offers_a_retry(visit):
    page = visit()
    page.click("[name=play]")
    page.wait_for_function("() => document.querySelector('.picture')?.naturalWidth")
    page.route("**/rounds/*/", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="dog").click()
    expect(page.locator("#retry")).to_be_visible()
    page.get_by_role("button", name="Try again").click()
    shows_card(page, 2)
    card = Card.objects.get(position=0)
    assert card.round.game.label_names[card.label] == "dog"


def test_opening_the_field_guide_does_not_drop_an_answer_that_waits(visit):
    page = visit()
    page.click("[name=play]")
    page.route("**/rounds/*/", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="dog").click()
    expect(page.locator("#retry")).to_be_visible()
    page.get_by_role("link", name="Field guide").dispatch_event("click")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Try again").click()
    shows_card(page, 2)


def test_the_next_picture_is_loaded_ahead(visit):
    page, loaded = visit(), []
    page.on("request", lambda request: loaded.append(request.url))
    page.click("[name=play]")
    page.wait_for_function("() => document.querySelector('img[hidden]')?.naturalWidth")
    second = Card.objects.get(position=1).task.image.name
    assert any(url.endswith(second) for url in loaded)


def test_zoom_and_the_field_guide_leave_the_card_unanswered(visit):
    page = visit()
    page.click("[name=play]")
    width = page.locator(".picture").bounding_box()["width"]
    page.get_by_role("button", name="Zoom").click()
    assert page.locator(".picture").bounding_box()["width"] > 2 * width
    page.get_by_role("link", name="Field guide").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("1")
    page.keyboard.press("Escape")
    page.keyboard.press("2")
    shows_card(page, 2)
    assert Card.objects.get(position=0).label == list(Round.objects.get().game.label_names)[1]


def test_twenty_labels_and_a_long_text_fit_a_phone(visit, game):
    for n in range(18):
        game.labels.create(name=f"woodpecker {n}" if n % 3 else f"owl {n}")
    game.tasks.update(image="", text="A long text. " * 500)
    page = visit(viewport={"width": 360, "height": 700})
    page.click("[name=play]")
    for part in (".item", "[name=label] >> nth=19", ".passes"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_the_page_moves_on_when_the_timer_ends(visit, game):
    game.round_seconds = 1
    game.save()
    page = visit()
    page.click("[name=play]")
    expect(page.locator("#summary")).to_have_text(re.compile("Time ran out"))
