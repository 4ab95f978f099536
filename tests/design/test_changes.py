import pytest

from games.design.changes import NeedsAgreement, Refused, Rescoring, changing
from tests.factories import make_game
from tests.playing import play_round

pytestmark = pytest.mark.django_db


def change(game, **values):
    with changing(game.pk) as locked:
        vars(locked).update(values)
        locked.save()


def test_a_game_that_play_left_short_of_controls_is_refused_only_what_makes_it_worse():
    game = make_game(controls=4)
    game.tasks.exclude(truth="").update(pool="")
    change(game, description="A typo is fixed.")
    change(game, controls_per_round=1)
    with pytest.raises(Refused) as refusal:
        change(game, controls_per_round=2)
    assert list(refusal.value.message_dict) == ["controls_per_round"]

    change(game, state="paused")
    with pytest.raises(Refused, match="two rounds' worth of controls"):
        change(game, state="open")
    game.refresh_from_db()
    assert (game.state, game.controls_per_round) == ("paused", 1)


def test_a_label_that_has_answers_scored_again_needs_agreement():
    play_round(game := make_game(rule_name="adaptive"))
    with pytest.raises(NeedsAgreement), changing(game.pk) as locked:
        locked.labels.create(name="owl")
    assert game.labels.count() == 2
    with changing(game.pk, Rescoring(agreed=True)) as locked:
        locked.labels.create(name="owl")
    assert game.labels.count() == 3
