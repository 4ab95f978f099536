"""A first visit to a real server, from the home page to an account."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.play.browsing import screenshot
from tests.services import Site

LESSONS = """
Game.objects.update(min_seconds=0, accent='#ffd400')
for lesson, task in zip(['tutorial', 'guide'], Task.objects.exclude(truth='')):
    Task.objects.filter(pk=task.pk).update(lesson=lesson, explanation='See its colour.')
"""
SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark", "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("journey")
    for colour in ("red", "blue"):
        (folder / "items" / colour).mkdir(parents=True)
        for n in range(8):
            Image.new("RGB", (60 + n, 40), colour).save(folder / "items" / colour / f"{n}.png")
    site = Site(folder / "site")
    site.run("import", "colours", folder / "items", "--controls", 4, "--open")
    site.python(LESSONS)
    with site.serving():
        yield site.url


@pytest.mark.parametrize("screen", SCREENS)
def test_from_first_visit_to_sign_up(browser, url, screen, tmp_path):
    page, faults = browser.new_page(reduced_motion="reduce", **SCREENS[screen]), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))

    def check(selector, name):
        expect(page.locator(selector).first).to_be_visible()
        screenshot(page, Path(tmp_path, f"{name}.png"))
        result = Axe().run(page)
        assert not result.violations_count, f"{name}: {result.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name

    page.goto(url)
    check(".games", "home")
    page.get_by_role("link", name="Colours").click()
    check(".poster", "game")
    page.get_by_role("link", name="Start").click()
    check(".labels", "tutorial")
    page.get_by_role("button", name="red").click()
    check(".feedback", "feedback")
    page.click("[name=play]")
    check("form.card", "card")
    page.get_by_role("link", name="Field guide").click()
    check(".guide", "guide")
    page.get_by_role("button", name="Close").click()
    for number in range(1, 7):
        expect(page.locator("#stage h1")).to_contain_text(f"Card {number} of 6")
        page.get_by_role("button", name="red").click()
    check(".reveal", "reveal")
    expect(page.locator("#stage h1")).to_be_focused()

    page.get_by_role("link", name="Sign up to keep your points").click()
    check("[name=username]", "sign-up")
    page.fill("[name=username]", f"on_{screen}")
    for field in page.locator("[type=password]").all():
        field.fill("a long test password")
    page.keyboard.press("Enter")
    expect(page.locator(".own")).to_contain_text(f"on_{screen}")
    page.get_by_role("link", name="Profile").click()
    page.wait_for_url("**/profile/")
    check("h1", "profile")
    emblem, plate = (page.locator(part).first.bounding_box() for part in (".emblem", ".shield"))
    assert emblem["x"] <= plate["x"] < plate["x"] + plate["width"] <= emblem["x"] + emblem["width"]
    assert not faults
    page.goto(f"{url}/missing/")
    check(".oops", "error")
    page.close()


def test_the_first_card_needs_under_100_kb(browser, url):
    page = browser.new_page()
    page.goto(f"{url}/games/colours/")
    page.click("[name=play]")
    page.wait_for_selector("form.card")
    page.wait_for_load_state("networkidle")
    sizes = dict(page.evaluate("performance.getEntries().map(e => [e.name, e.transferSize ?? 0])"))
    assert 30_000 < sum(size for name, size in sizes.items() if "/media/" not in name) < 100_000
    page.close()
