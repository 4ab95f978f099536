"""docs/extending.md is the example: its files are written out and its commands are run."""

import csv
import os
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.play.browsing import screenshot
from tests.services import Site

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/extending.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def commands(number):
    return [shlex.split(line) for line in blocks("sh")[number].splitlines()]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks("python|html"):
        path = Path(code.split()[1])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    Path("colours/__init__.py").touch()
    variables = dict(pair.split("=") for pair in commands(0)[0][1:])
    variables["PYTHONPATH"] += f"{os.pathsep}{ROOT}"
    return Site(tmp_path / "site", **variables)


def test_the_example_app_adds_an_item_a_badge_and_a_receiver(browser, site):
    Path("patches.csv").write_text(blocks("csv")[0] + "bad,pink,\n")
    _, importing, serving = commands(0)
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


TEACH = """
from games.catalog.models import Game
from games.design.controls import set_lesson
game = Game.objects.get()
set_lesson(game.pk, game.tasks.filter(name="nine"), "tutorial")
"""


def give(page, count):
    page.get_by_label("Your count").fill(str(count))
    page.get_by_role("button", name="Done").click()


def count_a_round(page, off_by):
    """Count the open tasks exactly, and the controls wrongly by so many."""
    for number in range(1, 5):
        expect(page.locator("#stage h1")).to_contain_text(f"Card {number} of 4")
        screenshot(page, "count.png")
        dots = page.locator("#text").inner_text().count("●")
        give(page, dots if dots in (5, 8) else dots + off_by)
    expect(page.locator(".reveal li")).to_have_count(4)
    screenshot(page, f"off-by-{off_by}.png")
    return sorted(li.get_attribute("class") for li in page.locator(".reveal li").all())


def test_the_example_app_adds_a_count_and_a_rule(browser, site):
    Path("dots.csv").write_text(blocks("csv")[1], "utf-8")
    Path("dots.toml").write_text(blocks("toml")[0] + "min_seconds = 0")
    importing, simulating = commands(1)
    site.run(*importing[1:])
    assert "Simulating the strict rule" in site.run(*simulating[1:]).stdout
    site.python(TEACH)

    with site.serving():
        for off_by, said, verdicts in [
            (2, "Not quite: it is 9.", ["waiting", "waiting", "wrong", "wrong"]),
            (1, "Yes, 9!", ["right", "right", "waiting", "waiting"]),
            (-1, "Yes, 9!", ["right", "right", "solved", "solved"]),
        ]:
            with browser.new_page(reduced_motion="reduce") as page:
                page.goto(f"{site.url}/games/dots/tutorial/1/")
                give(page, 9 + off_by)
                expect(page.locator(".feedback h2")).to_have_text(said)
                page.click("[name=play]")
                assert count_a_round(page, off_by) == verdicts
                expect(page.locator(".reveal .right em")).to_have_count(verdicts.count("right"))

    site.run("export", "dots", "--out", "labels.csv")
    with Path("labels.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["decided_by"] == "players"]
    # The first round missed its controls by two, so its answers did not count.
    assert [(row["label"], row["answers"], row["ranking"]) for row in rows] == [
        ("8", "2", '[["8", 1.0]]'),
        ("5", "2", '[["5", 1.0]]'),
    ]
    links = site.run("export", "dots", "--what", "links", "--out", "links.csv", check=False)
    assert "dots has no links" in links.stderr
    site.run("export", "dots", "--out", "bundle.zip")
    with zipfile.ZipFile("bundle.zip") as bundle:
        card = bundle.read(next(n for n in bundle.namelist() if n.endswith("README.md"))).decode()
    assert "A task is solved when 2 players agree" in card
    assert "| ranking |" in card.replace("`", "")  # It would be left out for typed words.
    assert "3 rounds replayed, no difference" in site.run("verify").stdout

    with_app, site.env = site.env, site.env | {"GWAP_APPS": ""}
    assert "needs the rule “strict”" in site.run("verify", check=False).stderr
    site.run("backup", "site.tar")
    restored = Site(Path("restored").absolute(), migrated=False)
    restored.env = with_app | {"GWAP_DATA_DIR": str(restored.folder)}
    restored.run("restore", "site.tar")
    assert "witnesses = 2" in restored.run("settings", "dots").stdout
    assert "no difference" in restored.run("verify").stdout
