from io import BytesIO

import pytest
from django.urls import reverse
from PIL import Image

from games.aggregation.decisions import decide
from games.inference.decisions import Verb
from games.inference.rules.paper import PaperRule
from games.rounds.dealing import deal_round
from games.studio.estimates import estimate
from games.studio.pages.checklist import is_local
from games.tasks.models import Task
from tests.factories import PlayerFactory, fill, make_game
from tests.playing import answer, cards_of, key, play_out, play_round, verify


def url(name, game):
    return reverse(f"admin:game_{name}", args=[game.pk])


class Labeller:
    def __init__(self, client, game):
        self.client, self.game = client, game
        self.page = client.get(url("label_controls", game))

    @property
    def task(self):
        return self.page.context["task"]

    def press(self, **button):
        shown = self.page.context
        place = {name: shown[name].pk for name in ("task", "last") if shown[name]}
        data = place | {"below": shown["below"] or ""} | button
        self.page = self.client.post(url("label_controls", self.game), data, follow=True)
        self.game.refresh_from_db()
        return self.page.text

    def undo(self):
        return self.press(undo=self.page.context["last"].truth)

    def label(self):
        return self.press(label=key(self.game, self.task.text.split()[0]))


def test_the_checklist_opens_a_game_once_it_has_controls(admin_client):
    game = make_game(tasks=10, controls=0, state="draft")
    assert "cannot open" in admin_client.post(url("set_up", game), follow=True).text
    labeller = Labeller(admin_client, game)
    for _ in range(4):
        labeller.label()
    page = admin_client.post(url("set_up", game), follow=True).text
    game.refresh_from_db()
    assert (game.state, game.tasks_total) == ("open", 6)
    assert "They cover 2 rounds" in page
    assert f"http://testserver/games/{game.slug}/" in page
    code = Image.open(BytesIO(admin_client.get(url("qr_code", game)).content))
    assert code.width == code.height > 600


def test_skip_moves_on_and_undo_brings_the_task_back(admin_client):
    game = make_game(tasks=3, controls=0, state="draft")
    labeller = Labeller(admin_client, game)
    skipped = labeller.task
    labeller.press(skip="")
    labelled = labeller.task
    assert "1 control so far" in labeller.label()
    assert "0 controls so far" in labeller.undo()
    assert labeller.task == labelled != skipped
    assert game.tasks_open == 3
    labeller.label()
    assert "skipped ones again" in labeller.label()


def test_a_stale_undo_keeps_a_newer_label(admin_client):
    game = make_game(tasks=1, controls=0, state="draft")
    stale, other = Labeller(admin_client, game), Labeller(admin_client, game)
    stale.label()
    other.label()
    other.undo()
    other.press(label=key(game, "dog"))
    assert "nothing was undone" in stale.undo()
    assert game.tasks.get().truth == key(game, "dog")


def test_a_control_made_during_play_reaches_a_player_who_had_seen_them_all(admin_client):
    game, player = make_game(tasks=12, controls=4), PlayerFactory()
    play_round(game, player), play_round(game, player)
    labeller = Labeller(admin_client, game)
    control = labeller.task
    labeller.label()
    round = deal_round(game, player)
    assert [card.task for card in cards_of(round) if card.control] == [control]
    assert "stays as it was" in labeller.undo()
    answer(round)
    play_out(game)
    verify(game)


def test_a_task_in_the_record_is_neither_offered_nor_relabelled(admin_client):
    game = make_game(tasks=5)
    labeller = Labeller(admin_client, game)
    decide(labeller.task, Verb.WITHDRAW)
    round = deal_round(game, PlayerFactory())
    decide(labeller.task, Verb.REOPEN)
    assert "stays as it was" in labeller.label()
    assert labeller.task is None
    answer(round)
    assert game.tasks.exclude(truth="").count() == 4
    verify(game)


def test_an_open_game_keeps_a_task_to_solve(admin_client):
    game = make_game(tasks=1)
    assert "cannot be open like this" in Labeller(admin_client, game).label()
    assert game.tasks_open == 1


def test_only_this_games_tasks_and_labels_are_taken(admin_client):
    game, other = make_game(), make_game()
    ours, theirs = (each.tasks.filter(truth="")[0].pk for each in (game, other))
    for data, status in [
        ({"task": theirs, "label": key(game, "cat")}, 404),
        ({"task": ours, "label": key(other, "cat")}, 302),
        ({"task": 10**30, "skip": ""}, 404),
        ({"task": "x"}, 400),
        ({"undo": ""}, 404),
    ]:
        assert admin_client.post(url("label_controls", game), data).status_code == status
    assert not game.tasks.get(pk=ours).truth


def test_a_preview_shows_a_drafts_cards_and_stores_nothing(admin_client):
    game = make_game(tasks=0, controls=0, state="draft")
    assert "no task to preview" in admin_client.get(url("preview_round", game), follow=True).text
    fill(game, tasks=9, controls=4)
    before = list(Task.objects.values())
    *cards, end = (
        admin_client.get(url("preview_round", game), {"hand": 1, "position": n}, follow=True)
        for n in range(7)
    )
    assert len({card.context["text"] for card in cards}) == 6
    assert end.context["previewed"]
    assert list(Task.objects.values()) == before
    assert not game.rounds.exists()


def test_the_estimate_grows_with_the_tasks_and_the_agreeing_answers():
    four, two = PaperRule(labels=("a", "b")), PaperRule(labels=("a", "b"), delta=0.5)
    assert 6 * 30_000 < estimate(four, 30_000, 40).answers < 12 * 30_000
    assert estimate(two, 30_000, 40).answers < estimate(four, 30_000, 40).answers
    assert estimate(four, 1, 0).players >= 4


def test_settings_that_would_be_slow_to_simulate_get_no_estimate(admin_client):
    game = make_game(tasks=30, delta=0.05, decrement=1, answer_cap=30_000)
    assert "too slow to simulate" in admin_client.get(url("set_up", game)).text


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "localhost", "[::1]", "0.0.0.0"])
def test_a_link_to_this_computer_is_told_from_one_that_others_can_open(host):
    assert is_local(f"http://{host}/games/birds/")
    assert not is_local("http://192.168.1.4:8000/games/localhost/")
    assert not is_local("https://birds.example.org/games/birds/")
