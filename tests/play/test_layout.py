"""Every kind of card on small, lying and large screens."""

from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.sync_api import expect

from games.tasks.adding import add_tasks
from games.tasks.images import store_image
from games.tasks.models import Task
from tests.factories import GameFactory
from tests.play.browsing import screenshot
from tests.tasks.recordings import record

SCREENS = [(320, 568), (390, 664), (667, 330), (1280, 800)]
COVERS = [
    "artificial surface",
    "agricultural area",
    "forest or semi-natural area",
    "wetland",
    "sea",
]
BIRDS = [
    f"{bird} {n}"
    for n in range(7)
    for bird in ["owl", "woodpecker", "tit", "jay", "heron", "kite", "rook"]
]
PLACE = {"place": {"lat": 45.46, "lon": 9.19}}
STORY = "The committee met at noon and could not agree on the bridge. " * 14
PICTURE = {"image": True}

# The game's settings, and its tasks' fields.
CARDS = {
    "picture": ({"labels": ["Circumhorizontal", "Noctilucent clouds", "aurora"]}, PICTURE),
    "land-cover": ({"labels": COVERS, "show_place": True}, PICTURE | {"items": PLACE}),
    "tiles": (
        {"labels": COVERS, "show_place": True, "tile_url": "https://tiles.example/{z}/{x}/{y}.png"},
        PICTURE | {"items": PLACE},
    ),
    "place": ({}, {"items": PLACE}),
    "text": ({"labels": BIRDS[:20]}, {"text": STORY}),
    "columns": (
        {"shown_columns": ["title", "story"]},
        {"data": {"title": "Bridge", "story": STORY}},
    ),
    "ticks": ({"kind_name": "several", "labels": BIRDS}, PICTURE),
    "word": ({"kind_name": "open", "labels": []}, PICTURE),
    "link": (
        {"kind_name": "candidates", "labels": []},
        {"text": "Prado", "candidates": COVERS[:1]},
    ),
    "links": ({"kind_name": "candidates", "labels": []}, {"text": STORY, "candidates": COVERS}),
    "audio": ({}, {"items": {"audio": "a" * 32 + ".mp3"}}),
    "video": ({}, {"items": {"video": "a" * 32 + ".webm"}}),
}
ITEM_HAS_LOADED = """() => [...document.querySelectorAll(".item :is(img, audio, video, place-map)")]
    .every((part) => part.complete || part.readyState || part.map)"""
BROKEN_WORDS = """(selector) => [...document.querySelectorAll(selector)].flatMap((element) =>
    [...element.childNodes].filter((node) => node.data).flatMap((node) =>
        [...node.data.matchAll(/\\w+/g)].filter((word) => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(String)))"""
SHARES_IN_VIEW = """(parts) => new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => {
        resolve(entries.map((entry) => [entry.target.className, entry.intersectionRatio]));
        observer.disconnect();
    });
    parts.forEach((part) => observer.observe(part));
})"""
BOXES = """(selectors) => Object.fromEntries(Object.entries(selectors).map(([name, selector]) =>
    [name, [...document.querySelectorAll(selector)].map((part) => ({
        ...part.getBoundingClientRect().toJSON(),
        is_whole: part.scrollHeight <= part.clientHeight,
    }))]))"""


@pytest.fixture
def page(reuse_tab):
    page = reuse_tab(reduced_motion="reduce", has_touch=True)
    page.route("https://tiles.example/**", lambda route: route.abort())
    return page


@pytest.fixture
def open_game(page, settings):
    def open_game(name):
        options, fields = CARDS[name]
        if "image" in fields:
            fields = fields | {"image": store_image(Image.radial_gradient("L").convert("RGB"))}
        for file in (v for v in fields.get("items", {}).values() if isinstance(v, str)):
            settings.MEDIA_ROOT.mkdir()
            record(settings.MEDIA_ROOT / file)
        question = "What is the main thing that you see here?"
        game = GameFactory(question=question, controls_per_round=0, **options)
        add_tasks(game, [Task(name=str(number), **fields) for number in range(6)])
        page.goto(game.get_absolute_url())
        return game

    return open_game


def on_each_screen(page, folder, name):
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            screenshot(page, folder / f"{name}-{width}-{scheme}.png")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        yield width, height


def boxes(page, **selectors):
    """The boxes of each selector's matches. One call to the browser measures them all."""
    return SimpleNamespace(**page.evaluate(BOXES, selectors))


@pytest.mark.parametrize("name", CARDS)
def test_a_card_fits_each_screen(page, open_game, name, tmp_path):
    open_game(name)
    page.click("[name=play]")
    page.wait_for_selector("form.card")
    page.wait_for_function(ITEM_HAS_LOADED)
    parts = page.locator("#stage h1, .item, .labels, .send, .passes button")
    for screen in on_each_screen(page, tmp_path, name):
        shares = parts.evaluate_all(SHARES_IN_VIEW)
        assert all(share >= 0.98 for _, share in shares), (screen, shares)
        assert not page.evaluate(BROKEN_WORDS, ".labels > *"), screen
        found = boxes(
            page,
            item=".item",
            answers=".labels, .send",
            passes=".passes",
            buttons=".passes button",
            pictures=".lens, video",
            facts=".facts",
        )
        for button in found.buttons:
            assert min(button["width"], button["height"]) >= 44
        assert found.passes[0]["top"] - found.answers[-1]["bottom"] >= 7
        for picture in found.pictures:
            assert picture["height"] >= 160, screen
        for facts in found.facts:
            assert facts["is_whole"] or facts["height"] > 0.9 * found.item[0]["height"]


def test_the_retry_banner_leaves_the_question_and_the_labels_in_view(page, open_game, tmp_path):
    open_game("picture")
    page.click("[name=play]")
    page.route("**/rounds/*/", lambda route: route.abort())
    page.get_by_role("button", name="aurora").click()
    expect(page.locator("#retry")).to_be_visible()
    for _ in on_each_screen(page, tmp_path, "retry"):
        found = boxes(page, banner="#retry", card="#stage h1, [name=label]")
        assert found.banner[0]["top"] >= found.card[-1]["bottom"]


def test_no_labels_name_breaks_on_the_cover_or_the_reveal(page, open_game, tmp_path):
    open_game("picture")
    for _ in on_each_screen(page, tmp_path, "cover"):
        assert not page.evaluate(BROKEN_WORDS, ".cover span")
    page.click("[name=play]")
    for number in range(6):
        expect(page.locator("#stage h1")).to_contain_text(f"Card {number + 1} of")
        page.keyboard.press("123"[number % 3])
    page.wait_for_selector(".reveal")
    for _ in on_each_screen(page, tmp_path, "reveal"):
        assert not page.evaluate(BROKEN_WORDS, ".reveal b")


@pytest.mark.parametrize("name", ["ticks", "link"])
def test_the_tutorial_fits_each_screen(page, open_game, name, tmp_path):
    game = open_game(name)
    game.tasks.update(lesson="tutorial", truth="=", explanation=STORY)
    for query, button in ("", "button[name=label] >> nth=-1"), ("?label=", ".feedback .primary"):
        page.goto(f"{game.get_absolute_url()}tutorial/1/{query}")
        for _ in on_each_screen(page, tmp_path, f"tutorial-{name}{len(query)}"):
            expect(page.locator(button)).to_be_in_viewport(ratio=0.98)
