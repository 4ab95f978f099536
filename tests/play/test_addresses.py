from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from games.jobs.sweeping import sweep
from games.rounds.models import Round
from tests.factories import make_game
from tests.play.browsing import game, shows_card, visit

__all__ = ["game", "visit"]

with_and_without_javascript = pytest.mark.parametrize("javascript", [True, False])


def stays(page, selector):
    """The screen is still there after a reload, and after going elsewhere and Back."""
    expect(page.locator(selector)).to_be_visible()
    page.reload()
    expect(page.locator(selector)).to_be_visible()
    page.goto(page.url.partition("/games/")[0])
    page.go_back()
    expect(page.locator(selector)).to_be_visible()


@with_and_without_javascript
def test_the_consent_text_the_card_and_the_reveal_stay(visit, game, javascript):
    game.consent, game.round_size, game.controls_per_round = "We keep your answers.", 2, 1
    game.save()
    page = visit(java_script_enabled=javascript)
    page.click("[name=play]")
    stays(page, "text=We keep your answers.")
    page.click("[name=play]")
    page.get_by_role("button", name="cat").click()
    stays(page, "h1:has-text('Card 2 of')")
    page.get_by_role("button", name="cat").click()
    stays(page, ".reveal")
    page.click("[name=play]")
    page.wait_for_selector("form.card")
    page.go_back()
    page.click("[name=language]")
    expect(page.locator("html[lang=it] .reveal")).to_be_visible()
    assert [round.position for round in Round.objects.order_by("pk")] == [2, 0]


@with_and_without_javascript
def test_the_tutorial_keeps_its_place(visit, game, javascript):
    game.tasks.exclude(truth="").update(lesson="tutorial")
    page = visit(java_script_enabled=javascript)
    page.click(".start .primary")
    page.get_by_role("button", name="cat").click()
    page.click(".feedback .primary")
    stays(page, "text=Practice 2 of")
    page.go_back()
    stays(page, ".feedback")
    page.get_by_role("button", name="Skip the tutorial").click()
    shows_card(page, 1)
    stays(page, "form.card")


@pytest.mark.django_db
@pytest.mark.parametrize("swept", [False, True])
@pytest.mark.parametrize("way_back", ["the game's page", "a stale Resume button"])
def test_a_round_that_timed_out_unseen_shows_its_reveal_once(client, swept, way_back):
    home = make_game(tasks=8, round_seconds=30).get_absolute_url()
    client.post(home)
    round = Round.objects.get()
    assert f'name="resume" value="{round.pk}"' in client.get(home).text
    Round.objects.update(ends_at=timezone.now() - timedelta(seconds=5))
    if swept:
        sweep()
    if way_back == "the game's page":
        page = client.get(home, follow=True)
    else:
        page = client.post(home, {"play": 1, "resume": round.pk}, follow=True)
    assert "Time ran out" in page.text
    assert client.get(home).status_code == 200
    assert Round.objects.count() == 1


@pytest.mark.django_db
def test_a_round_that_closed_while_its_player_was_away_shows_its_reveal_once(client):
    home = make_game(tasks=8).get_absolute_url()
    client.post(home)
    client.post(f"{home}rounds/{Round.objects.get().pk}/", {"position": 0, "pass": "flagged"})
    Round.objects.update(active_at=timezone.now() - timedelta(minutes=11))
    sweep()
    assert "closed while you were away" in client.get(home, follow=True).text
    assert client.get(home).status_code == 200
