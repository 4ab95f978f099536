import shutil
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import TextField, Value
from django.db.models.functions import Concat
from playwright.sync_api import expect

from games.rounds.answering import record_answer
from games.rounds.models import Card, Round
from games.tasks.models import LinkingGame, TaskFile
from tests.play.browsing import game, shows_card, visit
from tests.tasks.recordings import record

__all__ = ["game", "visit"]

OUTAGES = {
    "no reply": lambda route: route.abort(),
    "a failing server": lambda route: route.fulfill(status=503),
    "a proxy's page": lambda route: route.fulfill(content_type="text/html", body="Sign in"),
    "a proxy's 404": lambda route: route.fulfill(status=404),
}
HAS_LOADED = """() => {
    const media = document.querySelector(".picture, .recording");
    return media?.naturalWidth || media?.readyState;
}"""


def outcomes():
    return list(Card.objects.order_by("position").values_list("outcome", flat=True))


def deal_unseen(page):
    """Deal a round without showing it. Returns its tasks."""
    form = page.evaluate("Object.fromEntries(new FormData(document.querySelector('.start')))")
    page.request.post(page.url, form=form)
    return [card.task for card in Card.objects.order_by("position")]


def skip_to(page, position):
    """Deal a round, and skip its first cards without showing them. Returns its tasks."""
    tasks = deal_unseen(page)
    for earlier in range(position):
        record_answer(Round.objects.get(), earlier, "skipped")
    return tasks


def keeps_waiting(page):
    expect(page.get_by_text("This card has not loaded")).to_be_visible()
    assert "broken" not in outcomes()


def use_recordings(game, content):
    TaskFile.objects.all().delete()
    for task in game.tasks.all():
        name = default_storage.save(f"{uuid4().hex}.wav", ContentFile(content))
        game.tasks.filter(pk=task.pk).update(image="", items={"audio": name})
        task.files.create(name=name)


def use_links(game, live_server):
    """The test's server under its other name stands in for a site of pictures."""
    host = live_server.url.replace("localhost", "127.0.0.1")
    LinkingGame.objects.create(game=game)
    game.tasks.update(image=Concat(Value(f"{host}/media/"), "image", output_field=TextField()))


@pytest.fixture(params=["picture", "recording", "link"])
def kind(request, game, live_server, settings, tmp_path):
    if request.param == "recording":
        record(sound := tmp_path / "sound.wav")
        use_recordings(game, sound.read_bytes())
    elif request.param == "link":
        settings.ALLOWED_HOSTS = ["localhost", "127.0.0.1"]
        use_links(game, live_server)


@pytest.mark.parametrize("outage", OUTAGES)
def test_in_an_outage_the_card_waits_and_then_loads(visit, outage):
    page = visit(new=True)
    page.clock.install()
    page.route("**/media/**", OUTAGES[outage])
    page.click("[name=play]")
    keeps_waiting(page)
    with page.expect_request(lambda request: request.method == "HEAD"):
        page.clock.run_for(3000)
    page.unroute("**/media/**")
    page.wait_for_function("() => document.querySelector('.picture').naturalWidth")
    expect(page.get_by_text("This card has not loaded")).to_be_hidden()
    assert set(outcomes()) == {"unanswered"}


@pytest.mark.parametrize("position", [0, 5])
@pytest.mark.parametrize("cause", ["a proxy's 404", "a missing volume"])
def test_no_card_is_reported_when_every_file_is_missing(visit, kind, settings, cause, position):
    page = visit()
    skip_to(page, position)
    if cause == "a missing volume":
        shutil.rmtree(settings.MEDIA_ROOT)
    else:
        page.route("**/media/**", OUTAGES[cause])
    page.reload()
    page.click("[name=play]")
    keeps_waiting(page)


@pytest.mark.parametrize("position", [0, 5])
@pytest.mark.parametrize("damage", ["missing", "garbled"])
def test_a_file_that_alone_fails_is_reported_and_the_player_moves_on(
    visit, kind, settings, damage, position
):
    page = visit()
    tasks = skip_to(page, max(position - 1, 0))
    file = settings.MEDIA_ROOT / tasks[position].files.get().name
    file.unlink() if damage == "missing" else file.write_bytes(b"nothing to show")
    page.reload()
    page.click("[name=play]")
    if position:
        page.wait_for_function(HAS_LOADED)
        page.get_by_role("button", name="Skip").click()
        expect(page.locator(".reveal")).to_be_visible()
    else:
        shows_card(page, 2)
    assert (outcomes()[position], outcomes().count("broken")) == ("broken", 1)


def test_a_browser_that_can_play_no_recording_reports_only_the_first(visit, game):
    use_recordings(game, b"in a codec that it lacks")
    page = visit()
    page.click("[name=play]")
    expect(page.get_by_text("This card has not loaded")).to_be_visible()
    assert outcomes()[:2] == ["broken", "unanswered"]
    page.get_by_role("button", name="Skip").click()
    shows_card(page, 3)
    expect(page.get_by_text("This card has not loaded")).to_be_visible()
    assert outcomes()[:3] == ["broken", "skipped", "unanswered"]


def test_files_added_since_the_volume_went_vouch_for_no_older_one(client, game, settings):
    names = list(TaskFile.objects.order_by("pk").values_list("name", flat=True))
    for name in names[:5]:
        (settings.MEDIA_ROOT / name).unlink()
    vouched = ["Gwap-Media" in client.head(f"/media/{name}") for name in names]
    assert vouched == [False] * 5 + [True] * (len(names) - 5)


def test_the_site_vouches_for_a_withdrawn_file_so_that_its_card_moves_on(client, game):
    game.tasks.update(status="withdrawn")
    reply = client.head(f"/media/{TaskFile.objects.first()}")
    assert (reply.status_code, "Gwap-Media" in reply) == (404, True)
