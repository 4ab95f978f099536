"""docs/extending.md is the example: its files are written out and its commands are run."""

import re
import shlex
from pathlib import Path

from playwright.sync_api import expect

from tests.play.browsing import screenshot
from tests.services import Site

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_the_example_app_adds_an_item_a_badge_and_a_receiver(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks("python|html"):
        path = Path(code.split()[1])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    Path("colours/__init__.py").touch()
    Path("patches.csv").write_text(blocks("csv")[0] + "bad,pink,\n")
    export, importing, serving = map(shlex.split, blocks("sh")[0].splitlines())
    site = Site(tmp_path / "site", **dict(pair.split("=") for pair in export[1:]))
    assert "its colour is not like" in site.run(*importing[1:]).stderr
    Path("quick.toml").write_text("agreeing = 1\nmin_seconds = 0")
    site.run("settings", "patches", "--load", "quick.toml")

    assert serving == ["gwap", "serve"]
    with site.serving(), browser.new_page(reduced_motion="reduce") as page:
        page.goto(f"{site.url}/games/patches/")
        page.click("[name=play]")
        for number in range(1, 5):
            expect(page.locator("#stage h1")).to_contain_text(f"Card {number} of 4")
            screenshot(page, "card.png")
            red, _, blue = bytes.fromhex(page.locator(".item rect").get_attribute("fill")[1:])
            page.get_by_role("button", name="warm" if red > blue else "cool").click()
        expect(page.locator("#stage")).to_contain_text("Good eye")
        expect(page.locator(".reveal rect")).to_have_count(4)
        screenshot(page, "reveal.png")
    solved = (site.folder / "solved.txt").read_text().splitlines()
    assert sorted(solved) == ["coral: warm", "sky: cool"]
