from django.dispatch import Signal

# Receivers move what `guest` owns to `account`. The same transaction then deletes the guest, unless
# they still have their place in some game.
player_merged = Signal()

# Receivers drop any copy of the name of `player`, in the transaction that removes it.
player_erased = Signal()

# `user` is about to be deactivated, and receivers end all that is signed in to the account. It is
# also sent at reactivation, since a deactivation in bulk saves no user and so sends no signal.
access_ended = Signal()
