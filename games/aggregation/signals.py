"""Sent inside the transaction, under the game's lock: a receiver that fails undoes the change."""

from django.dispatch import Signal

# `round`, with its `cards` and `participant`, has been weighed, and its tasks have their new state.
# `marked` has the ids of the rounds in which a card became right or wrong.
round_scored = Signal()

# An answer in `round` solved `task`.
task_solved = Signal()

# A recompute or a decision in `game` changed what `task_ids` are solved as, and whether `round_ids`
# count. `marked` is as above. A recompute sends it for each of its steps.
game_recomputed = Signal()

# Controls of `game` took new places in line, after `old_last_seq`, and no task was reopened.
controls_requeued = Signal()
