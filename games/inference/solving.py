"""What a closed round does to its tasks: which are solved, disputed or promoted.

This is the paper's Algorithm 1, with the cases that it leaves open. How much evidence solves a task
is for the game's rule to say, in rules/.
"""

from games.inference.grading import grade_round, is_hasty, is_missed, is_new_control
from games.inference.questions.base import Question
from games.inference.rules.base import Rule
from games.inference.state import (
    PASSES,
    Knowledge,
    Outcome,
    PlayedCard,
    PlayedRound,
    Review,
    Status,
    TaskState,
    Weighing,
    is_promoted,
    promoted_pool,
)

PASSES_TO_REVIEW = 3
MISSES_TO_REVIEW, SHOWINGS = 3, 5


def settle_round(rule: Rule, round: PlayedRound, known: Knowledge) -> Weighing:
    """Apply one closed round to the states of its tasks, and to what is known of players."""
    if round.player_excluded:
        return Weighing(errors=0.0, hasty=False, reliability=0.0, counts=False)
    player = known.players[round.player]
    errors, lacking = grade_round(rule.question, round, player)
    if lacking:
        errors += lacking * rule.measure_without_controls(round, player)
    hasty = is_hasty(round.cards, rule.min_seconds)
    # A round that passed on everything, controls too, tells of its player or of an outage.
    all_passed = any(c.control for c in round.cards) and not any(c.label for c in round.cards)
    if hasty or all_passed:
        # Someone who meets an unsuitable item may flag it, and then leave or rush through the rest.
        if not round.closed_under_0_1:
            looked_at = [card for card in round.cards if not is_hasty([card], rule.min_seconds)]
            count_flags(looked_at, [Outcome.FLAGGED])
        reliability = 0.0 if hasty else rule.score(round, errors, [], known)[0]
        return Weighing(errors, hasty, reliability, counts=not hasty)

    # A task may have left the game while this round held it.
    opens = [c for c in round.cards if not c.control and c.task.status == Status.OPEN]
    answers = [card for card in opens if card.outcome == Outcome.ANSWERED]
    reliability, verdicts = rule.score(round, errors, answers, known)
    for card, solved in zip(answers, verdicts, strict=True) if reliability else ():
        count_answer(rule, card, round.number if solved else None)
    for card in opens:
        card.task.passes += card.outcome in PASSES
        if card.task.passes >= PASSES_TO_REVIEW:
            dispute(rule, card.task, Review.UNANSWERABLE)
    count_flags(round.cards, [Outcome.FLAGGED, Outcome.BROKEN])
    # One player's rechecks must not be enough to retire a control.
    for card in filter(is_new_control, round.cards):
        watch_control(rule.question, card)
    return Weighing(errors, hasty=False, reliability=reliability, counts=True)


def count_flags(cards: list[PlayedCard], outcomes: list[Outcome]) -> None:
    for card in cards:
        if card.outcome in outcomes and card.task.status != Status.WITHDRAWN:
            card.task.flags += 1


def count_answer(rule: Rule, card: PlayedCard, solved_in: int | None) -> None:
    task = card.task
    task.answers += 1
    task.votes[card.label] = task.votes.get(card.label, 0) + 1
    if card.same_device:
        task.same_device_votes[card.label] = task.same_device_votes.get(card.label, 0) + 1
    task.top = rule.question.weakest(task.scores)
    if solved_in is not None:
        solve(rule, task, solved_in)
    elif task.answers >= rule.cap:
        dispute(rule, task, Review.ANSWER_CAP)
    else:
        task.needs = min(rule.needs(task), rule.cap - task.answers)


def solve(rule: Rule, task: TaskState, round_number: int) -> None:
    task.status, task.label, task.needs = Status.SOLVED, rule.question.best(task.scores), 0
    task.solved_in, task.passes, task.ballots, task.pool = round_number, 0, [], ""
    if is_from_one_device(rule.question, task):  # One person may have given every answer.
        task.review = Review.ONE_DEVICE
    elif rule.promotes(task):
        task.pool = promoted_pool(task.label)


def is_from_one_device(question: Question, task: TaskState) -> bool:
    """Whether all but the first of the votes for its label repeated one from the same device."""
    if not task.same_device_votes:
        return False
    agreeing = [answer for answer in task.votes if question.overlaps(answer, task.label)]
    repeated = sum(task.same_device_votes.get(answer, 0) for answer in agreeing)
    return repeated > 0 and sum(task.votes[answer] for answer in agreeing) - repeated <= 1


def dispute(rule: Rule, task: TaskState, reason: Review) -> None:
    task.status, task.label, task.review = Status.DISPUTED, rule.question.best(task.scores), reason
    task.pool, task.needs, task.ballots = "", 0, []


def watch_control(question: Question, card: PlayedCard) -> None:
    """Stop dealing a control that players cannot answer or keep missing. It keeps its label."""
    task = card.task
    untouched = card.outcome in (Outcome.UNANSWERED, Outcome.WITHDRAWN)
    if task.status != Status.SOLVED or not task.pool or untouched:
        return
    if card.label and not is_promoted(task.pool):
        task.votes[card.label] = task.votes.get(card.label, 0) + 1
    # A control is shown without end, so only passes in a row tell against it.
    task.passes = task.passes + 1 if card.outcome in PASSES else 0
    if is_promoted(task.pool) and card.outcome != Outcome.BROKEN:
        task.misses = (task.misses + ("1" if is_missed(question, card) else "0"))[-SHOWINGS:]
    if task.passes >= PASSES_TO_REVIEW:
        task.pool, task.review = "", Review.UNANSWERABLE
    elif task.misses.count("1") >= MISSES_TO_REVIEW:
        task.pool, task.review = "", Review.DOUBTFUL_CONTROL
