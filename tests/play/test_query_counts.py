import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.inference.dealing import MOST_IN_PLAY
from tests.factories import make_game
from tests.playing import cards_of, play_round, right

pytestmark = pytest.mark.django_db

FRAMING = "BEGIN", "COMMIT", "SAVEPOINT", "RELEASE", "PRAGMA"
ANSWER = 5 if connection.vendor == "sqlite" else 4  # PostgreSQL makes both writes in one


@pytest.fixture(params=[(12, 1), (4 * MOST_IN_PLAY, 12)], ids=["small", "large"])
def game(request):
    """Earlier players have had their turn, and too few of them for a task to be solved now."""
    tasks, earlier = request.param
    game = make_game(tasks, controls=tasks, delta=0.05, threshold=0.975)
    for _ in range(earlier):
        play_round(game)
    return game


@pytest.fixture
def post(client):
    def post(path, **form):
        """How many statements the request ran, less those that only frame a transaction."""
        with CaptureQueriesContext(connection) as queries:
            assert client.post(path, form, headers={"HX-Request": "true"}).status_code == 200
        return sum(not str(query["sql"]).startswith(FRAMING) for query in queries)

    return post


def play(game, post):
    """The counts of the deal and of each answer. The last answer closes the round."""
    counts = [post(game.get_absolute_url(), play=1)]
    round = game.rounds.get(number=None)
    path = f"{game.get_absolute_url()}rounds/{round.pk}/"
    return counts + [post(path, position=c.position, label=right(c)) for c in cards_of(round)]


def test_a_new_guests_round_takes_the_same_queries_in_any_game(game, post):
    assert play(game, post) == [16, *[ANSWER] * 5, ANSWER + 20]


def test_a_later_round_takes_the_same_queries_in_any_game(game, post):
    play(game, post)
    assert play(game, post) == [15, *[ANSWER] * 5, ANSWER + 19]


def test_solving_takes_the_same_queries_in_any_game(game, post):
    game.delta, game.threshold = 1, 0.5
    game.save()
    game.tasks.exclude(answers=0).update(pool="")  # each of the others will pay one player
    assert play(game, post)[-1] == ANSWER + 22


@pytest.mark.parametrize("labels", [2, 40])
def test_a_deal_without_unseen_controls_takes_the_same_queries_for_any_labels(labels, post):
    game = make_game(tasks=24, controls=2, labels=[f"label{n}" for n in range(labels)])
    play(game, post)  # meets both controls
    play(game, post)  # moves the cursors past them
    assert play(game, post)[0] == 16
