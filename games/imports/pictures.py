"""An import's pictures: the scales that the deep ones share, and notes on what is not shown."""

import hashlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Lock
from typing import TypeVar

from games.catalog.models import Game
from games.db.rows import batches
from games.files.downloads import is_address
from games.imports.file_access import suffix_of
from games.imports.sources import CORES, Source, SourceRow
from games.tables.errors import Note, some_of
from games.tasks.adding import living_game
from games.tasks.images import (
    EIGHT_BIT_SUFFIXES,
    Picture,
    is_stored_as,
    make_picture,
    measure_levels,
    store_image,
)
from games.tasks.items import ItemError
from games.tasks.pictures.limits import FILE_MEMORY, NO_MEMORY
from games.tasks.pictures.scales import Levels, Scale, make_scales, scale_for

SAMPLE = 64  # A scale is measured on this many pictures.
SEARCHED_FILES, SEARCHED_ADDRESSES = 1000, 16  # The sample is looked for among this many.
LISTED = 5  # A note names this many pictures.
REMARKS = {
    "is_flattened": "These pictures come out nearly uniform, though their files are not",
    "is_clipped": "These pictures go far beyond the game's scale, so parts are all white or black",
    "has_more_frames": "These files hold several frames or pages, and only the first is shown",
    "has_more_bands": "These pictures have extra bands, which are not shown",
}
APART = (
    "The values of these pictures lie far from those of the others, so they are stretched apart "
    "and their brightness cannot be compared"
)

T = TypeVar("T")


class NoScaleYet(Exception):
    """A sample of this kind of picture must be taken first."""


class Pictures:
    """Makes a source's pictures for a game. Any thread may call `make`, `store` and `is_stored`."""

    def __init__(self, game: Game, source: Source) -> None:
        self.source = source
        self.scales: dict[str, list[Scale]] = {}
        for saved in game.image_scales.order_by("pk") if game.pk else ():
            self.scales.setdefault(saved.kind, []).append(Scale(**saved.scale))
        self.kinds_in_game = set(self.scales)
        self.unsaved: list[tuple[str, Scale]] = []
        self.sampled: set[str] = set()
        self.sampling = Lock()
        self.remarks: dict[str, set[str]] = {text: set() for text in REMARKS.values()}
        # For each deep picture's id, its kind and the number of its scale, or -1 for its own.
        self.scale_numbers: dict[str, tuple[str, int]] = {}

    def make(self, row: SourceRow) -> bytes:
        """The row's JPEG. Raises ItemError."""
        return self._use_picture(row, lambda content, jpeg: jpeg)

    def store(self, row: SourceRow) -> str:
        """Store the row's picture, and return the name for `Task.image`. Raises ItemError."""
        address = row.image if is_address(row.image) else ""
        return self._use_picture(row, lambda content, jpeg: store_image(content, address, jpeg))

    def is_stored(self, row: SourceRow, name: str) -> bool:
        return use_file(self.source, row, lambda content: is_stored_as(name, content, self.scales))

    def save_scales(self, game: Game) -> None:
        """Later imports use them too, or else a batch could be told by its stretch."""
        if self.unsaved:
            with living_game(game.pk):
                for kind, scale in self.unsaved:
                    game.image_scales.create(kind=kind, scale=scale._asdict())
            self.unsaved.clear()

    def notes(self) -> list[Note]:
        """One for each thing that the pictures made so far do not show."""
        counts = Counter(pair for pair in self.scale_numbers.values() if pair[1] >= 0)
        usual = dict.fromkeys(self.kinds_in_game, 0)
        for kind, number in sorted(counts, key=lambda pair: (-counts[pair], pair)):
            usual.setdefault(kind, number)
        numbers = self.scale_numbers.items()
        apart = {name for name, (kind, number) in numbers if usual.get(kind, number) != number}
        remarks = self.remarks | {APART: apart}
        return [
            Note(f"{text}: {some_of(sorted(names), LISTED)}.")
            for text, names in remarks.items()
            if names
        ]

    def _use_picture(self, row: SourceRow, use: Callable[[bytes, bytes], T]) -> T:
        """No sample is taken until a deep picture needs a scale, so other imports pay nothing."""

        def attempt(content: bytes) -> T:
            sampled = set(self.sampled)
            picture = make_picture(content, self.scales)
            shared = self.scales.get(picture.kind, [])
            if picture.kind and picture.scale not in shared and picture.kind not in sampled:
                raise NoScaleYet(picture.kind)
            self._record(row, picture, shared)
            return use(content, picture.jpeg)

        try:
            return use_file(self.source, row, attempt)
        except NoScaleYet as lack:
            (kind,) = lack.args
        self._take_sample(kind)  # By now the file has left the memory, which the sample needs.
        return use_file(self.source, row, attempt)

    def _record(self, row: SourceRow, picture: Picture, shared: list[Scale]) -> None:
        for flag, text in REMARKS.items():
            if getattr(picture, flag):
                self.remarks[text].add(row.name)
        if picture.scale:
            number = shared.index(picture.scale) if picture.scale in shared else -1
            self.scale_numbers[row.name] = picture.kind, number

    def _take_sample(self, kind: str) -> None:
        with self.sampling:
            if kind not in self.sampled:
                known = self.scales.get(kind, [])
                sample = _sample(self.source, kind)
                new = make_scales([levels for levels in sample if not scale_for(levels, known)])
                self.unsaved += [(kind, scale) for scale in new]
                self.scales[kind] = known + new
                self.sampled.add(kind)


def check_picture(source: Source, row: SourceRow) -> None:
    """Raise ItemError unless the row's picture can be used."""
    use_file(source, row, make_picture)


def use_file(source: Source, row: SourceRow, use: Callable[[bytes], T]) -> T:
    """Call `use` with the bytes of the row's picture, once there is room for them."""
    try:
        # A download's size is not known before it ends, but it has a small limit of its own.
        with FILE_MEMORY.claim(0 if is_address(row.image) else source.files.size(row.image)):
            return use(source.read_image(row))
    except MemoryError:
        failure = ItemError(NO_MEMORY)
    except ItemError as error:
        failure = error
    # An error waits for the end of its batch, and its traceback would keep the file and the pixels.
    failure.__context__ = None
    raise failure.with_traceback(None)


def _sample(source: Source, kind: str) -> list[Levels]:
    """The levels of some pictures of this kind. Hashes of ids choose them, so every run agrees."""

    def measure(row: SourceRow) -> Levels | None:
        with suppress(ItemError):
            return use_file(source, row, lambda content: measure_levels(content, kind))
        return None

    rows = [
        row
        for row in source.rows
        if row.image
        and not source.is_linked(row)
        and suffix_of(row.image) not in EIGHT_BIT_SUFFIXES
    ]
    rows.sort(key=lambda row: hashlib.sha256(row.name.encode()).digest())
    del rows[SEARCHED_ADDRESSES if any(is_address(row.image) for row in rows) else SEARCHED_FILES :]
    sample: list[Levels] = []
    with ThreadPoolExecutor(CORES) as pool:
        for some in batches(rows, SAMPLE):
            if len(sample) < SAMPLE:
                sample += filter(None, pool.map(measure, some))
    return sample[:SAMPLE]
