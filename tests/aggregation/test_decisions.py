from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import connection

from games.aggregation.decisions import decide
from games.aggregation.jobs import recompute_game
from games.catalog.models import Game
from games.inference.decisions import Verb
from games.rounds.dealing import deal_round
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, key, play_out, play_round, verify

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("rule", ["paper", "adaptive"])
def test_decisions_between_rounds_survive_a_rebuild(rule):
    game = make_game(controls=6, rule_name=rule)
    relabelled, reopened, withdrawn, _ = game.tasks.filter(truth="").order_by("seq")
    play_round(game)
    late = deal_round(game, PlayerFactory())
    decide(relabelled, Verb.LABEL, key(game, "dog"))
    decide(withdrawn, Verb.WITHDRAW)
    decide(control := game.tasks.exclude(truth="").first(), Verb.WITHDRAW)
    answer(late)
    play_out(game)
    decide(reopened, Verb.REOPEN)
    assert (reopened.status, reopened.answers) == ("open", 0)
    verify(game)

    play_out(game)
    recompute_game(game.pk)
    verify(game)
    found = [game.tasks.get(pk=task.pk) for task in (relabelled, reopened, withdrawn, control)]
    assert [task.status for task in found] == ["solved", "solved", "withdrawn", "withdrawn"]
    assert (found[0].label, found[0].pool) == (key(game, "dog"), "")


def test_a_decision_cannot_change_an_expert_controls_label():
    game = make_game()
    control = game.tasks.filter(truth=key(game, "cat")).first()
    with pytest.raises(ValidationError, match="correct it"):
        decide(control, Verb.LABEL, key(game, "dog"))


def test_an_upgrade_takes_withdrawn_tasks_out_of_the_total():
    game = make_game(tasks=4)
    decide(game.tasks.filter(truth="").first(), Verb.WITHDRAW)
    Game.objects.update(tasks_total=4)  # As release 0.1.0 stored it.
    migration = import_module("games.aggregation.migrations.0003_total_without_withdrawn")
    migration.leave_out_withdrawn_tasks(apps, connection.schema_editor())
    assert Game.objects.get().tasks_total == 3
    verify(game)
