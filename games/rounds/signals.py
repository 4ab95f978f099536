"""Sent inside the transaction, under the game's lock: a receiver that fails undoes the change."""

from django.dispatch import Signal

# `round` has closed. Its `cards` come in order, with their tasks.
round_closed = Signal()

# A guest's rounds in `game` now belong to `player`. `joining` is the guest's old Participant.
# `combined` is true if the player had one too, which stays. `changes_scores` is true if the record
# now gives other scores than those stored.
rounds_merged = Signal()
