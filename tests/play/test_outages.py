import pytest
from playwright.sync_api import expect

from games.rounds.models import Card
from tests.play.browsing import game, shows_card, visit

__all__ = ["game", "visit"]

OUTAGES = {
    "no reply": lambda route: route.abort(),
    "a failing server": lambda route: route.fulfill(status=503),
    "a proxy's page": lambda route: route.fulfill(content_type="text/html", body="Sign in"),
    "a lost folder": lambda route: route.fulfill(status=404),
}


def outcomes():
    return list(Card.objects.order_by("position").values_list("outcome", flat=True))


def deal_unseen(page):
    """Deal a round without showing it. Returns its tasks."""
    form = page.evaluate("Object.fromEntries(new FormData(document.querySelector('.start')))")
    page.request.post(page.url, form=form)
    return [card.task for card in Card.objects.order_by("position")]


@pytest.mark.parametrize("outage", OUTAGES)
def test_in_an_outage_the_card_waits_and_then_loads(visit, outage):
    page = visit()
    page.clock.install()
    page.route("**/media/**", OUTAGES[outage])
    page.click("[name=play]")
    expect(page.get_by_text("This card has not loaded")).to_be_visible()
    with page.expect_request(lambda request: request.method == "HEAD"):
        page.clock.run_for(3000)
    page.unroute("**/media/**")
    page.wait_for_function("() => document.querySelector('.picture').naturalWidth")
    expect(page.get_by_text("This card has not loaded")).to_be_hidden()
    assert set(outcomes()) == {"unanswered"}


@pytest.mark.parametrize("damage", ["missing", "garbled"])
def test_a_picture_that_alone_fails_is_reported_and_the_player_moves_on(visit, settings, damage):
    page = visit()
    file = settings.MEDIA_ROOT / deal_unseen(page)[0].image.name
    file.unlink() if damage == "missing" else file.write_bytes(b"no picture")
    page.click("[name=play]")
    shows_card(page, 2)
    assert outcomes()[:2] == ["broken", "unanswered"]


def test_recordings_that_all_fail_do_not_play_the_round(visit, game):
    game.tasks.update(image="", items={"audio": "0" * 32 + ".mp3"})
    page = visit()
    page.click("[name=play]")
    expect(page.get_by_text("This card has not loaded")).to_be_visible()
    assert outcomes()[:2] == ["broken", "unanswered"]
    page.get_by_role("button", name="Skip").click()
    shows_card(page, 3)
    expect(page.get_by_text("This card has not loaded")).to_be_visible()
    assert outcomes()[:3] == ["broken", "skipped", "unanswered"]
