import pytest
from playwright.sync_api import expect

from games.rounds.models import Round
from tests.play.browsing import game, shows_card, visit

__all__ = ["game", "visit"]

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True}


def press_twice(page, press, then):
    """The second press comes 300 ms after the first by the page's clock, on the screen `then`."""
    now = page.evaluate("Date.now()") / 1000 + 1
    page.clock.pause_at(now)
    press()
    expect(page.locator(then)).to_be_visible()
    page.clock.run_for(300)
    press()
    expect(page.get_by_text("Pressed twice, counted once")).to_be_visible()
    page.clock.run_for(2000)
    page.clock.resume()
    expect(page.locator(then)).to_be_visible()


def finger_on(page, selector):
    page.locator(selector).first.scroll_into_view_if_needed()
    box = page.locator(selector).first.bounding_box()
    return lambda: page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


@pytest.fixture
def page(visit):
    page = visit(new=True, **PHONE)
    page.clock.install()
    return page


@pytest.mark.parametrize("by_key", [False, True])
def test_two_presses_answer_one_card_keep_the_reveal_and_start_one_round(page, by_key):
    def twice(key, selector, then):
        press = (lambda: page.keyboard.press(key)) if by_key else finger_on(page, selector)
        press_twice(page, press, then)

    twice("Enter", "[name=play]", "h1:has-text('Card 1 of')")
    for number in range(2, 7):
        twice("1", "[name=label]", f"h1:has-text('Card {number} of')")
    twice("1", "[name=label]", ".reveal")
    twice("Enter", "[name=play]", "h1:has-text('Card 1 of')")
    assert [round.position for round in Round.objects.order_by("pk")] == [6, 0]


def test_two_taps_keep_the_tutorials_explanation_and_the_field_guide(page, game):
    game.tasks.exclude(truth="").update(lesson="tutorial")
    page.reload()
    press_twice(page, finger_on(page, ".start .primary"), "text=Practice 1 of")
    press_twice(page, finger_on(page, "[name=label]"), ".feedback")
    press_twice(page, finger_on(page, ".feedback .primary"), ".labels")
    press_twice(page, finger_on(page, "[aria-label='Field guide']"), ".guide")


def test_another_key_counts_at_once(page):
    page.tap("[name=play]")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    for number, key in enumerate("121", start=1):
        shows_card(page, number)
        page.keyboard.press(key)
    shows_card(page, 4)


def test_a_script_that_clicks_each_card_as_soon_as_it_shows_loses_no_answer(visit):
    page = visit(new=True)
    page.click("[name=play]")
    for number in range(1, 7):
        shows_card(page, number)
        page.get_by_role("button", name="cat").click()
    expect(page.locator(".reveal li")).to_have_count(6)


def test_without_javascript_a_new_card_takes_no_tap_at_first(visit):
    page = visit(new=True, java_script_enabled=False)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.press("[name=play]", "Enter")
    expect(page.get_by_role("button", name="cat")).to_have_css("pointer-events", "none")
