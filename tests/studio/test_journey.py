"""A designer's first hour on a real server: from an empty site to a downloaded label."""

import csv
import re
from io import BytesIO
from zipfile import ZipFile

from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.play.browsing import screenshot
from tests.services import wait_for

COLOURS = ["red", "blue"]
PHOTOS = {f"photo-{n}.png": COLOURS[n % 2] for n in range(14)}
PATIENCE = 60_000  # for a job


def zip_of_photos(path):
    with ZipFile(path, "w") as archive:
        for number, (name, colour) in enumerate(PHOTOS.items()):
            Image.new("RGB", (300 + number, 200), colour).save(file := BytesIO(), "PNG")
            archive.writestr(name, file.getvalue())
    return path


def colour_shown(page):
    address = page.locator("img.picture").evaluate("image => image.src")
    red, _, blue = Image.open(BytesIO(page.request.get(address).body())).getpixel((9, 9))
    return "red" if red > blue else "blue"


def press(page, key):
    expect(page.locator("[data-key][aria-disabled]")).to_have_count(0)
    with page.expect_navigation():
        page.keyboard.press(key)


def test_from_an_empty_site_to_a_downloaded_label(browser, site, tmp_path):
    page, guest, faults = browser.new_page(), browser.new_page(), []
    for each in (page, guest):
        each.on("pageerror", lambda error: faults.append(error))
        each.on("console", lambda line: "Content Sec" in line.text and faults.append(line.location))

    def follow(name, role="link"):
        with page.expect_navigation():
            page.get_by_role(role, name=name, exact=True).click()

    def check(name, part):
        screenshot(page, tmp_path / f"{name}.png", full_page=True)
        # Axe would fetch imported style sheets into inline ones, which the site's policy refuses.
        result = Axe().run(page, context=part, options={"preload": False})
        assert not result.violations_count, f"{name}: {result.generate_report()}"

    with site.serving():
        page.goto(wait_for(lambda: re.search(r"http\S+/setup/\S+/", site.log.read_text()))[0])
        page.fill("[name=username]", "designer")
        for field in page.locator("[type=password]").all():
            field.fill("a long test password")
        follow("Make the account", "button")

        follow("Add the first one")
        page.fill("[name=name]", "Colours")
        page.fill("[name=question]", "Which colour is it?")
        page.get_by_label("Labels").fill("\n".join(COLOURS))
        page.get_by_label("How many agreeing answers").fill("3")
        expect(page.locator("#meaning")).to_contain_text("3 careful players")
        check("new", "#meaning")
        follow("Save", "button")

        follow("Settings")
        page.fill("[name=delta]", "0.5")
        expect(page.locator("[name=agreeing]")).to_have_value("2")
        page.fill("[name=agreeing]", "1")
        expect(page.locator("[name=threshold]")).to_have_value("0.5")
        page.fill("[name=min_seconds]", "0")  # this guest is quicker than people are
        check("settings", ".overview")
        follow("Save and continue editing", "button")

        follow("Set up")
        follow("Import tasks")
        page.set_input_files("[name=file]", zip_of_photos(tmp_path / "photos.zip"))
        follow("Preview", "button")
        page.get_by_role("button", name=re.compile("^Import")).wait_for(timeout=PATIENCE)
        follow("Import", "button")
        follow("Set up")
        wait_for(lambda: page.reload() and "14 tasks to solve" in page.content())

        follow("Label controls")
        press(page, "s")
        press(page, "1")
        press(page, "u")
        for _ in range(6):
            press(page, str(COLOURS.index(colour_shown(page)) + 1))
        expect(page.locator(".labelling")).to_contain_text("6 controls so far")
        check("labelling", ".labelling")
        follow("Back to the checklist")

        follow("Preview a round")
        check("preview", "main")
        for _ in range(6):
            press(page, "1")
        follow("Open the game", "button")
        expect(page.locator("#share")).to_contain_text("Only this computer can open this link")
        check("checklist", ".checklist")

        guest.goto(page.locator("#share .link").inner_text())
        guest.click("[name=play]")
        for number in range(1, 7):
            expect(guest.locator("#stage h1")).to_contain_text(f"Card {number} of 6")
            guest.get_by_role("button", name=colour_shown(guest)).click(delay=50)
        expect(guest.locator("#stage")).to_contain_text("4 of 8 solved")

        follow("Games")
        check("games", ".field-pages")
        follow("Export")
        page.get_by_role("button", name="Export labels").click()
        with page.expect_download(timeout=PATIENCE) as download:
            page.locator("a.download").click(timeout=PATIENCE)
        with download.value.path().open(encoding="utf-8-sig") as file:
            solved = [row for row in csv.DictReader(file) if row["status"] == "solved"]
        assert sorted(row["answers"] for row in solved) == ["0"] * 6 + ["1"] * 4  # controls first
        assert all(row["label"] == PHOTOS[row["task"]] for row in solved)
        site.run("verify", "colours")
    assert not faults, str(faults)
