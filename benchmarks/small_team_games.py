"""The games of `benchmarks.small_teams`, played inside a site's own process."""

from collections.abc import Callable, Iterable
from itertools import cycle
from random import Random

from django.db import transaction

from games.catalog.models import Game, Label
from games.evaluation.engine import Engine
from games.inference.state import Outcome
from games.players.models import Player
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round
from games.tasks.adding import add_tasks
from games.tasks.models import Task

TASKS, CONTROLS, EARLY_ROUNDS = 1000, 4, 100


@transaction.atomic  # Nothing waits for the disk.
def play(rule: str, players: int, accuracy: float, seed: int) -> dict[str, tuple[int, int, int]]:
    """Players arrive in the same order in both games. Their cards and their errors differ."""
    rng = Random(seed)
    game = Game.objects.create(slug="team", state="open", min_seconds=0, rule_name=rule)
    keys = [Label.objects.create(game=game, name=name).key for name in "abcd"]
    labels = list(zip(range(CONTROLS + TASKS), cycle(keys)))
    new = [Task(name=str(n), text=key, truth=key if n < CONTROLS else "") for n, key in labels]
    tasks = add_tasks(game, new)
    truth = {task.pk: task.text for task in tasks}
    team = [Player.objects.create() for _ in range(players)]
    engine = Engine(game.rule, {task.pk: task.truth for task in tasks}, rng)

    def answer(pk: int) -> str:
        others = [key for key in keys if key != truth[pk]]
        return truth[pk] if rng.random() < accuracy else rng.choice(others)

    def live_round(player: Player) -> bool:
        if round := deal_round(game, player, rng=rng):
            for position, pk in round.cards.order_by("position").values_list("position", "task"):
                record_answer(round, position, Outcome.ANSWERED, answer(pk))
        return bool(round)

    def play_out(
        play_round: Callable[[Player], bool], results: Iterable[tuple[int, str, int | None]]
    ) -> tuple[int, int, int]:
        """Players come in a random order until none has a task left. `results` is read then."""
        waiting, rounds, arrivals = list(team), 0, Random(seed)
        while waiting:
            if play_round(player := arrivals.choice(waiting)):
                rounds += 1
            else:
                waiting.remove(player)
        solved = [number for pk, label, number in results if number and label == truth[pk]]
        return len(solved), sum(number <= EARLY_ROUNDS for number in solved), rounds

    simulated = ((pk, task.label, task.solved_in) for pk, task in engine.tasks.items())
    return {
        "live": play_out(live_round, game.tasks.values_list("pk", "label", "solved_in")),
        "simulator": play_out(lambda player: engine.play(player.pk, answer), simulated),
    }
