"""The live game's side of the rule: load the states, settle one round, store them."""

from collections.abc import Iterable
from operator import attrgetter
from uuid import UUID

from games.aggregation.signals import round_scored, task_solved
from games.catalog.models import Game
from games.db.rows import update_rows
from games.inference.solving import settle_round
from games.inference.state import PlayedRound, Status, Weighing
from games.players.knowledge import load_knowledge, store_crowd
from games.players.models import STATE_FIELDS as PLAYER_FIELDS
from games.players.models import Participant
from games.rounds.dealing import find_participant
from games.rounds.models import Card, Round
from games.tasks.models import STATE_FIELDS as TASK_FIELDS
from games.tasks.models import Task

COUNTS_SQL = "NOT hasty AND errors + reliability > 0"  # `counts`, of a row of rounds_round
# What the labels table reads of a task's state.
result_of = attrgetter(
    "status", "label", "answers", "review", "scores", "solved_in", "decided", "accepted"
)


def score_round(round: Round, cards: list[Card]) -> None:
    game = round.game
    participant = find_participant(game, round.player_id)
    assert participant is not None
    assert round.number is not None
    shown, cards = cards, [card for card in cards if card.counts]
    if device := participant.player.device:
        mark_same_device(round, cards, device)
    played = PlayedRound(
        round.number,
        participant.pk,
        [card.as_played(card.task.state) for card in cards],
        round.controls_due,
        round.controls_unreached,
        participant.excluded,
    )
    voters = {ballot[0] for card in cards for ballot in card.task.ballots}
    known, rule = load_knowledge(game, participant, voters), game.rule
    round.errors, round.hasty, round.reliability = settle_round(rule, played, known)

    states = [(card.task, play.task) for card, play in zip(cards, played.cards, strict=True)]
    changed = [(task, state) for task, state in states if state != task.state]
    count_progress(game, [(task.status, state.status) for task, state in changed])
    for task, state in changed:
        if result_of(task) != result_of(state):  # not so when a control is merely dealt
            task.revision = game.revision
        task.state = state
    update_rows(Task, [*TASK_FIELDS, "revision"], [(task.pk, task) for task, _ in changed])
    update_rows(Participant, PLAYER_FIELDS, known.players.items())
    if rule.learns:
        store_crowd(game, known.crowd)
    update_rows(Round, Weighing._fields, [(round.pk, round)])

    for task, state in changed:
        if state.solved_in == round.number:
            task_solved.send(Task, task=task, round=round)
    round_scored.send(Round, round=round, cards=shown, participant=participant)


def mark_same_device(round: Round, cards: list[Card], device: UUID) -> None:
    """Store it on the cards, since erasing a player forgets their device."""
    answers = [card for card in cards if card.label and not card.control]
    earlier = Card.objects.filter(
        task__in=[card.task_id for card in answers],
        player__device=device,
        round__number__lt=round.number,
    )
    given = list(earlier.exclude(label="").values_list("task", "label"))
    overlaps = round.game.kind.overlaps
    repeated = [
        card
        for card in answers
        if any(task == card.task_id and overlaps(label, card.label) for task, label in given)
    ]
    for card in repeated:
        card.same_device = True
    update_rows(Card, ["same_device"], [(card.pk, card) for card in repeated])


def counts(round: Round | Weighing) -> bool:
    """False if it was too fast, or is an excluded player's: no errors, and yet no weight."""
    return not round.hasty and bool(round.errors or round.reliability)


def count_progress(game: Game, moves: Iterable[tuple[str, str]]) -> None:
    """Keep the game's counts, given tasks' old and new statuses. A withdrawn task is in none."""
    moves = [(before, after) for before, after in moves if before != after]
    for before, after in moves:
        game.tasks_open += (after == Status.OPEN) - (before == Status.OPEN)
        game.tasks_solved += (after == Status.SOLVED) - (before == Status.SOLVED)
        game.tasks_total -= (after == Status.WITHDRAWN) - (before == Status.WITHDRAWN)
    if moves:
        update_rows(Game, ["tasks_open", "tasks_solved", "tasks_total"], [(game.pk, game)])
