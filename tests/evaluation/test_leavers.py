"""Newcomers who give one answer and leave, so that no control grades them."""

from itertools import count

import pytest

from games.inference.rules.adaptive import AdaptiveRule
from games.inference.solving import settle_round
from games.inference.state import Outcome
from tests.evaluation.teams import Team


def left_at_second_card(round):
    answered, *others = round.cards
    on_screen = [card._replace(outcome=Outcome.UNANSWERED, label="") for card in others[:1]]
    unreached = sum(card.control for card in others[1:])
    return round._replace(cards=[answered, *on_screen], controls_unreached=unreached)


@pytest.mark.slow
@pytest.mark.parametrize(("accuracy", "share"), [(0.5, 0.3), (0.5, 0.6), (0.9, 0.6)])
def test_leavers_give_no_more_wrong_labels_than_the_certainty_allows(accuracy, share, monkeypatch):
    team, leavers = Team(AdaptiveRule, tasks=1000, controls=20), set()

    def settle(rule, round, known):
        played = left_at_second_card(round) if round.player in leavers else round
        return settle_round(rule, played, known)

    monkeypatch.setattr("games.evaluation.engine.settle_round", settle)
    arrivals = count()
    while team.engine.open:
        player = next(arrivals)
        if team.rng.random() < share:
            leavers.add(player)
        team.play(player, accuracy if player in leavers else 0.9)

    solved = sum(bool(task.solved_in) for task in team.engine.tasks.values())
    assert team.solved_rightly() >= team.engine.rule.certainty * solved > 900
