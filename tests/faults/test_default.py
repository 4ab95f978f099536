"""One process on SQLite."""

import pytest
from playwright.sync_api import expect

from tests.faults import scenes
from tests.faults.crowd import playing
from tests.faults.rig import Jobs
from tests.play.browsing import screenshot
from tests.services import wait_for

SERVERS = []


def web_process(rig):
    rig.shut("sweep")
    pid = rig.held("sweep")
    rig.open_gates()
    return pid


def test_a_kill_during_play_loses_no_answer(rig):
    scenes.kill_during_play(rig)


def test_jobs_finish_after_a_kill(rig):
    scenes.kill_during_jobs(rig)


def test_long_jobs_do_not_hold_up_the_sweep(rig):
    scenes.sweep_during_long_jobs(rig)


def test_play_and_jobs_outlast_a_full_disk(rig):
    jobs = Jobs(rig)
    with playing(rig) as crowd:
        with rig.full_disk(jobs.pid):
            rig.open_gates()
            wait_for(lambda: len(crowd.failures) > 10)
            reply = rig.api("POST", "games/live/exports/", what="labels")
            assert jobs.download().status_code in (409, 503)
        assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
        assert reply.headers["Retry-After"]
        assert all("gave 503" in str(failure) for failure in crowd.failures)
        wait_for(lambda: len(jobs.errors()) == 3)
        jobs.end_leases()
        jobs.finish()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_player_is_offered_a_retry(rig, browser, scripts, tmp_path):
    pid = web_process(rig)
    with browser.new_page(java_script_enabled=scripts, reduced_motion="reduce") as page:
        page.goto(f"{rig.url}/games/live/")
        page.click("[name=play]")
        expect(page.locator("h1")).to_contain_text("Card 1 of", timeout=30_000)
        retry = page.get_by_role("button" if scripts else "link", name="Try again")
        with rig.full_disk(pid):
            page.get_by_role("button", name="dog").click()
            expect(retry).to_be_visible(timeout=30_000)
            assert "Error" not in page.content()
            screenshot(page, tmp_path / "retry.png")
        retry.click()
        if not scripts:  # the same card comes back
            page.get_by_role("button", name="dog").click()
        expect(page.locator("h1")).to_contain_text("Card 2 of", timeout=30_000)
    last = "round_id = (SELECT MAX(id) FROM rounds_round)"
    assert rig.one(f"SELECT COUNT(*) FROM rounds_card WHERE {last} AND outcome = 'answered'") == 1
