"""How large a picture may be, and how much memory the pictures in hand may take together."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Lock

from PIL import Image

from games.tasks.items import ItemError

MAX_PIXELS = 120_000_000
MAX_LENGTH = 100_000  # Each row and each column takes memory too, however thin the picture.
MAX_MEMORY = 1_000_000_000
TOO_MANY_PIXELS = f"the image has more than {MAX_PIXELS:,} pixels"
NO_MEMORY = "there is not enough memory for it: save a smaller copy of it"

# The C library keeps freed blocks of up to 32 MB for the thread that had them, where no budget
# counts them. Larger ones go back to the system.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]


def check_size(size: tuple[int, int], memory: int) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise ItemError(TOO_MANY_PIXELS)
    if max(size) > MAX_LENGTH:
        raise ItemError(f"the image is more than {MAX_LENGTH:,} pixels long")
    if memory > MAX_MEMORY:
        raise ItemError(
            f"the image unpacks to more than {MAX_MEMORY:,} bytes: save a smaller copy of it"
        )


class Budget:
    """Bytes that the threads of a process share. A claim for more than all of them goes alone."""

    def __init__(self, total: int) -> None:
        self.total, self.used = total, 0
        self.released = Condition()
        self.first_in_line = Lock()  # Without a line, small claims would starve a large one.

    @contextmanager
    def claim(self, size: int) -> Iterator[None]:
        with self.first_in_line, self.released:
            self.released.wait_for(lambda: not self.used or self.used + size <= self.total)
            self.used += size
        try:
            yield
        finally:
            with self.released:
                self.used -= size
                self.released.notify()


# A thread that needs both claims them in this order.
FILE_MEMORY = Budget(200_000_000)
PIXEL_MEMORY = Budget(600_000_000)
