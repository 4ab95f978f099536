import pytest
from django.urls import reverse
from playwright.sync_api import expect

from games.audits.checks import draw_checks
from games.inference.state import Outcome
from tests.factories import make_game
from tests.playing import play_out, play_round, right


@pytest.fixture
def page(browser, live_server, admin_client):
    """Its clock stands still, so that a second press is always a quick one."""
    with browser.new_page(base_url=live_server.url) as page:
        cookies = admin_client.cookies.items()
        page.context.add_cookies(
            [{"name": name, "value": c.value, "url": live_server.url} for name, c in cookies]
        )
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        yield page


@pytest.mark.parametrize("tab", ["review", "audit"])
@pytest.mark.parametrize("by", ["key", "click"])
def test_a_double_press_decides_one_task(page, tab, by):
    game = make_game(tasks=3)
    play_round(game, choose=lambda card: right(card) if card.control else Outcome.FLAGGED)
    play_out(game)
    draw_checks(game)
    counter = {"review": "{} to review", "audit": "{} left in this draw"}[tab]

    def press():
        if by == "key":
            page.keyboard.press("1")
        else:
            page.get_by_role("button", name="cat").click(force=True)

    page.goto(reverse(f"admin:game_{tab}", args=[game.pk]))
    page.clock.run_for(1000)
    with page.expect_navigation():
        press()
    page.clock.run_for(300)
    press()
    page.clock.run_for(1000)
    expect(page.locator(".desk")).to_contain_text(counter.format(2))
    with page.expect_navigation():
        press()
    expect(page.locator(".desk")).to_contain_text(counter.format(1))
    assert game.decisions.count() + game.checks.filter(done=True).count() == 2


def test_a_tasks_page_takes_no_keys_and_one_click_of_two(page):
    task = make_game().tasks.filter(truth="").first()
    page.goto(reverse("admin:tasks_task_change", args=[task.pk]))
    page.clock.run_for(1000)
    page.keyboard.press("w")
    with page.expect_navigation():
        page.get_by_role("button", name="Reopen").click()
    # The message that has appeared moves another button under the pointer.
    page.get_by_role("button", name="cat").click(force=True)
    page.clock.run_for(1000)
    with page.expect_navigation():
        page.get_by_role("button", name="Withdraw").click()
    assert list(task.decisions.order_by("pk").values_list("verb", flat=True)) == [
        "reopen",
        "withdraw",
    ]


def test_the_keys_work_again_after_a_post_that_led_nowhere(page):
    play_out(game := make_game())
    draw_checks(game)
    page.goto(reverse("admin:game_audit", args=[game.pk]))
    page.clock.run_for(1000)
    page.route("**/audit/*/", lambda route: route.fulfill(status=204), times=1)
    with page.expect_response("**/audit/*/"):
        page.keyboard.press("1")
    page.clock.run_for(4000)
    with page.expect_navigation(timeout=5000):
        page.keyboard.press("1")
    assert game.checks.filter(done=True).count() == 1
