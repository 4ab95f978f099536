"""Follows docs/tutorial.md in Chromium, on default settings, and takes its pictures.

To replace those in the manual: PICTURES=docs/images pytest tests/site/test_tutorial.py
"""

import os
import re
import subprocess
import sys
from collections import Counter
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.services import wait_for

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")
SHAPES = ["spiral", "elliptical", "edge-on", "star"]
PATIENCE = 60_000  # Milliseconds that a job may take.


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def shape_of(name):
    return SHAPES[int(re.search(r"\d+", name)[0]) % len(SHAPES)]


def pixels(content):
    return np.asarray(Image.open(BytesIO(content)).resize((32, 32)), dtype=float)


def screenshot(page_or_part):
    return Image.open(BytesIO(page_or_part.screenshot(animations="disabled"))).convert("RGB")


def side_by_side(left, right, gap=24):
    picture = Image.new("RGB", (left.width + gap + right.width, left.height), "white")
    picture.paste(left)
    picture.paste(right, (left.width + gap, 0))
    return picture


class Reader:
    """Someone who has the tutorial's pictures, an admin window and a private one."""

    def __init__(self, browser, archive, folder):
        self.admin = browser.new_page(viewport={"width": 1200, "height": 800})
        self.player = browser.new_page(
            viewport={"width": 360, "height": 620}, reduced_motion="reduce"
        )
        with ZipFile(archive) as files:
            self.originals = {name: pixels(files.read(name)) for name in files.namelist()}
        self.folder, self.words = folder, ""

    def follow(self, name, role="link", page=None):
        page = page or self.admin
        self.words += page.inner_text("body") + name
        target = page.get_by_role(role, name=re.compile(f"^{name}")).first
        target.wait_for(timeout=PATIENCE)
        with page.expect_navigation():
            target.click()

    def press(self, key):
        expect(self.admin.locator("[data-key][aria-disabled]")).to_have_count(0)
        with self.admin.expect_navigation():
            self.admin.keyboard.press(key)

    def shape_shown(self, page):
        """A stored picture's name says nothing, so this finds the original that it looks like."""
        address = page.locator("img.picture").evaluate("image => image.src")
        shown = pixels(page.request.get(address).body())
        return shape_of(min(self.originals, key=lambda x: abs(self.originals[x] - shown).sum()))

    def play_round(self, photograph):
        page = self.player
        page.click("[name=play]")
        for number in range(1, 7):
            expect(page.locator("#stage h1")).to_contain_text(f"Card {number} of 6")
            page.wait_for_timeout(300)  # A quicker round would count as rushed.
            if photograph and number == 1:
                card = screenshot(page)
            # Keys and clicks take turns, as the same press twice would be taken for a double tap.
            if number % 2:
                page.keyboard.press(str(SHAPES.index(self.shape_shown(page)) + 1))
            else:
                page.get_by_role("button", name=self.shape_shown(page)).click()
        expect(page.locator(".reveal")).to_be_visible()
        if photograph:
            self.save("play", side_by_side(card, screenshot(page)))

    def photograph(self, name, down_to):
        """Saves the admin's page from its tabs to the first element that `down_to` selects."""
        content = self.admin.locator("#content")
        top, last = content.bounding_box()["y"], self.admin.locator(down_to).first.bounding_box()
        picture = screenshot(content)
        self.save(name, picture.crop((0, 0, picture.width, last["y"] + last["height"] - top + 8)))

    def save(self, name, picture):
        assert f"(images/tutorial-{name}.webp)" in PAGE
        picture.save(path := self.folder / f"tutorial-{name}.webp", quality=85)
        assert path.stat().st_size < 80_000


def test_the_tutorial_leads_from_nothing_to_labels(browser, new_site, tmp_path):
    assert blocks("sh") == ["pip install .\ngwap serve\n", "python draw.py\n"]
    (tmp_path / "draw.py").write_text(blocks("python")[0])
    subprocess.run([sys.executable, "draw.py"], cwd=tmp_path, check=True)
    reader = Reader(browser, tmp_path / "sky.zip", Path(os.environ.get("PICTURES", tmp_path)))
    admin, player, follow = reader.admin, reader.player, reader.follow

    with new_site.serving():
        admin.goto(wait_for(lambda: re.search(r"http\S+/setup/\S+/", new_site.log.read_text()))[0])
        admin.fill("[name=username]", "designer")
        for field in admin.locator("[type=password]").all():
            field.fill("a long test password")
        follow("Make the account", "button")

        follow("Add the first one")
        admin.locator("[name=name]").press_sequentially("Sky")
        admin.fill("[name=question]", "What is in the middle?")
        admin.get_by_label("Labels").fill("\n".join(SHAPES))
        reader.photograph("game", down_to=".submit-row")
        follow("Save", "button")

        follow("Import tasks")
        admin.set_input_files("[name=file]", tmp_path / "sky.zip")
        follow("Preview", "button")
        admin.get_by_role("button", name=re.compile("^Import")).wait_for(timeout=PATIENCE)
        reader.photograph("import", down_to="tbody tr:nth-child(4)")
        follow("Import", "button")
        follow("Set up")
        wait_for(lambda: admin.reload() and "16 tasks to solve" in admin.content())

        follow("Label controls")
        labelled = Counter()
        while labelled.total() < 8:
            if labelled[shape := reader.shape_shown(admin)] == 2:
                reader.press("s")
                continue
            if labelled.total() == 7:
                reader.photograph("controls", down_to=".labelling")
            reader.press(str(SHAPES.index(shape) + 1))
            labelled[shape] += 1
        follow("Back to the checklist")
        follow("Open the game", "button")

        link = admin.locator("#share .link").inner_text()
        for number in range(4):
            player.goto(link)
            if number:
                follow("Next player", "button", player)
                player.check("[name=sure]")
                player.locator("form:has([name=sure]) button").click()
                expect(player.locator("[name=play]")).to_be_visible()
            reader.words += player.inner_text("body")
            reader.play_round(photograph=False)
            reader.play_round(photograph=number == 3)

        follow("Dashboard")
        admin.get_by_role("img", name="Solved over time").wait_for(timeout=PATIENCE)
        reader.photograph("dashboard", down_to="dl")
        follow("Review")
        for _ in range(8):
            reader.press("k")

        follow("Export")
        follow("Export labels", "button")
        admin.locator("a.download").wait_for(timeout=PATIENCE)
        reader.photograph("export", down_to=".exporting")
        with admin.expect_download() as download:
            admin.click("a.download")
        header, *rows = download.value.path().read_text("utf-8").splitlines()

    printed_header, *printed_rows = blocks("csv")[0].splitlines()
    assert header.startswith(printed_header)
    cells = [row.split(",") for row in rows]
    assert all(label == shape_of(task) for task, label, *_ in cells)
    # After `decided_by` comes `review`, which is empty once a label has been kept.
    expected = {(*row.split(",")[2:], ""): 8 for row in printed_rows}
    assert Counter(tuple(row[2:7]) for row in cells) == expected
    for name in re.findall(r"\*\*(.+?)\*\*", PAGE):
        assert name in reader.words
