"""Pictures as players get them: upright sRGB JPEGs with no metadata, under meaningless names."""

import secrets
import warnings
from contextlib import suppress
from io import BytesIO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.crypto import salted_hmac
from PIL import Image, ImageCms, ImageOps, ImageStat, UnidentifiedImageError

from games.tasks.items import ItemError

MAX_SIDE = 1600
MAX_PIXELS = 120_000_000
MAX_BYTES = 250_000_000
IMAGE_SUFFIXES = {"", ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".webp", ".tif", ".tiff"}
IMAGE_SUFFIXES |= {".bmp", ".avif", ".jp2", ".ppm", ".pgm", ".pbm"}
# Pillow reads more formats, but for some it starts other programs.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM")

# Pillow warns of odd tags, which are dropped here, and of sizes, which are checked here.
warnings.filterwarnings("ignore", module=r"PIL\.")


def store_image(source: Image.Image | bytes, address: str = "") -> str:
    """Store a picture or a file's bytes, and return the name for `Task.image`."""
    encoded = encode_image(source)
    origin = address.encode() or (source if isinstance(source, bytes) else encoded)
    name = _name(secrets.token_hex(8), origin)
    return default_storage.save(name, ContentFile(encoded))


def is_downloaded_from(name: str, address: str) -> bool:
    return name == _name(name[3:19], address.encode())


def is_stored_as(name: str, source: bytes) -> bool:
    """Whether the stored picture is the one in these bytes."""
    if name == _name(name[3:19], source):
        return True
    # The secret key may have changed since, or only the file's tags.
    with suppress(FileNotFoundError), default_storage.open(name) as file:
        return bool(file.read() == encode_image(source))
    return False


def _name(salt: str, source: bytes) -> str:
    """A name that is half random and half a signature, so that a later import can recognise it."""
    signature = salted_hmac(f"image {salt}", source, algorithm="sha256").hexdigest()
    return f"{salt[:2]}/{salt}{signature[:16]}.jpg"


def encode_image(source: Image.Image | bytes) -> bytes:
    """Every picture gets one format and mode, so that neither tells a control from an open task."""
    try:
        image = _decode(source) if isinstance(source, bytes) else source
        image = _to_srgb(_to_eight_bits(ImageOps.exif_transpose(image)))
    except ItemError:
        raise
    except UnidentifiedImageError:
        raise ItemError(f"not an image in a known format ({', '.join(FORMATS)})") from None
    except Image.DecompressionBombError:
        raise ItemError(f"the image has more than {MAX_PIXELS:,} pixels") from None
    except Exception as error:  # Pillow's decoders raise many types of error.
        raise ItemError(f"the image is damaged: {error}") from error
    image.info.clear()
    output = BytesIO()
    image.save(output, "JPEG", quality=88, subsampling=0)
    return output.getvalue()


def _decode(source: bytes) -> Image.Image:
    image = Image.open(BytesIO(source), formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    shrink = max(1, max(image.size) / MAX_SIDE)
    # A JPEG decodes several times quicker at a fraction of its size.
    image.draft(None, (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))
    image.load()
    return image


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale greys of more than 8 bits, which Pillow's own conversion would clip to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    # This is imported here because loading it would slow the start of every command.
    import numpy as np  # noqa: PLC0415

    values = np.array(image, dtype=np.float32)
    finite = np.isfinite(values)
    values[~finite] = values[finite].min() if finite.any() else 0
    low, high = float(values.min()), float(values.max())
    if image.mode != "F" and low >= 0:
        # Cameras write 10, 12 or 14 bits into 16-bit files.
        low, high = 0, next(2**bits - 1 for bits in range(8, 34, 2) if high < 2**bits)
    return Image.fromarray(((values - low) * (255 / (high - low or 1))).round().astype(np.uint8))


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    if image.mode == "RGBA":
        image = _flatten(image)
    if profile:
        with suppress(ImageCms.PyCMSError):  # Browsers ignore a broken profile too.
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
            )
    return image.convert("RGB")


def _flatten(image: Image.Image) -> Image.Image:
    """Put a transparent picture on white, or on dark grey if white would hide it."""
    alpha = image.getchannel("A")
    light = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] > 215
    backdrop = Image.new("RGB", image.size, "#333" if light else "white")
    backdrop.paste(image, mask=alpha)
    return backdrop
