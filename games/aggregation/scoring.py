"""The live game's side of the rule: load the states, settle one round, store them."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from games.aggregation.signals import round_scored, task_solved
from games.catalog.models import Game
from games.db.compiled import Query
from games.db.rows import update_rows
from games.inference.solving import settle_round
from games.inference.state import PlayedRound, Status, TaskState, Weighing
from games.players.knowledge import load_knowledge, store_crowd
from games.players.models import PLAYER_FIELDS, Participant
from games.rounds.dealing import find_participant
from games.rounds.models import Card, Round
from games.tasks.models import TASK_FIELDS, Task

# What the labels export reads of a task. A change to it gives the task a new revision.
result_of = attrgetter(
    "status", "label", "answers", "review", "scores", "solved_in", "decided", "accepted"
)


def score_round(round: Round, cards: list[Card]) -> None:
    game = round.game
    participant = find_participant(game, round.player_id)
    assert participant is not None
    assert round.number is not None
    shown, cards = cards, [card for card in cards if not card.duplicate]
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
    round.errors, round.hasty, round.reliability, round.counts = settle_round(rule, played, known)

    states = [(card.task, play.task) for card, play in zip(cards, played.cards, strict=True)]
    changed = [(task, state) for task, state in states if state != task.state]
    count_progress(game, [(task.status, state.status) for task, state in changed])
    for task, state in changed:
        if result_of(task) != result_of(state):  # Merely dealing a control is no new result.
            task.revision = game.revision
        task.state = state
    update_rows(Task, [*TASK_FIELDS, "revision"], [(task.pk, task) for task, _ in changed])
    update_rows(Participant, PLAYER_FIELDS, known.players.items())
    if rule.learns:
        store_crowd(game, known.crowd)
    update_rows(Round, Weighing._fields, [(round.pk, round)])

    solved = [task for task, state in changed if state.solved_in == round.number]
    earlier = [card for card in cards_of_tasks([t.pk for t in solved]) if card.round_id != round.pk]
    solutions = {card.task_id: solution(card.task) for card in shown}
    marked = mark_cards(game, [*shown, *earlier], solutions)

    for task in solved:
        task_solved.send(Task, task=task, round=round)
    round_scored.send(Round, round=round, cards=shown, participant=participant, marked=marked)


def mark_cards(game: Game, cards: Iterable[Card], solutions: Mapping[int, str]) -> set[int]:
    """Store whether each card is right, given its task's solution. Returns the rounds changed."""
    question, changed = game.kind, []
    for card in cards:
        label = solutions[card.task_id]
        right = question.agrees(card.label, label) if card.label and label else None
        if right != card.right:
            card.right = right
            changed.append(card)
    update_rows(Card, ["right"], [(card.pk, card) for card in changed])
    return {card.round_id for card in changed}


def solution(task: Task | TaskState) -> str:
    return task.label if task.status == Status.SOLVED else ""


@Query
def cards_of_tasks(task_ids: list[int]) -> QuerySet[Card]:
    """Those of closed rounds. Nothing may be known of an open round's cards."""
    # A subquery, because without statistics PostgreSQL would join by reading every round.
    number = Subquery(Round.objects.filter(pk=OuterRef("round")).values("number"))
    cards = Card.objects.alias(number=number).filter(task__in=task_ids, number__isnull=False)
    return cards.only("round", "task", "label", "right")


def mark_same_device(round: Round, cards: list[Card], device: UUID) -> None:
    """Mark the answers that an earlier player on this device gave too.

    A recompute could not work that out again, since erasing a player forgets their device.
    """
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


def count_progress(game: Game, moves: Iterable[tuple[str, str]]) -> None:
    """Keep the game's counts, given tasks' old and new statuses. A withdrawn task is in none."""
    moves = [(before, after) for before, after in moves if before != after]
    for before, after in moves:
        game.tasks_open += (after == Status.OPEN) - (before == Status.OPEN)
        game.tasks_solved += (after == Status.SOLVED) - (before == Status.SOLVED)
        game.tasks_total -= (after == Status.WITHDRAWN) - (before == Status.WITHDRAWN)
    if moves:
        update_rows(Game, ["tasks_open", "tasks_solved", "tasks_total"], [(game.pk, game)])
