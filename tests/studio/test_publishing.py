import pytest

from games.aggregation.decisions import decide
from games.aggregation.jobs import confirm, propose
from games.aggregation.recompute import recompute
from games.datasets.models import Publication
from games.inference.decisions import Verb
from games.players.accounts import erase_player
from games.players.models import Player
from games.rounds.dealing import deal_round
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.datasets.games import QUICK, picture_game, word_game, write_bundle
from tests.factories import GameFactory, PlayerFactory, make_game
from tests.playing import key, play_out, play_round, run_jobs

pytestmark = pytest.mark.django_db


def page_of(game):
    return f"/admin/games/{game.pk}/publish/"


def publish(admin_client, bundle):
    return admin_client.post(f"{page_of(bundle.game)}{bundle.pk}/", follow=True).text


def public(client, game):
    """What a visitor can download, if anything."""
    address = f"/games/{game.slug}/bundle.zip"
    response = client.get(address)
    assert (address in client.get(game.get_absolute_url()).text) == (response.status_code == 200)
    return response.getvalue() if response.status_code == 200 else None


def test_a_designer_writes_checks_publishes_and_withdraws(admin_client, client):
    game = picture_game()
    admin_client.post(page_of(game), {"licence": "CC0-1.0", "columns": ["site"]})
    run_jobs()
    assert "among those</dt><dd>site</dd>" in admin_client.get(page_of(game)).text
    assert not public(client, game)
    bundle = game.exports.get()
    assert "Published on" in publish(admin_client, bundle)
    write_bundle(game, columns=["owner"])
    with bundle.open() as file:
        assert public(client, game) == file.read()
    admin_client.post(f"{page_of(game)}withdraw/")
    assert not public(client, game)


def test_an_old_page_does_not_withdraw_a_newer_bundle(admin_client, client):
    game = picture_game()
    publish(admin_client, first := write_bundle(game))
    assert f'name="bundle" value="{first.pk}"' in admin_client.get(page_of(game)).text
    publish(admin_client, write_bundle(game))
    admin_client.post(f"{page_of(game)}withdraw/", {"bundle": first.pk})
    assert public(client, game)


def test_an_old_page_says_that_its_bundle_is_gone(admin_client):
    game = picture_game()
    address = f"{page_of(game)}{write_bundle(game).pk}/"
    game.exports.all().delete()
    assert "that bundle is gone" in admin_client.post(address, follow=True).text
    assert "withdrawn already" in admin_client.post(f"{page_of(game)}withdraw/", follow=True).text


def test_an_unfinished_game_is_not_published_nor_a_bundle_from_then(admin_client, client):
    play_round(game := make_game())
    early = write_bundle(game)
    assert "not finished" in publish(admin_client, early)
    play_out(game)
    assert "Write the bundle again" in publish(admin_client, early)
    assert "Choose a licence" in publish(admin_client, write_bundle(game, licence=""))
    assert not public(client, game)


def test_a_bundle_is_published_only_as_the_page_describes_it(admin_client, client):
    bundle = write_bundle(game := word_game(), all_words=True)
    assert "Every word that anyone typed" in admin_client.get(page_of(game)).text
    Publication.objects.update(all_words=False)
    assert "Write the bundle again" in publish(admin_client, bundle)
    assert not public(client, game)


def test_an_erased_credit_is_not_published_and_the_designer_is_told_of_one_that_was(admin_client):
    game = picture_game()
    Player.objects.update(credit="A Name")
    bundle = write_bundle(game)
    assert "asked to be erased" not in publish(admin_client, bundle)
    for player in Player.objects.filter(user=None):
        erase_player(player)
    page = publish(admin_client, bundle)
    assert "Write the bundle again" in page
    assert "asked to be erased" in page


def test_a_bundle_from_before_a_control_was_corrected_is_not_published(admin_client, admin_user):
    game = GameFactory(labels=[], kind_name="candidates", **QUICK)
    add_tasks(game, [Task(name=t, truth=t, text="?", candidates=["a", "b"]) for t in ("=a", "")])
    play_out(game, lambda card: "a")
    bundle = write_bundle(game)
    change = propose(game, "control", game.tasks.get(truth="=a").pk, truth="=b")
    run_jobs()
    change.refresh_from_db()
    confirm(change, admin_user)
    run_jobs()
    assert "Write the bundle again" in publish(admin_client, bundle)


def add_a_task(game):
    add_tasks(game, [Task(name="late", text="cat")])


def ask_for_more_answers(game):
    game.delta = 0.3
    game.save()
    recompute(game.pk)


@pytest.mark.parametrize("reopen", [add_a_task, ask_for_more_answers])
def test_open_tasks_hide_the_bundle_until_it_is_published_again(admin_client, client, reopen):
    publish(admin_client, write_bundle(game := picture_game()))
    game.refresh_from_db()
    reopen(game)
    assert not public(client, game)
    assert not deal_round(game, PlayerFactory())
    assert "is hidden" in admin_client.get(page_of(game)).text

    game.state = "open"
    game.save()
    play_out(game, lambda card: key(game, card.task.text))
    assert (game.tasks_open, public(client, game)) == (0, None)
    publish(admin_client, write_bundle(game))
    assert public(client, game)


def test_a_rule_change_that_reopens_nothing_leaves_the_bundle_up(admin_client, admin_user, client):
    play_out(game := make_game(controls=6))
    task = game.tasks.filter(truth="").first()
    for promotion in ["none", "all"]:
        game.refresh_from_db()
        if promotion == "all":
            publish(admin_client, write_bundle(game))
        change = propose(game, "rule", game.pk, promotion=promotion)
        run_jobs()
        confirm(change, admin_user)
        run_jobs()
    assert game.tasks.get(pk=task.pk).seq != task.seq
    assert public(client, game)

    decide(task, Verb.REOPEN)
    decide(task, Verb.LABEL, key(game, "cat"))
    decide(game.tasks.exclude(truth="").first(), Verb.REOPEN)
    assert not public(client, game)


def test_the_web_page_starts_as_the_games_link_and_is_saved(admin_client):
    form = admin_client.get(page_of(game := picture_game())).context["form"]
    admin_client.post(page_of(game), {"url": form["url"].value()})
    assert Publication.of(game).url == f"http://testserver/games/{game.slug}/"
