"""Which formats of picture are read, and by which library."""

import re
import warnings
from contextlib import closing
from functools import cache, partial
from io import BytesIO
from threading import Lock

from PIL import Image, PngImagePlugin, UnidentifiedImageError

from games.tasks.items import ItemError
from games.tasks.pictures.headers import CAMERA_RAW, Header

# Pillow reads more formats, but for some it starts other programs.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM")
# These decoders take this many bytes for a pixel, beyond the picture and one copy of it.
DECODER_BYTES = {"WEBP": 9, "AVIF": 7, "HEIF": 1}
OPENING = Lock()  # To open an animation, Pillow may fill a canvas of the size that it claims.

TIFF = re.compile(rb"II[*+]\0|MM\0[*+]")
HEIF = re.compile(rb"....ftyp", re.DOTALL)
# Most other RAW files are TIFFs, which their tags give away.
RAW = re.compile(rb"II\*\0....CR|IIR[OS]|MMOR|IIU\0|FUJIFILM|....ftypcrx ", re.DOTALL)
FITS = b"SIMPLE  ="

# Pillow warns of odd tags, which are dropped, and of sizes, which are checked.
warnings.filterwarnings("ignore", module=r"PIL\.")
# Photo editors write megabytes of history. Pillow's limit on all texts together still holds.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


def read_header(source: bytes, side: int) -> Header:
    """`side` is the longest that is needed. Some formats decode quicker at a smaller size."""
    if RAW.match(source):
        raise ItemError(CAMERA_RAW)
    if source.startswith(FITS):
        raise ItemError("it is a FITS file: save it as TIFF first, which keeps its values")
    if TIFF.match(source):
        from games.tasks.pictures.tiff import read_tiff  # noqa: PLC0415

        return read_tiff(source, partial(_read_with_pillow, source, side))
    return _read_with_pillow(source, side)


def _read_with_pillow(source: bytes, side: int, page: int = 0) -> Header:
    """The file is opened again to decode it, so that no memory is held before it is claimed."""

    def decode() -> Image.Image:
        image = _open(source, page)
        _draft(image, side)
        image.load()
        return image

    with OPENING, closing(_open(source, page)) as image:
        # A phone's JPEG, which Pillow calls MPO, holds a preview or a depth map after the photo.
        has_more_frames = image.format != "MPO" and getattr(image, "is_animated", False)
        header = Header(image.size, _decoder_memory(image), decode, "", has_more_frames)
        if image.mode.startswith(("I", "F")) or _has_deep_colour(image):
            from games.tasks.pictures.deep import as_deep  # noqa: PLC0415

            return as_deep(header, image, partial(_open, source, page), source)
        _draft(image, side)
        is_plain_grey = image.mode == "L" and not image.has_transparency_data
        header.memory += image.width * image.height * (2 if is_plain_grey else 8)
        return header


def _open(source: bytes, page: int) -> Image.Image:
    formats = (*FORMATS, _heif_format()) if HEIF.match(source) else FORMATS
    try:
        image = Image.open(BytesIO(source), formats=formats)
    except UnidentifiedImageError:
        if TIFF.match(source):
            raise ItemError("this kind of TIFF is not read: save it with 8 or 16 bits") from None
        raise ItemError(f"not an image in a known format ({', '.join(FORMATS)}, HEIC)") from None
    if page:
        image.seek(page)
    return image


def _draft(image: Image.Image, side: int) -> None:
    shrink = max(1, max(image.size) / side)
    image.draft(None, (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))


def _decoder_memory(image: Image.Image) -> int:
    pixels, bands = image.width * image.height, len(image.getbands())
    if image.format == "JPEG2000":
        return pixels * bands * 4
    if image.info.get("progressive"):  # All of such a JPEG's coefficients are held at full size.
        return pixels * bands * 2
    if image.format in ("GIF", "PNG") and "duration" in image.info:
        return pixels * 4  # This is the canvas for the next frame.
    return pixels * DECODER_BYTES.get(image.format or "", 0)


def _has_deep_colour(image: Image.Image) -> bool:
    """Pillow's mode does not say so, since it would keep only the top 8 bits."""
    if image.format not in ("PNG", "PPM"):
        return False
    layout = image.tile[0].args  # type: ignore[attr-defined]
    if image.format == "PNG":
        return bool(layout.endswith(";16B"))
    return image.mode == "RGB" and isinstance(layout, tuple) and layout[-1] > 255


@cache
def _heif_format() -> str:
    from pillow_heif import register_heif_opener  # noqa: PLC0415

    # An import has a thread for each core already.
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    return "HEIF"
