"""A game's pages on a phone, on a laptop and on a network that drops."""
# ruff: noqa: F811

from django.db.models import Value
from django.db.models.functions import Concat
from playwright.sync_api import expect

from games.datasets.jobs import request_export
from games.players.models import Player
from games.studio.game_pages import TABS, log
from tests.factories import fill, make_game
from tests.play.browsing import screenshot
from tests.playing import key, play_out, run_jobs
from tests.site.test_access import world  # noqa: F401
from tests.studio.preparing import add_example, miss_in_audit
from tests.studio.signed_in import tab  # noqa: F401
from tests.studio.test_games import picture
from tests.studio.test_suspects import play

LONG_NAME = "camera_trap_north_meadow_20260104_120000_burst_"
PAGE_WIDTH = "document.documentElement.scrollWidth"


def test_no_page_is_wider_than_a_phone(tab, world):
    game = world.game
    miss_in_audit(world)
    add_example(world)
    game.tasks.update(name=Concat(Value(LONG_NAME), "name"))
    Player.objects.update(name=LONG_NAME[:30])
    log(world.users["superuser"], game, f"Withdrew {LONG_NAME}.")
    run_jobs()
    routes = [
        "end/",
        f"undo/{world.rows['proposal'].pk}/",
        f"undo/control/{world.rows['task'].pk}/",
    ]
    addresses = [f"/admin/games/{game.pk}/{route}" for route in routes]
    addresses += [each.address(game) for each in TABS]
    addresses += [f"/admin/tasks/task/{world.rows['task'].pk}/change/"]
    addresses += [f"/admin/rounds/round/{world.rows['round'].pk}/change/"]

    tab.set_viewport_size({"width": 390, "height": 664})
    too_wide = []
    for address in addresses:
        tab.goto(address)
        expect(tab.locator(".tabs")).to_be_visible()
        if tab.evaluate(PAGE_WIDTH) > 390:
            too_wide.append(address)
    assert too_wide == []

    tab.goto("/admin/api/key/add/")
    tab.fill("#id_name", "sync")
    tab.click("#content [type=submit]")
    tab.wait_for_selector("#secret")
    tab.wait_for_load_state()
    expect(tab.locator("#secret")).to_be_in_viewport(ratio=1)


def test_a_games_task_list_names_the_game_and_shows_every_column_on_a_laptop(tab, world):
    world.game.tasks.update(name=Concat(Value(LONG_NAME), "name"))
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto(f"/admin/tasks/task/?game={world.game.pk}")
    expect(tab.locator(".breadcrumbs")).to_contain_text(world.game.name)
    assert tab.locator(".results").evaluate("list => list.scrollWidth <= list.clientWidth")


def test_a_page_that_waits_for_a_job_outlasts_an_outage(tab, world):
    request_export(world.game, "answers")
    address = f"/admin/games/{world.game.pk}/exports/"
    tab.goto(address)
    with tab.expect_event("requestfailed") as failed:
        tab.route(f"**{address}", lambda route: route.abort(), times=1)
    assert not failed.value.is_navigation_request()  # That would show the browser's error page.
    run_jobs()
    expect(tab.locator(".download", has_text="answers")).to_be_visible()


def test_a_phone_shows_what_matters_without_a_scroll(tab, tmp_path):
    tab.set_viewport_size({"width": 390, "height": 664})
    game = make_game(tasks=8)
    tab.goto(f"/admin/games/{game.pk}/setup/controls/")
    expect(tab.get_by_role("button", name="dog")).to_be_in_viewport()
    screenshot(tab, tmp_path / "controls.png")

    tab.goto(f"/admin/catalog/game/{game.pk}/change/")
    tab.fill("#id_controls_per_round", "5")
    cover = {"name": "cover.png", "mimeType": "image/png", "buffer": picture().read()}
    tab.set_input_files("#id_cover", cover)
    tab.click("[name=_save]")
    expect(tab.get_by_text("cannot be open like this")).to_be_in_viewport()
    expect(tab.get_by_text("Choose the cover again")).to_be_in_viewport()
    screenshot(tab, tmp_path / "refusal.png")

    fill(game, tasks=32, controls=6)
    play(game, 8, lambda card: key(game, "cat"))
    play_out(game)
    tab.goto(f"/admin/games/{game.pk}/undo/rule/")
    tab.fill("#id_alpha", "-1")
    tab.click("text=See what would change")
    expect(tab.locator(".errorlist")).to_be_in_viewport()

    for route, last_cell in {"": "Exclude…", "evaluation/": "Adjusted Rand"}.items():
        tab.goto(address := f"/admin/games/{game.pk}/dashboard/{route}")
        run_jobs()
        tab.goto(address)
        table = tab.locator(".scrolls", has_text=last_cell)
        assert table.evaluate("box => box.scrollWidth <= box.clientWidth"), last_cell
        assert tab.evaluate(PAGE_WIDTH) == 390
