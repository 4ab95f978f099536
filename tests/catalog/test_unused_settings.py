"""The settings of the rule that is not chosen."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError

from games.design.settings_file import load_settings, read_settings
from tests.factories import make_game
from tests.studio.test_games import edit  # noqa: F401


def test_delta_0_is_refused_under_the_adaptive_rule(edit):  # noqa: F811
    game = make_game()
    assert "delta is kept, so it must be valid" in edit(game, delta=0, rule_name="adaptive")
    assert (game.rule_name, game.delta) == ("paper", 0.25)
    with pytest.raises(ValidationError, match="certainty is kept"):
        load_settings(game, read_settings(b"certainty = 7"))


def test_an_upgrade_mends_only_broken_settings_that_are_not_in_use(db):
    adaptive = make_game(rule_name="adaptive", delta=0, alpha=2, certainty=0.99)
    paper = make_game(certainty=7, delta=0.5)
    import_module("games.catalog.migrations.0005_mend_unused_settings").mend(apps, None)
    for game in (adaptive, paper):
        game.refresh_from_db()
        game.clean()
    assert (adaptive.delta, adaptive.alpha, adaptive.certainty) == (0.25, 2, 0.99)
    assert (paper.delta, paper.certainty) == (0.5, 0.95)
