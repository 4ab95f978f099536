from django.dispatch import Signal

# guest, account: receivers move what the guest owns. Sent inside the transaction that then deletes
# the guest, unless they are left with their place in some game.
player_merged = Signal()

# player: receivers drop any copy of the name. Sent inside the transaction that removes it.
player_erased = Signal()
