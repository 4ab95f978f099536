from random import Random

from games.evaluation.engine import Engine
from games.inference.dealing import MOST_IN_PLAY
from games.inference.rules.paper import PaperRule

LABELS = ("a", "b")


def test_newcomers_are_dealt_from_the_first_open_tasks_in_line():
    rule = PaperRule(labels=LABELS, controls_per_round=0)
    engine, player = Engine(rule, dict.fromkeys(range(700), ""), Random(0)), 0
    while window := [pk for pk, task in engine.tasks.items() if task.status == "open"][
        :MOST_IN_PLAY
    ]:
        assert engine.play(player := player + 1, lambda pk: "a")
        assert set(engine.rounds[-1].tasks) <= set(window)
        assert len(engine.rounds[-1].tasks) == min(6, len(window))
    assert engine.open == 0
    assert not engine.play(0, lambda pk: "a")


def test_a_solved_task_is_dealt_as_a_control_until_it_is_retired():
    rule = PaperRule(labels=LABELS, alpha=0, round_size=2, controls_per_round=1, delta=1)
    engine = Engine(rule, dict.fromkeys(range(20), ""), Random(0), {0: [7]})
    engine.play(0, lambda pk: "a")
    for player in range(1, 15):
        engine.play(player, lambda pk: "b")
    assert engine.tasks[7].review == "doubtful control"
    assert sum(7 in past.tasks for past in engine.rounds[1:]) == 3
