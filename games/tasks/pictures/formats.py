"""Which formats of picture are read, and by which library."""

import re
import warnings
from functools import cache, partial
from io import BytesIO

from PIL import Image, PngImagePlugin, UnidentifiedImageError

from games.tasks.items import ItemError
from games.tasks.pictures.headers import CAMERA_RAW, Header

# Pillow reads more formats, but for some it starts other programs. With each format goes the
# memory that its decoder takes for a pixel, beyond the picture and one copy of it.
DECODER_BYTES = {"JPEG": 0, "PNG": 0, "GIF": 0, "WEBP": 8, "TIFF": 0, "BMP": 0, "AVIF": 8}
DECODER_BYTES |= {"JPEG2000": 16, "PPM": 0}
FORMATS = tuple(DECODER_BYTES)
HEIF_BYTES = 4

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
    formats = (*FORMATS, _heif_format()) if HEIF.match(source) else FORMATS
    try:
        image = Image.open(BytesIO(source), formats=formats)
    except UnidentifiedImageError:
        raise ItemError(f"not an image in a known format ({', '.join(FORMATS)}, HEIC)") from None
    if page:
        image.seek(page)
    pixels = image.width * image.height
    # A phone's JPEG, which Pillow calls MPO, holds a preview or a depth map after the photo.
    has_more_frames = image.format != "MPO" and getattr(image, "is_animated", False)
    memory = pixels * (DECODER_BYTES | {"HEIF": HEIF_BYTES}).get(image.format or "", 0)
    if image.mode.startswith(("I", "F")) or _has_deep_colour(image):
        from games.tasks.pictures.deep import deep_header  # noqa: PLC0415

        return deep_header(image, source, memory, has_more_frames)

    if image.info.get("progressive"):  # All its coefficients are held at full size.
        memory += pixels * 2 * len(image.getbands())
    shrink = max(1, max(image.size) / side)
    image.draft(None, (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))
    is_plain_grey = image.mode == "L" and not image.has_transparency_data
    memory += image.width * image.height * (2 if is_plain_grey else 8)
    waiting = [image]

    def decode() -> Image.Image:
        # The header lets go of the picture, so that each copy can free the one before it.
        waiting[0].load()
        return waiting.pop()

    return Header(pixels, memory, decode, has_more_frames=has_more_frames)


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
