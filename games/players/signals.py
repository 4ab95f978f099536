from django.dispatch import Signal

# Receivers move what `guest` owns to `account`. The same transaction then deletes the guest, unless
# they still have their place in some game.
player_merged = Signal()

# Receivers drop any copy of the name of `player`, in the transaction that removes it.
player_erased = Signal()
