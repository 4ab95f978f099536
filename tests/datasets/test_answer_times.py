from games.aggregation.jobs import recompute_game
from games.datasets.answers import COLUMNS, answer_rows
from tests.factories import make_game
from tests.playing import play_round, verify


def test_a_negative_time_in_the_record_is_exported_as_unknown_and_its_round_verifies(db):
    round = play_round(game := make_game())
    round.cards.update(seconds=-3600)
    recompute_game(game.pk)
    assert {row[list(COLUMNS).index("seconds")] for row in answer_rows(game)} == {None}
    verify(game)
