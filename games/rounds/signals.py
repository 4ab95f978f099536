"""Sent inside the transaction, under the game's lock: a receiver that fails undoes the change."""

from django.dispatch import Signal

# round, and its cards in order with their tasks
round_closed = Signal()

# game, player: a guest's rounds are now this player's.
# joining: the guest's Participant, as it was.
# combined: the player's own Participant took its place.
# moved_closed: some of those rounds are closed.
# changes_scores: the record now gives other scores than those that are stored.
rounds_merged = Signal()
