"""Pictures as players get them: upright sRGB JPEGs with no metadata, under meaningless names."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.crypto import salted_hmac
from PIL import Image

from games.tasks.items import ItemError
from games.tasks.pictures import finishing
from games.tasks.pictures.formats import read_header
from games.tasks.pictures.headers import Header, orientation_of
from games.tasks.pictures.limits import NO_MEMORY, PIXEL_MEMORY, TOO_MANY_PIXELS, check_size
from games.tasks.pictures.scales import FAINT, Levels, Scale, make_scales, scale_for

MAX_SIDE = 1600
MAX_BYTES = 250_000_000
EIGHT_BIT_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".gif", ".webp", ".bmp", ".pbm"}
EIGHT_BIT_SUFFIXES |= {".avif", ".heic", ".heif", ".hif"}  # Their decoders give 8 bits.
# These count as pictures, so that each is refused with advice and none is passed over.
UNREAD_SUFFIXES = {".fits", ".fit", ".fts", ".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".orf"}
UNREAD_SUFFIXES |= {".rw2", ".raf", ".pef", ".srw"}
IMAGE_SUFFIXES = {"", ".png", ".tif", ".tiff", ".btf", ".jp2", ".ppm", ".pgm"}
IMAGE_SUFFIXES |= EIGHT_BIT_SUFFIXES | UNREAD_SUFFIXES

Scales = Mapping[str, Sequence[Scale]]  # The key is a kind of deep picture.


class Picture(NamedTuple):
    """A JPEG to store, and what it does not show of its source."""

    jpeg: bytes
    kind: str = ""  # Only a picture of more than 8 bits has a kind and a scale.
    scale: Scale | None = None
    is_flattened: bool = False  # It is nearly uniform, and its source was not.
    is_clipped: bool = False  # Much of it lies beyond its scale.
    was_transparent: bool = False
    has_more_frames: bool = False
    has_more_bands: bool = False


def store_image(source: Image.Image | bytes, address: str = "", jpeg: bytes = b"") -> str:
    """Store a picture or a file's bytes, and return the name for `Task.image`.

    `jpeg` is what `make_picture` gave for the source, if that has been called.
    """
    jpeg = jpeg or make_picture(source).jpeg
    origin = address.encode() or (source if isinstance(source, bytes) else jpeg)
    return default_storage.save(_name(secrets.token_hex(8), origin), ContentFile(jpeg))


def is_downloaded_from(name: str, address: str) -> bool:
    return name == _name(name[3:19], address.encode())


def is_stored_as(name: str, source: bytes, scales: Scales | None = None) -> bool:
    """Whether the stored picture is the one in these bytes. `scales` are those of its game."""
    if name == _name(name[3:19], source):
        return True
    # The secret key may have changed since, or only the file's tags.
    try:
        with default_storage.open(name) as file:
            stored = file.read()
    except FileNotFoundError:
        return False
    picture = make_picture(source, scales)
    if stored != picture.jpeg and (picture.kind or picture.was_transparent):
        from games.tasks.pictures.first_release import encode_as_first_release  # noqa: PLC0415

        with suppress(ItemError), _clear_errors():
            return bool(stored == encode_as_first_release(source))
    return bool(stored == picture.jpeg)


def _name(salt: str, source: bytes) -> str:
    """A name that is half random and half a signature, so that a later import can recognise it."""
    signature = salted_hmac(f"image {salt}", source, algorithm="sha256").hexdigest()
    return f"{salt[:2]}/{salt}{signature[:16]}.jpg"


def make_picture(source: Image.Image | bytes, scales: Scales | None = None) -> Picture:
    """Every picture gets one format and mode, so that neither tells a control from an open task.

    A deep picture that none of the scales suits gets one of its own.
    """
    with _clear_errors():
        header = (
            _header(source) if isinstance(source, bytes) else Header(source.size, 0, source.copy)
        )
        with PIXEL_MEMORY.claim(header.memory):
            return _convert(header, (scales or {}).get(header.kind, ()))


def measure_levels(source: bytes, kind: str) -> Levels | None:
    """The values that the picture uses, if it is of this kind. No other is decoded."""
    with _clear_errors():
        if (header := _header(source)).kind != kind:
            return None
        with PIXEL_MEMORY.claim(header.memory):
            deep = header.decode()
            return None if isinstance(deep, Image.Image) else deep.measure()


def _header(source: bytes) -> Header:
    header = read_header(source, MAX_SIDE)
    check_size(header.size, header.memory)
    return header


def _convert(header: Header, scales: Sequence[Scale]) -> Picture:
    # Each step takes the name of the one before, whose memory is then freed.
    image, scale, is_flattened, is_clipped = header.decode(), None, False, False
    if isinstance(image, Image.Image):
        profile, orientation = image.info.get("icc_profile"), orientation_of(image)
    else:
        profile, orientation = image.profile, image.orientation
        if header.kind:
            levels = image.measure()
            scale = scale_for(levels, scales) or make_scales([levels])[0]
            is_flattened = levels.low < levels.high and scale.contrast(levels) < FAINT
            is_clipped = scale.clips(levels)
            profile = profile if scale.is_for_photos else None  # It describes the full range.
        image = image.to_image(scale)
    if orientation in finishing.TURNS:
        image = image.transpose(finishing.TURNS[orientation])
    image = finishing.in_common_mode(image)
    was_varied = finishing.spread(finishing.glance(image)) >= 2 * FAINT
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    if was_transparent := image.mode == "RGBA":
        image = finishing.on_backdrop(image, finishing.choose_backdrop(image))
    image = finishing.in_srgb(image, profile)
    if was_varied and finishing.spread(finishing.glance(image)) < FAINT:
        is_flattened |= finishing.spread(image) < FAINT
    return Picture(
        finishing.as_jpeg(image),
        header.kind,
        scale,
        is_flattened,
        is_clipped,
        was_transparent,
        header.has_more_frames,
        header.has_more_bands,
    )


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except ItemError:
        raise
    except Image.DecompressionBombError:
        raise ItemError(TOO_MANY_PIXELS) from None
    except MemoryError:
        raise ItemError(NO_MEMORY) from None
    except Exception as error:  # Decoders raise many types of error.
        raise ItemError(f"the image is damaged: {error}") from None
