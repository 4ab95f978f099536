"""A game of pictures in Chromium."""

import os

import pytest
from PIL import Image
from playwright.sync_api import expect

from games.tasks.images import store_image
from tests.factories import make_game


@pytest.fixture
def game(db):
    game = make_game(tasks=8)
    for task in game.tasks.all():
        name = store_image(Image.new("RGB", (40, 30), "teal"))
        game.tasks.filter(pk=task.pk).update(image=name)
        task.files.create(name=name)
    return game


@pytest.fixture
def visit(browser, live_server, game, monkeypatch, reuse_tab):
    # Django's test server would answer for media/ itself.
    monkeypatch.setattr("django.test.testcases._MediaFilesHandler._should_handle", lambda *_: False)

    def visit(new=False, **options):
        """Only a new tab may get a fake clock. A reused one shows no animations, to save time."""
        page = browser.new_page(**options) if new else reuse_tab(reduced_motion="reduce", **options)
        page.goto(live_server.url + game.get_absolute_url())
        return page

    return visit


def shows_card(page, number):
    expect(page.locator("#stage h1")).to_contain_text(f"Card {number} of 6")


def screenshot(page, path, **options):
    """For a person to look at. No test reads one, so it is taken only with SCREENSHOTS=1."""
    if os.environ.get("SCREENSHOTS"):
        page.screenshot(path=path, **options)
