"""Sent inside the transaction, under the game's lock: a receiver that fails undoes the change."""

from django.dispatch import Signal

# round, cards, participant: it has its reliability, and its tasks their new scores and status.
# marked: the ids of the rounds in which a card became right or wrong.
round_scored = Signal()

# task, round: the round's answer solved the task.
task_solved = Signal()

# game, task_ids, round_ids: a recompute or a decision changed what these tasks are solved as, and
# whether these rounds count. A recompute sends it for each of its steps. marked: as above.
game_recomputed = Signal()

# game, old_last_seq: controls took new places in line, and no task was reopened.
controls_requeued = Signal()
