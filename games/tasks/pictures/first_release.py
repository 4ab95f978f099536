"""How release 0.1.0 stored deep and transparent pictures, so that they can still be recognised."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, ImageStat

from games.tasks.pictures.finishing import as_jpeg, in_common_mode, in_srgb, on_backdrop
from games.tasks.pictures.formats import FORMATS
from games.tasks.pictures.limits import PIXEL_MEMORY, check_size

SIDE = 1600


def encode_as_first_release(source: bytes) -> bytes:
    image: Image.Image = Image.open(BytesIO(source), formats=FORMATS)
    pixels = image.width * image.height
    check_size(image.size, 20 * pixels)
    with PIXEL_MEMORY.claim(20 * pixels):
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):
            image = _to_eight_bits(image)
        profile = image.info.get("icc_profile")
        image = in_common_mode(image)
        image.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    if image.mode == "RGBA":
        alpha = image.getchannel("A")
        light = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] > 215
        image = on_backdrop(image, "#333" if light else "white")
    return as_jpeg(in_srgb(image, profile))


def _to_eight_bits(image: Image.Image) -> Image.Image:
    values = np.array(image, dtype=np.float32)
    finite = np.isfinite(values)
    values[~finite] = values[finite].min() if finite.any() else 0
    low, high = float(values.min()), float(values.max())
    if image.mode != "F" and low >= 0:
        low, high = 0, next(2**bits - 1 for bits in range(8, 34, 2) if high < 2**bits)
    return Image.fromarray(((values - low) * (255 / (high - low or 1))).round().astype(np.uint8))
