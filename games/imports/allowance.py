"""How much memory uploads may take for their rows, in a process that may also serve players."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from games.tables.cells import Row
from games.tables.errors import SourceError

MAX_MEMORY = 500_000_000  # The uploads that a process has in hand share this.
ALWAYS_ALLOWED = 20_000_000  # So a small upload is never refused because of a large one.
ROW_BYTES = 300  # A row takes about this much, beside its text.

_in_hand: set["Allowance"] = set()
_in_hand_lock = Lock()


class Allowance:
    """What one upload has taken. Its file's size says little, since it may be packed."""

    def __init__(self) -> None:
        self.used = 0

    def take(self, text: str) -> None:
        """Count a row that holds this text. Raises SourceError."""
        self.used += ROW_BYTES + sys.getsizeof(text)
        if self.used > MAX_MEMORY:
            raise SourceError(
                f"The rows need more than {MAX_MEMORY // 10**6} MB of memory, which is the most "
                "for an upload. Split them, or use `gwap import`."
            )
        if self.used > ALWAYS_ALLOWED and len(_in_hand) > 1:
            with _in_hand_lock:
                if sum(allowance.used for allowance in _in_hand) > MAX_MEMORY:
                    _in_hand.discard(self)  # Otherwise the other would be refused too.
                    raise SourceError("Another large import is running. Try again once it ends.")

    def counting(self, rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            self.take("".join(row.cells))
            yield row


@contextmanager
def upload_allowance() -> Iterator[Allowance]:
    """It lasts as long as the block, which should hold the rows no longer."""
    allowance = Allowance()
    with _in_hand_lock:
        _in_hand.add(allowance)
    try:
        yield allowance
    finally:
        with _in_hand_lock:
            _in_hand.discard(allowance)
